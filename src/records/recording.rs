//! What a run's page draws beyond the summary. It is stored as the run's `report.json`.

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use super::climb::Climb;
use super::origin::Origin;
use super::summary::Summary;

/// A record of every decoding of the dev set, with a few sentences in full detail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// The version of the stored format.
    pub version: u64,
    /// This is 1 if a higher score is better, and -1 if a lower score is better.
    pub sign: f64,
    /// The number of hypotheses kept in each stack.
    pub beam: usize,
    /// A hash of the dev set, by which a later change to it is noticed.
    pub dev_hash: String,
    /// The name of each weight.
    pub labels: Vec<String>,
    /// For each weight, whether tuning had to leave it unchanged.
    pub frozen: Vec<bool>,
    /// Whether there were sparse weights too.
    pub has_sparse: bool,
    /// Whether parts of the dev set were translated by models of their own.
    pub has_folds: bool,
    /// The test set's score under the starting weights, if there is a test set. Version 0.2.0 did not store it.
    pub untuned_test_score: Option<f64>,
    /// One frame for each iteration, and one more if the last weights were decoded but not optimised further.
    pub frames: Vec<RecordedIteration>,
    /// The sentences that are recorded in full. Those that the user asked for come first.
    pub sentences: Vec<RecordedSentence>,
}

impl Recording {
    /// The version of the format that is written.
    pub const VERSION: u64 = 1;

    /// Tells whether this recording is consistent with `summary`, and so could be from the same run.
    pub fn is_consistent_with(&self, summary: &Summary) -> bool {
        let has_all_weights = |frame: &RecordedIteration| {
            let vectors = frame.line_search.iter().flat_map(|search| [&search.origin, &search.direction]);
            vectors.chain([&frame.weights]).all(|weights| weights.len() == self.labels.len())
                && frame.climb.as_ref().is_none_or(|climb| climb.is_well_formed(self.labels.len()))
        };
        self.labels == summary.labels
            && self.frames.len() >= summary.iterations.len().max(summary.best_after + 1)
            && self.frames.iter().all(has_all_weights)
    }
}

/// One decoding of the dev set, and what the optimizer did after it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecordedIteration {
    /// The weights with which the dev set was decoded.
    pub weights: Vec<f64>,
    /// The score of the decoded translations.
    pub score: f64,
    /// If some sentences are held out, the scores of the two parts as `[tuned on, held out]`.
    pub parts: Option<[f64; 2]>,
    /// The corpus score of each sentence's best candidate in the pool, if this decoding was merged into it.
    pub oracle: Option<f64>,
    /// The weights to decode next, if the optimizer ran.
    pub next: Option<Vec<f64>>,
    /// The optimizer's climb, if it makes line searches.
    pub climb: Option<Climb>,
    /// In place of the climb, version 0.2.0 stored one line search from somewhere along it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line_search: Option<LineSearch>,
    /// The pairs that the optimizer learned from, if it ranks pairs.
    pub pairs: Option<RankingPairs>,
}

/// A search along a line through weight space.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineSearch {
    /// The weights at distance 0.
    pub origin: Vec<f64>,
    /// What one unit of distance adds to the weights.
    pub direction: Vec<f64>,
    /// The corpus score is a step function of the distance. Each step is `[distance at its start, score]`.
    /// Steps that are too narrow to see are left out.
    pub steps: Vec<[f64; 2]>,
    /// The distance at which the last step ends.
    pub end: f64,
    /// How many steps the search compared.
    pub step_count: usize,
    /// How far the weights moved.
    pub distance: f64,
    /// The score at the origin.
    pub before: f64,
    /// The score after the move.
    pub after: f64,
}

/// The pairs of candidates that a ranking optimizer learned from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankingPairs {
    /// The number of pairs that the optimizer used.
    pub count: usize,
    /// The weights that were fitted to the pairs, before any scaling or damping.
    pub fitted: Vec<f64>,
    /// An evenly spaced sample of the pairs.
    pub sample: Vec<RankingPair>,
}

