//! How a corpus is laid out, which decides how its lines are cut into tokens.

use serde::{Deserialize, Serialize};

use super::appearance::{are_word_pairs, sample};
use super::letters::{Alphabet, Case, ZERO_WIDTH_SPACE, has_case};
use super::mode::{Mode, Modes, Side};
use super::token::SPACE;
use super::vocabulary::Vocabulary;

/// A model with fewer target tokens than this writes letters or sounds, and not words.
const LARGEST_ALPHABET: usize = 1000;

/// What a tokeniser needs to know about a corpus, beyond its text modes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Layout {
    /// Whether protected pieces and paired quotation marks are known to the model by their class.
    pub has_classes: bool,
    /// Whether the rows are words or names with their spelling or sounds, and not sentences.
    pub has_word_pairs: bool,
    /// Whether those are single words, so that running text is translated word by word.
    pub has_single_words: bool,
    /// The case that nearly all those words have, if there is one.
    pub usual_case: Option<Case>,
    /// Whether a syllable that Unicode composes of letters, as in Hangul, is read as those letters.
    pub splits_syllables: bool,
    pub source: Script,
    pub target: Script,
}

/// How one language is written.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Script {
    /// Whether it is read by characters and has few letters with a case. A run of those is then a foreign word.
    pub is_unspaced: bool,
    /// Whether zero-width spaces part its words.
    pub has_zero_width_spaces: bool,
    pub alphabet: Alphabet,
}

impl Layout {
    /// The layout of a corpus.
    pub fn of_corpus(modes: Modes, source: &[String], target: &[String]) -> Self {
        if modes == Modes::both(Mode::Tokenized) {
            return Self::default();
        }
        let has_word_pairs = modes.source == Mode::Characters && are_word_pairs(source, target);
        let words = if has_word_pairs { sample(source) } else { Vec::new() };
        let is_usual = |test: &dyn Fn(&str) -> bool| {
            has_word_pairs && 20 * words.iter().filter(|word| test(word)).count() >= 19 * words.len()
        };
        let cases = [Case::Small, Case::Capitalized, Case::Upper];
        Self {
            has_classes: !has_word_pairs && !modes.uses(Mode::Tokenized),
            has_word_pairs,
            has_single_words: is_usual(&|word| !word.contains(char::is_whitespace)),
            usual_case: cases.into_iter().find(|&case| is_usual(&|word| Case::of(word) == case)),
            splits_syllables: has_word_pairs,
            source: Script::of(&sample(source), modes.source == Mode::Characters && !has_word_pairs),
            target: Script::of(&sample(target), modes.target == Mode::Characters && !has_word_pairs),
        }
    }

    /// The layout of a model that has not stored one, as far as the words of its phrase table show it.
    pub fn of_vocabularies(modes: Modes, source: &Vocabulary, target: &Vocabulary) -> Self {
        if modes == Modes::both(Mode::Tokenized) {
            return Self::default();
        }
        let has_word_pairs =
            modes.source == Mode::Characters && modes.target != Mode::Raw && target.len() < LARGEST_ALPHABET;
        let script = |words: &Vocabulary, mode: Mode| {
            let some_words = Vec::from_iter(words.words().step_by(words.len().div_ceil(2000).max(1)));
            Script::of(&some_words, mode == Mode::Characters && !has_word_pairs)
        };
        Self {
            has_word_pairs,
            has_single_words: has_word_pairs && source.find(SPACE).is_none(),
            source: script(source, modes.source),
            target: script(target, modes.target),
            ..Self::default()
        }
    }

    /// How one side is written.
    pub fn script(&self, side: Side) -> &Script {
        match side {
            Side::Source => &self.source,
            Side::Target => &self.target,
        }
    }
}

impl Script {
    fn of(texts: &[&str], has_sentences_in_characters: bool) -> Self {
        let count =
            |test: fn(char) -> bool| texts.iter().map(|text| text.matches(test).count()).sum::<usize>();
        Self {
            is_unspaced: has_sentences_in_characters && 2 * count(has_case) < count(char::is_alphabetic),
            has_zero_width_spaces: count(|c| c == ZERO_WIDTH_SPACE) > count(|c| c == ' '),
            alphabet: Alphabet::of(texts.iter().flat_map(|text| text.split_whitespace())),
        }
    }
}
