//! Tables for people to read.

use console::{Alignment, measure_text_width, pad_str};

/// Pads each cell to the width of its column. `is_left` says whether a column is aligned on the left.
pub fn aligned(rows: &[Vec<String>], is_left: impl Fn(usize) -> bool) -> Vec<Vec<String>> {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let pad = |(column, cell): (usize, &String)| {
        let side = if is_left(column) { Alignment::Left } else { Alignment::Right };
        pad_str(cell, widths[column], side, None).into_owned()
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}
