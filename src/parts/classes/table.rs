//! Word classes, and the tables that are built on them.

use crate::model::LanguageModel;
use crate::storage::{Array, stored_fields};
use crate::text::Vocabulary;

/// A class for every word.
#[derive(Clone)]
pub struct WordClasses {
    /// The words that were seen.
    pub words: Vocabulary,
    /// The class of each of them, and last that of any other word.
    pub classes: Array<u32>,
    /// The name of each class.
    pub names: Vocabulary,
}

impl WordClasses {
    /// The class of any word.
    pub fn of(&self, word: &str) -> u32 {
        self.classes[self.words.find(word).map_or(self.words.len(), |id| id as usize)]
    }
}

/// An n-gram model whose words are the names of classes.
pub struct ClassModel {
    /// The classes of the target words.
    pub classes: WordClasses,
    /// The model.
    pub lm: LanguageModel,
}

stored_fields!(WordClasses: words, classes, names);
stored_fields!(ClassModel: classes, lm);
