//! The loop's judgement: which weights are best, how far to trust the optimizer, and when to stop.
//!
//! A pool holds only what earlier weights found, so weights far from those can look good on it and decode
//! badly. Such a step is taken back, and the next ones are shortened until they pay again.

use super::{Pool, Trial, Tuned};
use crate::model::Weights;
use crate::records::{Iteration, StopReason};

/// A decoded score this many points below the best has its step taken back.
const SETBACK: f64 = 1.0;
/// A smaller rise of the best decoded score is no progress.
const LEAST_GAIN: f64 = 0.02;
/// Iterations without progress that end the loop. One that was taken back counts half: it taught the pool much.
const PATIENCE: f64 = 3.0;
/// Weights that move less than this, relative to their size, have converged.
const LEAST_CHANGE: f64 = 1e-3;

pub(super) struct Progress {
    sign: f64,
    /// The share of a proposed step that the optimizer wants taken.
    step_size: f64,
    /// The share of that which is taken.
    trust: f64,
    best: Trial,
    idle: f64,
    took_back: bool,
    /// Whether the latest step went all the way to the proposal.
    stepped_fully: bool,
}

impl Progress {
    pub fn new(sign: f64, step_size: f64) -> Self {
        let score = sign * f64::NEG_INFINITY;
        let best =
            Trial { after: 0, weights: Weights::default(), translations: Vec::new(), score, parts: None };
        Self { sign, step_size, trust: 1.0, best, idle: 0.0, took_back: false, stepped_fully: true }
    }

    /// Takes note of a trial, and returns the weights from which to go on.
    pub fn review(&mut self, trial: Trial) -> Weights {
        let gain = self.sign * (trial.merit() - self.best.merit());
        self.took_back = gain < -SETBACK;
        self.trust = if self.took_back { self.trust / 2.0 } else { (self.trust * 2.0).min(1.0) };
        self.idle = if gain >= LEAST_GAIN { 0.0 } else { self.idle + if self.took_back { 0.5 } else { 1.0 } };
        let start = if self.took_back { &self.best.weights } else { &trial.weights }.clone();
        if gain > 0.0 {
            self.best = trial;
        }
        start
    }

    /// The best trial, if it is the one after so many steps.
    pub fn best_if_after(&self, steps: usize) -> Option<&Trial> {
        Some(&self.best).filter(|best| best.after == steps)
    }

    pub fn took_back(&self) -> bool {
        self.took_back
    }

    pub fn reason_to_stop(&self, pool: &Pool, new_entries: usize) -> Option<StopReason> {
        if pool.is_flat() {
            Some(StopReason::FlatMetric)
        } else if new_entries == 0 && self.stepped_fully {
            Some(StopReason::PoolStoppedGrowing)
        } else {
            (self.idle >= PATIENCE).then_some(StopReason::Stalled)
        }
    }

    /// The weights to decode next. A pool that has stopped growing holds no surprise, so it gets a full step.
    pub fn step(&mut self, start: &Weights, proposal: &Weights, new_entries: usize) -> Weights {
        let share = if new_entries == 0 { 1.0 } else { self.step_size * self.trust };
        self.stepped_fully = share == 1.0;
        if self.stepped_fully {
            return proposal.clone();
        }
        start.towards(proposal, share)
    }

    pub fn has_converged(&self, start: &Weights, proposal: &Weights) -> bool {
        start.distance(proposal) < LEAST_CHANGE
    }

    pub fn finish(self, iterations: Vec<Iteration>, stop_reason: StopReason, pool: Pool) -> Tuned {
        Tuned { best: self.best, iterations, stop_reason, pool }
    }
}
