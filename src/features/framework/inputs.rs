//! What a feature is given to score: a phrase pair, and the step of the search that uses it.

use std::any::Any;

use compact_str::CompactString;

use crate::model::{Entry, Link};
use crate::records::Origin;
use crate::text::{Coverage, Span};

/// A phrase pair: a source phrase and one way to translate it.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    /// The source words.
    pub source: &'a [&'a str],
    /// Their translation.
    pub target: Target<'a>,
}

/// The target side of a phrase pair.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// An entry of the phrase table.
    Entry(Entry<'a>),
    /// Words from elsewhere, such as the copy of an unknown word.
    Given(&'a GivenTarget),
}

/// Target words that do not come from the phrase table.
#[derive(Clone, Debug)]
pub struct GivenTarget {
    pub(crate) words: Vec<CompactString>,
    /// Where they come from.
    pub origin: Origin,
    /// Their value of the unknown-word penalty.
    pub penalty: f64,
}

impl GivenTarget {
    pub(crate) fn copy(form: &str, penalty: f64) -> Self {
        Self { words: vec![form.into()], origin: Origin::Copied, penalty }
    }
}

impl<'a> Phrase<'a> {
    /// The phrase table's entry, if the pair is from the table.
    #[inline]
    pub fn entry(self) -> Option<Entry<'a>> {
        match self.target {
            Target::Entry(entry) => Some(entry),
            Target::Given(_) => None,
        }
    }

    /// The target words.
    pub fn target(self) -> impl Iterator<Item = &'a str> {
        let given = match self.target {
            Target::Entry(_) => &[][..],
            Target::Given(given) => &given.words,
        };
        self.entry().into_iter().flat_map(Entry::words).chain(given.iter().map(CompactString::as_str))
    }

    /// The word alignment inside the pair. Outside the table, only the two first words are aligned.
    #[inline]
    pub fn links(self) -> &'a [Link] {
        self.entry().map_or(&[[0, 0]], Entry::alignment)
    }

    /// The number of target words.
    #[inline]
    pub fn target_len(self) -> usize {
        match self.target {
            Target::Entry(entry) => entry.target().len(),
            Target::Given(given) => given.words.len(),
        }
    }
}

/// What a feature works out once for each sentence. Each feature chooses the type inside the box.
pub type SentenceData = Box<dyn Any + Send>;

/// The move from a hypothesis to the source phrase that is translated next.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The whole source sentence.
    pub sentence: &'a [&'a str],
    /// Where the previous source phrase ended. It is 0 for the first phrase.
    pub previous_end: u32,
    /// The source words that this step translates.
    pub span: Span,
    /// All source words that are translated after this step.
    pub coverage: Coverage,
    /// The [`SentenceData`] of the feature that is being called.
    pub(crate) feature_data: &'a dyn Any,
}

impl<'a> Step<'a> {
    /// The [`SentenceData`] that the calling feature prepared for this sentence, if that is a `T`.
    #[inline]
    pub fn sentence_data<T: Any>(&self) -> Option<&'a T> {
        self.feature_data.downcast_ref()
    }

    /// Whether the translation is complete after this step.
    #[inline]
    pub fn is_last(&self) -> bool {
        self.coverage.gap() as usize == self.sentence.len()
    }
}
