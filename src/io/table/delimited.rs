//! Reads CSV and TSV, and finds the character that stands between the cells.

use csv::{ReaderBuilder, StringRecord, Terminator};

use super::quoting::{self, Quoting};
use super::row::{LimitedRows, MAX_COLUMNS, Row, count_irregular};
use crate::error::{Place, Result};

/// The delimiter is chosen on this much text from the start of the file.
const SAMPLE_BYTES: usize = 1 << 18;
/// A longer row is refused.
const MAX_ROW_BYTES: usize = 10_000_000;

/// A tab, unless few lines have one and another character parts the lines into equal numbers of cells.
pub(super) fn find_delimiter(text: &str, is_named_csv: bool) -> u8 {
    // Excel reads and writes a first line that names the delimiter.
    if let Some([delimiter @ (b',' | b';' | b'|' | b'\t'), b'\n', ..]) = text.as_bytes().strip_prefix(b"sep=")
    {
        return *delimiter;
    }
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let regular_share = |delimiter: u8| {
        let rows = split(sample, delimiter, delimiter != b'\t', &Place::default()).unwrap_or_default().rows;
        let filled = rows.iter().filter(|row| !row.is_blank()).count();
        (filled - count_irregular(&rows)) as f64 / filled.max(1) as f64
    };
    let lines = || sample.lines().filter(|line| !line.trim().is_empty());
    if 2 * lines().filter(|line| line.contains('\t')).count() > lines().count() {
        return b'\t';
    }
    // Plain sentences have commas too, so a file that is not called CSV has to be mostly regular.
    let mut best = b'\t';
    let mut best_share = regular_share(b'\t').max(if is_named_csv { 0.0 } else { 0.7 });
    for delimiter in *b";,|" {
        let share = regular_share(delimiter);
        if share > best_share {
            best = delimiter;
            best_share = share;
        }
    }
    best
}

/// The rows of a text. Quotation marks wrap cells in CSV. In TSV they may also be ordinary text.
pub(super) fn parse(text: &str, delimiter: u8, place: &Place) -> Result<Vec<Row>> {
    if delimiter != b'\t' {
        let quoted = split(text, delimiter, true, place)?;
        return match quoted.first_misquoted_line {
            Some(line) => Err(place.line(line).error(quoting::UNCLOSED)),
            None => Ok(quoted.rows),
        };
    }

    let mut rows = split(text, delimiter, false, place)?.rows;
    // Rows look irregular when a wrapped cell holds a line break or a tab.
    let irregular = count_irregular(&rows);
    if irregular > 0
        && text.contains('"')
        && let Ok(quoted) = split(text, delimiter, true, place)
        && quoted.first_misquoted_line.is_none()
        && count_irregular(&quoted.rows) < irregular
    {
        return Ok(quoted.rows);
    }
    match quoting::of_cells(&rows) {
        Quoting::Text => {}
        Quoting::Spreadsheet => quoting::unwrap_cells(&mut rows),
        Quoting::Broken { line } => return Err(place.line(line).error(quoting::UNCLOSED)),
    }
    Ok(rows)
}

#[derive(Default)]
struct Split {
    rows: Vec<Row>,
    /// The first row with a cell that opens a quotation mark and does not end with the closing one.
    first_misquoted_line: Option<usize>,
}

fn split(text: &str, delimiter: u8, has_quoting: bool, place: &Place) -> Result<Split> {
    // The reader would take memory for every cell of a line before we could count them.
    if let Some(index) = text.lines().position(|line| line.len() > MAX_ROW_BYTES) {
        return Err(place.line(index + 1).error(format!("the limit for a row is {MAX_ROW_BYTES} bytes")));
    }
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(has_quoting)
        .terminator(Terminator::Any(b'\n'))
        .from_reader(text.as_bytes());
    let well_quoted = quoting::row_pattern(delimiter);
    let mut rows = LimitedRows::default();
    let mut first_misquoted_line = None;
    let mut record = StringRecord::new();
    let mut line = 1;
    loop {
        let start = reader.position().byte() as usize;
        let has_record = reader.read_record(&mut record).map_err(|cause| place.line(line).error(cause))?;
        let consumed = text.get(start..reader.position().byte() as usize).unwrap_or_default();

        // The reader passes over empty lines, which are rows to us.
        let written = consumed.trim_start_matches('\n');
        for _ in written.len()..consumed.len() {
            rows.push(Row { line, cells: Vec::new() }, place)?;
            line += 1;
        }
        if !has_record {
            return Ok(Split { rows: rows.rows, first_misquoted_line });
        }
        if has_quoting && written.contains('"') && !well_quoted.is_match(written) {
            first_misquoted_line.get_or_insert(line);
        }
        let cells = record.iter().take(MAX_COLUMNS + 1).map(str::to_owned).collect();
        rows.push(Row { line, cells }, place)?;
        line += written.matches('\n').count();
    }
}
