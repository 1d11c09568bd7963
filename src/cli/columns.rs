//! Small tables for the terminal.

use console::{Alignment, measure_text_width, pad_str};

use super::display::harmless;

/// Indented lines with their cells aligned, and control characters spelled out.
/// `sides` has a `<` or a `>` for each column.
pub fn columns(sides: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.iter().map(|cell| harmless(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let layout: Vec<_> = sides
        .char_indices()
        .map(|(column, side)| (width(column), if side == '<' { Alignment::Left } else { Alignment::Right }))
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&layout).map(|(cell, &(width, side))| pad_str(cell, width, side, None));
        format!("  {}", cells.collect::<Vec<_>>().join("  ")).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
