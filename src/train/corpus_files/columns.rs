//! Chooses the source and the target among the columns of a table.

use hashbrown::HashSet;

use super::names::ColumnNames;
use crate::error::Result;
use crate::io::table::{Heading, Row, Table, TableKind, heading, names_language};

pub(super) const HOW_TO_NAME_COLUMNS: &str = "name the source and the target by number or heading, as in \
     `--columns 1,2`, or `columns: [1, 2]` beside `tsv`";
const HOW_TO_NAME_LANGUAGES: &str = "name the source and the target language, as in `--languages de,en`, or \
     `languages: [de, en]` beside `tsv`";

/// The columns are judged by about this many rows.
const SAMPLE_ROWS: usize = 2000;
/// A message lists at most this many columns.
const LISTED_COLUMNS: usize = 30;

/// The columns of each side, counted from 0. A side has several if its language has variants, such as `en-GB`
/// and `en-US`. The first of them that is filled counts.
pub(super) struct Choice {
    pub source: Vec<usize>,
    pub target: Vec<usize>,
}

impl Choice {
    /// The choice among `columns`, if there are exactly two.
    fn of_only(columns: &[usize]) -> Option<Self> {
        let &[source, target] = columns else { return None };
        Some(Self { source: vec![source], target: vec![target] })
    }

    /// The choice that two names make, if each finds columns of its own.
    fn named(names: &[String], find: impl Fn(&str) -> Vec<usize>) -> Option<Self> {
        let [source, target] = names else { return None };
        let mut source = find(source);
        let mut target = find(target);
        // Of `en` and `en-GB`, the narrower name keeps the column that both find.
        if source.len() > target.len() {
            source.retain(|column| !target.contains(column));
        } else {
            target.retain(|column| !source.contains(column));
        }
        (!source.is_empty() && !target.is_empty()).then_some(Self { source, target })
    }
}

/// The columns that the user named, or else those that the table makes plain.
pub(super) fn choose(table: &Table, names: ColumnNames) -> Result<Choice> {
    let width = table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0).max(table.width());
    let is_filled = |&column: &usize| table.rows.iter().any(|row| !row.cell(column).trim().is_empty());
    let filled: Vec<usize> = (0..width).filter(is_filled).collect();
    let is_memory = table.kind == TableKind::TranslationMemory;
    let by_language = |name: &str| {
        Vec::from_iter(filled.iter().copied().filter(|&column| names_language(name, title(table, column))))
    };
    let by_heading = |name: &str| {
        let is_named = |&column: &usize| title(table, column).to_lowercase() == name.to_lowercase();
        match (0..width).find(is_named) {
            Some(column) if !is_memory => vec![column],
            _ => by_language(name),
        }
    };
    let by_number_or_heading = |name: &str| match name.parse::<usize>() {
        Ok(number) if (1..=width).contains(&number) => vec![number - 1],
        _ => by_heading(name),
    };

    let given = [names.columns, names.languages].concat();
    let choice = if !names.columns.is_empty() {
        Choice::named(names.columns, by_number_or_heading)
    } else if !names.languages.is_empty() {
        Choice::named(names.languages, by_language)
    } else if let Some(choice) = Choice::named(names.of_training, by_heading) {
        Some(choice)
    } else if is_memory {
        Choice::named(&primary_languages(table), by_language).or(Choice::of_only(&filled))
    } else {
        recognise(table, &filled)
    };
    if let Some(choice) = choice {
        return Ok(choice);
    }

    let what = if is_memory { "languages" } else { "columns" };
    let problem = if !given.is_empty() {
        format!("`{}` does not name two of the {what}", given.join(","))
    } else if filled.len() < 2 {
        return Err(table.place.error(format!("a corpus needs text in two {what}")));
    } else {
        format!("it is not clear which {what} are the source and the target")
    };
    let listed = Vec::from_iter(filled.iter().take(LISTED_COLUMNS).map(|&column| describe(table, &[column])));
    let advice = if is_memory { HOW_TO_NAME_LANGUAGES } else { HOW_TO_NAME_COLUMNS };
    Err(table.place.error(format!("{problem}: the file has {}; {advice}", listed.join(", "))))
}

/// The languages of a memory without their regions, each once, starting with the source language.
fn primary_languages(table: &Table) -> Vec<String> {
    let primary = |column| title(table, column).split(['-', '_']).next().unwrap_or_default().to_owned();
    Vec::from_iter(indexmap::IndexSet::<String>::from_iter((0..table.width()).map(primary)))
}

