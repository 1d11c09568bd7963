//! Code for the online optimizers, which update the weights after each sentence or small batch.

use rand::seq::SliceRandom;

use crate::tune::learning::Penalty;
use crate::tune::{Rows, Task};

/// The sentences in the random order of one epoch.
pub fn shuffled(task: &Task, epoch: u16) -> Vec<usize> {
    let mut order: Vec<usize> = (0..task.pool.lists().len()).collect();
    order.shuffle(&mut task.random(epoch.into()));
    order
}

/// Checks a number of epochs, and a step size whose setting is called `key`.
pub fn validate(epochs: u16, key: &str, step: f64) -> Result<(), String> {
    if epochs == 0 || !(1e-9..=1e6).contains(&step) {
        return Err(format!("`epochs` must be above 0, and `{key}` from 1e-9 to 1e6"));
    }
    Ok(())
}

/// Weights that are being updated, and their mean over time.
///
/// Keeping the mean costs nothing for a weight that an update leaves unchanged (Daumé 2006).
pub struct AveragedWeights<'a> {
    task: &'a Task<'a>,
    pub point: Vec<f64>,
    is_free: Vec<bool>,
    /// The sum of each weight's changes, each multiplied by the time at which it was made.
    timed_changes: Vec<f64>,
    /// The number of points in the mean.
    time: f64,
}

impl<'a> AveragedWeights<'a> {
    pub fn new(task: &'a Task) -> Self {
        let mut is_free = vec![false; task.point.len()];
        for &i in &task.free {
            is_free[i] = true;
        }
        Self {
            task,
            point: task.point.clone(),
            is_free,
            timed_changes: vec![0.0; task.point.len()],
            time: 0.0,
        }
    }

    /// The row `minuend` minus the row `subtrahend`, as the position and value of each free weight.
    pub fn difference(&self, rows: &Rows, minuend: usize, subtrahend: usize) -> Vec<(usize, f64)> {
        let mut difference = Rows::new(self.task.dense_count());
        difference.push_difference(rows, minuend, subtrahend);
        difference.values(0).filter(|&(i, _)| self.is_free[i]).collect()
    }

    /// Adds each change, times `factor`, to the weight at its position.
    pub fn add(&mut self, changes: &[(usize, f64)], factor: f64) {
        for &(i, change) in changes {
            self.point[i] += factor * change;
            self.timed_changes[i] += self.time * factor * change;
        }
    }

    /// Counts the current point in the mean.
    pub fn tick(&mut self) {
        self.time += 1.0;
    }

    /// Shrinks the weights by one step of regularization, and returns the mean. A weight that L1 has just
    /// brought to 0 is 0 in the mean, too.
    pub fn end_epoch(&mut self, penalty: Penalty, rate: f64) -> Vec<f64> {
        let mut mean = self.point.clone();
        for &i in &self.task.free {
            let shrunk = penalty.shrink(self.point[i], rate);
            let is_dropped = shrunk == 0.0 && penalty.l1 > 0.0;
            mean[i] = if is_dropped { 0.0 } else { mean[i] - self.timed_changes[i] / self.time };
            self.add(&[(i, shrunk - self.point[i])], 1.0);
        }
        mean
    }
}
