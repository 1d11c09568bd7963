//! Why a sentence got its translation, and not another.

use indexmap::IndexMap;
use serde::Serialize;

use super::PhrasePair;

/// The decoder's choice for one sentence, and its rivals.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// Of this format.
    pub version: u64,
    /// The sentence, as the model's tokens.
    pub tokens: Vec<String>,
    /// What the decoder chose.
    pub best: Derivation,
    /// The best different string that it found.
    pub runner_up: Option<Derivation>,
    /// What became of a translation that the user gave.
    pub given: Option<Verdict>,
}

impl Explanation {
    /// The current format.
    pub const VERSION: u64 = 1;
}

/// One way to build a translation from phrases.
#[derive(Clone, Debug, Serialize)]
pub struct Derivation {
    /// The translation.
    pub text: String,
    /// Its phrases, in target order.
    pub phrases: Vec<PhrasePair>,
    /// What each phrase adds to the model score.
    pub phrase_scores: Vec<f64>,
    /// What features have to tell of it, such as the rules that fired.
    pub remarks: Vec<String>,
    /// By name, every dense feature and the sparse ones that have a weight.
    pub features: IndexMap<String, Weighed>,
    /// The model score.
    pub score: f64,
}

/// A feature's part in a model score.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Weighed {
    /// Its value.
    pub value: f64,
    /// Its weight.
    pub weight: f64,
}

impl Weighed {
    /// What it adds to the model score.
    pub fn product(self) -> f64 {
        self.value * self.weight
    }
}

/// All derivations of one string.
#[derive(Clone, Debug, Serialize)]
pub struct Forced {
    /// The best of them.
    pub best: Derivation,
    /// How many there are.
    pub count: f64,
    /// The logarithm of the sum of their scores' exponentials.
    pub log_sum: f64,
}

/// Why the decoder did not choose a given translation.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    /// It did choose it.
    Chosen(Forced),
    /// The model prefers it, but the search lost it.
    SearchError(Forced),
    /// The model does not prefer it.
    ModelError(Forced),
    /// It needs phrase pairs that the table limit cuts.
    TableLimit {
        /// Its derivations without the limit.
        #[serde(flatten)]
        forced: Forced,
        /// The pairs of the best one that are cut.
        cut: Vec<PhrasePair>,
    },
    /// It needs longer jumps than the distortion limit allows.
    DistortionLimit {
        /// Its derivations without either limit.
        #[serde(flatten)]
        forced: Forced,
        /// The model's limit.
        limit: i64,
        /// The longest jump of the best one.
        longest_jump: u32,
    },
    /// No choice of the table's phrase pairs gives it.
    Unreachable {
        /// The translation, as the model's tokens.
        target: Vec<String>,
        /// How many of them could be produced from the start.
        produced: usize,
        /// The source positions that were then still open.
        open: Vec<usize>,
        /// The source positions that no pair translates into any part of it.
        unmatched_source: Vec<usize>,
        /// Its positions that no pair produces from any part of the source.
        unmatched_target: Vec<usize>,
    },
}
