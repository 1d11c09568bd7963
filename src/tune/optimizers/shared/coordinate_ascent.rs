//! Code for the optimizers that maximise the metric by one exact line search after another.

use rand::{Rng, RngExt};

use crate::tune::learning::{MovePenalty, l1_norm};
use crate::tune::line_search::smoothed_scores;
use crate::tune::{Lines, Pool, Step, Task};

/// The ascent ends when a pass over all directions gains fewer points than this.
pub const MIN_GAIN: f64 = 0.01;

/// A direction among the free weights, and the slope of every entry's model score along it.
pub struct Direction {
    pub vector: Vec<f64>,
    pub slopes: Lines,
}

impl Direction {
    pub fn new(task: &Task, pool: &Pool, vector: Vec<f64>) -> Self {
        Self { slopes: Lines::new(pool, &task.direction(&vector)), vector }
    }
}

/// A line through the space of the free weights.
#[derive(Clone, Copy)]
pub struct SearchLine<'a> {
    pub origin: &'a [f64],
    pub vector: &'a [f64],
}

/// The result of a line search.
pub struct Move {
    /// How far to go along the line.
    pub distance: f64,
    /// The [`objective`] there.
    pub objective: f64,
}

/// The axis of each free weight, and then `random_count` random vectors.
pub fn search_vectors(task: &Task, random_count: u16, random: &mut impl Rng) -> Vec<Vec<f64>> {
    let width = task.free.len();
    let axes = (0..width).map(|axis| unit_vector(axis, width));
    axes.chain((0..random_count).map(|_| random_vector(random, width))).collect()
}

pub fn unit_vector(axis: usize, width: usize) -> Vec<f64> {
    (0..width).map(|i| f64::from(i == axis)).collect()
}

/// A random vector whose L1 norm is 1.
pub fn random_vector(random: &mut impl Rng, width: usize) -> Vec<f64> {
    normalized((0..width).map(|_| random.random_range(-1.0..1.0)).collect())
}

/// Scales a vector so that its L1 norm is 1.
pub fn normalized(vector: Vec<f64>) -> Vec<f64> {
    let norm = l1_norm(&vector).max(f64::MIN_POSITIVE);
    vector.into_iter().map(|component| component / norm).collect()
}

/// Checks the settings of a line search.
pub fn validate(reach: f64, smoothing: f64) -> Result<(), String> {
    if !(1e-6..=1e3).contains(&reach) || !(0.0..=reach).contains(&smoothing) {
        return Err("`reach` must be from 0.000001 to 1000, and `smoothing` from 0 to `reach`".into());
    }
    Ok(())
}

/// What is maximised: the corpus score at these free weights, negated if lower is better, minus the penalty.
pub fn objective(task: &Task, pool: &Pool, free: &[f64]) -> f64 {
    let score = pool.score_of(pool.lists(), &task.point_at(free));
    pool.metric().sign() * score - MovePenalty::new(task).of(free.iter().copied())
}

/// The best move along a line, given its steps. `smoothing` is relative to the size of the weights.
pub fn best_move(task: &Task, steps: &[Step], line: SearchLine, smoothing: f64) -> Option<Move> {
    let penalty = MovePenalty::new(task);
    let penalty_at = |distance: f64| {
        penalty.of(line
            .origin
            .iter()
            .zip(line.vector)
            .map(|(weight, component)| weight + distance * component))
    };
    best_step(task, steps, smoothing * task.scale(), penalty_at)
}

/// The move to the middle of the step with the best score minus penalty. Of equal steps the nearest wins.
///
/// With a `radius` above 0, steps are compared by the mean score within that distance of their middles, so
/// that a broad rise beats a lucky spike. Cer, Jurafsky and Manning (2008) do this over a number of
/// neighbouring steps, whatever their width.
pub fn best_step(task: &Task, steps: &[Step], radius: f64, penalty_at: impl Fn(f64) -> f64) -> Option<Move> {
    struct Rated {
        smoothed_objective: f64,
        target: Move,
    }
    let sign = task.pool.metric().sign();
    let smoothed = (radius > 0.0).then(|| smoothed_scores(steps, radius));
    let rate = |(i, step): (usize, &Step)| {
        let smoothed_score = smoothed.as_ref().map_or(step.score, |scores| scores[i]);
        let distance = step.middle();
        let penalty = penalty_at(distance);
        Rated {
            smoothed_objective: sign * smoothed_score - penalty,
            target: Move { distance, objective: sign * step.score - penalty },
        }
    };
    let best = steps.iter().enumerate().map(rate).max_by(|a, b| {
        let by_nearness = b.target.distance.abs().total_cmp(&a.target.distance.abs());
        a.smoothed_objective.total_cmp(&b.smoothed_objective).then(by_nearness)
    })?;
    Some(best.target)
}

/// Moves a point some distance along a vector.
pub fn advance(point: &mut [f64], vector: &[f64], distance: f64) {
    for (weight, component) in point.iter_mut().zip(vector) {
        *weight += distance * component;
    }
}