/// Two candidates for one sentence, the better first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RankingPair {
    /// The sentence's line in the dev set, counted from 1.
    pub line: usize,
    /// The candidates.
    pub texts: [String; 2],
    /// The smoothed scores by which they were ranked.
    pub scores: [f32; 2],
    /// The better candidate's feature values minus those of the worse one.
    pub difference: Vec<f32>,
    /// The same difference for the sparse features, multiplied by their fitted weights and added up.
    pub sparse: f32,
}

/// One dev sentence, followed through the whole run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedSentence {
    /// Its line, counted from 1.
    pub line: usize,
    /// Whether the user asked for it.
    pub is_named: bool,
    /// The sentence as the user wrote it.
    pub source: String,
    /// The sentence as the model's tokens.
    pub tokens: Vec<String>,
    /// Its references.
    pub references: Vec<String>,
    /// The sentence's candidates in the pool, in the order of their arrival. If there are very many, only
    /// those that ever ranked first and a sample of the rest are kept.
    pub candidates: Vec<RecordedCandidate>,
    /// The search for the sentence's translation in each frame.
    pub attempts: Vec<RecordedSearch>,
}

/// A candidate in the pool.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedCandidate {
    /// The translation.
    pub text: String,
    /// Its feature values.
    pub values: Vec<f32>,
    /// Its score under the metric.
    pub score: f32,
    /// The index of the frame that found it.
    pub since: usize,
    /// If there are sparse weights, what they add to its model score in each frame.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sparse: Vec<f32>,
}

/// One search for a sentence's translation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedSearch {
    /// The best translation.
    pub text: String,
    /// Its score under the metric.
    pub score: f32,
    /// Its phrases, in target order.
    pub phrases: Vec<PhrasePair>,
    /// The number of the sentence's candidates in the pool after this search.
    pub pool_size: usize,
    /// The stacks, starting with the one whose hypotheses cover one word. There are none if the search is too
    /// large to draw.
    pub stacks: Vec<Stack>,
}

/// Some source tokens and their translation.
#[derive(Clone, Debug, Serialize, Deserialize, Default)]
pub struct PhrasePair {
    /// The first source position, and one past the last.
    pub span: [u32; 2],
    /// The target tokens.
    pub words: String,
    /// Where they came from. A pair counts as guessed if any word is, and as copied if all are.
    #[serde(default)]
    pub origin: Origin,
    /// The positions of its source words that nothing translates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<u32>,
}

impl PhrasePair {
    /// Returns the pair's part of the sentence's `tokens`, with spaces between them.
    pub fn source(&self, tokens: &[impl Borrow<str>]) -> String {
        tokens[self.span[0] as usize..self.span[1] as usize].join(" ")
    }
}

/// The hypotheses that cover the same number of source words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stack {
    /// The number of hypotheses that stayed in the beam.
    pub kept: usize,
    /// The number of hypotheses that were recombined with a better one.
    pub recombined: usize,
    /// The number of hypotheses that were pruned.
    pub pruned: usize,
    /// A few hypotheses of each of these kinds, best first.
    pub shown: Vec<Hypothesis>,
}

/// A partial translation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hypothesis {
    /// The hypothesis that this one extends, as an index into the shown hypotheses of all stacks in a row. It
    /// is `None` if this one extends the empty hypothesis.
    pub parent: Option<usize>,
    /// The phrase pair that this hypothesis adds to its parent.
    #[serde(flatten)]
    pub phrase: PhrasePair,
    /// The model score so far.
    pub score: f32,
    /// The score so far plus the future cost estimate.
    #[serde(rename = "outlook")]
    pub estimated_total: f32,
    /// Whether the hypothesis was kept, recombined or pruned.
    pub fate: Fate,
    /// The rank in its stack, counted from 1. A recombined hypothesis has none.
    pub rank: Option<usize>,
}

/// What became of a hypothesis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// It is a part of the best translation.
    Best,
    /// It stayed in the beam.
    Kept,
    /// It was recombined with a better hypothesis that has the same state.
    Recombined,
    /// It was pruned, because it fell outside the beam.
    Pruned,
}
