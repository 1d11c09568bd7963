//! Text as integer ids, which is all that the stages of training see.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::io::tokens;
use crate::storage::{Ragged, stored_fields};
use crate::text::{Vocabulary, WordId};

const LINES_PER_TASK: usize = 8192;

/// Sentences of one language.
#[derive(Clone, Default)]
pub struct Sentences {
    /// The words that occur.
    pub words: Vocabulary,
    /// Each sentence's words.
    pub rows: Ragged<WordId>,
}

/// A place in the text where a word stands.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Occurrence {
    pub sentence: u32,
    pub position: u32,
}

/// The id of a word, a class or a line, and how often it was seen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct IdCount {
    pub id: u32,
    pub count: u32,
}

impl Sentences {
    /// Numbers the words of tokenised lines.
    pub fn new<L: AsRef<str> + Sync>(lines: &[L]) -> Self {
        let number_words = |lines: &[L]| {
            let Self { mut words, mut rows } = Self::default();
            for line in lines {
                rows.push_with(|ids| ids.extend(tokens(line.as_ref()).map(|word| words.intern(word))));
            }
            Self { words, rows }
        };
        let chunks: Vec<Self> = lines.par_chunks(LINES_PER_TASK).map(number_words).collect();
        let mut whole = Self::default();
        for chunk in chunks {
            whole.append(chunk);
        }
        whole
    }

    /// Adds sentences that have a vocabulary of their own.
    pub fn append(&mut self, other: Self) {
        let new_ids = self.words.absorb(&other.words);
        self.rows.append(&renumbered(other.rows, &new_ids));
    }

    /// The sentences with `new_ids[word]` in place of each word.
    pub(crate) fn renumbered(&self, new_ids: &[u32]) -> Ragged<u32> {
        renumbered(self.rows.clone(), new_ids)
    }

    /// How often each word occurs.
    pub(crate) fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.words.len()];
        for &word in self.rows.items() {
            counts[word as usize] += 1;
        }
        counts
    }

    /// Where each word stands, in the order of the text.
    ///
    /// Training goes through the text word by word, not sentence by sentence. All that is counted about
    /// a word then belongs to one task: it fits the cache, needs no lock, and is summed in a fixed order.
    pub(crate) fn occurrences(&self) -> Ragged<Occurrence> {
        let occurrences = self.rows.iter().zip(0..).flat_map(|(row, sentence)| {
            row.iter().zip(0..).map(move |(&word, position)| (word, Occurrence { sentence, position }))
        });
        Ragged::group_by_row(self.words.len(), occurrences)
    }
}

fn renumbered(mut rows: Ragged<WordId>, new_ids: &[u32]) -> Ragged<u32> {
    for word in rows.items_mut() {
        *word = new_ids[*word as usize];
    }
    rows
}

/// Each distinct id with its count, the most frequent first. Of equally frequent ids, the lowest is first.
pub(crate) fn by_frequency(ids: &[u32]) -> Vec<IdCount> {
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    let mut counted: Vec<_> =
        ids.chunk_by(u32::eq).map(|same| IdCount { id: same[0], count: same.len() as u32 }).collect();
    counted.sort_by_key(|entry| Reverse(entry.count));
    counted
}

stored_fields!(Sentences: words, rows);
