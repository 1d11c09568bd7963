//! The pairs of a corpus, as the user wrote them.

use crate::error::Place;
use crate::text::Side;

/// Source lines and their translations.
#[derive(Clone, Debug, Default)]
pub struct ParallelText {
    /// The source of each pair.
    pub source: Vec<String>,
    /// The target of each pair.
    pub target: Vec<String>,
    /// How the file was understood, where the user could have meant something else.
    pub notes: Vec<String>,
    /// The file that has the sources.
    pub(crate) place: Place,
    /// The line of that file for each pair. It is empty if pair and line have the same number.
    pub(crate) line_numbers: Vec<usize>,
}

impl ParallelText {
    /// The lines of one side.
    pub fn side(&self, side: Side) -> &[String] {
        match side {
            Side::Source => &self.source,
            Side::Target => &self.target,
        }
    }

    /// The line of the file, counted from 1, that has the pair with this index.
    pub(crate) fn line_number(&self, index: usize) -> usize {
        self.line_numbers.get(index).copied().unwrap_or(index + 1)
    }
}
