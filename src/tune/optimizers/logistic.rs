//! A log-linear classifier of correct against incorrect candidates, whose log odds then rank them
//! (Ravichandran, Hovy and Och 2003).
//!
//! Two things differ from the paper. Scores of different sentences cannot be compared, so each sentence has
//! its own threshold, midway between the mean scores of its two classes. And both classes count equally,
//! although few candidates are correct.

use serde::Deserialize;

use super::shared::lbfgs;
use crate::error::Result;
use crate::tune::learning::Penalty;
use crate::tune::loss::{LogisticLoss, total_loss};
use crate::tune::{Capability, Loss, Optimizer, Task};

/// A classifier of correct against incorrect candidates (Ravichandran, Hovy and Och 2003).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The most iterations of L-BFGS.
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
        let correct = &task.correct_entries().by_sentence;
        let objective = |point: &[f64]| {
            total_loss(task.pool.lists(), point, |sentence, scores| loss(scores, &correct[sentence]))
        };
        lbfgs::minimize(task, &task.start(), self.iterations, Penalty::new(task, 1.0), &objective)
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights]
    }
}

/// The loss of one list. Overwrites each score with the loss's derivative with respect to it.
pub(super) fn loss(scores: &mut [f64], correct: &[usize]) -> f64 {
    let incorrect = scores.len() - correct.len();
    if correct.is_empty() || incorrect == 0 {
        scores.fill(0.0);
        return 0.0;
    }
    // Each entry's share of the sentence's loss. The sign is its class: negative for an incorrect entry.
    let mut shares = vec![-0.5 / incorrect as f64; scores.len()];
    for &entry in correct {
        shares[entry] = 0.5 / correct.len() as f64;
    }
    let threshold: f64 = scores.iter().zip(&shares).map(|(score, share)| score * share.abs()).sum();
    let mut sum = 0.0;
    for (score, share) in scores.iter_mut().zip(&shares) {
        let LogisticLoss { loss, derivative } = LogisticLoss::at(share.signum() * (*score - threshold));
        sum += share.abs() * loss;
        *score = share * derivative;
    }
    // Each score also affects the loss through the threshold.
    let threshold_derivative = -scores.iter().sum::<f64>();
    for (derivative, share) in scores.iter_mut().zip(&shares) {
        *derivative += threshold_derivative * share.abs();
    }
    sum
}
