//! The stored form of the class language model.

use crate::model::LanguageModel;
use crate::storage::stored_fields;
use crate::train::WordClasses;

/// An n-gram model whose words are the names of classes.
pub struct ClassModel {
    /// The classes of the target words.
    pub classes: WordClasses,
    /// The n-gram model.
    pub lm: LanguageModel,
}

stored_fields!(ClassModel: classes, lm);
