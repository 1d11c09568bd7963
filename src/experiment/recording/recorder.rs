//! Keeps the weights and scores of each iteration while the tuning loop runs.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::follow::SentenceTracker;
use super::replay::Replay;
use super::sample::choose_sentences;
use crate::error::Result;
use crate::experiment::config::Config;
use crate::experiment::data::Dataset;
use crate::model::Weights;
use crate::records::{Event, Observer, RecordedIteration, Recording, stage};
use crate::tune::{Decoding, LoopEvent};

/// What was recorded of one iteration. The journal stores it as a pair.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "(RecordedIteration, Weights)", into = "(RecordedIteration, Weights)")]
pub(crate) struct IterationWithWeights {
    frame: RecordedIteration,
    /// The weights in full. The frame lacks the sparse ones.
    weights: Weights,
}

impl From<(RecordedIteration, Weights)> for IterationWithWeights {
    fn from((frame, weights): (RecordedIteration, Weights)) -> Self {
        Self { frame, weights }
    }
}

impl From<IterationWithWeights> for (RecordedIteration, Weights) {
    fn from(iteration: IterationWithWeights) -> Self {
        (iteration.frame, iteration.weights)
    }
}

/// Records the tuning loop. It is also the loop's observer, and passes every event on.
pub struct Recorder<'a> {
    config: &'a Config,
    dev: &'a Dataset,
    /// The indices of the dev sentences that the report shows.
    sample: Vec<usize>,
    observer: &'a dyn Observer,
    /// This is locked because an observer may be called from any thread.
    iterations: Mutex<Vec<IterationWithWeights>>,
    tracker: Mutex<SentenceTracker<'a>>,
}

impl<'a> Recorder<'a> {
    pub fn new(config: &'a Config, dev: &'a Dataset, observer: &'a dyn Observer) -> Result<Self> {
        let sample = choose_sentences(&config.report, &dev.source)
            .map_err(|cause| config.place_of("report").error(cause))?;
        let followed = sample.first().copied().unwrap_or(0);
        let tracker = SentenceTracker::new(dev, followed, config.tuning.max_iterations, observer);
        Ok(Self { config, dev, sample, observer, iterations: Mutex::default(), tracker: Mutex::new(tracker) })
    }

    /// Records the end of one stage of the loop.
    pub fn record(&self, event: &LoopEvent) {
        match *event {
            LoopEvent::Decoded { trial, .. } => {
                let weights = trial.weights.clone();
                let frame = RecordedIteration {
                    weights: weights.values.clone(),
                    score: trial.score,
                    parts: trial.split_scores,
                    ..RecordedIteration::default()
                };
                lock(&self.iterations).push(IterationWithWeights { frame, weights });
            }
            LoopEvent::Merged(pool) => {
                let oracle = pool.metric().score(&pool.sum_statistics(&pool.oracle()));
                if let Some(current) = lock(&self.iterations).last_mut() {
                    current.frame.oracle = Some(oracle);
                }
            }
            LoopEvent::Optimised { next, .. } => {
                if let Some(current) = lock(&self.iterations).last_mut() {
                    current.frame.next = Some(next.values.clone());
                }
            }
        }
        lock(&self.tracker).report(event);
    }

    /// What has been recorded of the current iteration so far.
    pub fn current_frame(&self) -> RecordedIteration {
        lock(&self.iterations).last().map(|current| current.frame.clone()).unwrap_or_default()
    }

    /// Replaces what has been recorded of the current iteration, for example by what the journal holds.
    pub fn replace_current_frame(&self, frame: RecordedIteration) {
        if let Some(current) = lock(&self.iterations).last_mut() {
            current.frame = frame;
        }
    }

    /// Hands over all that has been recorded.
    pub fn take_iterations(&self) -> Vec<IterationWithWeights> {
        mem::take(&mut lock(&self.iterations))
    }

    /// Decodes the sampled sentences again, with the `searches` that translated the dev set.
    pub fn finish(&self, searches: &[Decoding], iterations: Vec<IterationWithWeights>) -> Result<Recording> {
        let (frames, weights): (Vec<_>, Vec<_>) =
            iterations.into_iter().map(|iteration| (iteration.frame, iteration.weights)).unzip();
        let replay =
            Replay { searches, config: self.config, dev: self.dev, weights: &weights, frames: &frames };
        let sentences =
            stage(self.observer, "report", None, || replay.sentences(&self.sample, self.observer))?;
        Ok(Recording {
            version: Recording::VERSION,
            sign: self.dev.scorer.metric().sign(),
            beam: self.config.beam(),
            dev_hash: dev_hash(self.dev),
            labels: weights[0].labels(),
            frozen: weights[0].frozen.clone(),
            has_sparse: replay.has_sparse(),
            has_folds: searches.len() > 1,
            untuned_test_score: None,
            frames,
            sentences,
        })
    }
}

impl Observer for Recorder<'_> {
    fn notify(&self, event: &Event) {
        match *event {
            Event::Climbed(climb) => {
                if let Some(current) = lock(&self.iterations).last_mut() {
                    current.frame.climb = Some(climb.clone());
                }
            }
            Event::PairsFitted(pairs) => {
                if let Some(current) = lock(&self.iterations).last_mut() {
                    current.frame.pairs = Some(pairs.clone());
                }
            }
            _ => {}
        }
        self.observer.notify(event);
    }

    fn check_cancelled(&self) -> Result<()> {
        self.observer.check_cancelled()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hash of the dev set's text, by which a later change to it is noticed.
pub fn dev_hash(dev: &Dataset) -> String {
    let mut hash = 0;
    for line in dev.source.iter().chain(dev.references.iter().flatten()) {
        hash = xxh3_64_with_seed(line.as_bytes(), hash);
    }
    format!("{hash:016x}")
}
