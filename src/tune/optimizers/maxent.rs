//! Conditional maximum entropy over the lists (Och and Ney 2002). Each correct entry is an observed
//! outcome, and those of one sentence share a count of 1, so the loss is convex.
//!
//! Both solvers reach the same weights. Generalised iterative scaling (Darroch and Ratcliff 1972) is
//! the classic, and needs many times the passes of L-BFGS.

use serde::Deserialize;

use super::{Capability, Optimizer, Task, lbfgs};
use crate::error::{Error, Result};
use crate::lattice::normalize;
use crate::tune::restraint::{Keeper, Penalty};
use crate::tune::{Loss, total_loss};

/// Steps of iterative scaling that count as one iteration.
const SCALINGS: usize = 10;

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
        let (correct, penalty) = (&task.answers().correct, Penalty::new(task, 3.0));
        let objective =
            |point: &[f64]| total_loss(task.pool.lists(), point, |i, scores| loss(scores, &correct[i]));
        match self.solver {
            Solver::Lbfgs => Ok(lbfgs::minimize(task, &task.start(), self.iterations, penalty, &objective)),
            Solver::Gis if penalty.l1 > 0.0 => {
                Err(Error::Refused("the solver gis cannot take `l1`; lbfgs can".into()))
            }
            Solver::Gis => Ok(self.scale_iteratively(task, penalty.l2, &objective)),
        }
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights, Capability::ModelsProbability]
    }
}

pub(super) fn loss(scores: &mut [f64], correct: &[usize]) -> f64 {
    if correct.is_empty() {
        scores.fill(0.0);
        return 0.0;
    }
    let share = 1.0 / correct.len() as f64;
    let observed: f64 = correct.iter().map(|&entry| share * scores[entry]).sum();
    let loss = normalize(scores) - observed;
    correct.iter().for_each(|&entry| scores[entry] -= share);
    loss
}

impl Maxent {
    /// Each step scales a feature's expected count towards its observed one: `δ = ln(observed / expected) / C`.
    /// With a penalty there is no closed form, so Newton's method finds δ (Chen and Rosenfeld 2000).
    fn scale_iteratively(&self, task: &Task, l2: f64, objective: lbfgs::Objective) -> Vec<f64> {
        let (observed, limits) = observed_counts(task);
        let (mut point, mut keeper) = (task.point.clone(), Keeper::of_last(task));
        for _ in 0..self.iterations {
            for _ in 0..SCALINGS {
                let (_, excess) = objective(&point);
                for &i in task.free.iter().filter(|&&i| limits[i] > 0.0) {
                    let (expected, c, weight) = ((observed[i] + excess[i]).max(1e-12), limits[i], point[i]);
                    point[i] += (0..5).fold(0.0, |step: f64, _| {
                        let grown = expected * (c * step).exp();
                        step + ((observed[i] - grown - l2 * (weight + step)) / (c * grown + l2)).min(1.0 / c)
                    });
                }
            }
            if !keeper.offer(&point) {
                break;
            }
        }
        keeper.finish()
    }
}

/// Each feature's observed count, and its C.
///
/// Iterative scaling needs values of at least 0 whose sum is at most C. Neither changes the model: values are
/// counted from their lowest in each list, and summed in units of their feature's widest range.
fn observed_counts(task: &Task) -> (Vec<f64>, Vec<f64>) {
    let lists =
        task.pool.lists().iter().zip(&task.answers().correct).filter(|(_, correct)| !correct.is_empty());
    let (mut observed, mut ranges) = (vec![0.0; task.point.len()], vec![0.0f64; task.point.len()]);
    let mut floors = Vec::new();
    for (list, correct) in lists.clone() {
        // A sparse value is 0 in the first entry.
        let mut bounds: indexmap::IndexMap<_, _> =
            list.rows().values(0).map(|(i, it)| (i, [it; 2])).collect();
        for (i, value) in (1..list.len()).flat_map(|entry| list.rows().values(entry)) {
            let [low, high] = bounds.entry(i).or_default();
            (*low, *high) = (low.min(value), high.max(value));
        }
        for (i, value) in correct.iter().flat_map(|&entry| list.rows().values(entry)) {
            observed[i] += value / correct.len() as f64;
        }
        for (&i, &[low, high]) in &bounds {
            (observed[i], ranges[i]) = (observed[i] - low, ranges[i].max(high - low));
        }
        floors.push(bounds.into_iter().map(|(i, [low, _])| (i, low)).collect::<Vec<_>>());
    }
    let mut per_unit = vec![0.0; ranges.len()];
    task.free.iter().filter(|&&i| ranges[i] > 0.0).for_each(|&i| per_unit[i] = 1.0 / ranges[i]);
    let sums = lists.zip(floors).flat_map(|((list, _), floor)| {
        let floor: f64 = floor.into_iter().map(|(i, low)| per_unit[i] * low).sum();
        list.rows().scores(&per_unit).into_iter().map(move |sum| sum - floor)
    });
    let most = sums.fold(0.0, f64::max);
    (observed, ranges.into_iter().map(|range| most * range).collect())
}
