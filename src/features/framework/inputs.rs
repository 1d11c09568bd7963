//! What a feature is given to score: a phrase pair, and the step of the search that uses it.

use std::any::Any;

use crate::model::{Entry, Link};
use crate::text::{Coverage, Span};

/// A phrase pair: a source phrase and one way to translate it.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    /// The source words.
    pub source: &'a [&'a str],
    /// The phrase table's entry, or none for an unknown word, which is copied.
    pub entry: Option<Entry<'a>>,
}

impl<'a> Phrase<'a> {
    /// The target words.
    pub fn target(self) -> impl Iterator<Item = &'a str> {
        let copied = if self.entry.is_none() { self.source } else { &[] };
        self.entry.into_iter().flat_map(Entry::words).chain(copied.iter().copied())
    }

    /// The word alignment inside the pair. A copied word is aligned to its copy.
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
