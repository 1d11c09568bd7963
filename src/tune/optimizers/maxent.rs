//! Conditional maximum entropy over the lists (Och and Ney 2002). Each correct entry is an observed
//! outcome, and those of one sentence share a count of 1, so the loss is convex.
//!
//! Both solvers reach the same weights. Generalised iterative scaling (Darroch and Ratcliff 1972) is
//! the classic one, and needs many times as many passes as L-BFGS.
//!
//! Och and Ney use iterative scaling, which is the setting `solver: gis`. Where no entry matches a reference,
//! they take those with the fewest word errors as correct, and this takes those with the best score under the
//! run's metric.

use indexmap::IndexMap;
use serde::Deserialize;

use super::shared::lbfgs::{self, Objective};
use crate::error::{Error, Result};
use crate::lattice::softmax;
use crate::tune::learning::{EarlyStopping, Penalty};
use crate::tune::loss::total_loss;
use crate::tune::{CandidateList, Capability, Loss, Optimizer, Task};

/// This many steps of iterative scaling count as one iteration.
const SCALINGS_PER_ITERATION: usize = 10;
/// The number of steps of Newton's method that find one weight's change.
const NEWTON_STEPS: usize = 5;

/// Conditional maximum entropy training (Och and Ney 2002).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Maxent {
    /// The algorithm that finds the weights.
    pub solver: Solver,
    /// The most iterations of the solver.
    pub iterations: u16,
}

/// An algorithm that finds the weights of a maximum entropy model.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Solver {
    /// L-BFGS, which is the faster one.
    Lbfgs,
    /// Generalised iterative scaling, which cannot take L1 regularization.
    Gis,
}

impl Maxent {
    pub(super) const NAME: &str = "maxent";
}

impl Default for Maxent {
    fn default() -> Self {
        Self { solver: Solver::Lbfgs, iterations: 50 }
    }
}

impl Optimizer for Maxent {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let correct = &task.correct_entries().by_sentence;
        let penalty = Penalty::new(task, 3.0);
        let objective = |point: &[f64]| {
            total_loss(task.pool.lists(), point, |sentence, scores| loss(scores, &correct[sentence]))
        };
        match self.solver {
            Solver::Lbfgs => lbfgs::minimize(task, &task.start(), self.iterations, penalty, &objective),
            Solver::Gis if penalty.l1 > 0.0 => {
                Err(Error::Refused("the solver gis cannot take `l1`; lbfgs can".into()))
            }
            Solver::Gis => self.scale_iteratively(task, penalty.l2, &objective),
        }
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights, Capability::ModelsProbability]
    }
}

/// The loss of one list. Overwrites each score with the loss's derivative with respect to it.
pub(super) fn loss(scores: &mut [f64], correct: &[usize]) -> f64 {
    if correct.is_empty() {
        scores.fill(0.0);
        return 0.0;
    }
    let share = 1.0 / correct.len() as f64;
    let observed: f64 = correct.iter().map(|&entry| share * scores[entry]).sum();
    let loss = softmax(scores) - observed;
    for &entry in correct {
        scores[entry] -= share;
    }
    loss
}

impl Maxent {
    /// Each step scales a feature's expected count towards its observed one: `δ = ln(observed / expected) /
    /// C`. With a penalty there is no closed form, so Newton's method finds δ (Chen and Rosenfeld 2000).
    fn scale_iteratively(&self, task: &Task, l2: f64, objective: Objective) -> Result<Vec<f64>> {
        let ScalingCounts { observed, bounds } = ScalingCounts::new(task);
        let mut point = task.point.clone();
        let mut early_stopping = EarlyStopping::or_last_point(task);
        for _ in 0..self.iterations {
            for _ in 0..SCALINGS_PER_ITERATION {
                task.observer.check_cancelled()?;
                // The gradient is each feature's expected count minus its observed one.
                let gradient = objective(&point).gradient;
                for &i in task.free.iter().filter(|&&i| bounds[i] > 0.0) {
                    let expected = (observed[i] + gradient[i]).max(1e-12);
                    let bound = bounds[i];
                    let mut change: f64 = 0.0;
                    for _ in 0..NEWTON_STEPS {
                        let scaled = expected * (bound * change).exp();
                        let residual = observed[i] - scaled - l2 * (point[i] + change);
                        change += (residual / (bound * scaled + l2)).min(1.0 / bound);
                    }
                    point[i] += change;
                }
            }
            early_stopping.record(&point);
            if early_stopping.should_stop() {
                break;
            }
        }
        Ok(early_stopping.finish())
    }
}

/// What iterative scaling needs to know of each feature.
///
/// It needs feature values that are at least 0, and whose sum is at most C. So values are counted from their
/// lowest in each list, and summed in units of their feature's widest range. Neither changes the model.
struct ScalingCounts {
    /// The feature's total value in the correct entries.
    observed: Vec<f64>,
    /// The constant C, in the feature's own units.
    bounds: Vec<f64>,
}

impl ScalingCounts {
    fn new(task: &Task) -> Self {
        let lists = task.pool.lists().iter().zip(&task.correct_entries().by_sentence);
        let lists = lists.filter(|(_, correct)| !correct.is_empty());
        let mut observed = vec![0.0; task.point.len()];
        let mut widest_ranges = vec![0.0f64; task.point.len()];
        let mut minima_by_list = Vec::new();
        for (list, correct) in lists.clone() {
            for (i, value) in correct.iter().flat_map(|&entry| list.rows().values(entry)) {
                observed[i] += value / correct.len() as f64;
            }
            let mut minima = Vec::new();
            for (i, ValueRange { low, high }) in value_ranges(list) {
                observed[i] -= low;
                widest_ranges[i] = widest_ranges[i].max(high - low);
                minima.push((i, low));
            }
            minima_by_list.push(minima);
        }

        let mut inverse_ranges = vec![0.0; widest_ranges.len()];
        for &i in task.free.iter().filter(|&&i| widest_ranges[i] > 0.0) {
            inverse_ranges[i] = 1.0 / widest_ranges[i];
        }
        let mut largest_sum = 0.0f64;
        for ((list, _), minima) in lists.zip(minima_by_list) {
            let offset: f64 = minima.into_iter().map(|(i, low)| inverse_ranges[i] * low).sum();
            for sum in list.rows().scores(&inverse_ranges) {
                largest_sum = largest_sum.max(sum - offset);
            }
        }
        Self { observed, bounds: widest_ranges.into_iter().map(|range| largest_sum * range).collect() }
    }
}

#[derive(Default)]
struct ValueRange {
    low: f64,
    high: f64,
}

/// The lowest and highest value of each feature in a list, by the position of its weight.
fn value_ranges(list: &CandidateList) -> IndexMap<usize, ValueRange> {
    let mut ranges: IndexMap<_, _> =
        list.rows().values(0).map(|(i, value)| (i, ValueRange { low: value, high: value })).collect();
    for (i, value) in (1..list.len()).flat_map(|entry| list.rows().values(entry)) {
        // A sparse value is 0 in the first entry, so its range starts out at 0.
        let range = ranges.entry(i).or_default();
        range.low = range.low.min(value);
        range.high = range.high.max(value);
    }
    ranges
}
