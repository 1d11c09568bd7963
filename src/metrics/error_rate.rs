//! Word and character error rates: insertions, deletions and substitutions per reference symbol.

use rapidfuzz::distance::levenshtein::BatchComparator;

use super::ngrams::{intern, look_up, with_slice};
use super::references::present;
use super::tokenizer::{Preparation, case_name, words};
use super::{Metric, Options, References, Tokenizer};
use crate::text::Vocabulary;

/// The statistics are the edits to the nearest reference and the mean length of the references, as in TER.
pub(super) const WIDTH: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct ErrorRate {
    preparation: Preparation,
    of_characters: bool,
}

struct Prepared {
    metric: ErrorRate,
    vocabulary: Vocabulary,
    references: Vec<BatchComparator<u32>>,
    mean_length: f32,
}

impl ErrorRate {
    pub fn of_words(options: &Options) -> Self {
        Self { preparation: options.preparation(Tokenizer::None), of_characters: false }
    }

    pub fn of_characters(options: &Options) -> Self {
        let preparation = Preparation { tokenizer: Tokenizer::None, lowercase: options.lowercase };
        Self { preparation, of_characters: true }
    }
}

/// The characters, with one space between words.
fn characters(line: &str) -> impl Iterator<Item = u32> {
    words(line).flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1).map(u32::from)
}

pub(super) fn mean_length(references: &[Vec<u32>]) -> f32 {
    references.iter().map(Vec::len).sum::<usize>() as f32 / references.len() as f32
}

/// Edits per hundred reference symbols. Against nothing, anything is wholly wrong.
pub(super) fn rate(sum: &[f64]) -> f64 {
    let (edits, length) = (sum[0], sum[1]);
    100.0 * if length > 0.0 { edits / length } else { f64::from(edits > 0.0) }
}

impl Metric for ErrorRate {
    fn name(&self) -> String {
        if self.of_characters { "CER" } else { "WER" }.into()
    }

    fn settings(&self) -> String {
        match self.of_characters {
            true => format!("case:{}", case_name(self.preparation.lowercase)),
            false => self.preparation.settings(),
        }
    }

    fn width(&self) -> usize {
        WIDTH
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let mut vocabulary = Vocabulary::default();
        let mut symbols = |line: &str| match self.of_characters {
            true => characters(line).collect(),
            false => intern(&mut vocabulary, words(line)),
        };
        let references: Vec<_> =
            present(references).map(|line| self.preparation.apply(line, &mut symbols)).collect();
        let mean_length = mean_length(&references);
        let references = references.into_iter().map(BatchComparator::new).collect();
        Box::new(Prepared { metric: *self, vocabulary, references, mean_length })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        rate(sum)
    }

    fn sign(&self) -> f64 {
        -1.0
    }
}

impl References for Prepared {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let fewest_edits = |symbols: &mut [u32]| {
            self.references.iter().map(|reference| reference.distance(symbols.iter().copied())).min()
        };
        let edits = self.metric.preparation.apply(hypothesis, |line| match self.metric.of_characters {
            true => with_slice(characters(line), fewest_edits),
            false => with_slice(look_up(&self.vocabulary, words(line)), fewest_edits),
        });
        out.copy_from_slice(&[edits.unwrap_or(0) as f32, self.mean_length]);
    }
}
