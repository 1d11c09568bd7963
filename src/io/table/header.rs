//! Finds the header of a table, and the titles above it.

use hashbrown::HashSet;

use super::language::language_code;
use super::row::{Row, usual_width};

/// A header is looked for among this many rows at the top.
const TOP_ROWS: usize = 30;
/// The header is compared with this many rows below it.
const BODY_ROWS: usize = 200;

const SOURCE_WORDS: &str = "source src input original old historical msgid quelle ausgangstext";
const TARGET_WORDS: &str = "target tgt trg translation translated output reference ref modern normalized \
     normalised normalization msgstr ziel zieltext übersetzung traduction traducción";
const OTHER_WORDS: &str = "id key no nr number text sentence segment phrase word term spelling form language \
     lang pronunciation ipa phonemes phones graphemes sounds transcription transliteration tag pos comment \
     comments note notes context author credit credits attribution license licence score date column";

/// What a cell names, if it is read as the heading of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Heading {
    Source,
    Target,
    /// A language, by its two-letter code.
    Language(&'static str),
    /// Something else that columns are often called, such as `id`.
    Other(&'static str),
}

/// Reads a cell such as `Source text`, `tgt`, `German` or `en-US` as a heading.
pub(crate) fn heading(cell: &str) -> Option<Heading> {
    let cell = cell.trim().to_lowercase();
    if cell.len() > 40 || cell.ends_with(['.', '!', '?']) {
        return None;
    }
    let find = |list: &'static str, word: &str| list.split(' ').find(|&listed| listed == word);
    let of_word = |word: &str| {
        let side = find(SOURCE_WORDS, word).map(|_| Heading::Source);
        side.or(find(TARGET_WORDS, word).map(|_| Heading::Target))
            .or(find(OTHER_WORDS, word).map(Heading::Other))
            .or(language_code(word).map(Heading::Language))
    };
    // A language may be followed by a region or a script.
    if let Some((language, region)) = cell.split_once(['-', '_', '('])
        && region.len() <= 4
        && of_word(region).is_none_or(|heading| matches!(heading, Heading::Language(_)))
        && let Some(code) = language_code(language.trim())
    {
        return Some(Heading::Language(code));
    }
    let words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let headings: Vec<Heading> = words.map(of_word).collect::<Option<_>>()?;
    // The most telling word counts, and `source id` is a column of ids.
    headings.into_iter().min_by_key(|heading| match heading {
        Heading::Other("id" | "language" | "lang") => 0,
        Heading::Source | Heading::Target => 1,
        Heading::Language(_) => 2,
        Heading::Other(_) => 3,
    })
}

/// Removes the titles and the header from `rows`, and returns the header.
pub(super) fn take_header(rows: &mut Vec<Row>, column_names: &[&str]) -> Option<Row> {
    let top = &rows[..rows.len().min(TOP_ROWS)];
    let width = usual_width(rows);
    let first_full = top.iter().position(|row| row.filled_cells().count() > 1)?;
    // A title may have several cells too. Then it is narrower than the table, or a blank row follows it.
    let may_be_header = |index: usize| {
        index == first_full
            || index > first_full
                && (top[index - 1].is_blank() || top[..index].iter().all(|row| row.filled_width() < width))
    };
    let is_header = |index: usize| {
        let body = Vec::from_iter(rows[index + 1..].iter().filter(|row| !row.is_blank()).take(BODY_ROWS));
        has_names(&top[index], column_names) || may_be_header(index) && looks_like_header(&top[index], &body)
    };

    let Some(index) = (0..top.len()).find(|&index| is_header(index)) else {
        // Without a header, a line at the top is a title if it has no delimiter, or if the table is wide.
        let is_title = |row: &Row| !row.is_blank() && (row.cells.len() == 1 || width > 2);
        if top[..first_full].iter().any(is_title) {
            rows.drain(..first_full);
        }
        return None;
    };
    let header = rows.drain(..=index).next_back()?;
    // Files that were joined repeat their header.
    rows.retain(|row| row.cells != header.cells);
    Some(header)
}

fn has_names(row: &Row, names: &[&str]) -> bool {
    let has = |name: &&str| row.filled_cells().any(|cell| cell.to_lowercase() == name.to_lowercase());
    !names.is_empty() && names.iter().all(has)
}

/// Whether a row names the columns of the rows in `body`.
fn looks_like_header(row: &Row, body: &[&Row]) -> bool {
    let word_count = |cell: &str| cell.split_whitespace().count();
    if row.filled_cells().count() < 2 || row.filled_cells().any(|cell| word_count(cell) > 4) {
        return false;
    }
    // In a dictionary, `German` beside `Deutsch` is an entry, so the headings have to differ.
    let headings: Vec<Heading> = row.filled_cells().filter_map(heading).collect();
    let distinct = HashSet::<&Heading>::from_iter(&headings).len();
    let mostly = |is_so: &dyn Fn(&Row) -> bool| 2 * body.iter().filter(|row| is_so(row)).count() > body.len();
    let is_above_sentences = mostly(&|row| row.cells.iter().any(|cell| word_count(cell) > 3));
    let is_above_numbers = |column: usize| {
        let is_number = |row: &Row| row.cell(column).trim().parse::<f64>().is_ok();
        !is_number(row) && body.len() > 1 && body.iter().all(|row| is_number(row))
    };
    distinct > 1 || !headings.is_empty() && is_above_sentences || (0..row.cells.len()).any(is_above_numbers)
}
