//! What the learners that go sentence by sentence have in common.

use rand::seq::SliceRandom;

use crate::tune::restraint::Penalty;
use crate::tune::{Rows, Task};

/// The sentences in the order of one epoch.
pub fn shuffled(task: &Task, epoch: u16) -> Vec<usize> {
    let mut order: Vec<usize> = (0..task.pool.lists().len()).collect();
    order.shuffle(&mut task.random(epoch.into()));
    order
}

/// Why a number of epochs and a step size cannot work, if they cannot.
pub fn objection(epochs: u16, key: &str, step: f64) -> Option<String> {
    (epochs == 0 || !(1e-9..=1e6).contains(&step))
        .then(|| format!("`epochs` must be above 0, and `{key}` from 1e-9 to 1e6"))
}

/// A moving point and its mean over time. The mean costs nothing for weights that rest (Daumé 2006).
pub struct Averaged<'a> {
    task: &'a Task<'a>,
    pub point: Vec<f64>,
    is_free: Vec<bool>,
    /// The sum of each weight's changes, each times the time at which it came.
    lag: Vec<f64>,
    time: f64,
}

impl<'a> Averaged<'a> {
    pub fn new(task: &'a Task) -> Self {
        let mut is_free = vec![false; task.point.len()];
        task.free.iter().for_each(|&i| is_free[i] = true);
        Self { task, point: task.point.clone(), is_free, lag: vec![0.0; task.point.len()], time: 0.0 }
    }

    /// The free part of one row less another.
    pub fn difference(&self, rows: &Rows, pair: [usize; 2]) -> Vec<(usize, f64)> {
        let mut difference = Rows::new(self.task.weights.values.len());
        difference.push_difference(rows, pair);
        difference.values(0).filter(|&(i, _)| self.is_free[i]).collect()
    }

    pub fn add(&mut self, changes: &[(usize, f64)], factor: f64) {
        for &(i, change) in changes {
            self.point[i] += factor * change;
            self.lag[i] += self.time * factor * change;
        }
    }

    /// Counts the present point in the mean.
    pub fn tick(&mut self) {
        self.time += 1.0;
    }

    /// Takes an epoch's step against the penalty, and returns the mean. A weight that L1 has just brought
    /// to 0 is 0 in the mean, too.
    pub fn end_epoch(&mut self, penalty: Penalty, rate: f64) -> Vec<f64> {
        let mut mean = self.point.clone();
        for &i in &self.task.free {
            let shrunk = penalty.shrink(self.point[i], rate);
            let is_dropped = shrunk == 0.0 && penalty.l1 > 0.0;
            mean[i] = if is_dropped { 0.0 } else { mean[i] - self.lag[i] / self.time };
            self.add(&[(i, shrunk - self.point[i])], 1.0);
        }
        mean
    }
}
