//! Reads the files that may come with a corpus: its word alignment, and the tags of its words.

use std::path::Path;

use super::align::{Alignment, Point};
use super::context::TaggedWords;
use super::corpus_files::{ColumnNames, read_table};
use super::screening::Lengths;
use crate::error::{Place, Result};
use crate::io::{check_same_length, read_text, tokens};

/// Reads a table of words and their tags.
pub(super) fn read_tags(path: &Path) -> Result<TaggedWords> {
    let columns = ["1".to_owned(), "2".to_owned()];
    let table = read_table(path, ColumnNames { columns: &columns, ..ColumnNames::default() })?;
    Ok(TaggedWords { words: table.source, tags: table.target })
}

/// Reads lines such as `0-0 2-1`, for the sentence pairs of the file `corpus`, which have these lengths.
pub(super) fn read_alignment(path: &Path, corpus: &Path, lengths: &[Lengths]) -> Result<Alignment> {
    let text = read_text(path)?;
    check_same_length((corpus, lengths.len()), (path, text.lines().count()))?;
    let mut alignment = Alignment::default();
    for ((line, &Lengths { source: source_length, target: target_length }), number) in
        text.lines().zip(lengths).zip(1..)
    {
        let parse_link = |token: &str| {
            let parsed = token.split_once('-').and_then(|(s, t)| Some([s.parse().ok()?, t.parse().ok()?]));
            parsed
                .filter(|&[s, t]: &Point| usize::from(s) < source_length && usize::from(t) < target_length)
                .ok_or_else(|| {
                    Place::file(path).line(number).error(format!(
                        "`{token}` is no link of this pair, which has {source_length} and {target_length} \
                     tokens; links are SOURCE-TARGET, counted from 0"
                    ))
                })
        };
        let mut points = tokens(line).map(parse_link).collect::<Result<Vec<_>>>()?;
        points.sort_unstable();
        points.dedup();
        alignment.push(&points);
    }
    Ok(alignment)
}
