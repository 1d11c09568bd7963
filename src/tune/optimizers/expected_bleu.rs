//! Minimum risk (Smith and Eisner 2006), for any metric: maximise the corpus score of the *expected*
//! statistics (Rosti et al. 2011), which is smooth in the weights and keeps the output's length right.

use rayon::prelude::*;
use serde::Deserialize;

use super::{Capability, Optimizer, Task, lbfgs};
use crate::error::Result;
use crate::lattice::normalize;
use crate::metrics::Metric;
use crate::tune::restraint::Penalty;
use crate::tune::{List, Loss, Pool, total_loss};

/// Minimum risk training, for any metric (Smith and Eisner 2006).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectedBleu {
    /// The most steps of L-BFGS.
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
        // Large weights give all probability to the winners, and leave no slope to follow.
        let start: Vec<f64> = task.start().iter().map(|weight| weight / task.scale()).collect();
        Ok(lbfgs::minimize(task, &start, self.iterations, Penalty::new(task, 1.0), &|point| {
            risk(task.pool, point)
        }))
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::TakesManyWeights]
    }
}

/// In hundreds of points, times the number of sentences; and its gradient.
pub(super) fn risk(pool: &Pool, point: &[f64]) -> (f64, Vec<f64>) {
    let (lists, metric) = (pool.lists(), pool.metric());
    let expect = |list: &List| {
        let (mut shares, mut sum) = (list.rows().scores(point), vec![0.0; metric.width()]);
        normalize(&mut shares);
        shares.iter().enumerate().for_each(|(entry, &share)| list.add_statistics(&mut sum, entry, share));
        sum
    };
    let each: Vec<Vec<f64>> = lists.par_iter().map(expect).collect();
    let expected: Vec<f64> = (0..metric.width()).map(|i| each.iter().map(|sum| sum[i]).sum()).collect();

    // Near the expected statistics the metric is linear, so each entry has a gain of its own.
    let factor = metric.sign() * lists.len() as f64;
    let slopes = slopes(metric, &expected);
    let (_, gradient) = total_loss(lists, point, |sentence, scores| {
        let gain =
            |statistics: &[f64]| factor * statistics.iter().zip(&slopes).map(|(a, b)| a * b).sum::<f64>();
        Loss::Metric.smooth(scores, &[], &lists[sentence].metric_scores(gain).collect::<Vec<_>>())
    });
    (-factor * metric.score(&expected) / 100.0, gradient)
}

/// The score's derivative by each statistic. Central differences need nothing of a metric but its score.
fn slopes(metric: &dyn Metric, statistics: &[f64]) -> Vec<f64> {
    let slope = |i: usize| {
        let (step, mut moved) = (1e-6 * statistics[i].abs(), statistics.to_vec());
        let [above, below] = [step, -step].map(|step| {
            moved[i] = statistics[i] + step;
            metric.score(&moved)
        });
        if step > 0.0 { (above - below) / (2.0 * step) } else { 0.0 }
    };
    (0..statistics.len()).map(slope).collect()
}
