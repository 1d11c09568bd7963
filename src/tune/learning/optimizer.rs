//! The trait that every optimizer implements.

use crate::error::Result;
use crate::tune::{Loss, Task};

/// An algorithm that learns weights from a pool of candidates.
pub trait Optimizer: Send + Sync {
    /// The name by which users choose it, and which messages call it.
    fn name(&self) -> &str;

    /// Returns new values for the task's [`free`](Task::free) weights, in that order and at any scale.
    ///
    /// Long work should call `task.observer.check_cancelled()?` about once a second.
    fn optimize(&self, task: &Task) -> Result<Vec<f64>>;

    /// The losses that it can minimise, with its default first.
    ///
    /// Under [`Loss::SentenceError`] the pool's metric is replaced by one that measures sentence error,
    /// so an optimizer of the metric takes that loss with no further code.
    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric, Loss::SentenceError]
    }

    /// How far the loop should move from the old weights towards the new ones, from 0 to 1.
    fn step_size(&self) -> f64 {
        1.0
    }

    /// The ways in which it differs from a plain optimizer.
    fn capabilities(&self) -> &'static [Capability] {
        &[]
    }

    /// Checks its own settings. The error is a message for the user.
    fn validate(&self) -> std::result::Result<(), String> {
        Ok(())
    }
}

/// A property that only some optimizers have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capability {
    /// It can learn thousands of sparse weights.
    TakesManyWeights,
    /// Its model scores are log probabilities, so its weights must not be rescaled.
    ModelsProbability,
    /// It scores each sentence on its own, so the output's length has to be fitted afterwards.
    MissesLength,
    /// It needs the decoder, and cannot work on k-best lists alone.
    NeedsSearch,
    /// It takes the setting `unreachable: early`.
    UpdatesEarly,
}
