//! The state of the tuning loop, and the three steps that advance it.

use std::time::Instant;

use super::progress::Progress;
use super::{CandidateSource, CorrectEntries, Learner, LoopEvent, LoopObserver, Pool, Task, Trial};
use crate::error::{Error, Result};
use crate::lattice::Candidate;
use crate::metrics::Scorer;
use crate::model::Weights;
use crate::records::{Event, Iteration, Observer, StopReason, stage};

/// The settings of the loop itself.
#[derive(Clone, Copy, Debug)]
pub struct LoopSettings {
    /// The length of each sentence's k-best list.
    pub k_best: usize,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// The seed of all random choices.
    pub seed: u64,
}

/// One of the three steps of an iteration.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum LoopStep {
    /// Translate the dev set with the current weights.
    Decode,
    /// Add the k-best lists to the pool.
    Merge,
    /// Learn new weights from the pool.
    Optimise,
}

/// The outcome of tuning.
pub struct Tuned {
    /// The best trial, which may be that of the starting weights.
    pub best: Trial,
    /// A record of each iteration.
    pub iterations: Vec<Iteration>,
    /// Why the loop stopped.
    pub stop_reason: StopReason,
    /// All candidates that were seen.
    pub pool: Pool,
}

/// A tuning loop that is advanced one step at a time.
///
/// Call [`decode`](Self::decode), [`merge`](Self::merge) and [`optimise`](Self::optimise) in turn, for as
/// long as [`next_step`](Self::next_step) names one. Any of them can end the loop. A step that is called out
/// of turn is refused, and one that is cancelled changes nothing and can be called again.
///
/// It borrows nothing, so it can be kept in a struct or sent to another thread.
pub struct TuningState {
    learner: Learner,
    settings: LoopSettings,
    pool: Pool,
    progress: Progress,
    iterations: Vec<Iteration>,
    /// The weights that the next step starts from.
    weights: Weights,
    phase: Phase,
    /// The record of the iteration that is under way.
    record: Iteration,
}

/// The step that was taken last.
enum Phase {
    Ready,
    Decoded(Vec<Vec<Candidate>>),
    Merged,
    Stopped(StopReason),
}

impl TuningState {
    /// Starts tuning from `weights`. The `scorer` has the references of as many `sentences` as are decoded.
    pub fn new(
        scorer: &Scorer,
        sentences: usize,
        learner: Learner,
        settings: LoopSettings,
        weights: Weights,
    ) -> Result<Self> {
        let pool = Pool::new(scorer, sentences, weights.values.len());
        learner.validate().map_err(Error::Refused)?;
        Ok(Self {
            progress: Progress::new(pool.metric().sign(), learner.optimizer.step_size()),
            pool: pool.holding_out(learner.settings.held_out),
            learner,
            settings,
            iterations: Vec::new(),
            weights,
            phase: Phase::Ready,
            record: Iteration::default(),
        })
    }

    /// Translates the dev set with the current weights, and scores the translations.
    pub fn decode(
        &mut self,
        source: &dyn CandidateSource,
        observer: &dyn Observer,
        loop_observer: &dyn LoopObserver,
    ) -> Result<()> {
        self.check_turn(LoopStep::Decode, observer)?;
        let clock = Instant::now();
        let completed = self.iterations.len();
        // The weights of the last iteration still have to be scored, but that needs no k-best lists.
        let is_last = completed == self.settings.max_iterations;
        let k = if is_last { 1 } else { self.settings.k_best };
        let lists =
            stage(observer, "decode dev", Some(source.len()), || source.k_best(&self.weights, k, observer))?;
        let sentences = self.pool.sentence_count();
        if lists.len() != sentences || lists.iter().any(Vec::is_empty) {
            return Err(Error::Refused(format!(
                "decoding must give a candidate for each of the {sentences} sentences"
            )));
        }

        // A metric that can fail scores all entries here, where a failure still changes nothing.
        self.pool.prefetch(&lists);
        self.pool.metric().take_failure()?;

        let trial = Trial::new(completed, &self.weights, &lists, &self.pool);
        self.record = trial.record();
        loop_observer.on_step(LoopEvent::Decoded { trial: &trial, lists: &lists });
        self.weights = self.progress.review(trial);
        self.phase = if is_last { Phase::Stopped(StopReason::IterationLimit) } else { Phase::Decoded(lists) };
        if let Some(best) = self.progress.best().filter(|best| best.steps_taken == completed) {
            loop_observer.on_new_best(best)?;
        }
        self.record.seconds = clock.elapsed().as_secs_f64();
        Ok(())
    }

