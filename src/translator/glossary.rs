//! Terms that must get a listed translation.

use std::path::Path;

use hashbrown::HashMap;

use crate::error::Result;
use crate::io::table::{Heading, Table, heading};
use crate::records::Origin;
use crate::text::{Pipeline, Sentence, Span, Suggestion, lookup_key};

/// A user's terms with their translations.
#[derive(Default)]
pub(crate) struct Glossary {
    /// The rows of each term, by its [`lookup_key`].
    rows: HashMap<String, Vec<Row>>,
    /// The bytes in the longest key.
    longest_key: usize,
}

struct Row {
    term: String,
    translation: String,
}

impl Glossary {
    /// Reads a table with a term and a translation in each row. Other columns are the user's notes.
    pub fn read(path: &Path) -> Result<Self> {
        let table = Table::read(path, &["term", "translation"])?;
        let column_of = |wanted: Heading| {
            table.header.as_ref()?.cells.iter().position(|cell| heading(cell) == Some(wanted))
        };
        let (source, target) = column_of(Heading::Source).zip(column_of(Heading::Target)).unwrap_or((0, 1));
        let mut glossary = Self::default();
        for row in table.rows.iter().filter(|row| !row.is_blank()) {
            let term = row.cell(source).trim();
            let translation = row.cell(target).trim();
            let key = lookup_key(term);
            if key.is_empty() || lookup_key(translation).is_empty() {
                let cause = "a row needs a term and its translation, with a tab or a comma between them";
                return Err(table.place.line(row.line).error(cause));
            }
            glossary.longest_key = glossary.longest_key.max(key.len());
            let rows = glossary.rows.entry(key).or_default();
            rows.push(Row { term: term.into(), translation: translation.into() });
        }
        Ok(glossary)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Binds each term in a sentence to its translations. Of two that overlap, the longer wins, or else the first.
    pub fn suggest(&self, text: &Pipeline, sentence: &mut Sentence) {
        let mut matches = self.matches(sentence);
        matches.sort_by_key(|(span, _)| std::cmp::Reverse(sentence.text_in(*span).chars().count()));
        let mut is_taken = vec![false; sentence.tokens().len()];
        for (span, rows) in matches {
            if is_taken[span.range()].contains(&true) {
                continue;
            }
            is_taken[span.range()].fill(true);
            // Terms may differ only in case, as `US` and `us` do.
            let written = sentence.text_in(span).to_owned();
            let has_exact_row = rows.iter().any(|row| row.term == written);
            for row in rows.iter().filter(|row| !has_exact_row || row.term == written) {
                let words = text.read_given(&row.translation);
                sentence.suggest(Suggestion::binding(span, words, Origin::Glossary));
            }
            sentence.follow_capitals_of(span, &rows[0].term);
        }
    }

    /// Every run of whole words that is a term.
    fn matches(&self, sentence: &Sentence) -> Vec<(Span, &[Row])> {
        let length = sentence.tokens().len() as u32;
        let mut matches = Vec::new();
        for start in 0..length {
            for span in (start + 1..=length).map(|end| Span { start, end }) {
                let key = lookup_key(sentence.text_in(span));
                if key.len() > self.longest_key {
                    break;
                }
                if let Some(rows) = self.rows.get(&key).filter(|_| sentence.can_be_term(span)) {
                    matches.push((span, rows.as_slice()));
                }
            }
        }
        matches
    }
}
