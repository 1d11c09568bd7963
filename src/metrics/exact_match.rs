//! The share of sentences that equal a reference, word for word.

use super::references::present;
use super::tokenizer::{Preparation, words};
use super::{Metric, Options, References, Tokenizer};

pub(super) struct ExactMatch(Preparation);

struct Prepared {
    preparation: Preparation,
    references: Vec<String>,
}

impl ExactMatch {
    pub fn new(options: &Options) -> Self {
        Self(options.preparation(Tokenizer::None))
    }
}

impl Metric for ExactMatch {
    fn name(&self) -> String {
        "exact-match".into()
    }

    fn settings(&self) -> String {
        self.0.settings()
    }

    /// The right sentences, and all sentences.
    fn width(&self) -> usize {
        2
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let references = present(references).map(|line| self.0.apply(line, str::to_owned)).collect();
        Box::new(Prepared { preparation: self.0, references })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        if sum[1] > 0.0 { 100.0 * sum[0] / sum[1] } else { 0.0 }
    }
}

impl References for Prepared {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let is_right = |line: &str| self.references.iter().any(|reference| words(reference).eq(words(line)));
        out.copy_from_slice(&[self.preparation.apply(hypothesis, is_right).into(), 1.0]);
    }
}
