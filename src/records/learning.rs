//! What tuning reports besides the metric's score.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The number of sparse weights that a summary keeps.
const STORED_WEIGHTS: usize = 40;
/// The number of sparse weights that a printed summary shows.
const PRINTED_WEIGHTS: usize = 5;

/// How well some weights rank the correct candidates in the pool. Each figure is a mean over the sentences.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Losses {
    /// The share of sentences in which the top candidate is not correct.
    pub sentence_error: f64,
    /// The share of the incorrect candidates that are ranked above every correct one.
    pub ranking_error: f64,
    /// The total probability of the correct candidates.
    pub likelihood: f64,
    /// The negative logarithm of that probability.
    pub log_loss: f64,
}

impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { sentence_error, ranking_error, likelihood, log_loss } = self;
        write!(f, "sentence error {sentence_error:.3}, ranking error {ranking_error:.3}, ")?;
        write!(f, "likelihood {likelihood:.3}, log loss {log_loss:.3}")
    }
}

/// A summary of the learned sparse weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SparseSummary {
    /// The number of weights that are not 0.
    pub active: usize,
    /// The names and values of the weights with the greatest magnitude, the greatest first.
    pub strongest: Vec<(String, f64)>,
}

impl SparseSummary {
    /// Summarises the weights, which must be sorted with the strongest first. Returns `None` if there are
    /// none.
    pub fn new(all: &[(&str, f64)]) -> Option<Self> {
        let strongest =
            all.iter().take(STORED_WEIGHTS).map(|&(name, weight)| (name.to_owned(), weight)).collect();
        (!all.is_empty()).then_some(Self { active: all.len(), strongest })
    }
}

impl fmt::Display for SparseSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} sparse weights; the strongest:", self.active)?;
        for (name, weight) in self.strongest.iter().take(PRINTED_WEIGHTS) {
            write!(f, "  {name} {weight:+.3}")?;
        }
        Ok(())
    }
}
