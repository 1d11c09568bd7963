//! Text as integer ids, which is all that the stages of training see.

use rayon::prelude::*;

use crate::storage::{Ragged, Sections, Stored};
use crate::text::{Side, Truecaser, Vocabulary, WordId};

const LINES_PER_TASK: usize = 8192;

/// Sentences of one language.
#[derive(Clone, Default)]
pub struct Sentences {
    /// The words that occur.
    pub words: Vocabulary,
    /// Each sentence's words.
    pub rows: Ragged<WordId>,
}

/// A sentence's number and a position in it.
pub(super) type Occurrence = [u32; 2];

impl Sentences {
    /// Truecases tokenised lines and numbers their words.
    pub fn new(lines: &[&str], truecaser: &Truecaser, side: Side) -> Self {
        let number = |lines: &[&str]| {
            let Self { mut words, mut rows } = Self::default();
            for line in lines {
                rows.push_with(|ids| ids.extend(truecaser.apply(side, line).map(|word| words.intern(&word))));
            }
            Self { words, rows }
        };
        let mut whole = Self::default();
        let parts: Vec<Self> = lines.par_chunks(LINES_PER_TASK).map(number).collect();
        parts.into_iter().for_each(|part| whole.append(part));
        whole
    }

    /// Adds sentences whose words are numbered in their own way.
    pub fn append(&mut self, mut other: Self) {
        let ids = self.words.absorb(&other.words);
        other.rows.items_mut().iter_mut().for_each(|word| *word = ids[*word as usize]);
        self.rows.append(&other.rows);
    }

    /// Where each word stands, in the order of the text.
    ///
    /// Training goes through the text word by word, not sentence by sentence. All that is counted about
    /// a word then belongs to one task: it fits the cache, needs no lock, and is summed in a fixed order.
    pub(super) fn occurrences(&self) -> Ragged<Occurrence> {
        let sentences = self.rows.iter().zip(0..);
        let all =
            sentences.flat_map(|(row, id)| row.iter().zip(0..).map(move |(&word, at)| (word, [id, at])));
        Ragged::grouped(self.words.len(), all)
    }
}

impl Stored for Sentences {
    fn sections(&self) -> Vec<&[u8]> {
        [self.words.sections(), self.rows.sections()].concat()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        Some(Self { words: sections.read()?, rows: sections.read()? })
    }
}
