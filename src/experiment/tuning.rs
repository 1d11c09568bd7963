//! The tuning loop as a stage of a run: each step is kept in the journal, and the best weights in the directory.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Run;
use super::cluster::Cluster;
use super::journal::Journal;
use super::recording::{Frames, Recorder};
use crate::error::Result;
use crate::lattice::{Candidate, KBestLists};
use crate::model::Weights;
use crate::records::{Event, Iteration, Observer, StopReason};
use crate::tune::{Decoding, Learner, LoopEvent, LoopObserver, Source, Task, Trial, Tuned, TuningLoop};

/// All that later stages need of tuning.
#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    pub best: Trial,
    pub iterations: Vec<Iteration>,
    pub stop_reason: StopReason,
    pub frames: Frames,
}

/// Searches whose lists are kept, and which run on the cluster if there is one.
struct Searches<'a> {
    run: &'a Run<'a>,
    parts: Vec<Decoding<'a>>,
}

struct Keeper<'a> {
    run: &'a Run<'a>,
    recorder: &'a Recorder<'a>,
}

impl Run<'_> {
    pub(super) fn outcome_path(&self) -> PathBuf {
        self.directory.journal.path("tuned", &self.identity.tuning)
    }

    /// Tunes, or finds that it has been done.
    pub(super) fn tune(&self, start: Weights, optimizer: &Learner, recorder: &Recorder) -> Result<Outcome> {
        let mut is_recalled = true;
        let outcome = Journal::recall(&self.outcome_path(), || {
            is_recalled = false;
            let tuner = TuningLoop {
                source: &Searches { run: self, parts: self.dev_searches() },
                scorer: &self.dev.scorer,
                optimizer,
                k_best: self.config.k_best(),
                max_iterations: self.config.tuning.max_iterations,
                seed: self.config.seed,
                observer: recorder,
            };
            let Tuned { best, iterations, stop_reason, .. } =
                tuner.tune_with(start, &Keeper { run: self, recorder })?;
            Ok(Outcome { best, iterations, stop_reason, frames: recorder.take_frames() })
        })?;
        if is_recalled {
            self.observer.notify(&Event::Notice("reused the tuning, whose inputs are unchanged"));
        }
        Ok(outcome)
    }

    /// The best translation of each sentence.
    pub(super) fn translate(&self, sentences: &[String], weights: &Weights) -> Result<Vec<String>> {
        let Some(cluster) = self.cluster() else {
            return self.decoding(sentences).translate(weights, self.observer);
        };
        let folder = self.directory.journal.path("shards", &(self.identity.model, sentences, weights));
        let lists = cluster.k_best(&self.decoding(sentences), weights, 1, &folder, self.observer)?;
        Ok(lists.into_iter().flatten().map(|best| best.text).collect())
    }

    fn cluster(&self) -> Option<Cluster<'_>> {
        self.config.cluster.as_ref().map(|settings| Cluster::new(settings, self.root))
    }
}

impl Source for Searches<'_> {
    fn len(&self) -> usize {
        self.parts.iter().map(Source::len).sum()
    }

    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let mut lists = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let path =
                self.run.directory.journal.path("lists", &(self.run.identity.steps, index, weights, k));
            lists.extend(match self.run.cluster() {
                Some(cluster) => {
                    cluster.k_best(part, weights, k, &path.with_extension("shards"), observer)?
                }
                None => Journal::recall(&path, || part.k_best(weights, k, observer).map(KBestLists))?.0,
            });
        }
        Ok(lists)
    }

    fn searches(&self) -> Vec<&Decoding<'_>> {
        self.parts.iter().collect()
    }
}

impl LoopObserver for Keeper<'_> {
    fn watch(&self, moment: LoopEvent) {
        self.recorder.watch(moment);
    }

    /// So a run that is stopped at any moment leaves a usable model.
    fn keep(&self, best: &Trial) -> Result<()> {
        self.run.system.description.write(self.run.directory.path, &best.weights)
    }

    fn solve(&self, task: &Task, learner: &Learner, iteration: usize) -> Result<Weights> {
        let path = self.run.directory.journal.path("step", &(self.run.identity.steps, iteration));
        let (weights, frame) = Journal::recall(&path, || Ok((task.solve(learner)?, self.recorder.frame())))?;
        self.recorder.amend(|latest| *latest = frame);
        Ok(weights)
    }
}
