//! The table of edit distances that TER's search for shifts fills again and again.

use std::ops::Range;

use crate::text::WordId;

/// Each row holds this many columns on either side of the diagonal.
const HALF_BAND: usize = 25;
/// The cost of a cell outside the band. Adding to it does not overflow.
const UNREACHABLE: u32 = u32::MAX / 2;

/// Cell `(i, j)` is the edit distance between the first `i` words of a hypothesis and the first `j` words of
/// a reference. Only a band around the diagonal is stored.
#[derive(Default)]
pub(super) struct EditTable {
    rows: Vec<Row>,
    /// The cells of all rows, end to end.
    costs: Vec<u32>,
}

#[derive(Clone)]
struct Row {
    /// The columns that lie inside the band.
    columns: Range<usize>,
    /// The index of the row's first cell in `costs`.
    offset: usize,
}

impl EditTable {
    /// Lays out the band for two sentences of these lengths, and fills row 0.
    pub fn reset(&mut self, hypothesis_length: usize, reference_length: usize) {
        let slope = reference_length as f64 / hypothesis_length as f64;
        // When the diagonal is steep, neighbouring rows overlap only if the band is wider.
        let widening = if slope / 2.0 > HALF_BAND as f64 { (slope / 2.0).ceil() as usize } else { 0 };
        let half_band = HALF_BAND + widening;
        self.rows.clear();
        self.costs.clear();
        self.rows.push(Row { columns: 0..reference_length + 1, offset: 0 });
        self.costs.extend(0..=reference_length as u32);
        for i in 1..=hypothesis_length {
            let diagonal = (i as f64 * slope) as usize;
            let columns =
                diagonal.saturating_sub(half_band)..(diagonal + half_band).min(reference_length + 1);
            self.rows.push(Row { columns: columns.clone(), offset: self.costs.len() });
            self.costs.extend(columns.map(|_| UNREACHABLE));
        }
    }

    /// Copies row `i` from a table with the same layout.
    pub fn copy_row_from(&mut self, other: &Self, i: usize) {
        let row = &other.rows[i];
        let cells = row.offset..row.offset + row.columns.len();
        self.costs[cells.clone()].copy_from_slice(&other.costs[cells]);
    }

    pub fn get(&self, i: usize, j: usize) -> u32 {
        let Row { columns, offset } = &self.rows[i];
        if columns.contains(&j) { self.costs[offset + j - columns.start] } else { UNREACHABLE }
    }

    /// Computes the rows after `last_valid_row`, and returns the distance between the whole sentences.
    pub fn fill(&mut self, hypothesis: &[WordId], reference: &[WordId], last_valid_row: usize) -> u32 {
        for (i, &word) in hypothesis.iter().enumerate().skip(last_valid_row) {
            let upper = self.rows[i].clone();
            let row = self.rows[i + 1].clone();
            let (upper_cells, cells) = self.costs[upper.offset..].split_at_mut(row.offset - upper.offset);
            // An index before the start wraps around, and so lies outside the slice like one past the end.
            let above =
                |j: usize| *upper_cells.get(j.wrapping_sub(upper.columns.start)).unwrap_or(&UNREACHABLE);
            let mut left = UNREACHABLE;
            let mut up_left = above(row.columns.start.wrapping_sub(1));
            for (j, cell) in row.columns.zip(cells) {
                let up = above(j);
                let words_differ = reference.get(j.wrapping_sub(1)) != Some(&word);
                left = (up_left + u32::from(words_differ)).min(up + 1).min(left + 1);
                *cell = left;
                up_left = up;
            }
        }
        self.get(hypothesis.len(), reference.len())
    }
}
