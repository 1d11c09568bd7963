//! The loop's decisions: which weights are best, how far to follow the optimizer, and when to stop.
//!
//! A pool holds only the candidates that earlier weights found. Weights far from those can score well on
//! the pool and still decode badly. Such a step is taken back, and the next steps are shortened until they
//! improve the decoded score again.

use super::{Pool, Trial};
use crate::model::Weights;
use crate::records::StopReason;

/// A step is taken back if its decoded score is more than this many points below the best.
const MAX_DROP: f64 = 1.0;
/// The best decoded score has to rise by this many points to count as progress.
const MIN_GAIN: f64 = 0.02;
/// The loop stops after this many iterations without progress. One that was taken back counts half,
/// because it added much that was new to the pool.
const PATIENCE: f64 = 3.0;
/// Weights that move less than this, relative to their size, have converged.
const MIN_CHANGE: f64 = 1e-3;

pub(super) struct Progress {
    /// 1 if higher scores are better, and -1 if lower ones are.
    sign: f64,
    /// The share of a proposed step that the optimizer wants taken.
    step_size: f64,
    /// Multiplies the step size. It is halved when a step is taken back, and otherwise doubled, up to 1.
    damping: f64,
    /// Until the first trial, this is a placeholder with the worst possible score.
    best: Trial,
    iterations_without_gain: f64,
    took_step_back: bool,
    /// Whether the latest step went all the way to the optimizer's proposal.
    took_full_step: bool,
}

impl Progress {
    pub fn new(sign: f64, step_size: f64) -> Self {
        let score = sign * f64::NEG_INFINITY;
        let best = Trial {
            steps_taken: 0,
            weights: Weights::default(),
            translations: Vec::new(),
            score,
            split_scores: None,
        };
        Self {
            sign,
            step_size,
            damping: 1.0,
            best,
            iterations_without_gain: 0.0,
            took_step_back: false,
            took_full_step: true,
        }
    }

    /// Compares a trial with the best one so far, and returns the weights to go on from.
    pub fn review(&mut self, trial: Trial) -> Weights {
        let gain = self.sign * (trial.selection_score() - self.best.selection_score());
        self.took_step_back = gain < -MAX_DROP;
        if self.took_step_back {
            self.damping /= 2.0;
            self.iterations_without_gain += 0.5;
            return self.best.weights.clone();
        }
        self.damping = (self.damping * 2.0).min(1.0);
        if gain >= MIN_GAIN {
            self.iterations_without_gain = 0.0;
        } else {
            self.iterations_without_gain += 1.0;
        }
        let start = trial.weights.clone();
        if gain > 0.0 {
            self.best = trial;
        }
        start
    }

    /// The best trial, once there has been one.
    pub fn best(&self) -> Option<&Trial> {
        self.best.score.is_finite().then_some(&self.best)
    }

    pub fn into_best(self) -> Trial {
        self.best
    }

    /// Whether the latest trial decoded so badly that its step was taken back.
    pub fn took_step_back(&self) -> bool {
        self.took_step_back
    }

    /// Why the optimizer need not run on a pool that has just gained `new_entries`, if it need not.
    pub fn reason_to_stop(&self, pool: &Pool, new_entries: usize) -> Option<StopReason> {
        if pool.is_flat() {
            Some(StopReason::FlatMetric)
        } else if new_entries == 0 && self.took_full_step {
            Some(StopReason::PoolStoppedGrowing)
        } else if self.iterations_without_gain >= PATIENCE {
            Some(StopReason::Stalled)
        } else {
            None
        }
    }

    /// The weights to decode next, between `start` and the optimizer's `proposal`.
    ///
    /// A pool that has stopped growing predicts decoding well, so its proposal is taken in full.
    pub fn step(&mut self, start: &Weights, proposal: &Weights, new_entries: usize) -> Weights {
        let share = if new_entries == 0 { 1.0 } else { self.step_size * self.damping };
        self.took_full_step = share == 1.0;
        if self.took_full_step { proposal.clone() } else { start.interpolate(proposal, share) }
    }

    pub fn has_converged(start: &Weights, proposal: &Weights) -> bool {
        start.distance(proposal) < MIN_CHANGE
    }
}
