//! Minimum risk (Smith and Eisner 2006), for any metric: maximise the corpus score of the *expected*
//! statistics (Rosti et al. 2011), which is smooth in the weights and keeps the output's length right.

use rayon::prelude::*;
use serde::Deserialize;

use super::shared::lbfgs;
use crate::error::Result;
use crate::lattice::softmax;
use crate::metrics::Metric;
use crate::tune::learning::Penalty;
use crate::tune::loss::{LossAndGradient, total_loss};
use crate::tune::{CandidateList, Capability, Loss, Optimizer, Pool, Task};

/// Minimum risk training, for any metric (Smith and Eisner 2006).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectedBleu {
    /// The most iterations of L-BFGS.
    pub iterations: u16,
}

impl ExpectedBleu {
    pub(super) const NAME: &str = "expected-bleu";
}

impl Default for ExpectedBleu {
    fn default() -> Self {
        Self { iterations: 30 }
    }
}

impl Optimizer for ExpectedBleu {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        // Large weights give all probability to the winners, which leaves no gradient to follow.
        let start: Vec<f64> = task.start().iter().map(|weight| weight / task.scale()).collect();
        let objective = |point: &[f64]| risk(task.pool, point);
        lbfgs::minimize(task, &start, self.iterations, Penalty::new(task, 1.0), &objective)
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::TakesManyWeights]
    }
}

/// The risk and its gradient. The risk is the corpus score of the expected statistics, negated if higher is
/// better, in hundreds of points, times the number of sentences.
pub(super) fn risk(pool: &Pool, point: &[f64]) -> LossAndGradient {
    let lists = pool.lists();
    let metric = pool.metric();
    let expected_statistics = |list: &CandidateList| {
        let mut probabilities = list.rows().scores(point);
        softmax(&mut probabilities);
        let mut sum = vec![0.0; metric.width()];
        for (entry, &probability) in probabilities.iter().enumerate() {
            list.add_statistics(&mut sum, entry, probability);
        }
        sum
    };
    let per_sentence: Vec<Vec<f64>> = lists.par_iter().map(expected_statistics).collect();
    let expected: Vec<f64> =
        (0..metric.width()).map(|i| per_sentence.iter().map(|sum| sum[i]).sum()).collect();

    // Near the expected statistics the metric is about linear, so each entry has a gain of its own.
    let factor = metric.sign() * lists.len() as f64;
    let derivatives = metric_gradient(metric, &expected);
    let gain =
        |statistics: &[f64]| factor * statistics.iter().zip(&derivatives).map(|(a, b)| a * b).sum::<f64>();
    let linearised = total_loss(lists, point, |sentence, scores| {
        Loss::Metric.smooth(scores, &[], &lists[sentence].metric_scores(gain).collect::<Vec<_>>())
    });
    LossAndGradient { loss: -factor * metric.score(&expected) / 100.0, gradient: linearised.gradient }
}

/// The derivative of the score with respect to each statistic. Central differences work for any metric.
fn metric_gradient(metric: &dyn Metric, statistics: &[f64]) -> Vec<f64> {
    let derivative = |i: usize| {
        let step = 1e-6 * statistics[i].abs();
        let mut moved = statistics.to_vec();
        moved[i] = statistics[i] + step;
        let above = metric.score(&moved);
        moved[i] = statistics[i] - step;
        let below = metric.score(&moved);
        if step > 0.0 { (above - below) / (2.0 * step) } else { 0.0 }
    };
    (0..statistics.len()).map(derivative).collect()
}
