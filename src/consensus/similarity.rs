//! How alike two words are, judged by their spelling alone.

use crate::text::{Vocabulary, WordId};

/// The distance between two words that differ only in case or punctuation.
const MIN_RELATED_DISTANCE: f64 = 0.2;
/// The greatest distance between two forms of one word. Unrelated words are at distance 1.
pub(super) const MAX_RELATED_DISTANCE: f64 = 0.7;
/// The distance between a word and a punctuation mark.
const PUNCTUATION_DISTANCE: f64 = 1.6;

/// Measures distances between the words of a vocabulary.
pub(super) struct WordSimilarity {
    /// For each word id, the word's letters and digits in lower case. A punctuation mark has none.
    letters: Vec<Vec<char>>,
}

impl WordSimilarity {
    pub fn new(words: &Vocabulary) -> Self {
        let letters_of =
            |word: &str| word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        Self { letters: words.words().map(letters_of).collect() }
    }

    /// Two words count as related when their common prefix makes up at least half of their letters, as in
    /// `go` and `goes`.
    #[inline]
    pub fn distance(&self, first: WordId, second: WordId) -> f64 {
        if first == second {
            return 0.0;
        }
        let first = &self.letters[first as usize];
        let second = &self.letters[second as usize];
        let shared = 2 * first.iter().zip(second).take_while(|(a, b)| a == b).count();
        let unshared = first.len() + second.len() - shared;
        if first.is_empty() && second.is_empty() {
            MAX_RELATED_DISTANCE
        } else if first.is_empty() || second.is_empty() {
            PUNCTUATION_DISTANCE
        } else if unshared <= shared {
            MIN_RELATED_DISTANCE
                + (MAX_RELATED_DISTANCE - MIN_RELATED_DISTANCE) * unshared as f64 / shared as f64
        } else {
            1.0
        }
    }
}