    /// Adds the decoded lists to the pool, and stops the loop if there is nothing more to learn.
    pub fn merge(&mut self, observer: &dyn Observer, loop_observer: &dyn LoopObserver) -> Result<()> {
        self.check_turn(LoopStep::Merge, observer)?;
        let clock = Instant::now();
        if let Phase::Decoded(lists) = std::mem::replace(&mut self.phase, Phase::Merged) {
            self.record.new_entries = stage(observer, "merge", None, || self.pool.merge(lists));
        }
        loop_observer.on_step(LoopEvent::Merged(&self.pool));
        match self.progress.reason_to_stop(&self.pool, self.record.new_entries) {
            Some(reason) => self.end_iteration(self.weights.clone(), Phase::Stopped(reason), clock, observer),
            None => self.record.seconds += clock.elapsed().as_secs_f64(),
        }
        Ok(())
    }

    /// Runs the optimizer on the pool, and moves the weights towards its result.
    ///
    /// `source` is the one that was decoded. Optimizers that work on lattices search it again.
    pub fn optimise(
        &mut self,
        source: &dyn CandidateSource,
        observer: &dyn Observer,
        loop_observer: &dyn LoopObserver,
    ) -> Result<()> {
        self.check_turn(LoopStep::Optimise, observer)?;
        let clock = Instant::now();
        let iteration = self.iterations.len();
        let start = &self.weights;
        let task = Task::new(&self.pool, start, self.settings.seed, iteration, observer).with_source(source);
        let proposal =
            stage(observer, "optimise", None, || loop_observer.solve(&task, &self.learner, iteration))?;

        let next = self.progress.step(start, &proposal, self.record.new_entries);
        loop_observer.on_step(LoopEvent::Optimised { pool: &self.pool, start, next: &next });
        let has_converged = Progress::has_converged(start, &proposal);
        let phase = if has_converged { Phase::Stopped(StopReason::Converged) } else { Phase::Ready };
        self.end_iteration(next, phase, clock, observer);
        Ok(())
    }

    /// The step to call next, or `None` once the loop has stopped.
    pub fn next_step(&self) -> Option<LoopStep> {
        match self.phase {
            Phase::Ready => Some(LoopStep::Decode),
            Phase::Decoded(_) => Some(LoopStep::Merge),
            Phase::Merged => Some(LoopStep::Optimise),
            Phase::Stopped(_) => None,
        }
    }

    /// Why the loop has stopped, if it has.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.phase {
            Phase::Stopped(reason) => Some(reason),
            _ => None,
        }
    }

    /// The weights that the next step starts from. The result of tuning is in [`best`](Self::best).
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The best weights that have been decoded so far. There are none before the first step.
    pub fn best(&self) -> Option<&Trial> {
        self.progress.best()
    }

    /// The k-best lists that have been decoded and not yet merged.
    pub fn decoded_lists(&self) -> Option<&[Vec<Candidate>]> {
        match &self.phase {
            Phase::Decoded(lists) => Some(lists),
            _ => None,
        }
    }

    /// All candidates that have been merged.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// What the optimizer would be given if it ran next.
    pub fn task<'a>(&'a self, observer: &'a dyn Observer) -> Task<'a> {
        let task = Task::new(&self.pool, &self.weights, self.settings.seed, self.iterations.len(), observer);
        task.configured(self.learner.loss(), self.learner.settings)
    }

    /// The record of the iteration that is under way. After decoding, it has the weights and their score.
    pub fn current_iteration(&self) -> &Iteration {
        &self.record
    }

    /// A record of each completed iteration.
    pub fn iterations(&self) -> &[Iteration] {
        &self.iterations
    }

    /// The outcome of a loop that has stopped. It is an error to ask for it earlier.
    pub fn finish(self) -> Result<Tuned> {
        let Some(stop_reason) = self.stop_reason() else {
            return Err(Error::Refused("tuning has not stopped yet".into()));
        };
        Ok(Tuned {
            best: self.progress.into_best(),
            iterations: self.iterations,
            stop_reason,
            pool: self.pool,
        })
    }

    fn check_turn(&self, step: LoopStep, observer: &dyn Observer) -> Result<()> {
        match self.next_step() {
            Some(next) if next == step => observer.check_cancelled(),
            Some(next) => Err(Error::Refused(format!("cannot {step} yet; the next step is to {next}"))),
            None => Err(Error::Refused(format!("cannot {step}, because tuning has stopped"))),
        }
    }

    /// Completes and reports the iteration's record, and moves on to the `next` weights.
    fn end_iteration(&mut self, next: Weights, phase: Phase, clock: Instant, observer: &dyn Observer) {
        let correct = CorrectEntries::new(&self.pool, self.learner.settings.unreachable);
        let mut record = std::mem::take(&mut self.record);
        record.pool_size = self.pool.size();
        record.pool_score = self.pool.score(&next);
        record.losses = correct.losses(&self.pool, &next);
        record.unreachable = correct.unreachable;
        record.weight_change = self.weights.distance(&next);
        record.taken_back = self.progress.took_step_back();
        record.seconds += clock.elapsed().as_secs_f64();
        observer.notify(&Event::Iterated(&record));
        self.iterations.push(record);
        self.weights = next;
        self.phase = phase;
    }
}
