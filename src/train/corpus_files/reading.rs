//! Turns the files of a corpus into pairs.

use std::path::Path;

use super::columns::{self, Choice};
use super::names::ColumnNames;
use super::parallel_text::ParallelText;
use crate::error::{Error, Place, Result};
use crate::io::table::{Row, Table, TableKind};
use crate::io::{make_parallel, read_lines};

/// The message for a corpus that is given in neither of its forms, or in both.
pub(crate) const TWO_FORMS: &str = "a corpus is either `source` and `target`, or one file with both as `tsv`";

/// Reads a corpus, which is either two files or one that [`read_table`] takes.
pub fn read_parallel(
    source: Option<&Path>,
    target: Option<&Path>,
    tsv: Option<&Path>,
    names: ColumnNames,
) -> Result<ParallelText> {
    names.validate(tsv.is_some()).map_err(|cause| Error::Refused(cause.into()))?;
    match (source, target, tsv) {
        (Some(source), Some(target), None) => {
            let (sources, targets) = rayon::join(|| read_lines(source), || read_lines(target));
            let mut sources = sources?;
            let mut targets = targets?;
            make_parallel((source, &mut sources), (target, &mut targets))?;
            Ok(ParallelText {
                source: sources,
                target: targets,
                place: Place::file(source),
                ..Default::default()
            })
        }
        (None, None, Some(tsv)) => read_table(tsv, names),
        _ => Err(Error::Refused(TWO_FORMS.into())),
    }
}

/// Reads the pairs of a TSV, CSV or TMX file, or of a lexicon in the form of CMUdict.
/// A blank line of a table is an empty pair.
pub fn read_table(path: &Path, names: ColumnNames) -> Result<ParallelText> {
    names.validate(true).map_err(|cause| Place::file(path).error(cause))?;
    let all_names = [names.columns, names.languages, names.of_training];
    let given = all_names.into_iter().find(|names| !names.is_empty()).unwrap_or_default();
    let headings = given.iter().map(String::as_str).filter(|name| name.parse::<usize>().is_err());
    let table = Table::read(path, &Vec::from_iter(headings))?;
    check_widths(&table, names)?;
    let choice = columns::choose(&table, names)?;

    let mut text = ParallelText { place: table.place.clone(), ..Default::default() };
    let is_memory = table.kind == TableKind::TranslationMemory;
    for row in &table.rows {
        let source = first_filled(row, &choice.source);
        let target = first_filled(row, &choice.target);
        if !is_memory || !source.trim().is_empty() && !target.trim().is_empty() {
            text.source.push(on_one_line(source));
            text.target.push(on_one_line(target));
            text.line_numbers.push(row.line);
        }
    }
    text.notes.extend(note(&table, &choice, text.source.len()));
    Ok(text)
}

/// Refuses a row whose cells may not stand in their columns, because it has too few or too many.
fn check_widths(table: &Table, names: ColumnNames) -> Result<()> {
    let TableKind::Delimited(delimiter) = table.kind else { return Ok(()) };
    let width = table.width().max(2);
    // A tab is rarely a part of the text, so named columns may have any number of others after them.
    let allows_more = delimiter == '\t' && !names.columns.is_empty();
    let is_misfit =
        |row: &&Row| !row.is_blank() && (row.cells.len() < 2 || row.filled_width() > width && !allows_more);
    let Some(row) = table.rows.iter().find(is_misfit) else { return Ok(()) };

    let expected = if width == 2 { "two".into() } else { width.to_string() };
    let between = if delimiter == '\t' { "a tab".into() } else { format!("`{delimiter}`") };
    let advice = match delimiter {
        _ if row.cells.len() < 2 => String::new(),
        '\t' => format!("; if the others do not matter, {}", columns::HOW_TO_NAME_COLUMNS),
        _ => format!("; a cell with {between} in it needs quotation marks around it"),
    };
    let found = row.filled_width();
    let cause = format!("expected {expected} columns with {between} between them, found {found}{advice}");
    Err(table.place.line(row.line).error(cause))
}

fn first_filled<'a>(row: &'a Row, columns: &[usize]) -> &'a str {
    columns.iter().map(|&column| row.cell(column)).find(|cell| !cell.is_empty()).unwrap_or_default()
}

/// Puts a space in place of each line break, and of the indentation around it.
fn on_one_line(cell: &str) -> String {
    if !cell.contains('\n') {
        return cell.to_owned();
    }
    Vec::from_iter(cell.lines().map(str::trim).filter(|line| !line.is_empty())).join(" ")
}

/// Says what was taken from a file that is more than two plain columns.
fn note(table: &Table, choice: &Choice, pair_count: usize) -> Option<String> {
    let mut parts = Vec::new();
    if table.header.is_some() || table.width() > 2 {
        let source = columns::describe(table, &choice.source);
        parts.push(format!(
            "the source is {source} and the target is {}",
            columns::describe(table, &choice.target)
        ));
    }
    let first_line =
        table.header.as_ref().map(|header| header.line + 1).or(table.rows.first().map(|row| row.line));
    match table.kind {
        TableKind::Delimited(_) => {
            if let Some(line @ 2..) = first_line {
                let above = if table.header.is_some() { "header" } else { "title" };
                parts.push(format!("the pairs start in line {line}, below the {above}"));
            }
        }
        TableKind::TranslationMemory if pair_count < table.rows.len() => {
            parts.push(format!("{} units lack one of them", table.rows.len() - pair_count));
        }
        TableKind::TranslationMemory => {}
        TableKind::Lexicon => parts.push("read as a lexicon of words and their sounds".into()),
    }
    (!parts.is_empty()).then(|| format!("{}: {}", table.place, parts.join("; ")))
}