/// Finds the two sides in a table that may also have ids, credits and the like.
fn recognise(table: &Table, filled: &[usize]) -> Option<Choice> {
    let with_heading = |is_wanted: fn(Heading) -> bool| {
        let has_it = |&column: &usize| heading(title(table, column)).is_some_and(is_wanted);
        Vec::from_iter(filled.iter().copied().filter(has_it))
    };
    let sources = with_heading(|heading| heading == Heading::Source);
    let targets = with_heading(|heading| heading == Heading::Target);
    let languages = with_heading(|heading| matches!(heading, Heading::Language(_)));
    // Beside two languages, a column called `source` says where a pair was found.
    if languages.len() < 2 && sources.len() == 1 && targets.len() == 1 {
        return Some(Choice { source: sources, target: targets });
    }
    if filled.len() < 2 && table.width() <= 2 {
        return Choice::of_only(&[0, 1]);
    }
    let step = table.rows.len().div_ceil(SAMPLE_ROWS).max(1);
    let sample = Vec::from_iter(table.rows.iter().filter(|row| !row.is_blank()).step_by(step));
    let with_text =
        Vec::from_iter(filled.iter().copied().filter(|&column| holds_text(table, &sample, column)));
    // Indonesian has the code `id`, so that heading may stand above text.
    let is_id_column = |&column: &usize| {
        is_headed_as_extra(table, column) && !sample.iter().any(|row| row.cell(column).trim().contains(' '))
    };
    let plain = if filled.iter().any(is_id_column) { None } else { Choice::of_only(filled) };
    plain.or(Choice::of_only(&with_text)).or(Choice::of_only(&languages))
}

/// Whether a column could be a side of a corpus, and is not one of ids, credits, labels or rare remarks.
fn holds_text(table: &Table, sample: &[&Row], column: usize) -> bool {
    let cells =
        Vec::from_iter(sample.iter().map(|row| row.cell(column).trim()).filter(|cell| !cell.is_empty()));
    let mostly =
        |is_so: fn(&str) -> bool| 10 * cells.iter().filter(|cell| is_so(cell)).count() >= 9 * cells.len();
    let is_id = |cell: &str| {
        !cell.contains(char::is_alphabetic)
            || cell.is_ascii()
                && !cell.contains(' ')
                && cell.contains(|c: char| c.is_ascii_digit() || c == '_')
    };
    let is_credit =
        |cell: &str| ["CC-BY", "CC BY", "CC0", "tatoeba.org", "://"].iter().any(|mark| cell.contains(mark));
    let distinct = HashSet::<&&str>::from_iter(&cells).len();
    let is_label = distinct == 1 && cells.len() > 1 || 20 * distinct <= cells.len();
    let is_rare = 10 * cells.len() < sample.len();
    let is_language = matches!(heading(title(table, column)), Some(Heading::Language(_)));
    is_language
        || !(is_headed_as_extra(table, column) || mostly(is_id) || mostly(is_credit) || is_label || is_rare)
}

/// Whether the header says that a column is about the pairs, and is no side of them.
fn is_headed_as_extra(table: &Table, column: usize) -> bool {
    let extras =
        "id key comment comments note notes context author credit credits attribution license licence";
    matches!(heading(title(table, column)), Some(Heading::Other(word)) if extras.split(' ').any(|extra| extra == word))
}

/// The cell of the header above a column. It is empty if the table has no header.
fn title(table: &Table, column: usize) -> &str {
    table.header.as_ref().map_or("", |header| header.cell(column).trim())
}

/// Names columns for the user: by their language, or by their number with the heading or the first text.
pub(super) fn describe(table: &Table, columns: &[usize]) -> String {
    let describe_one = |&column: &usize| {
        let cells = table.header.iter().chain(&table.rows).map(|row| row.cell(column).trim());
        let first = cells.flat_map(str::lines).next().unwrap_or_default();
        let shown = format!("`{first:.30}{}`", if first.chars().count() > 30 { "..." } else { "" });
        if table.kind == TableKind::TranslationMemory {
            shown
        } else {
            format!("column {} ({shown})", column + 1)
        }
    };
    Vec::from_iter(columns.iter().map(describe_one)).join(" or ")
}
