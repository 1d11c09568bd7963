//! Tells the quotation marks that a spreadsheet puts around cells from those of quoted speech.

use regex::Regex;

use super::row::Row;

pub(super) const UNCLOSED: &str = "a cell opens with a quotation mark but does not end with the closing one; \
     in a file with quoted cells, wrap the whole cell in quotation marks and double those inside it";

/// What the quotation marks of a TSV file mean.
pub(super) enum Quoting {
    /// They belong to the text.
    Text,
    /// They wrap cells, and a doubled one stands for one.
    Spreadsheet,
    /// They wrap cells, but not in this line.
    Broken { line: usize },
}

/// Decides on cells that were split at tabs alone, and so still have all their quotation marks.
pub(super) fn of_cells(rows: &[Row]) -> Quoting {
    let cells = || rows.iter().flat_map(|row| &row.cells).map(String::as_str);
    let is_wrapped = |cell: &str| unwrapped(cell).is_some();
    let is_unclosed = |cell: &str| cell.starts_with('"') && !is_wrapped(cell);
    let with_doubled_mark = cells().filter_map(unwrapped).filter(|inner| inner.contains('"')).count();

    if let Some(row) = rows.iter().find(|row| row.cells.iter().any(|cell| is_unclosed(cell))) {
        let is_mostly_quoted = with_doubled_mark > cells().filter(|cell| is_unclosed(cell)).count();
        return if is_mostly_quoted { Quoting::Broken { line: row.line } } else { Quoting::Text };
    }

    // Each program wraps all the cells of some kind: those with a comma, a semicolon or a space, or all text.
    let wraps_all = |is_of_kind: fn(char) -> bool| {
        let mut of_kind = cells().filter(|cell| cell.contains(is_of_kind)).peekable();
        of_kind.peek().is_some() && of_kind.all(is_wrapped)
    };
    let kinds: [fn(char) -> bool; 4] = [|c| c == ',', |c| c == ';', |c| c == ' ', char::is_alphabetic];
    let has_bare_marks = cells().any(|cell| cell.contains('"') && !is_wrapped(cell));
    let is_by_rule = if has_bare_marks { wraps_all(kinds[0]) } else { kinds.into_iter().any(wraps_all) };

    if with_doubled_mark > 0 || is_by_rule || !has_bare_marks && is_wrapped_on_one_side(rows) {
        Quoting::Spreadsheet
    } else {
        Quoting::Text
    }
}

/// Whether wrapped cells mostly stand beside cells with no quotation mark of any kind. Speech is quoted in
/// both languages.
fn is_wrapped_on_one_side(rows: &[Row]) -> bool {
    let has_mark = |cell: &&String| cell.contains(['"', '“', '”', '„', '«', '»', '‘', '「', '—']);
    let with_wrapped = || rows.iter().filter(|row| row.cells.iter().any(|cell| unwrapped(cell).is_some()));
    let one_sided = with_wrapped().filter(|row| row.cells.iter().filter(has_mark).count() == 1).count();
    one_sided > 1 && 2 * one_sided > with_wrapped().count()
}

/// Takes the quotation marks off each wrapped cell.
pub(super) fn unwrap_cells(rows: &mut [Row]) {
    for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
        if let Some(inner) = unwrapped(cell) {
            *cell = inner.replace("\"\"", "\"");
        }
    }
}

/// The inside of a cell that is wrapped in quotation marks, and has only doubled ones between them.
fn unwrapped(cell: &str) -> Option<&str> {
    let inner = cell.strip_prefix('"')?.strip_suffix('"')?;
    inner.split("\"\"").all(|piece| !piece.contains('"')).then_some(inner)
}

/// Matches a row in which each cell is either wrapped or does not start with a quotation mark.
/// The CSV reader accepts other rows too, and would silently join the lines after an unclosed mark.
pub(super) fn row_pattern(delimiter: u8) -> Regex {
    let delimiter = format!(r"\x{delimiter:02x}");
    let cell = format!(r#"("([^"]|"")*" *|[^"{delimiter}][^{delimiter}]*)?"#);
    Regex::new(&format!(r"^{cell}({delimiter}{cell})*\n?$")).expect("a valid pattern")
}
