//! Weights that were put to the test of decoding.

use serde::{Deserialize, Serialize};

use super::{Answers, Pool, Unreachable};
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::Iteration;

/// Weights that were really decoded, and what came out.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    /// How many optimizer steps led to them.
    pub after: usize,
    /// The weights.
    pub weights: Weights,
    /// The best translation of each sentence.
    pub translations: Vec<String>,
    /// Their score.
    pub score: f64,
    /// If sentences are held out, the score of the others and their own.
    pub parts: Option<[f64; 2]>,
}

impl Trial {
    pub(super) fn new(after: usize, weights: &Weights, lists: &[Vec<Candidate>], pool: &Pool) -> Self {
        let translations: Vec<_> = lists.iter().map(|list| list[0].text.clone()).collect();
        let (statistics, metric) = (pool.scorer().corpus_statistics(&translations), pool.metric());
        let score_of = |sentences: std::ops::Range<usize>| {
            let sum = |i| sentences.clone().map(|sentence| f64::from(statistics.row(sentence)[i])).sum();
            metric.score(&(0..metric.width()).map(sum).collect::<Vec<_>>())
        };
        let (tuned, all) = (pool.lists().len(), lists.len());
        let parts = (tuned < all).then(|| [0..tuned, tuned..all].map(score_of));
        Self { after, weights: weights.clone(), translations, score: score_of(0..all), parts }
    }

    /// The record of the iteration that begins with it.
    pub(super) fn record(&self) -> Iteration {
        Iteration {
            number: self.after + 1,
            weights: self.weights.values.clone(),
            sparse_weights: self.weights.sparse.iter().count(),
            decoded_score: self.score,
            tuning_score: self.parts.map(|[tuning, _]| tuning),
            held_out_score: self.parts.map(|[_, held_out]| held_out),
            ..Iteration::default()
        }
    }

    /// The score by which the loop judges it: the held-out one, if there is one.
    pub(super) fn merit(&self) -> f64 {
        self.parts.map_or(self.score, |[_, held_out]| held_out)
    }
}

impl Iteration {
    /// Notes how the `next` weights do on the pool.
    pub(super) fn describe_pool(&mut self, pool: &Pool, next: &Weights, policy: Unreachable) {
        let answers = Answers::new(pool, policy);
        (self.pool_size, self.pool_score) = (pool.size(), pool.score(next));
        (self.losses, self.unreachable) = (answers.losses(pool, next), answers.unreachable);
    }
}
