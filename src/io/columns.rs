//! Tables for people to read.

use unicode_width::UnicodeWidthStr;

/// Pads each cell to the width of its column. `is_left` says whether a column is aligned on the left.
pub fn aligned(rows: &[Vec<String>], is_left: impl Fn(usize) -> bool) -> Vec<Vec<String>> {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let pad = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if is_left(column) { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}
