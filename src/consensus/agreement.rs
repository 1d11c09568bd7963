//! The n-grams that the systems wrote, stored as an automaton like that of a language model. A state is the
//! longest suffix of the words so far that occurs in any system's output.

use hashbrown::HashMap;

use super::system_output::SystemOutput;
use crate::text::WordId;

/// The length of the longest n-grams.
pub(super) const ORDER: usize = 4;
/// The word that stands before and after each sentence.
pub(super) const SENTENCE_BOUNDARY: WordId = WordId::MAX;
/// The id of the empty n-gram.
pub(super) const EMPTY: u32 = 0;

pub(super) struct Agreement {
    /// Maps the id of an n-gram and a word to the id of the n-gram that has the word appended.
    extensions: HashMap<(u32, WordId), u32>,
    /// The n-grams, indexed by id. Each has a higher id than its suffix.
    pub ngrams: Vec<Ngram>,
}

pub(super) struct Ngram {
    pub length: usize,
    /// The id of this n-gram without its first word.
    pub suffix: u32,
    /// For each system, the share of its vote that goes to translations with this n-gram.
    pub support: Vec<f32>,
}

/// The result of reading one word.
pub(super) struct Transition {
    /// The id of the longest known n-gram that ends in the word.
    pub ngram: u32,
    /// The state after the word.
    pub state: u32,
}

impl Agreement {
    /// `sentences` holds the word ids of each of the `outputs`.
    pub fn new(outputs: &[SystemOutput], sentences: &[Vec<WordId>], systems: usize) -> Self {
        let ngram = |length, suffix| Ngram { length, suffix, support: vec![0.0; systems] };
        let mut extensions = HashMap::new();
        let mut ngrams = vec![ngram(0, EMPTY)];
        for (output, words) in outputs.iter().zip(sentences) {
            let mut found = Vec::new();
            // Entry `n` is the id of the n-gram made of the last `n` words.
            let mut contexts = vec![EMPTY];
            for &word in [SENTENCE_BOUNDARY].iter().chain(words).chain(&[SENTENCE_BOUNDARY]) {
                let mut ending = vec![EMPTY];
                for (n, &context) in contexts.iter().take(ORDER).enumerate() {
                    let id = *extensions.entry((context, word)).or_insert_with(|| {
                        ngrams.push(ngram(n + 1, ending[n]));
                        ngrams.len() as u32 - 1
                    });
                    ending.push(id);
                }
                found.extend_from_slice(&ending[1..]);
                contexts = ending;
            }
            found.sort_unstable();
            found.dedup();
            for id in found {
                ngrams[id as usize].support[output.system] += output.share as f32;
            }
        }
        Self { extensions, ngrams }
    }

    /// The state at the start of a sentence.
    pub fn start(&self) -> u32 {
        self.step(EMPTY, SENTENCE_BOUNDARY).state
    }

    /// Reads one word, and backs off to shorter contexts until one of them is known with that word.
    #[inline]
    pub fn step(&self, mut state: u32, word: WordId) -> Transition {
        loop {
            if let Some(&id) = self.extensions.get(&(state, word)) {
                let ngram = &self.ngrams[id as usize];
                return Transition {
                    ngram: id,
                    state: if ngram.length == ORDER { ngram.suffix } else { id },
                };
            }
            if state == EMPTY {
                return Transition { ngram: EMPTY, state: EMPTY };
            }
            state = self.ngrams[state as usize].suffix;
        }
    }
}
