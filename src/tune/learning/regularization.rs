//! L1 and L2 regularization.

use super::Task;

/// The default L2 strength when only dense weights are learned. They are few and well attested, so it only
/// has to keep them finite on separable data.
const DENSE_L2: f64 = 1e-3;

/// The penalty `l1 × Σ|w| + l2 / 2 × Σw²`, which is added to a loss that is summed over the sentences.
#[derive(Clone, Copy)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    /// The strengths that the user set. If sparse weights are learned, L2 defaults to `sparse_l2`.
    pub fn new(task: &Task, sparse_l2: f64) -> Self {
        let default_l2 = if task.free.len() > task.free_dense_count() { sparse_l2 } else { DENSE_L2 };
        Self { l1: task.settings.l1, l2: task.settings.l2.unwrap_or(default_l2) }
    }

    /// The penalty on these weights.
    pub fn of(self, weights: impl IntoIterator<Item = f64>) -> f64 {
        weights.into_iter().map(|weight| self.l1 * weight.abs() + self.l2 / 2.0 * weight * weight).sum()
    }

    /// Moves a weight towards 0 by a proximal step of size `rate`, which never crosses 0 (Duchi and Singer
    /// 2009).
    pub fn shrink(self, weight: f64, rate: f64) -> f64 {
        (weight.abs() - rate * self.l1).max(0.0).copysign(weight) / (1.0 + rate * self.l2)
    }
}

/// Regularization for optimizers of the metric itself (Galley et al. 2013). By default there is none.
///
/// Scaling all weights down leaves the metric unchanged, so a penalty on their size would have no effect.
/// This one is on their move from the start, relative to the start's size, and is in points of the metric.
pub struct MovePenalty {
    penalty: Penalty,
    start: Vec<f64>,
    scale: f64,
}

impl MovePenalty {
    pub fn new(task: &Task) -> Self {
        let penalty = Penalty { l1: task.settings.l1, l2: task.settings.l2.unwrap_or(0.0) };
        Self { penalty, start: task.start(), scale: task.scale() }
    }

    /// The penalty on moving to these free weights.
    pub fn of(&self, free: impl Iterator<Item = f64>) -> f64 {
        if self.penalty.l1 + self.penalty.l2 == 0.0 {
            return 0.0;
        }
        self.penalty.of(free.zip(&self.start).map(|(new, old)| (new - old) / self.scale))
    }
}
