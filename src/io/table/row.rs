//! A row of a table, and the limits on the size of all rows together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::error::{Place, Result};

/// The most cells in a row. It is also the most languages in a translation memory.
pub(super) const MAX_COLUMNS: usize = 1000;
/// The most rows and cells in a table, counted together.
const MAX_CELLS: usize = 30_000_000;

/// The cells of one row. A blank line has none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    /// The line of the file in which the row starts, counted from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// The cell in a column, counted from 0. A cell that the row lacks is empty.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The cells that hold more than white space, trimmed.
    pub fn filled_cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        self.filled_cells().next().is_none()
    }

    /// The number of cells up to the last that is filled.
    pub fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }
}

/// Collects rows, and refuses more of them than the limits allow.
#[derive(Default)]
pub(super) struct LimitedRows {
    pub rows: Vec<Row>,
    size: usize,
}

impl LimitedRows {
    pub fn push(&mut self, row: Row, place: &Place) -> Result<()> {
        self.size += 1 + row.cells.len();
        if row.cells.len() > MAX_COLUMNS {
            return Err(place.line(row.line).error(format!("the limit is {MAX_COLUMNS} columns")));
        }
        if self.size > MAX_CELLS {
            let cause = format!("the limit for a table is {MAX_CELLS} rows and cells together");
            return Err(place.line(row.line).error(cause));
        }
        self.rows.push(row);
        Ok(())
    }
}

/// The number of cells that most rows have, among the rows with more than one. A tie goes to the lower number.
pub(super) fn usual_width(rows: &[Row]) -> usize {
    let mut counts = BTreeMap::<usize, usize>::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1 && !row.is_blank()) {
        *counts.entry(row.cells.len()).or_default() += 1;
    }
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map_or(1, |(width, _)| width)
}

/// The number of rows that are neither blank nor of the usual width.
pub(super) fn count_irregular(rows: &[Row]) -> usize {
    let width = usual_width(rows).max(2);
    rows.iter().filter(|row| !row.is_blank() && row.cells.len() != width).count()
}
