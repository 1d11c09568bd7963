//! The forms under which a word is counted: its first two letters, its first four, and the whole word.
//!
//! A small corpus has most words only once. Their beginnings recur, and stand in for stems in any language that
//! inflects at the end.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::spelling::Spelling;
use crate::text::{Vocabulary, WordId};

/// The number of forms that a word has. Each level is more exact than the one before.
pub const LEVELS: usize = 3;
/// The level of whole words.
pub const WHOLE: usize = LEVELS - 1;
/// The id of every form that the corpus does not have.
const UNSEEN: WordId = 0;

/// What alignment knows of a word before it has counted any link.
#[derive(Clone, Copy)]
pub struct Word {
    /// The id of its form at each level.
    pub forms: [WordId; LEVELS],
    /// For each form, 1 over its probability as a translation of a word that nothing is known about.
    pub rarities: [f32; LEVELS],
    pub spelling: Spelling,
}

/// The forms of one language's words.
pub struct Forms {
    levels: [Level; LEVELS],
    /// An entry for each word of the vocabulary that the forms were made from.
    words: Vec<Word>,
}

struct Level {
    forms: Vocabulary,
    counts: Vec<f32>,
    /// The sum of the square roots of the counts.
    total: f32,
}

/// A word without case and without the marks around it.
struct Plain {
    whole: String,
    /// The same without accents.
    letters: String,
}

impl Forms {
    /// Takes a vocabulary, and how often each of its words occurs.
    pub fn new(vocabulary: &Vocabulary, counts: impl Iterator<Item = f32>) -> Self {
        let mut levels = [(); LEVELS].map(|()| Level::new());
        let plain_words = Vec::from_iter(vocabulary.words().map(Plain::new));
        for (word, count) in plain_words.iter().zip(counts) {
            for (level, form) in levels.iter_mut().zip(word.forms()) {
                let id = level.forms.intern(form);
                level.counts.resize(level.forms.len(), 0.0);
                level.counts[id as usize] += count;
            }
        }
        for level in &mut levels {
            level.total = level.counts.iter().map(|count| count.sqrt()).sum::<f32>().max(1.0);
        }
        let words = plain_words.iter().map(|word| word.look_up(&levels)).collect();
        Self { levels, words }
    }

    /// Describes some words of the vocabulary.
    pub fn of_sentence(&self, ids: &[WordId]) -> Vec<&Word> {
        ids.iter().map(|&id| &self.words[id as usize]).collect()
    }

    /// Describes any word, also one that the vocabulary lacks.
    pub fn describe(&self, word: &str) -> Word {
        Plain::new(word).look_up(&self.levels)
    }

    /// The number of forms at a level.
    pub fn len(&self, level: usize) -> usize {
        self.levels[level].counts.len()
    }
}

impl Level {
    fn new() -> Self {
        let mut forms = Vocabulary::default();
        // No word is a space, so this takes the id `UNSEEN`.
        forms.intern(" ");
        Self { forms, counts: vec![0.0], total: 0.0 }
    }

    /// A form's probability grows with the square root of its count: halfway between uniform and its frequency.
    fn rarity(&self, form: WordId) -> f32 {
        self.total / self.counts[form as usize].max(1.0).sqrt()
    }
}

impl Plain {
    fn new(word: &str) -> Self {
        let bare = word.trim_matches(|letter: char| !letter.is_alphanumeric() && !is_combining_mark(letter));
        let whole = if bare.is_empty() { word } else { bare }.to_lowercase();
        Self { letters: whole.nfd().filter(|&letter| !is_combining_mark(letter)).collect(), whole }
    }

    fn forms(&self) -> [&str; LEVELS] {
        let prefix = |length: usize| match self.letters.char_indices().nth(length) {
            Some((end, _)) => &self.letters[..end],
            None => &self.letters,
        };
        [prefix(2), prefix(4), &self.whole]
    }

    fn look_up(&self, levels: &[Level; LEVELS]) -> Word {
        let texts = self.forms();
        let forms = std::array::from_fn(|level| levels[level].forms.find(texts[level]).unwrap_or(UNSEEN));
        let rarities = std::array::from_fn(|level| levels[level].rarity(forms[level]));
        Word { forms, rarities, spelling: Spelling::new(&self.letters) }
    }
}
