//! Minimum risk (Smith and Eisner 2006), for any metric: maximise the corpus score of the *expected*
//! statistics (Rosti et al. 2011), which is smooth in the weights and keeps the output's length right.
//!
//! By default it is maximised once, from the current weights. With a `temperature` above 0 it follows Smith and
//! Eisner's deterministic annealing: a reward for entropy is halved step by step, and then the distribution is
//! *quenched*, or sharpened until the winners have nearly all the probability. With either setting, the metric
//! is taken at the expected statistics, where the paper approximates the expected logarithm of BLEU.

use rayon::prelude::*;
use serde::Deserialize;

use super::shared::lbfgs;
use crate::error::Result;
use crate::lattice::softmax;
use crate::metrics::Metric;
use crate::tune::learning::Penalty;
use crate::tune::loss::{LossAndGradient, total_loss};
use crate::tune::{CandidateList, Capability, Loss, Optimizer, Pool, Task};

/// Cooling ends below this temperature.
const MIN_TEMPERATURE: f64 = 1e-3;
/// Quenching doubles the model scores at most this many times.
const MAX_QUENCHES: i32 = 10;
/// Quenching ends when the expected score is within this many points of the winners' score.
const QUENCHED_GAP: f64 = 0.01;

/// Minimum risk training, for any metric (Smith and Eisner 2006).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectedBleu {
    /// The most iterations of L-BFGS, at each step of annealing.
    pub iterations: u16,
    /// The weight of the entropy when annealing starts. At 0, there is no annealing.
    pub temperature: f64,
}

impl ExpectedBleu {
    pub(super) const NAME: &str = "expected-bleu";
}

impl Default for ExpectedBleu {
    fn default() -> Self {
        Self { iterations: 30, temperature: 0.0 }
    }
}

impl Optimizer for ExpectedBleu {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        // Large weights give all probability to the winners, which leaves no gradient to follow.
        let start: Vec<f64> = task.start().iter().map(|weight| weight / task.scale()).collect();
        if self.temperature > 0.0 {
            return self.quench(task, self.cool(task, start)?);
        }
        self.minimize(task, &start, &|point| risk(task.pool, point))
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::TakesManyWeights]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        if !(0.0..=1e6).contains(&self.temperature) {
            return Err("`temperature` must be from 0 to 1e6".into());
        }
        Ok(())
    }
}

impl ExpectedBleu {
    fn minimize(&self, task: &Task, start: &[f64], objective: lbfgs::Objective) -> Result<Vec<f64>> {
        lbfgs::minimize(task, start, self.iterations, Penalty::new(task, 1.0), objective)
    }

    /// Minimises the free energy at one temperature after another, each time from the last minimum.
    fn cool(&self, task: &Task, mut weights: Vec<f64>) -> Result<Vec<f64>> {
        let mut temperature = self.temperature;
        while temperature >= MIN_TEMPERATURE {
            weights = self.minimize(task, &weights, &|point| free_energy(task.pool, point, temperature))?;
            temperature /= 2.0;
        }
        Ok(weights)
    }

    /// Minimises the risk under ever sharper distributions, until it is that of the winners.
    fn quench(&self, task: &Task, mut weights: Vec<f64>) -> Result<Vec<f64>> {
        let pool = task.pool;
        for doublings in 0..=MAX_QUENCHES {
            let objective = |point: &[f64]| sharpened_risk(pool, point, 2f64.powi(doublings));
            weights = self.minimize(task, &weights, &objective)?;
            let point = task.point_at(&weights);
            let expected_gain = -100.0 * objective(&point).loss / pool.lists().len() as f64;
            let winners_gain = pool.metric().sign() * pool.score_of(pool.lists(), &point);
            if (expected_gain - winners_gain).abs() < QUENCHED_GAP {
                break;
            }
        }
        Ok(weights)
    }
}

/// The risk minus the temperature times the entropy of each sentence's distribution, and its gradient.
pub(super) fn free_energy(pool: &Pool, point: &[f64], temperature: f64) -> LossAndGradient {
    let negative_entropy = total_loss(pool.lists(), point, |_, scores| negative_entropy(scores));
    let mut total = risk(pool, point);
    total.loss += temperature * negative_entropy.loss;
    for (sum, derivative) in total.gradient.iter_mut().zip(negative_entropy.gradient) {
        *sum += temperature * derivative;
    }
    total
}

/// The sum of p log p over one list. Overwrites each score with the sum's derivative with respect to it.
fn negative_entropy(scores: &mut [f64]) -> f64 {
    let p_log_p = |p: f64| if p > 0.0 { p * p.ln() } else { 0.0 };
    softmax(scores);
    let sum: f64 = scores.iter().copied().map(p_log_p).sum();
    for probability in scores {
        *probability = p_log_p(*probability) - *probability * sum;
    }
    sum
}

/// The risk and its gradient when all model scores are multiplied by `sharpness`.
pub(super) fn sharpened_risk(pool: &Pool, point: &[f64], sharpness: f64) -> LossAndGradient {
    let sharpen = |values: &[f64]| Vec::from_iter(values.iter().map(|value| value * sharpness));
    let LossAndGradient { loss, gradient } = risk(pool, &sharpen(point));
    LossAndGradient { loss, gradient: sharpen(&gradient) }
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
