//! The tuning loop as a stage of a run. Each step is kept in the journal, and the best weights so far are
//! kept in the run directory.

use serde::{Deserialize, Serialize};

use super::context::RunContext;
use crate::error::Result;
use crate::experiment::recording::{IterationWithWeights, Recorder};
use crate::lattice::{Candidate, KBestLists};
use crate::model::Weights;
use crate::records::{Event, Iteration, Observer, StopReason};
use crate::storage::Slot;
use crate::tune::{
    CandidateSource, Decoding, Learner, LoopEvent, LoopObserver, Task, Trial, Tuned, TuningLoop,
};

/// All that the later stages need of tuning.
#[derive(Serialize, Deserialize)]
pub struct TuningResult {
    pub best: Trial,
    pub iterations: Vec<Iteration>,
    pub stop_reason: StopReason,
    #[serde(rename = "frames")]
    pub recorded: Vec<IterationWithWeights>,
}

/// The slot of the journal that holds the [`TuningResult`].
pub fn result_slot(run: &RunContext) -> Slot {
    run.directory.journal.value_slot("tuned", &run.identity.tuning)
}

/// Tunes the weights, unless the journal already holds the result.
pub fn tune(
    run: &RunContext,
    start: Weights,
    optimizer: &Learner,
    recorder: &Recorder,
) -> Result<TuningResult> {
    let mut is_reused = true;
    let result = result_slot(run).load_or_make(|| {
        is_reused = false;
        run_loop(run, start, optimizer, recorder)
    })?;
    if is_reused {
        run.observer.notify(&Event::Notice("reused the tuning, whose inputs are unchanged"));
    }
    Ok(result)
}

fn run_loop(
    run: &RunContext,
    start: Weights,
    optimizer: &Learner,
    recorder: &Recorder,
) -> Result<TuningResult> {
    let tuning_loop = TuningLoop {
        source: &JournaledSource { run, searches: run.dev_searches() },
        scorer: &run.dev.scorer,
        learner: optimizer,
        k_best: run.config.k_best(),
        max_iterations: run.config.tuning.max_iterations,
        seed: run.config.seed,
        observer: recorder,
    };
    let Tuned { best, iterations, stop_reason, .. } =
        tuning_loop.tune_with(start, &Checkpointer { run, recorder })?;
    Ok(TuningResult { best, iterations, stop_reason, recorded: recorder.take_iterations() })
}

/// Decodes the dev set, on the cluster if there is one, and keeps the k-best lists in the journal.
struct JournaledSource<'a> {
    run: &'a RunContext<'a>,
    searches: Vec<Decoding<'a>>,
}

impl CandidateSource for JournaledSource<'_> {
    fn len(&self) -> usize {
        self.searches.iter().map(CandidateSource::len).sum()
    }

    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let mut lists = Vec::new();
        for (index, search) in self.searches.iter().enumerate() {
            observer.check_cancelled()?;
            let inputs = (self.run.identity.steps, index, weights, k);
            let slot = self.run.directory.journal.value_slot("lists", &inputs);
            if let Some(cluster) = self.run.cluster() {
                let folder = slot.path.with_extension("shards");
                lists.extend(cluster.k_best(search, weights, k, &folder, observer)?);
            } else {
                let KBestLists(found) =
                    slot.load_or_make(|| search.k_best(weights, k, observer).map(KBestLists))?;
                lists.extend(found);
            }
        }
        Ok(lists)
    }

    fn searches(&self) -> Vec<&Decoding<'_>> {
        self.searches.iter().collect()
    }
}

/// Saves the loop's progress, and passes its events on to the recorder.
struct Checkpointer<'a, 'dev> {
    run: &'a RunContext<'a>,
    recorder: &'a Recorder<'dev>,
}

impl LoopObserver for Checkpointer<'_, '_> {
    fn on_step(&self, event: LoopEvent) {
        self.recorder.record(&event);
    }

    /// Writes the best weights so far, so that a run that is stopped at any moment leaves a usable model.
    fn on_new_best(&self, best: &Trial) -> Result<()> {
        self.run.own_model.write(&self.run.directory.path, &best.weights)
    }

    /// Keeps the optimizer's answer in the journal, together with what the optimizer showed for the report.
    fn solve(&self, task: &Task, learner: &Learner, iteration: usize) -> Result<Weights> {
        let slot = self.run.directory.journal.value_slot("step", &(self.run.identity.steps, iteration));
        let (weights, frame) = slot.load_or_make(|| {
            let weights = task.solve(learner)?;
            // An optimizer that was cancelled may have stopped early, and its answer must not be kept.
            self.run.observer.check_cancelled()?;
            Ok((weights, self.recorder.current_frame()))
        })?;
        self.recorder.replace_current_frame(frame);
        Ok(weights)
    }
}
