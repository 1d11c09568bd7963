//! Why a sentence got its translation, and not another.

use indexmap::IndexMap;
use serde::Serialize;

use super::recording::PhrasePair;

/// The decoder's translation of one sentence, and the alternatives that it is compared with.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The version of the stored format.
    pub version: u64,
    /// The tokens of the sentence, as they were written.
    pub tokens: Vec<String>,
    /// The derivation that the decoder chose.
    pub best: Derivation,
    /// The best derivation that the decoder found of any other string.
    pub runner_up: Option<Derivation>,
    /// If the user gave a translation, why the decoder did or did not choose it.
    pub given: Option<Verdict>,
}

impl Explanation {
    /// The version of the format that is written.
    pub const VERSION: u64 = 1;
}

/// One way to build a translation from phrases.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Derivation {
    /// The translation.
    pub text: String,
    /// Its phrases, in target order.
    pub phrases: Vec<PhrasePair>,
    /// What each phrase adds to the model score.
    pub phrase_scores: Vec<f64>,
    /// Notes from the features about this derivation, such as the rules that fired.
    pub remarks: Vec<String>,
    /// The value and weight of every dense feature, and of each sparse feature that has a weight, by name.
    pub features: IndexMap<String, WeightedFeature>,
    /// The model score.
    pub score: f64,
}

/// A feature's value in a derivation, together with its weight.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct WeightedFeature {
    /// The feature's value.
    pub value: f64,
    /// The feature's weight.
    pub weight: f64,
}

impl WeightedFeature {
    /// Returns what the feature adds to the model score.
    pub fn contribution(self) -> f64 {
        self.value * self.weight
    }
}

/// The derivations of one given string, as forced decoding finds them.
#[derive(Clone, Debug, Serialize)]
pub struct ForcedDerivations {
    /// The derivation with the highest model score.
    pub best: Derivation,
    /// The number of derivations.
    pub count: f64,
    /// The logarithm of the sum of `exp(model score)` over the derivations.
    pub log_sum: f64,
}

/// Why the decoder did not choose a given translation.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    /// The decoder did choose the translation.
    Chosen(ForcedDerivations),
    /// The model prefers the translation, but the search did not find it.
    SearchError(ForcedDerivations),
    /// The model does not prefer the translation to the decoder's own.
    ModelError(ForcedDerivations),
    /// The translation needs phrase pairs that the table limit removes.
    TableLimit {
        /// The translation's derivations without the table limit.
        #[serde(flatten)]
        forced: ForcedDerivations,
        /// The phrase pairs of the best derivation that the table limit removes.
        cut: Vec<PhrasePair>,
    },
    /// The translation needs longer jumps than the distortion limit allows.
    DistortionLimit {
        /// The translation's derivations without the table limit and the distortion limit.
        #[serde(flatten)]
        forced: ForcedDerivations,
        /// The model's distortion limit.
        limit: i64,
        /// The longest jump in the best derivation.
        longest_jump: u32,
    },
    /// No sequence of the table's phrase pairs gives the translation.
    Unreachable {
        /// The translation, as the model's tokens.
        target: Vec<String>,
        /// The length of the longest prefix of `target` that can be produced.
        produced: usize,
        /// The source positions that are still uncovered after that prefix.
        open: Vec<usize>,
        /// The source positions that no phrase pair translates into any part of `target`.
        unmatched_source: Vec<usize>,
        /// The positions in `target` that no phrase pair produces from any part of the source.
        unmatched_target: Vec<usize>,
    },
}
