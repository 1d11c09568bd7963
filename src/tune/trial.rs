//! A set of weights together with the result of decoding the dev set with them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Pool;
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::Iteration;

/// Weights with which the dev set was decoded, and the result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    /// How many optimizer steps led to these weights.
    #[serde(rename = "after")]
    pub steps_taken: usize,
    /// The weights.
    pub weights: Weights,
    /// The best translation of each sentence.
    pub translations: Vec<String>,
    /// The corpus score of the translations.
    pub score: f64,
    /// If sentences are held out: the score of those that are learned from, and that of the held-out ones.
    #[serde(rename = "parts")]
    pub split_scores: Option<[f64; 2]>,
}

impl Trial {
    pub(super) fn new(steps: usize, weights: &Weights, lists: &[Vec<Candidate>], pool: &Pool) -> Self {
        let translations: Vec<_> = lists.iter().map(|list| list[0].text.clone()).collect();
        let statistics = pool.scorer().corpus_statistics(&translations);
        let metric = pool.metric();
        let score_of = |sentences: Range<usize>| {
            let sum = |i| sentences.clone().map(|sentence| f64::from(statistics.row(sentence)[i])).sum();
            metric.score(&(0..metric.width()).map(sum).collect::<Vec<_>>())
        };
        let first_held_out = pool.lists().len();
        let end = lists.len();
        let split_scores =
            (first_held_out < end).then(|| [score_of(0..first_held_out), score_of(first_held_out..end)]);
        Self {
            steps_taken: steps,
            weights: weights.clone(),
            translations,
            score: score_of(0..end),
            split_scores,
        }
    }

    /// Starts the record of the iteration that begins with this trial.
    pub(super) fn record(&self) -> Iteration {
        Iteration {
            number: self.steps_taken + 1,
            weights: self.weights.values.clone(),
            sparse_weights: self.weights.sparse.iter().count(),
            decoded_score: self.score,
            tuning_score: self.split_scores.map(|[tuning, _]| tuning),
            held_out_score: self.split_scores.map(|[_, held_out]| held_out),
            ..Iteration::default()
        }
    }

    /// The score by which the loop compares trials: the held-out one, if sentences are held out.
    pub(super) fn selection_score(&self) -> f64 {
        self.split_scores.map_or(self.score, |[_, held_out]| held_out)
    }
}
