//! The outcome of a run, which is stored as its `summary.json`.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::learning::{Losses, SparseSummary};

/// One iteration of the tuning loop, which decodes the dev set, merges the k-best lists into the pool, and
/// optimises the weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Iteration {
    /// The number of the iteration, counted from 1.
    pub number: usize,
    /// The dense weights with which the dev set was decoded.
    pub weights: Vec<f64>,
    /// The number of sparse weights that were not 0 in that decoding.
    #[serde(default)]
    pub sparse_weights: usize,
    /// The score of the decoded translations.
    pub decoded_score: f64,
    /// If some sentences are held out, the score of those that are tuned on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning_score: Option<f64>,
    /// The score of the held-out sentences. If there are any, the loop compares weights by this score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out_score: Option<f64>,
    /// Whether the score was so much worse than the best so far that the loop went back to the best weights.
    pub taken_back: bool,
    /// The number of candidates that were new to the pool.
    pub new_entries: usize,
    /// The number of candidates in the pool after merging.
    pub pool_size: usize,
    /// The score of the next weights on the pool.
    pub pool_score: f64,
    /// The other losses of the next weights on the pool, unless every sentence was discarded.
    #[serde(default)]
    pub losses: Option<Losses>,
    /// The number of sentences for which no candidate in the pool matches a reference.
    #[serde(default)]
    pub unreachable: usize,
    /// How far the weights moved: the L1 norm of the change, divided by the L1 norm of the weights.
    pub weight_change: f64,
    /// The wall time of the iteration.
    pub seconds: f64,
}

/// Why the tuning loop ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// The optimizer hardly moved the weights.
    Converged,
    /// Decoding found no new candidates.
    PoolStoppedGrowing,
    /// The decoded score did not rise for several iterations.
    Stalled,
    /// The allowed iterations were used up.
    IterationLimit,
    /// The metric gives all candidates the same score.
    FlatMetric,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "the weights converged",
            Self::PoolStoppedGrowing => "the pool stopped growing",
            Self::Stalled => "the decoded dev score stalled",
            Self::IterationLimit => "the iteration limit was reached",
            Self::FlatMetric => {
                "the metric is flat: every candidate scores the same, so nothing could be learned"
            }
        })
    }
}

/// The score of a translated set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetScore {
    /// The score under the tuned weights.
    pub score: f64,
    /// The settings with which `beamtune score` gives the same figure.
    pub signature: String,
    /// The number of sentences.
    pub sentences: usize,
}

/// The scale with which minimum Bayes risk decoding chose a run's translations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MbrScale {
    /// The factor by which model scores were multiplied.
    pub scale: f64,
    /// Each scale that was tried, as `[scale, dev score]`.
    pub tried: Vec<[f64; 2]>,
    /// The options with which `beamtune decode` chooses the same translations.
    pub options: String,
}

/// The outcome of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The version of the stored format.
    pub version: u64,
    /// The metric's name.
    pub metric: String,
    /// The optimizer's name.
    pub optimizer: String,
    /// The seed of all random choices.
    pub seed: u64,
    /// The name of each weight.
    pub labels: Vec<String>,
    /// The tuned weights.
    pub weights: Vec<f64>,
    /// The tuned sparse weights, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparse: Option<SparseSummary>,
    /// The iterations of the tuning loop.
    pub iterations: Vec<Iteration>,
    /// Why the loop stopped.
    pub stop_reason: StopReason,
    /// The number of optimizer steps that led to the tuned weights. It is 0 if the starting weights were
    /// best.
    pub best_after: usize,
    /// How minimum Bayes risk was applied, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mbr: Option<MbrScale>,
    /// The dev set's score.
    pub dev: SetScore,
    /// The test set's score, if there is a test set.
    pub test: Option<SetScore>,
    /// The wall time of each stage, and of the whole run under the name `total`.
    pub seconds: IndexMap<String, f64>,
}

impl Summary {
    /// The version of the format that is written.
    pub const VERSION: u64 = 1;
}
