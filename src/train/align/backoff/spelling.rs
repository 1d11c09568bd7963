//! How alike two words are spelled, which gives away names, numbers and cognates (Melamed 1999).

use xxhash_rust::xxh3::xxh3_64;

/// Only so many letters of a word are compared.
const MAX_LETTERS: usize = 23;
/// Two words count as having at least so many letters together, since short words are alike by chance.
const MIN_LETTERS: usize = 9;
/// Unrelated words often have this share of their letters in common.
const CHANCE: f32 = 0.4;

/// A word's letters, in a form that is quick to compare.
#[derive(Clone, Copy)]
pub struct Spelling {
    hash: u64,
    /// A byte for each letter. Letters outside ASCII share 128 values, which seldom matters.
    letters: [u8; MAX_LETTERS],
    length: u8,
}

/// One word, ready to be compared with many.
pub struct Pattern {
    spelling: Spelling,
    /// For each letter, a bit for each position at which the word has it.
    positions: [u32; 256],
}

impl Spelling {
    pub fn new(word: &str) -> Self {
        let mut spelling = Self { hash: xxh3_64(word.as_bytes()), letters: [0; MAX_LETTERS], length: 0 };
        for (byte, letter) in spelling.letters.iter_mut().zip(word.chars()) {
            *byte = if letter.is_ascii() { letter as u8 } else { letter as u8 | 128 };
            spelling.length += 1;
        }
        spelling
    }

    fn letters(&self) -> &[u8] {
        &self.letters[..usize::from(self.length)]
    }
}

impl Pattern {
    pub fn new(spelling: Spelling) -> Self {
        let mut positions = [0; 256];
        for (position, &letter) in spelling.letters().iter().enumerate() {
            positions[usize::from(letter)] |= 1 << position;
        }
        Self { spelling, positions }
    }

    /// From 0 for words that are no more alike than by chance, to 1 for the same word.
    #[inline]
    pub fn similarity(&self, other: &Spelling) -> f32 {
        if self.spelling.hash == other.hash {
            return 1.0;
        }
        let letters = MIN_LETTERS.max(usize::from(self.spelling.length + other.length));
        let share = 2.0 * self.common_letters(other) as f32 / letters as f32;
        ((share - CHANCE).max(0.0) / (1.0 - CHANCE)).powi(2)
    }

    /// The length of the longest common subsequence, by the bit-parallel method of Hyyrö (2004).
    #[inline]
    fn common_letters(&self, other: &Spelling) -> u32 {
        let mut unmatched = u32::MAX;
        for &letter in other.letters() {
            let matches = unmatched & self.positions[usize::from(letter)];
            unmatched = unmatched.wrapping_add(matches) | (unmatched - matches);
        }
        unmatched.count_zeros()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_letters_agree_with_another_implementation() {
        let words =
            ["", "a", "nation", "nazione", "banana", "ananas", "привет", "ответ", "abracadabraabracadabra"];
        for first in words {
            for second in words {
                let ours = Pattern::new(Spelling::new(first)).common_letters(&Spelling::new(second));
                let theirs = rapidfuzz::distance::lcs_seq::similarity(first.chars(), second.chars());
                assert_eq!(ours as usize, theirs, "{first} {second}");
            }
        }
    }
}
