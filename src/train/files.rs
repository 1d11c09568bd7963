//! Reads the files that training starts from.

use std::path::Path;

use super::align::{Alignment, Point};
use crate::error::{Error, Place, Result};
use crate::io::{check_same_length, make_parallel, read_lines, read_text, regex, tokens};

/// The message for a corpus that is given in neither of its forms, or in both.
pub(super) const TWO_FORMS: &str = "a corpus is either `source` and `target`, or one two-column `tsv`";

/// The source and target lines of a corpus, which is either two files or one with two columns.
pub fn read_parallel(
    source: Option<&Path>,
    target: Option<&Path>,
    tsv: Option<&Path>,
) -> Result<[Vec<String>; 2]> {
    match (source, target, tsv) {
        (Some(source), Some(target), None) => {
            let (sources, targets) = rayon::join(|| read_lines(source), || read_lines(target));
            let mut sources = sources?;
            let mut targets = targets?;
            make_parallel((source, &mut sources), (target, &mut targets))?;
            Ok([sources, targets])
        }
        (None, None, Some(tsv)) => read_tsv(tsv),
        _ => Err(Error::Refused(TWO_FORMS.into())),
    }
}

/// The two columns of a tab-separated file. A blank line is an empty pair.
pub fn read_tsv(path: &Path) -> Result<[Vec<String>; 2]> {
    let mut columns = [Vec::new(), Vec::new()];
    for (line, number) in read_text(path)?.lines().zip(1..) {
        let (source, target) = line.split_once('\t').unwrap_or_default();
        let target = target.trim_end_matches('\t');
        if target.contains('\t') || !line.contains('\t') && !line.trim().is_empty() {
            let found = line.trim_end_matches('\t').split('\t').count();
            let cause = format!("expected two columns with a tab between them, found {found}");
            return Err(Place::file(path).line(number).error(cause));
        }
        columns[0].push(source.to_owned());
        columns[1].push(target.to_owned());
    }
    if is_quoted_by_spreadsheet(columns.iter().flatten()) {
        for cell in columns.iter_mut().flatten().filter(|cell| cell.starts_with('"')) {
            *cell = cell[1..cell.len() - 1].replace("\"\"", "\"");
        }
    }
    Ok(columns)
}

/// A spreadsheet wraps every cell that has a quotation mark, and doubles the mark. Quoted speech looks
/// like a wrapped cell too, so it takes a doubled mark, or every cell being wrapped, to be sure.
fn is_quoted_by_spreadsheet<'a>(mut cells: impl Iterator<Item = &'a String> + Clone) -> bool {
    let wrapped = regex(r#"^"([^"]|"")*"$"#);
    let mut marked = cells.clone().filter(|cell| cell.contains('"'));
    marked.clone().all(|cell| wrapped.is_match(cell))
        && (marked.any(|cell| cell.contains("\"\""))
            || cells.all(|cell| cell.is_empty() || cell.contains('"')))
}

/// Reads lines such as `0-0 2-1`, for the sentence pairs of the file `corpus`, which have these lengths.
pub(super) fn read_alignment(path: &Path, corpus: &Path, lengths: &[[usize; 2]]) -> Result<Alignment> {
    let text = read_text(path)?;
    check_same_length((corpus, lengths.len()), (path, text.lines().count()))?;
    let mut alignment = Alignment::default();
    for ((line, &[source_length, target_length]), number) in text.lines().zip(lengths).zip(1..) {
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
