//! The lines of a corpus, each with its translations.

use crate::storage::{Interner, Ragged, stored_fields};
use crate::text::Vocabulary;

/// How whole source lines were translated.
pub struct Memory {
    /// The distinct source lines, as tokens with spaces between them.
    pub sources: Vocabulary,
    /// For each of them, the number and count of each translation, the most frequent first.
    pub translations: Ragged<[u32; 2]>,
    /// The distinct target lines.
    pub targets: Interner<u32>,
    /// The words of those.
    pub words: Vocabulary,
}

stored_fields!(Memory: sources, translations, targets, words);
