//! The settings that all optimizers share.

use std::num::NonZeroU8;

use serde::Deserialize;

use crate::tune::{Loss, Unreachable};

/// The settings that every optimizer takes.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LearnerSettings {
    /// The loss to minimise. The default is the first one that the optimizer takes.
    pub loss: Option<Loss>,
    /// What to do with a sentence in which no candidate matches a reference.
    pub unreachable: Unreachable,
    /// The strength of L1 regularization, which penalises the sum of the weights' magnitudes.
    pub l1: f64,
    /// The strength of L2 regularization, which penalises half the sum of the weights' squares.
    /// The default depends on the optimizer.
    pub l2: Option<f64>,
    /// A sparse feature is learned only if it tells candidates apart in at least this many sentences.
    pub min_count: u32,
    /// The share of the sentences that is not learned from. Their score decides when to stop.
    pub held_out: f64,
    /// How many runs of the optimizer are averaged, each with its own random numbers. The default is one.
    pub runs: Option<NonZeroU8>,
    /// Whether to end with a line search on the weight of the word count, which sets the output's length.
    /// The default depends on the optimizer.
    pub fit_length: Option<bool>,
}

impl LearnerSettings {
    /// The names of the fields, as they are written in a YAML file.
    pub(in crate::tune) const KEYS: [&str; 8] =
        ["loss", "unreachable", "l1", "l2", "min_count", "held_out", "runs", "fit_length"];
}
