//! Stops an optimizer when the score of the held-out sentences has stopped rising.

use super::Task;

/// Learning stops after this many points in a row that gain nothing on the held-out sentences.
const PATIENCE: usize = 8;

/// Keeps the best of the points that an optimizer passes through, by their score on the held-out sentences.
pub struct EarlyStopping<'a> {
    task: &'a Task<'a>,
    /// Whether points are compared on the sentences that are learned from, if none are held out.
    falls_back_to_pool: bool,
    best_gain: f64,
    best_point: Vec<f64>,
    points_without_gain: usize,
}

impl<'a> EarlyStopping<'a> {
    /// If no sentences are held out, this keeps the last point.
    pub fn or_last_point(task: &'a Task) -> Self {
        Self {
            task,
            falls_back_to_pool: false,
            best_gain: f64::NEG_INFINITY,
            best_point: task.point.clone(),
            points_without_gain: 0,
        }
    }

    /// If no sentences are held out, this keeps the point that scores best on the pool.
    pub fn or_best_on_pool(task: &'a Task) -> Self {
        Self { falls_back_to_pool: true, ..Self::or_last_point(task) }
    }

    /// Scores a point, and keeps it if no earlier one was better.
    pub fn record(&mut self, point: &[f64]) {
        let pool = self.task.pool;
        let gain_on = |lists| pool.metric().sign() * pool.score_of(lists, point);
        let gain = match pool.held_out() {
            [] if self.falls_back_to_pool => gain_on(pool.lists()),
            [] => 0.0,
            held_out => gain_on(held_out),
        };
        self.points_without_gain = if gain > self.best_gain { 0 } else { self.points_without_gain + 1 };
        if gain >= self.best_gain {
            self.best_gain = gain;
            self.best_point = point.to_vec();
        }
    }

    /// Whether the held-out score has stopped rising.
    pub fn should_stop(&self) -> bool {
        !self.task.pool.held_out().is_empty() && self.points_without_gain >= PATIENCE
    }

    /// The free weights of the point that was kept.
    pub fn finish(self) -> Vec<f64> {
        self.task.free_of(&self.best_point)
    }
}
