//! Finds the pairs of a corpus of sentences that are no translations.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use rayon::prelude::*;

/// A filler stands beside at least this many different lines.
const MIN_FILLER_PARTNERS: usize = 6;
/// Lines are related if they share this much more of their text than any two lines of the corpus do.
const RELATED_MARGIN: f64 = 0.1;
/// An untranslated line is long if it has this many words in small letters, or this many letters of a script without spaces.
const LONG_WORDS: usize = 4;
const LONG_LETTERS: usize = 15;
/// A mean similarity is taken over about this many pairs of lines.
const SAMPLE_PAIRS: usize = 300;

/// The lines, such as `n/a`, that stand beside many unrelated sentences on the other side.
///
/// A true translation of many lines is no filler: those lines resemble each other, or are short like headings.
pub fn fillers<'a>(lines: &'a [String], other_side: &[String]) -> HashSet<&'a str> {
    let mut counts = HashMap::<&str, usize>::with_capacity(lines.len());
    for line in lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()) {
        *counts.entry(line).or_default() += 1;
    }
    counts.retain(|_, count| *count >= MIN_FILLER_PARTNERS);
    let mut partners = HashMap::<&str, IndexSet<&str>>::new();
    for (line, other) in lines.iter().zip(other_side) {
        if counts.contains_key(line.trim()) && !other.is_empty() {
            partners.entry(line.trim()).or_default().insert(other);
        }
    }
    partners.retain(|_, partners| partners.len() >= MIN_FILLER_PARTNERS);
    if partners.is_empty() {
        return HashSet::new();
    }

    let all = Vec::from_iter(other_side.iter().map(String::as_str).filter(|line| !line.is_empty()));
    let usual_length = median_length(&all);
    let usual_similarity = similarity_among(&all);
    let is_filler = |partners: Vec<&str>| {
        2 * median_length(&partners) >= usual_length
            && similarity_among(&partners) < usual_similarity + RELATED_MARGIN
    };
    let fillers =
        partners.into_iter().filter(|(_, partners)| is_filler(Vec::from_iter(partners.iter().copied())));
    fillers.map(|(line, _)| line).collect()
}

/// For each pair, whether it is a long line that was copied to the other side.
///
/// Where a corpus rewrites text within one language, as in correcting it, such lines are right and none is marked.
pub fn untranslated(source: &[String], target: &[String]) -> Vec<bool> {
    let differs = |(source, target): &(&String, &String)| source != target && !target.is_empty();
    let differing = Vec::from_iter(source.iter().zip(target).filter(differs));
    let sample = differing.iter().step_by(differing.len().div_ceil(SAMPLE_PAIRS).max(1));
    let is_rewriting =
        differing.is_empty() || mean(sample.map(|(source, target)| similarity(source, target))) > 0.4;
    let is_copy = |(source, target): (&String, &String)| source.trim() == target.trim() && is_long(source);
    source.par_iter().zip(target).map(|pair| !is_rewriting && is_copy(pair)).collect()
}

/// Whether a line is too long to be a name, a formula or a command, which are rightly copied.
fn is_long(line: &str) -> bool {
    let words = || line.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '!', '?', ':', ';']));
    let is_plain_word = |word: &&str| {
        word.chars().count() > 1 && !word.contains(|c: char| c.is_ascii() && !c.is_ascii_lowercase())
    };
    let is_unspaced_text = |word: &str| {
        !word.contains(|c: char| c.is_ascii_alphabetic()) && word.chars().count() >= LONG_LETTERS
    };
    words().filter(is_plain_word).count() >= LONG_WORDS || words().any(is_unspaced_text)
}

fn median_length(lines: &[&str]) -> usize {
    let mut lengths = Vec::from_iter(lines.iter().map(|line| line.len()));
    *lengths.select_nth_unstable(lines.len() / 2).1
}

/// The mean similarity of lines that stand far apart, since neighbours in a text are related.
fn similarity_among(lines: &[&str]) -> f64 {
    let (first_half, second_half) = lines.split_at(lines.len() / 2);
    let sample = first_half.iter().zip(second_half).step_by(first_half.len().div_ceil(SAMPLE_PAIRS).max(1));
    mean(sample.map(|(left, right)| similarity(left, right)))
}

/// Dice's coefficient of the runs of four bytes in two lines, from 0 to 1.
fn similarity(left: &str, right: &str) -> f64 {
    fn runs(line: &str) -> HashSet<&[u8]> {
        line.as_bytes().windows(4).take(1000).collect()
    }
    let left = runs(left);
    let right = runs(right);
    2.0 * left.intersection(&right).count() as f64 / (left.len() + right.len()).max(1) as f64
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1);
    values.sum::<f64>() / count as f64
}
