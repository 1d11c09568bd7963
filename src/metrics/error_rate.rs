//! Word and character error rates: insertions, deletions and substitutions per reference symbol.

use std::iter;

use rapidfuzz::distance::levenshtein::BatchComparator;

use super::metric::{Metric, References};
use super::ngrams::{intern, look_up, with_slice};
use super::options::Options;
use super::references::non_blank;
use super::signature::case_name;
use super::tokenizer::{Preprocessing, Tokenizer, words};
use crate::text::Vocabulary;

/// The statistics are the edits to the nearest reference and the mean length of the references, as in TER.
pub(super) const WIDTH: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct ErrorRate {
    preprocessing: Preprocessing,
    unit: Unit,
}

/// The symbols whose edits are counted.
#[derive(Clone, Copy)]
enum Unit {
    Word,
    Character,
}

struct PreparedReferences {
    metric: ErrorRate,
    vocabulary: Vocabulary,
    references: Vec<BatchComparator<u32>>,
    mean_length: f32,
}

impl ErrorRate {
    pub fn of_words(options: &Options) -> Self {
        Self { preprocessing: options.preprocessing(Tokenizer::None), unit: Unit::Word }
    }

    pub fn of_characters(options: &Options) -> Self {
        let preprocessing = Preprocessing { tokenizer: Tokenizer::None, lowercase: options.lowercase };
        Self { preprocessing, unit: Unit::Character }
    }
}

/// Returns the characters of a line, with exactly one space between words.
fn characters(line: &str) -> impl Iterator<Item = u32> {
    words(line).flat_map(|word| iter::once(' ').chain(word.chars())).skip(1).map(u32::from)
}

pub(super) fn mean_length(references: &[Vec<u32>]) -> f32 {
    references.iter().map(Vec::len).sum::<usize>() as f32 / references.len() as f32
}

/// Returns the edits per hundred reference symbols. If the references are empty, any edit at all gives 100.
pub(super) fn rate(sum: &[f64]) -> f64 {
    let edits = sum[0];
    let length = sum[1];
    100.0 * if length > 0.0 { edits / length } else { f64::from(edits > 0.0) }
}

impl Metric for ErrorRate {
    fn name(&self) -> String {
        match self.unit {
            Unit::Character => "CER".into(),
            Unit::Word => "WER".into(),
        }
    }

    fn settings(&self) -> String {
        match self.unit {
            Unit::Character => format!("case:{}", case_name(self.preprocessing.lowercase)),
            Unit::Word => self.preprocessing.settings(),
        }
    }

    fn width(&self) -> usize {
        WIDTH
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let mut vocabulary = Vocabulary::default();
        let mut symbols = |line: &str| match self.unit {
            Unit::Character => characters(line).collect(),
            Unit::Word => intern(&mut vocabulary, words(line)),
        };
        let references: Vec<_> =
            non_blank(references).map(|line| self.preprocessing.apply(line, &mut symbols)).collect();
        let mean_length = mean_length(&references);
        let references = references.into_iter().map(BatchComparator::new).collect();
        Box::new(PreparedReferences { metric: *self, vocabulary, references, mean_length })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        rate(sum)
    }

    fn sign(&self) -> f64 {
        -1.0
    }
}

impl References for PreparedReferences {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let fewest_edits = |symbols: &mut [u32]| {
            self.references.iter().map(|reference| reference.distance(symbols.iter().copied())).min()
        };
        let edits = self.metric.preprocessing.apply(hypothesis, |line| match self.metric.unit {
            Unit::Character => with_slice(characters(line), fewest_edits),
            Unit::Word => with_slice(look_up(&self.vocabulary, words(line)), fewest_edits),
        });
        out.copy_from_slice(&[edits.unwrap_or(0) as f32, self.mean_length]);
    }
}
