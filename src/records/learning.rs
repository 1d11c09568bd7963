//! What learning reports beside the metric.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How the correct candidates stand in the pool, as means over the sentences.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Losses {
    /// How often the winner is not correct.
    pub sentence_error: f64,
    /// The share of the incorrect candidates that are ranked above every correct one.
    pub ranking_error: f64,
    /// The probability of the correct candidates.
    pub likelihood: f64,
    /// Its negative logarithm.
    pub log_loss: f64,
}

impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { sentence_error, ranking_error, likelihood, log_loss } = self;
        write!(f, "sentence error {sentence_error:.3}, ranking error {ranking_error:.3}, ")?;
        write!(f, "likelihood {likelihood:.3}, log loss {log_loss:.3}")
    }
}

/// The learned sparse weights in brief.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SparseSummary {
    /// How many are not 0.
    pub active: usize,
    /// Those of the greatest magnitude, from the greatest down.
    pub strongest: Vec<(String, f64)>,
}

impl SparseSummary {
    /// Takes all of them, strongest first. There is no summary of none.
    pub fn new(all: &[(&str, f64)]) -> Option<Self> {
        let strongest = all.iter().take(40).map(|&(name, weight)| (name.to_owned(), weight)).collect();
        (!all.is_empty()).then_some(Self { active: all.len(), strongest })
    }
}

impl fmt::Display for SparseSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} sparse weights; the strongest:", self.active)?;
        self.strongest.iter().take(5).try_for_each(|(name, weight)| write!(f, "  {name} {weight:+.3}"))
    }
}
