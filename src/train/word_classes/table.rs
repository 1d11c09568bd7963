//! The mapping from words to their classes.

use crate::storage::{Array, stored_fields};
use crate::text::Vocabulary;
use crate::train::corpus::Sentences;

/// A class for every word.
#[derive(Clone)]
pub struct WordClasses {
    /// The words that were seen.
    pub words: Vocabulary,
    /// The class of each of those words, followed by the class of all unseen words.
    pub classes: Array<u32>,
    /// The name of each class.
    pub names: Vocabulary,
}

impl WordClasses {
    /// Makes classes of the user's tags. A word keeps its first tag, and a word without one gets `?`.
    pub fn from_tags(tagged_words: &[String], tags: &[String]) -> Self {
        let mut words = Vocabulary::default();
        let mut names = Vocabulary::default();
        let mut classes = Vec::new();
        for (word, tag) in tagged_words.iter().zip(tags) {
            let is_new = words.intern(word.trim()) as usize == classes.len();
            if is_new {
                classes.push(names.intern(tag.trim()));
            }
        }
        classes.push(names.intern("?"));
        Self { words, classes: classes.into(), names }
    }

    /// The class of any word, seen or not.
    pub fn class_of(&self, word: &str) -> u32 {
        self.classes[self.words.find(word).map_or(self.words.len(), |id| id as usize)]
    }

    /// The same sentences, with each word's class in place of the word.
    pub fn replace_words(&self, text: &Sentences) -> Sentences {
        let classes: Vec<u32> = text.words.words().map(|word| self.class_of(word)).collect();
        Sentences { words: self.names.clone(), rows: text.renumbered(&classes) }
    }
}

stored_fields!(WordClasses: words, classes, names);
