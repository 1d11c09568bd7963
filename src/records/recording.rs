//! What the report draws beyond the summary: a run's `report.json`.

use serde::{Deserialize, Serialize};

use super::Summary;

/// Every decoding of the dev set, and a few sentences in full.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    /// Of this format.
    pub version: u64,
    /// 1 if a higher score is better, -1 if a lower one is.
    pub sign: f64,
    /// The hypotheses kept per stack.
    pub beam: usize,
    /// A hash of the dev set, by which a later change to it is noticed.
    pub dev_hash: String,
    /// The name of each weight.
    pub labels: Vec<String>,
    /// Which of them tuning left alone.
    pub frozen: Vec<bool>,
    /// Whether there were sparse weights too.
    pub has_sparse: bool,
    /// Whether parts of the dev set were translated by models of their own.
    pub has_folds: bool,
    /// One for each iteration, and one more if the last weights were only decoded.
    pub frames: Vec<Frame>,
    /// Those that the user named come first.
    pub sentences: Vec<RecordedSentence>,
}

impl Recording {
    /// The current format.
    pub const VERSION: u64 = 1;

    /// Whether this could be of the same run as `summary`.
    pub fn fits(&self, summary: &Summary) -> bool {
        let is_whole = |frame: &Frame| {
            let search = frame.line_search.iter().flat_map(|it| [&it.origin, &it.direction]);
            search.chain([&frame.weights]).all(|weights| weights.len() == self.labels.len())
        };
        self.labels == summary.labels
            && self.frames.len() >= summary.iterations.len().max(summary.best_after + 1)
            && self.frames.iter().all(is_whole)
    }
}

/// One decoding of the dev set, and what the optimizer did after it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    /// The weights that were decoded.
    pub weights: Vec<f64>,
    /// What their translations scored.
    pub score: f64,
    /// If sentences are held out, the score of the others and their own.
    pub parts: Option<[f64; 2]>,
    /// The score of each sentence's best entry in the pool, if the lists were merged into it.
    pub oracle: Option<f64>,
    /// The weights to decode next, if the optimizer ran.
    pub next: Option<Vec<f64>>,
    /// A line search that it made.
    pub line_search: Option<LineSearch>,
    /// Pairs that it learned from.
    pub pairs: Option<Pairs>,
}

/// A search along a line through weight space.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineSearch {
    /// The weights at distance 0.
    pub origin: Vec<f64>,
    /// What one unit of distance adds to them.
    pub direction: Vec<f64>,
    /// The distance at which a step begins, and its corpus score. Steps too narrow to see are left out.
    pub steps: Vec<[f64; 2]>,
    /// Where the last of those ends.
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

/// The pairs of a ranking optimizer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairs {
    /// How many it used.
    pub count: usize,
    /// The weights that it fitted to them, before any scaling or damping.
    pub fitted: Vec<f64>,
    /// Some of them, spread evenly.
    pub sample: Vec<Pair>,
}

/// Two candidates for one sentence, the better first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    /// The sentence's line in the dev set, counted from 1.
    pub line: usize,
    /// The candidates.
    pub texts: [String; 2],
    /// The smoothed scores by which they were ranked.
    pub scores: [f32; 2],
    /// The better one's feature values less the worse one's.
    pub difference: Vec<f32>,
    /// The same for the sparse features, weighted as fitted and added up.
    pub sparse: f32,
}

/// A dev sentence through the whole run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedSentence {
    /// Its line, counted from 1.
    pub line: usize,
    /// Whether the user asked for it.
    pub is_named: bool,
    /// As the user wrote it.
    pub source: String,
    /// As the model saw it.
    pub tokens: Vec<String>,
    /// Its references.
    pub references: Vec<String>,
    /// Its entries in the pool, in order of arrival. Of very many, those that ever won and a sample of the rest.
    pub candidates: Vec<RecordedCandidate>,
    /// One for each frame.
    pub attempts: Vec<Attempt>,
}

/// An entry of the pool.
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
pub struct Attempt {
    /// The best translation.
    pub text: String,
    /// Its score under the metric.
    pub score: f32,
    /// Its phrases, in target order.
    pub phrases: Vec<PhrasePair>,
    /// The sentence's entries in the pool afterwards.
    pub pool_size: usize,
    /// The stacks, from the one that covers one word. Empty if the search is too large to draw.
    pub stacks: Vec<Stack>,
}

/// Some source tokens and their translation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PhrasePair {
    /// The first source position, and one past the last.
    pub span: [u32; 2],
    /// The target tokens.
    pub words: String,
}

impl PhrasePair {
    /// Its source tokens, with spaces between them.
    pub fn source(&self, tokens: &[impl std::borrow::Borrow<str>]) -> String {
        tokens[self.span[0] as usize..self.span[1] as usize].join(" ")
    }
}

/// The hypotheses that cover equally many source words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stack {
    /// How many stayed in the beam.
    pub kept: usize,
    /// How many lost to one with the same future.
    pub recombined: usize,
    /// How many fell off the beam.
    pub pruned: usize,
    /// A few of each kind, best first.
    pub shown: Vec<Hypothesis>,
}

/// A partial translation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hypothesis {
    /// The one that it extends, counted through all that are shown. None for the empty translation.
    pub parent: Option<usize>,
    /// What it adds to that.
    #[serde(flatten)]
    pub phrase: PhrasePair,
    /// Its model score.
    pub score: f32,
    /// That and the guess at the rest.
    pub outlook: f32,
    /// What became of it.
    pub fate: Fate,
    /// Its place in its stack, from 1. A recombined one has none.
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
    /// It lost to one with the same future.
    Recombined,
    /// It fell off the beam.
    Pruned,
}
