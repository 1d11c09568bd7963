//! The lines of a corpus, each with its translations.

use crate::storage::{Interner, Ragged, stored_fields};
use crate::text::Vocabulary;
use crate::train::IdCount;

/// How whole source lines were translated.
pub struct Memory {
    /// The distinct source lines, as tokens with spaces between them.
    pub sources: Vocabulary,
    /// For each source line, its translations as ids in `targets`, the most frequent first.
    pub translations: Ragged<IdCount>,
    /// The distinct target lines, as ids in `words`.
    pub targets: Interner<u32>,
    /// The target words.
    pub words: Vocabulary,
}

stored_fields!(Memory: sources, translations, targets, words);
