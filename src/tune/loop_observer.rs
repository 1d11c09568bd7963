//! Hooks into the tuning loop, for callers that need more than its progress events.

use super::{Learner, Pool, Task, Trial};
use crate::error::Result;
use crate::lattice::Candidate;
use crate::model::Weights;

/// The outcome of one step of the loop.
pub enum LoopEvent<'a> {
    /// The dev set has been decoded.
    Decoded {
        /// The weights that were used, and their score.
        trial: &'a Trial,
        /// The candidates of each sentence, best first.
        lists: &'a [Vec<Candidate>],
    },
    /// The lists have been merged into this pool.
    Merged(&'a Pool),
    /// The optimizer has run.
    Optimised {
        /// The pool that it learned from.
        pool: &'a Pool,
        /// The weights that it started from.
        start: &'a Weights,
        /// The weights to decode next.
        next: &'a Weights,
    },
}

/// Is called at each step of the loop. Pass `&()` to use no hooks.
pub trait LoopObserver {
    /// Receives the outcome of each step.
    fn on_step(&self, _event: LoopEvent) {}

    /// Receives each trial that is the best so far, for example to save its weights.
    fn on_new_best(&self, _best: &Trial) -> Result<()> {
        Ok(())
    }

    /// Runs the optimizer of an iteration, counted from 0. A resumed run returns its stored result instead.
    fn solve(&self, task: &Task, learner: &Learner, _iteration: usize) -> Result<Weights> {
        task.solve(learner)
    }
}

impl LoopObserver for () {}
