//! A look inside the loop, for those who need more than its events tell.

use super::{Learner, Pool, Task, Trial, Tuned, TuningLoop};
use crate::error::Result;
use crate::lattice::Candidate;
use crate::model::Weights;

/// The end of one stage of the loop.
pub enum LoopEvent<'a> {
    /// The dev set has been decoded.
    Decoded {
        /// With which weights, and how well.
        trial: &'a Trial,
        /// The candidates of each sentence, best first.
        lists: &'a [Vec<Candidate>],
    },
    /// The lists have been merged into this pool.
    Merged(&'a Pool<'a>),
    /// The optimizer has run.
    Optimised {
        /// On what.
        pool: &'a Pool<'a>,
        /// From which weights.
        start: &'a Weights,
        /// The weights to decode next.
        next: &'a Weights,
    },
}

/// Goes along with the loop. `()` is a companion that adds nothing.
pub trait LoopObserver {
    /// Sees the outcome of each stage.
    fn watch(&self, _moment: LoopEvent) {}

    /// Sees each trial that is the best so far.
    fn keep(&self, _best: &Trial) -> Result<()> {
        Ok(())
    }

    /// Runs the optimizer of an iteration, counted from 0, unless it knows the answer.
    fn solve(&self, task: &Task, learner: &Learner, _iteration: usize) -> Result<Weights> {
        task.solve(learner)
    }
}

impl LoopObserver for () {}

impl<'a> TuningLoop<'a> {
    /// Runs the loop from the given weights.
    pub fn tune(&self, weights: Weights) -> Result<Tuned<'a>> {
        self.tune_with(weights, &())
    }
}
