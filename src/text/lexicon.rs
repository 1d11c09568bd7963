//! The entries of a pronunciation dictionary, kept whole.

use indexmap::{IndexMap, IndexSet};

use super::vocabulary::{Vocabulary, WordId};
use crate::storage::{Ragged, stored_fields};

/// Words, each with the pronunciations that the corpus lists for it.
#[derive(Clone, Debug, Default)]
pub(super) struct Lexicon {
    words: Vocabulary,
    /// For each word, the numbers of its pronunciations.
    entries: Ragged<WordId>,
    pronunciations: Vocabulary,
}

impl Lexicon {
    /// Takes pairs of a word and one of its pronunciations.
    pub fn new(pairs: impl Iterator<Item = (String, String)>) -> Self {
        let mut lexicon = Self::default();
        let mut listed: IndexMap<String, IndexSet<WordId>> = IndexMap::new();
        for (word, pronunciation) in pairs {
            listed.entry(word).or_default().insert(lexicon.pronunciations.intern(&pronunciation));
        }
        for (word, pronunciations) in listed {
            lexicon.words.intern(&word);
            lexicon.entries.push(&Vec::from_iter(pronunciations));
        }
        lexicon
    }

    /// The pronunciations of a word; none if it is not listed.
    pub fn find(&self, word: &str) -> impl Iterator<Item = &str> {
        let listed = self.words.find(word).map_or(&[][..], |id| &self.entries[id as usize]);
        listed.iter().map(|&id| self.pronunciations.word(id))
    }
}

stored_fields!(Lexicon: words, entries, pronunciations);
