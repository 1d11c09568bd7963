//! Reads reference translations. A sentence may have several, one in each file.

use std::path::{Path, PathBuf};

use super::tokenizer::is_space;
use crate::error::{Place, Result};
use crate::io::{make_parallel, read_lines};

/// Longer references are refused, because an edit distance takes time in the product of two lengths.
const MAX_REFERENCE_BYTES: usize = 500_000;

/// Reads parallel files into `references[sentence][i]`. `other` is the path and the number of lines of the
/// file that they belong to, and each of them must have that many lines.
pub fn read_references(paths: &[PathBuf], other: (&Path, usize)) -> Result<Vec<Vec<String>>> {
    let (other_path, line_count) = other;
    read_references_for((other_path, &mut vec!["-".into(); line_count]), paths)
}

/// Like [`read_references`], but takes the other file's lines. Any blank lines that it has beyond the end of
/// the references are removed from them.
pub fn read_references_for(
    (other, other_lines): (&Path, &mut Vec<String>),
    paths: &[PathBuf],
) -> Result<Vec<Vec<String>>> {
    let mut references = vec![Vec::with_capacity(paths.len()); other_lines.len()];
    for path in paths {
        let mut lines = read_lines(path)?;
        make_parallel((other, other_lines), (path, &mut lines))?;
        references.truncate(other_lines.len());
        check_reference_lengths(&lines, &Place::file(path))?;
        for (sentence, line) in references.iter_mut().zip(lines) {
            sentence.push(line);
        }
    }
    Ok(references)
}

/// Removes the white space at the end of each line, as sacreBLEU's command does with the files that it reads.
pub(crate) fn trim_ends(lines: &mut [String]) {
    for line in lines {
        line.truncate(line.trim_end_matches(is_space).len());
    }
}

/// Refuses a set of references that has an overlong line. `set` names the set in the message.
pub(crate) fn check_reference_lengths(lines: &[String], set: &Place) -> Result<()> {
    let Some(index) = lines.iter().position(|line| line.len() > MAX_REFERENCE_BYTES) else { return Ok(()) };
    let cause = format!("the limit is {MAX_REFERENCE_BYTES} bytes, with one sentence in each line");
    Err(set.line(index + 1).error(cause))
}

pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(is_space)
}

/// Returns the references that are not blank. If all are blank, it returns a single empty one.
pub(super) fn non_blank<'a>(references: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let empty = references.iter().all(|line| is_blank(line)).then_some("");
    references.iter().copied().filter(|line| !is_blank(line)).chain(empty)
}
