//! Against over-fitting: penalties on the weights, and stopping when held-out sentences no longer gain.

use super::Task;

/// Dense weights are few and well attested. This much L2 only keeps them finite on separable data.
const DENSE_L2: f64 = 1e-3;
/// Offers in a row that gain nothing on the held-out part, after which learning stops.
const PATIENCE: usize = 8;

/// `l1 × Σ|w| + l2 / 2 × Σw²`, to be added to a loss that is summed over the sentences.
#[derive(Clone, Copy)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    /// The user's strengths. If sparse weights are learned, L2 defaults to `sparse_l2`.
    pub fn new(task: &Task, sparse_l2: f64) -> Self {
        let default = if task.free.len() > task.free_dense() { sparse_l2 } else { DENSE_L2 };
        Self { l1: task.learning.l1, l2: task.learning.l2.unwrap_or(default) }
    }

    pub fn of(self, weights: impl IntoIterator<Item = f64>) -> f64 {
        weights.into_iter().map(|weight| self.l1 * weight.abs() + self.l2 / 2.0 * weight * weight).sum()
    }

    /// What a step of size `rate` against the penalty leaves of a weight. It stops at 0 (Duchi and Singer 2009).
    pub fn shrink(self, weight: f64, rate: f64) -> f64 {
        (weight.abs() - rate * self.l1).max(0.0).copysign(weight) / (1.0 + rate * self.l2)
    }

    /// For optimizers of the metric itself, which no scaling of the weights changes: the penalty, in points,
    /// on the move from the start, relative to the start's size (Galley et al. 2013). By default there is none.
    pub fn on_move<'a>(task: &'a Task) -> impl Fn(&mut dyn Iterator<Item = f64>) -> f64 + Sync + 'a {
        let penalty = Self { l1: task.learning.l1, l2: task.learning.l2.unwrap_or(0.0) };
        let (start, scale) = (task.start(), task.scale());
        move |free| match penalty.l1 + penalty.l2 {
            0.0 => 0.0,
            _ => penalty.of(free.zip(&start).map(|(new, old)| (new - old) / scale)),
        }
    }
}

/// Chooses among the points that an optimizer passes through.
pub struct Keeper<'a> {
    task: &'a Task<'a>,
    by_metric: bool,
    best: (f64, Vec<f64>),
    idle: usize,
}

impl<'a> Keeper<'a> {
    /// Keeps the point that scores best on the held-out part; without one, the last.
    pub fn of_last(task: &'a Task) -> Self {
        Self { task, by_metric: false, best: (f64::NEG_INFINITY, task.point.clone()), idle: 0 }
    }

    /// Keeps the point that scores best on the held-out part; without one, on the pool.
    pub fn of_best(task: &'a Task) -> Self {
        Self { by_metric: true, ..Self::of_last(task) }
    }

    /// Takes note of a point, and returns whether to go on.
    pub fn offer(&mut self, point: &[f64]) -> bool {
        let pool = self.task.pool;
        let gain_on = |lists| pool.metric().sign() * pool.score_of(lists, point);
        let gain = match pool.held_out() {
            [] if self.by_metric => gain_on(pool.lists()),
            [] => 0.0,
            held_out => gain_on(held_out),
        };
        self.idle = if gain > self.best.0 { 0 } else { self.idle + 1 };
        if gain >= self.best.0 {
            self.best = (gain, point.to_vec());
        }
        pool.held_out().is_empty() || self.idle < PATIENCE
    }

    /// The free weights of the point that was kept.
    pub fn finish(self) -> Vec<f64> {
        self.task.free_of(&self.best.1)
    }
}
