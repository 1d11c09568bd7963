//! The n-grams that the systems wrote, as an automaton like a language model's: a state is the longest
//! end of the words so far that any system has.

use hashbrown::HashMap;

use super::SystemOutput;
use crate::text::WordId;

/// The longest n-gram.
pub(super) const ORDER: usize = 4;
/// Stands before and after each sentence.
pub(super) const EDGE: WordId = WordId::MAX;
const EMPTY: u32 = 0;

pub(super) struct Agreement {
    longer: HashMap<(u32, WordId), u32>,
    /// By id. An n-gram comes after its suffix.
    pub ngrams: Vec<Ngram>,
}

pub(super) struct Ngram {
    pub length: usize,
    /// The id of this without its first word.
    pub suffix: u32,
    /// By system: the part of its vote that goes to translations with this n-gram.
    pub support: Vec<f32>,
}

impl Agreement {
    pub fn new(opinions: &[SystemOutput], sentences: &[Vec<WordId>], systems: usize) -> Self {
        let ngram = |length, suffix| Ngram { length, suffix, support: vec![0.0; systems] };
        let (mut longer, mut ngrams) = (HashMap::new(), vec![ngram(0, EMPTY)]);
        for (opinion, words) in opinions.iter().zip(sentences) {
            let (mut found, mut contexts) = (Vec::new(), vec![EMPTY]);
            for &word in [EDGE].iter().chain(words).chain(&[EDGE]) {
                let mut ending = vec![EMPTY];
                for (n, &context) in contexts.iter().take(ORDER).enumerate() {
                    let id = *longer.entry((context, word)).or_insert_with(|| {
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
            found.iter().for_each(|&id| ngrams[id as usize].support[opinion.system] += opinion.share as f32);
        }
        Self { longer, ngrams }
    }

    /// The state at the start of a sentence.
    pub fn start(&self) -> u32 {
        self.step(EMPTY, EDGE).1
    }

    /// The longest known n-gram that `word` ends, and the state after it.
    #[inline]
    pub fn step(&self, mut state: u32, word: WordId) -> (u32, u32) {
        loop {
            if let Some(&id) = self.longer.get(&(state, word)) {
                let ngram = &self.ngrams[id as usize];
                return (id, if ngram.length == ORDER { ngram.suffix } else { id });
            }
            if state == EMPTY {
                return (EMPTY, EMPTY);
            }
            state = self.ngrams[state as usize].suffix;
        }
    }
}
