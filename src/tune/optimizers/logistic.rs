//! A log-linear classifier of correct against incorrect candidates, whose log odds then rank them
//! (Ravichandran, Hovy and Och 2003).
//!
//! Scores of different sentences cannot be compared, so each sentence has its own threshold, midway between
//! the mean scores of its two classes. The classes weigh the same, although few candidates are correct.

use serde::Deserialize;

use super::{Capability, Optimizer, Task, lbfgs};
use crate::error::Result;
use crate::tune::restraint::Penalty;
use crate::tune::{Loss, log_odds_loss, total_loss};

/// A classifier of correct against incorrect candidates (Ravichandran, Hovy and Och 2003).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The most steps of L-BFGS.
    pub iterations: u16,
}

impl Logistic {
    pub(super) const NAME: &str = "logistic";
}

impl Default for Logistic {
    fn default() -> Self {
        Self { iterations: 50 }
    }
}

impl Optimizer for Logistic {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let correct = &task.answers().correct;
        let objective =
            |point: &[f64]| total_loss(task.pool.lists(), point, |i, scores| loss(scores, &correct[i]));
        Ok(lbfgs::minimize(task, &task.start(), self.iterations, Penalty::new(task, 1.0), &objective))
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights]
    }
}

pub(super) fn loss(scores: &mut [f64], correct: &[usize]) -> f64 {
    let incorrect = scores.len() - correct.len();
    if correct.is_empty() || incorrect == 0 {
        scores.fill(0.0);
        return 0.0;
    }
    // Each entry's share of the sentence, negative for an incorrect one.
    let mut shares = vec![-0.5 / incorrect as f64; scores.len()];
    correct.iter().for_each(|&entry| shares[entry] = 0.5 / correct.len() as f64);
    let threshold: f64 = scores.iter().zip(&shares).map(|(score, share)| score * share.abs()).sum();
    let mut sum = 0.0;
    for (score, share) in scores.iter_mut().zip(&shares) {
        let (loss, slope) = log_odds_loss(share.signum() * (*score - threshold));
        (sum, *score) = (sum + share.abs() * loss, share * slope);
    }
    let by_threshold = -scores.iter().sum::<f64>();
    scores.iter_mut().zip(&shares).for_each(|(slope, share)| *slope += by_threshold * share.abs());
    sum
}
