//! Lines up the columns of a table for people to read.

use unicode_width::UnicodeWidthStr;

/// Pads each cell with spaces to the width that its column takes in a terminal.
///
/// `is_left_aligned` says whether the column with that index is aligned on the left or on the right.
pub fn pad_columns(rows: &[Vec<String>], is_left_aligned: impl Fn(usize) -> bool) -> Vec<Vec<String>> {
    let column_count = rows.first().map_or(0, Vec::len);
    let column_width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..column_count).map(column_width).collect();
    let pad = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if is_left_aligned(column) { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}
