//! A tuning loop that is under way, and its outcome.

use super::translate::Translator;
use crate::error::{Error, Result};
use crate::metrics;
use crate::model::Weights;
use crate::records::{Event, Iteration, Monitor, Observer, StopReason};
use crate::storage::catch_damage;
use crate::tune::{Decoding, LoopStep, TuningState};

/// A tuning loop that the caller takes through its steps, and can look into between them.
pub struct TuningSession {
    pub(super) state: TuningState,
    pub(super) translator: Translator,
    pub(super) sentences: Vec<String>,
    /// The references of each sentence.
    pub(super) references: Vec<Vec<String>>,
}

impl TuningSession {
    /// Takes the next step and says which it was, or returns `None` if the loop has stopped.
    ///
    /// A step that is cancelled changes nothing, and can be taken again.
    pub fn step(&mut self, monitor: &Monitor) -> Result<Option<LoopStep>> {
        let step = self.state.next_step();
        if let Some(step) = step {
            self.take(step, monitor)?;
        }
        Ok(step)
    }

    /// Takes this step, which is refused unless it is the next one.
    pub fn take(&mut self, step: LoopStep, monitor: &Monitor) -> Result<()> {
        let Translator { system, beam, .. } = &self.translator;
        let source = Decoding { system, sentences: &self.sentences, beam: *beam };
        catch_damage(|| match step {
            LoopStep::Decode => self.state.decode(&source, monitor, &()),
            LoopStep::Merge => self.state.merge(monitor, &()),
            LoopStep::Optimise => self.state.optimise(&source, monitor, &()),
        })
    }

    /// The current weights, lists, pool and records.
    pub fn state(&self) -> &TuningState {
        &self.state
    }

    /// Takes all steps that are left.
    pub fn finish(&mut self, monitor: &Monitor) -> Result<TuningResult> {
        while self.step(monitor)?.is_some() {}
        let (Some(best), Some(stop_reason)) = (self.state.best(), self.state.stop_reason()) else {
            return Err(Error::Refused("tuning has not stopped yet".into()));
        };
        if let Some(mismatch) = metrics::mismatch(&best.translations, &self.references) {
            monitor.notify(&Event::Notice(&mismatch));
        }
        Ok(TuningResult {
            translator: self.translator.with_weights(best.weights.clone())?,
            score: best.score,
            signature: self.state.pool().scorer().signature().to_owned(),
            iterations: self.state.iterations().to_vec(),
            stop_reason,
        })
    }
}

/// The outcome of tuning.
#[derive(Clone, Debug)]
pub struct TuningResult {
    /// The translator with the best weights that were tried, which may be the starting ones.
    pub translator: Translator,
    /// The dev set's score under those weights.
    pub score: f64,
    /// The settings behind that score, as sacreBLEU writes them.
    pub signature: String,
    /// What happened in each iteration.
    pub iterations: Vec<Iteration>,
    /// Why there were no more iterations.
    pub stop_reason: StopReason,
}

impl TuningResult {
    /// The tuned weights.
    pub fn weights(&self) -> &Weights {
        self.translator.weights()
    }
}
