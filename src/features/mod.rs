//! What the model scores: one file per feature.
//!
//! A feature that looks at one phrase pair at a time implements [`PhraseFeature`]. One that also looks at
//! what came before implements [`Feature`], with its own type of state. Either kind registers a [`Kind`]
//! in its own file, so a new feature needs only a `mod` line here.
//!
//! The search wants one weighted number, and k-best lists want each value. Both come from the same
//! feature code, which only ever writes to [`Scores`].

mod counts;
mod distortion;
mod foreign_characters;
mod language_model;
mod lexical;
mod machinery;
mod phrase_table;
mod reordering;
mod surface;

use std::any::Any;

use bytemuck::{Pod, Zeroable};
pub use inventory::submit;
pub(crate) use language_model::{LanguageModelFeature, WordMapping};
pub use machinery::{AnyFeature, Kind, Scores, noisy_channel, weights};
pub(crate) use machinery::{Features, Pending, Recent, WordMap};
pub use surface::SurfaceFeature;
pub(crate) use surface::SurfaceFeatures;

use crate::model::{Entry, Link};
use crate::text::{Coverage, Span};

/// A source phrase and one way to translate it.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    /// The source words.
    pub source: &'a [&'a str],
    /// The table's entry, or none for an unknown word, which is copied.
    pub entry: Option<Entry<'a>>,
}

impl<'a> Phrase<'a> {
    /// The target words.
    pub fn target(self) -> impl Iterator<Item = &'a str> {
        let copied = if self.entry.is_none() { self.source } else { &[] };
        self.entry.into_iter().flat_map(Entry::words).chain(copied.iter().copied())
    }

    /// The word alignment inside the pair.
    #[inline]
    pub fn links(self) -> &'a [Link] {
        self.entry.map_or(&[[0, 0]], Entry::alignment)
    }

    /// The number of target words.
    #[inline]
    pub fn target_len(self) -> usize {
        self.entry.map_or(self.source.len(), |entry| entry.target().len())
    }
}

/// The move to the next source phrase.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The whole source sentence.
    pub sentence: &'a [&'a str],
    /// Where the phrase before ended; 0 at the start.
    pub previous_end: u32,
    /// The words that are translated now.
    pub span: Span,
    /// All that is translated, these words included.
    pub coverage: Coverage,
    pub(crate) reading: &'a dyn Any,
}

/// What a feature works out once for each sentence.
pub type SentenceData = Box<dyn Any + Send>;

impl<'a> Step<'a> {
    /// What the calling feature's [`read`](Feature::read) made of the sentence, if that is a `T`.
    #[inline]
    pub fn reading<T: Any>(&self) -> Option<&'a T> {
        self.reading.downcast_ref()
    }

    /// Whether the translation is complete after this step.
    #[inline]
    pub fn is_last(&self) -> bool {
        self.coverage.gap() as usize == self.sentence.len()
    }
}

/// A feature whose values depend on one phrase pair alone.
pub trait PhraseFeature: Send + Sync + 'static {
    /// Adds the values of a pair.
    fn score(&self, phrase: &Phrase, scores: &mut Scores);
}

/// A feature whose values depend on what was translated before.
///
/// Each hook sees more than the one before it and runs more often, so work belongs in the earliest hook
/// that can do it. `State` and `PhraseData` are plain data, made of four-byte fields.
pub trait Feature: Send + Sync + 'static {
    /// What the feature must remember of a partial translation. Only equal states are recombined.
    type State: Pod;
    /// What it works out once per phrase pair.
    type PhraseData: Pod;

    /// Whether what [`phrase`](Self::phrase) scores helps to decide which pairs pass the table limit.
    const RANKS_TABLE: bool = true;
    /// Whether that is a single log probability, so that under a positive weight it can only lower a rank.
    const IS_LOG_PROBABILITY: bool = false;
    /// Whether the search calls [`jump`](Self::jump) and [`extend`](Self::extend) at all.
    const IN_CONTEXT: bool = true;
    /// Whether it calls [`jump`](Self::jump).
    const SCORES_JUMPS: bool = true;

    /// Scores a pair out of context.
    fn phrase(&self, _phrase: &Phrase, _scores: &mut Scores) -> Self::PhraseData {
        Zeroable::zeroed()
    }

    /// Looks at a whole sentence before it is searched. The hooks below find the result in their [`Step`].
    fn read(&self, _sentence: &[&str]) -> SentenceData {
        Box::new(())
    }

    /// The state of the empty translation.
    fn start(&self) -> Self::State {
        Zeroable::zeroed()
    }

    /// Scores the move to a source phrase, before its translation is chosen.
    fn jump(&self, _state: &Self::State, _step: &Step, _scores: &mut Scores) {}

    /// Scores the chosen translation in context, and returns the state after it.
    fn extend(
        &self,
        state: &Self::State,
        _step: &Step,
        _phrase: &Phrase,
        _note: &Self::PhraseData,
        _scores: &mut Scores,
    ) -> Self::State {
        *state
    }

    /// What `explain` should tell of a step, if anything.
    fn remark(&self, _step: &Step) -> Option<String> {
        None
    }
}

impl<F: PhraseFeature> Feature for F {
    type State = ();
    type PhraseData = ();
    const IN_CONTEXT: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) {
        self.score(phrase, scores);
    }
}
