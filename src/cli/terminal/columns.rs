//! Small tables for the terminal.

use crate::io::pad_columns;

use super::display::harmless;

/// Indented lines with their cells aligned, and control characters spelled out.
/// `sides` has a `<` or a `>` for each column.
pub fn columns(sides: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.iter().map(|cell| harmless(cell)).collect()).collect();
    let line = |cells: &Vec<String>| format!("  {}", cells.join("  ")).trim_end().to_owned();
    pad_columns(&rows, |column| sides[column..].starts_with('<')).iter().map(line).collect()
}
