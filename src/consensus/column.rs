//! A column of a confusion network holds the words that compete for one place in the translation.

use crate::text::WordId;

/// One of the alternatives in a column.
#[derive(Clone, Debug)]
pub struct ColumnArc {
    /// The word, or `None` for the empty arc, which skips the column.
    pub word: Option<WordId>,
    /// For each system, the share of its vote that goes to this arc.
    pub votes: Vec<f64>,
}
