//! What the optimizers that climb by exact line searches have in common.

use rand::RngExt;

use crate::tune::restraint::Penalty;
use crate::tune::task::norm;
use crate::tune::{Lines, Pool, Step, Task};

/// A pass over all directions that gains fewer points than this ends a climb.
pub const LEAST_GAIN: f64 = 0.01;

/// A direction among the free weights, and the slope of every entry along it.
pub struct Direction {
    pub vector: Vec<f64>,
    pub slopes: Lines,
}

impl Direction {
    pub fn new(task: &Task, pool: &Pool, vector: Vec<f64>) -> Self {
        Self { slopes: Lines::new(pool, &task.direction(&vector)), vector }
    }
}

/// Each axis of the free weights, and then some random vectors.
pub fn vectors(task: &Task, random_ones: u16, random: &mut impl rand::Rng) -> Vec<Vec<f64>> {
    let width = task.free.len();
    let axes = (0..width).map(|axis| (0..width).map(|i| f64::from(i == axis)).collect());
    axes.chain((0..random_ones).map(|_| random_vector(random, width))).collect()
}

/// A vector whose magnitudes sum to 1.
pub fn random_vector(random: &mut impl rand::Rng, width: usize) -> Vec<f64> {
    let vector: Vec<f64> = (0..width).map(|_| random.random_range(-1.0..1.0)).collect();
    let norm = norm(&vector).max(f64::MIN_POSITIVE);
    vector.into_iter().map(|along| along / norm).collect()
}

/// Why a line search cannot have this reach or smoothing, if it cannot.
pub fn objection(reach: f64, smoothing: f64) -> Option<String> {
    (!(1e-6..=1e3).contains(&reach) || !(0.0..=reach).contains(&smoothing))
        .then(|| "`reach` must be from 0.000001 to 1000, and `smoothing` from 0 to `reach`".into())
}

/// What is climbed: the score at these free weights, with the sign that makes more better, less the penalty.
pub fn height(task: &Task, pool: &Pool, free: &[f64]) -> f64 {
    let score = pool.score_of(pool.lists(), &task.point_at(free));
    pool.metric().sign() * score - Penalty::on_move(task)(&mut free.iter().copied())
}

/// How far to go along a line from `point`, and the [`height`] there.
pub fn best_move(
    task: &Task,
    steps: &[Step],
    [point, vector]: [&[f64]; 2],
    smoothing: f64,
) -> Option<(f64, f64)> {
    let penalty = Penalty::on_move(task);
    let cost = |distance: f64| {
        penalty(&mut point.iter().zip(vector).map(|(weight, along)| weight + distance * along))
    };
    best_step(task, steps, smoothing * task.scale(), cost)
}

/// The middle of the step that has the best score less `cost`, and that value. Of equal steps the nearest wins.
///
/// With a `radius`, a step is judged by the mean score within that distance of its middle, so that a broad
/// rise beats a lucky spike (Cer, Jurafsky and Manning 2008).
pub fn best_step(task: &Task, steps: &[Step], radius: f64, cost: impl Fn(f64) -> f64) -> Option<(f64, f64)> {
    let (sign, smoothed) = (task.pool.metric().sign(), (radius > 0.0).then(|| smooth(steps, radius)));
    let judge = |(i, step): (usize, &Step)| {
        let (score, cost) = (smoothed.as_ref().map_or(step.score, |scores| scores[i]), cost(step.middle()));
        (sign * score - cost, step.middle(), sign * step.score - cost)
    };
    let judged = steps.iter().enumerate().map(judge);
    let best = judged.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.abs().total_cmp(&a.1.abs())));
    best.map(|(_, distance, height)| (distance, height))
}

pub fn advance(point: &mut [f64], vector: &[f64], distance: f64) {
    point.iter_mut().zip(vector).for_each(|(weight, along)| *weight += distance * along);
}

fn smooth(steps: &[Step], radius: f64) -> Vec<f64> {
    // The length of the steps before each one, and the area under them.
    let mut before = vec![[0.0; 2]];
    for (i, step) in steps.iter().enumerate() {
        before
            .push([before[i][0] + (step.to - step.from), before[i][1] + (step.to - step.from) * step.score]);
    }
    // Each end of the window only moves right.
    let (mut ends, last) = ([0; 2], steps.len().saturating_sub(1));
    let mut up_to = |end: usize, at: f64| {
        ends[end] = (ends[end]..last).find(|&i| steps[i].to >= at).unwrap_or(last);
        let (step, [length, area]) = (steps[ends[end]], before[ends[end]]);
        let part = at.clamp(step.from, step.to) - step.from;
        [length + part, area + part * step.score]
    };
    let mean = |step: &Step| {
        let (left, right) = (up_to(0, step.middle() - radius), up_to(1, step.middle() + radius));
        (right[1] - left[1]) / (right[0] - left[0])
    };
    steps.iter().map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smoothing_prefers_a_plateau_to_a_spike() {
        let step = |(from, to, score)| Step { from, to, score };
        let steps = [(-4.0, -2.1, 0.0), (-2.1, -1.9, 10.0), (-1.9, 1.0, 0.0), (1.0, 4.0, 6.0)].map(step);
        let smoothed = smooth(&steps, 1.0);
        assert!((smoothed[1] - 1.0).abs() < 1e-9 && (smoothed[3] - 6.0).abs() < 1e-9, "{smoothed:?}");
    }
}
