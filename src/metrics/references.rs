use std::path::{Path, PathBuf};

use super::tokenizer::is_space;
use crate::error::{Place, Result};
use crate::io::{make_parallel, read_lines};

/// An edit distance takes time in the product of two lengths.
const MAX_REFERENCE: usize = 500_000;
/// Fewer lines than this prove no habit.
const ENOUGH_LINES: usize = 10;

/// Reads parallel files into `references[sentence][i]`. Each must have as many lines as `other`, a file
/// given with its number of lines.
pub fn read_references(paths: &[PathBuf], other: (&Path, usize)) -> Result<Vec<Vec<String>>> {
    references_of((other.0, &mut vec!["-".into(); other.1]), paths)
}

/// The same for lines that are at hand, which lose any blank lines that run past the references' end.
pub fn references_of((other, own): (&Path, &mut Vec<String>), paths: &[PathBuf]) -> Result<Vec<Vec<String>>> {
    let mut references = vec![Vec::with_capacity(paths.len()); own.len()];
    for path in paths {
        let mut lines = read_lines(path)?;
        make_parallel((other, own), (path, &mut lines))?;
        references.truncate(own.len());
        if let Some(index) = lines.iter().position(|line| line.len() > MAX_REFERENCE) {
            let cause = format!("the limit is {MAX_REFERENCE} bytes, with one sentence in each line");
            return Err(Place::file(path).line(index + 1).error(cause));
        }
        references.iter_mut().zip(lines).for_each(|(sentence, line)| sentence.push(line));
    }
    Ok(references)
}

pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(is_space)
}

/// The references that are not blank, or else a single empty one.
pub(super) fn present<'a>(references: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let stand_in = references.iter().all(|line| is_blank(line)).then_some("");
    references.iter().copied().filter(|line| !is_blank(line)).chain(stand_in)
}

/// Names an evident mismatch: tokenised against raw text, or lowercased against cased.
pub fn mismatch(hypotheses: &[String], references: &[Vec<String>]) -> Option<String> {
    // Each test says whether a line has the trait, or nothing if the line cannot show it.
    type Test = fn(&str) -> Option<bool>;
    let is_tokenised: Test = |line| line.trim_end().strip_suffix('.').map(|rest| rest.ends_with(' '));
    let is_lowercased: Test = |line| {
        let capital = line.contains(char::is_uppercase);
        (capital || line.contains(char::is_lowercase)).then_some(!capital)
    };
    [("tokenised", is_tokenised), ("lowercased", is_lowercased)].into_iter().find_map(|(what, test)| {
        let ours = habit(hypotheses.iter().filter_map(|line| test(line)))?;
        let theirs = habit(references.iter().flatten().filter_map(|line| test(line)))?;
        let (is, is_not) = if ours { ("translations", "references") } else { ("references", "translations") };
        (ours != theirs).then(|| format!("the {is} look {what} but the {is_not} do not; prepare both alike"))
    })
}

/// The answer that nine lines in ten give, if there is one.
fn habit(answers: impl Iterator<Item = bool>) -> Option<bool> {
    let (yes, all) = answers.fold((0, 0), |(yes, all), answer| (yes + usize::from(answer), all + 1));
    (all >= ENOUGH_LINES && 10 * yes.max(all - yes) >= 9 * all).then_some(2 * yes > all)
}
