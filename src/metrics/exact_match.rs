//! The share of sentences that equal a reference, word for word.

use super::metric::{Metric, References};
use super::options::Options;
use super::references::non_blank;
use super::tokenizer::{Preprocessing, Tokenizer, words};

pub(super) struct ExactMatch {
    preprocessing: Preprocessing,
}

struct PreparedReferences {
    preprocessing: Preprocessing,
    references: Vec<String>,
}

impl ExactMatch {
    pub fn new(options: &Options) -> Self {
        Self { preprocessing: options.preprocessing(Tokenizer::None) }
    }
}

impl Metric for ExactMatch {
    fn name(&self) -> String {
        "exact-match".into()
    }

    fn settings(&self) -> String {
        self.preprocessing.settings()
    }

    /// The statistics are the number of correct sentences and the number of all sentences.
    fn width(&self) -> usize {
        2
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let references =
            non_blank(references).map(|line| self.preprocessing.apply(line, str::to_owned)).collect();
        Box::new(PreparedReferences { preprocessing: self.preprocessing, references })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        let correct = sum[0];
        let total = sum[1];
        if total > 0.0 { 100.0 * correct / total } else { 0.0 }
    }
}

impl References for PreparedReferences {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let is_correct =
            |line: &str| self.references.iter().any(|reference| words(reference).eq(words(line)));
        out.copy_from_slice(&[self.preprocessing.apply(hypothesis, is_correct).into(), 1.0]);
    }
}
