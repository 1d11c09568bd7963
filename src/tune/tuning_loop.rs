//! The tuning loop, run from start to end.

use super::{CandidateSource, Learner, LoopObserver, LoopSettings, LoopStep, Tuned, TuningState};
use crate::error::Result;
use crate::metrics::Scorer;
use crate::model::Weights;
use crate::records::Observer;

/// Everything that the tuning loop needs.
pub struct TuningLoop<'a> {
    /// Produces candidate translations of the dev set.
    pub source: &'a dyn CandidateSource,
    /// Scores candidates against the references.
    pub scorer: &'a Scorer,
    /// Learns weights from the scored candidates.
    pub learner: &'a Learner,
    /// The length of each sentence's k-best list.
    pub k_best: usize,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// Receives progress events, and can cancel the loop.
    pub observer: &'a dyn Observer,
}

impl TuningLoop<'_> {
    /// Runs the loop from the given weights.
    pub fn tune(&self, weights: Weights) -> Result<Tuned> {
        self.tune_with(weights, &())
    }

    /// Runs the loop from the given weights, and shows the outcome of each step to `loop_observer`.
    pub fn tune_with(&self, weights: Weights, loop_observer: &dyn LoopObserver) -> Result<Tuned> {
        let settings =
            LoopSettings { k_best: self.k_best, max_iterations: self.max_iterations, seed: self.seed };
        let mut state =
            TuningState::new(self.scorer, self.source.len(), self.learner.clone(), settings, weights)?;
        while let Some(step) = state.next_step() {
            match step {
                LoopStep::Decode => state.decode(self.source, self.observer, loop_observer)?,
                LoopStep::Merge => state.merge(self.observer, loop_observer)?,
                LoopStep::Optimise => state.optimise(self.source, self.observer, loop_observer)?,
            }
        }
        state.finish()
    }
}
