//! Learning weights: decode the dev set, merge the lists into a [`Pool`], optimise, and go round again.
//!
//! The loop joins a [`Source`] of candidates to an [`Optimizer`], and knows neither by name.

mod additions;
mod graph;
mod length;
mod line_search;
mod loss;
mod optimizer;
pub mod optimizers;
mod oracle;
mod pool;
mod progress;
mod restraint;
mod rows;
mod settings;
mod source;
mod task;
mod totals;
mod trial;
mod watch;

use std::time::Instant;

pub use additions::Additions;
pub(crate) use line_search::envelope;
pub use line_search::{Lines, Step, line_search};
pub(crate) use loss::log_odds_loss;
pub use loss::{Answers, Loss, Unreachable};
pub use optimizer::{Capability, Optimizer};
pub use optimizers::Learner;
pub use pool::{List, Pool, first_best};
use progress::Progress;
pub use rows::Rows;
pub(crate) use rows::total_loss;
pub use settings::Learning;
pub(crate) use source::Decoders;
pub use source::{Decoding, Source};
pub use task::Task;
pub use totals::weights_from_totals;
pub use trial::Trial;
pub use watch::{LoopEvent, LoopObserver};

use crate::error::Result;
use crate::metrics::Scorer;
use crate::model::Weights;
use crate::records::{Event, Iteration, Observer, StopReason, stage};

/// Everything that the loop needs.
pub struct TuningLoop<'a> {
    /// Where candidates come from.
    pub source: &'a dyn Source,
    /// What judges them.
    pub scorer: &'a Scorer,
    /// What learns from them.
    pub optimizer: &'a Learner,
    /// The length of each sentence's list.
    pub k_best: usize,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// Who hears of the progress.
    pub observer: &'a dyn Observer,
}

/// The outcome of tuning.
pub struct Tuned<'a> {
    /// The best trial, which may be that of the starting weights.
    pub best: Trial,
    /// The rounds of the loop.
    pub iterations: Vec<Iteration>,
    /// Why there were no more.
    pub stop_reason: StopReason,
    /// All candidates that were seen.
    pub pool: Pool<'a>,
}

impl<'a> TuningLoop<'a> {
    /// Runs the loop from the given weights, with a companion.
    pub fn tune_with(&self, mut weights: Weights, companion: &dyn LoopObserver) -> Result<Tuned<'a>> {
        self.optimizer.validate().map_err(crate::Error::Refused)?;
        let Learner { optimizer, learning } = self.optimizer;
        let mut pool =
            Pool::new(self.scorer, self.source.len(), weights.values.len()).holding_out(learning.held_out);
        let mut progress = Progress::new(self.scorer.metric().sign(), optimizer.step_size());
        let mut iterations: Vec<Iteration> = Vec::new();
        loop {
            let (clock, done) = (Instant::now(), iterations.len());
            // The weights of the last iteration still have to be decoded, but no list is needed for that.
            let is_closing = done == self.max_iterations;
            let k = if is_closing { 1 } else { self.k_best };
            let lists = stage(self.observer, "decode dev", Some(self.source.len()), || {
                self.source.k_best(&weights, k, self.observer)
            })?;
            let trial = Trial::new(done, &weights, &lists, &pool);
            let mut record = trial.record();
            companion.watch(LoopEvent::Decoded { trial: &trial, lists: &lists });
            let start = progress.review(trial);
            progress.best_if_after(done).map(|best| companion.keep(best)).transpose()?;
            if is_closing {
                return Ok(progress.finish(iterations, StopReason::IterationLimit, pool));
            }

            let new_entries = stage(self.observer, "merge", None, || pool.merge(lists));
            companion.watch(LoopEvent::Merged(&pool));
            let mut stop_reason = progress.reason_to_stop(&pool, new_entries);
            let mut next = start.clone();
            if stop_reason.is_none() {
                let task = Task::new(&pool, &start, self.seed, done, self.observer).with_source(self.source);
                let proposal =
                    stage(self.observer, "optimise", None, || companion.solve(&task, self.optimizer, done))?;
                next = progress.step(&start, &proposal, new_entries);
                companion.watch(LoopEvent::Optimised { pool: &pool, start: &start, next: &next });
                stop_reason = progress.has_converged(&start, &proposal).then_some(StopReason::Converged);
            }

            record.describe_pool(&pool, &next, learning.unreachable);
            (record.new_entries, record.weight_change) = (new_entries, start.distance(&next));
            let seconds = clock.elapsed().as_secs_f64();
            iterations.push(Iteration { taken_back: progress.took_back(), seconds, ..record });
            self.observer.notify(&Event::Iterated(&iterations[done]));
            if let Some(reason) = stop_reason {
                return Ok(progress.finish(iterations, reason, pool));
            }
            weights = next;
        }
    }
}
