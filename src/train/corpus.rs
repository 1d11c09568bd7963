//! Text as integer ids, which is all that the stages of training see.

use rayon::prelude::*;

use crate::storage::{Ragged, stored_fields};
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
pub(crate) type Occurrence = [u32; 2];

impl Sentences {
    /// Truecases tokenised lines and numbers their words.
    pub fn new<L: AsRef<str> + Sync>(lines: &[L], truecaser: &Truecaser, side: Side) -> Self {
        let number = |lines: &[L]| {
            let Self { mut words, mut rows } = Self::default();
            for line in lines {
                rows.push_with(|ids| {
                    ids.extend(truecaser.apply(side, line.as_ref()).map(|word| words.intern(&word)))
                });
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

    /// How often each word occurs.
    pub(crate) fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.words.len()];
        self.rows.items().iter().for_each(|&word| counts[word as usize] += 1);
        counts
    }

    /// Where each word stands, in the order of the text.
    ///
    /// Training goes through the text word by word, not sentence by sentence. All that is counted about
    /// a word then belongs to one task: it fits the cache, needs no lock, and is summed in a fixed order.
    pub(crate) fn occurrences(&self) -> Ragged<Occurrence> {
        let sentences = self.rows.iter().zip(0..);
        let all =
            sentences.flat_map(|(row, id)| row.iter().zip(0..).map(move |(&word, at)| (word, [id, at])));
        Ragged::grouped(self.words.len(), all)
    }
}

/// Each distinct id with its count, the most frequent first.
pub(crate) fn by_frequency(ids: &[u32]) -> Vec<[u32; 2]> {
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    let mut counted: Vec<_> = ids.chunk_by(u32::eq).map(|same| [same[0], same.len() as u32]).collect();
    counted.sort_by_key(|&[_, count]| std::cmp::Reverse(count));
    counted
}

stored_fields!(Sentences: words, rows);
