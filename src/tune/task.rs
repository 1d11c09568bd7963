//! One run of an optimizer: what it is given, and what is made of its answer.

use std::sync::{Arc, OnceLock};

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::length::fit_length;
use super::{Answers, Capability, Decoding, Learner, Learning, Loss, Optimizer, Pool, Source, Unreachable};
use crate::error::{Error, Result};
use crate::metrics::{self, Scorer};
use crate::model::{SparseWeights, Term, Weights};
use crate::records::Observer;
use crate::text::Vocabulary;

/// Optimizers that move one way at a time are of no use with more sparse weights than this.
const FEW_WEIGHTS: usize = 200;

/// What an optimizer is given.
#[derive(Clone)]
pub struct Task<'a> {
    /// The candidates.
    pub pool: &'a Pool<'a>,
    /// The weights to start from.
    pub weights: &'a Weights,
    /// The same as a [point](Pool::point).
    pub point: Vec<f64>,
    /// The positions in it of the weights to learn: those that are not frozen, and whose features vary in the pool.
    pub free: Vec<usize>,
    /// What to minimise.
    pub loss: Loss,
    /// The settings that all optimizers share.
    pub learning: Learning,
    /// The searches behind the pool, which translate its sentences in turn. Lists from files have none.
    pub searches: Vec<&'a Decoding<'a>>,
    /// Whether the answer stands, or else is one step of a loop.
    pub is_final: bool,
    /// Who hears of the progress.
    pub observer: &'a dyn Observer,
    /// Has the references, whatever metric the pool is under.
    scorer: &'a Scorer,
    sparse: SparseWeights,
    answers: Arc<OnceLock<Answers>>,
    seed: [u64; 2],
}

impl<'a> Task<'a> {
    /// The task of one iteration.
    pub fn new(
        pool: &'a Pool,
        weights: &'a Weights,
        seed: u64,
        iteration: usize,
        observer: &'a dyn Observer,
    ) -> Self {
        let sparse = weights.sparse.numbered_as(pool.sparse_names());
        Self {
            pool,
            weights,
            point: [&weights.values, sparse.values()].concat(),
            free: (0..weights.values.len()).filter(|&i| !weights.frozen[i] && pool.varies(i)).collect(),
            loss: Loss::Metric,
            learning: Learning::default(),
            searches: Vec::new(),
            is_final: true,
            observer,
            scorer: pool.scorer(),
            sparse,
            answers: Arc::default(),
            seed: [seed, iteration as u64],
        }
    }

    /// Makes this a step of the loop. The optimizer may search again, if the pool came from a search.
    pub fn with_source(self, source: &'a dyn Source) -> Self {
        Self { searches: source.searches(), is_final: false, ..self }
    }

    /// One of many independent random streams, such as one per sentence, whatever thread asks for it.
    pub fn random(&self, stream: usize) -> Pcg64Mcg {
        let key = [self.seed[0], self.seed[1], stream as u64];
        Pcg64Mcg::seed_from_u64(xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&key)))
    }

    /// Which entries count as correct.
    pub fn answers(&self) -> &Answers {
        self.answers.get_or_init(|| Answers::new(self.pool, self.learning.unreachable))
    }

    /// The texts to hold a search to, best first: a sentence's references if asked, and its correct entries.
    pub fn targets(&self, sentence: usize, with_references: bool) -> impl Iterator<Item = &str> {
        let entries = self.answers().correct[sentence]
            .iter()
            .map(move |&entry| self.pool.lists()[sentence].text(entry));
        self.scorer.references(sentence).filter(move |_| with_references).chain(entries)
    }

    /// The sparse features that have a place in the point.
    pub fn sparse_names(&self) -> &Arc<Vocabulary> {
        self.sparse.names()
    }

    /// Numbers sparse values by those names. Any other feature has the weight 0, and keeps it.
    pub fn terms<'n>(&self, values: impl Iterator<Item = (&'n str, f32)>) -> Vec<Term> {
        values.filter_map(|(name, value)| Some(Term { id: self.sparse_names().find(name)?, value })).collect()
    }

    /// The starting values of the free weights.
    pub fn start(&self) -> Vec<f64> {
        self.free_of(&self.point)
    }

    /// The free weights of a point.
    pub fn free_of(&self, point: &[f64]) -> Vec<f64> {
        self.free.iter().map(|&i| point[i]).collect()
    }

    /// The starting point, with these values for the free weights.
    pub fn point_at(&self, free: &[f64]) -> Vec<f64> {
        self.overwrite(self.point.clone(), free)
    }

    /// A direction among the free weights, as a point.
    pub fn direction(&self, free: &[f64]) -> Vec<f64> {
        self.overwrite(vec![0.0; self.point.len()], free)
    }

    fn overwrite(&self, mut point: Vec<f64>, free: &[f64]) -> Vec<f64> {
        self.free.iter().zip(free).for_each(|(&i, &value)| point[i] = value);
        point
    }

    /// All weights, with these values for the free ones.
    pub fn with_free(&self, free: &[f64]) -> Weights {
        let mut dense = self.point_at(free);
        let sparse = self.sparse.with_values(dense.split_off(self.weights.values.len()));
        dense.shrink_to_fit();
        let mut weights = self.weights.with_values(dense);
        weights.sparse = sparse;
        weights
    }

    /// How many of the free weights, the first ones, are dense.
    pub fn free_dense(&self) -> usize {
        self.free.partition_point(|&i| i < self.weights.values.len())
    }

    /// The sum of the magnitudes of the free dense weights, or 1 if they are all 0.
    pub fn scale(&self) -> f64 {
        let dense = self.free[..self.free_dense()].iter().map(|&i| self.point[i].abs());
        Some(dense.sum()).filter(|&norm| norm > 0.0).unwrap_or(1.0)
    }

    /// Runs a learner.
    pub fn solve(&self, learner: &Learner) -> Result<Weights> {
        learner.validate().map_err(Error::Refused)?;
        let mut task = Task {
            loss: learner.loss(),
            learning: learner.learning,
            answers: Arc::default(),
            ..self.clone()
        };
        let counts = self.pool.sparse_counts().into_iter().zip(self.weights.values.len()..);
        task.free
            .extend(counts.filter(|&(count, _)| count >= task.learning.min_count.max(1)).map(|(_, i)| i));
        if let Some(objection) = task.objection(learner) {
            return Err(Error::Refused(objection));
        }
        if task.free.is_empty() {
            return Ok(self.weights.clone());
        }
        let mut learned = task.mean_of_runs(&*learner.optimizer)?;
        if !norm(&learned).is_normal() {
            return Ok(self.weights.clone());
        }
        if task.learning.fit_length.unwrap_or(learner.has(Capability::MissesLength)) {
            fit_length(&task, &mut learned);
        }
        Ok(if learner.has(Capability::ModelsProbability) {
            task.with_free(&learned)
        } else {
            task.rescaled(&learned)
        })
    }

    /// Each run is first brought to the size of the first (Cettolo, Bertoldi and Federico 2011).
    fn mean_of_runs(&self, optimizer: &dyn Optimizer) -> Result<Vec<f64>> {
        let runs = self.learning.runs.map_or(1, |runs| runs.get().into());
        let run = |run: u64| {
            Task { seed: [self.seed[0], self.seed[1] | run << 32], ..self.clone() }.optimize(optimizer)
        };
        let mut mean = self.optimize(optimizer)?;
        let size = norm(&mean);
        for other in (1..runs).map(run) {
            let other = other?;
            let factor = size / norm(&other).max(f64::MIN_POSITIVE);
            mean.iter_mut().zip(other).for_each(|(sum, weight)| *sum += factor * weight);
        }
        Ok(mean.into_iter().map(|sum| sum / runs as f64).collect())
    }

    fn optimize(&self, optimizer: &dyn Optimizer) -> Result<Vec<f64>> {
        if self.loss != Loss::SentenceError {
            return optimizer.optimize(self);
        }
        // Sentence error is the metric `exact-match`, with the correct entries as references.
        let exact_match = metrics::by_name("exact-match", &Default::default()).map_err(Error::Refused)?;
        let (scorer, correct) = (Scorer::new(exact_match, &[]), &self.answers().correct);
        let pool = self.pool.judged_by(&scorer, |[sentence, entry], statistics| {
            let correct = &correct[sentence];
            statistics.copy_from_slice(&[correct.contains(&entry), !correct.is_empty()].map(f32::from));
        });
        optimizer.optimize(&Task { pool: &pool, ..self.clone() })
    }

    fn objection(&self, learner: &Learner) -> Option<String> {
        let name = learner.name();
        let sparse = self.free.len() - self.free_dense();
        let is_all_discarded = || self.answers().correct[..self.pool.lists().len()].iter().all(Vec::is_empty);
        if sparse > FEW_WEIGHTS && !learner.has(Capability::TakesManyWeights) {
            Some(format!(
                "{name} cannot learn {sparse} sparse weights; use mira, pro or expected-bleu, or raise `min_count`"
            ))
        } else if let Some(objection) = learner.objection_to_lists().filter(|_| self.searches.is_empty()) {
            Some(objection)
        } else if self.loss != Loss::Metric
            && self.learning.unreachable == Unreachable::Discard
            && is_all_discarded()
        {
            Some(
                "no candidate matches a reference, so `unreachable: discard` leaves nothing to learn from"
                    .into(),
            )
        } else {
            None
        }
    }

    /// Brings learned weights back to the [`scale`](Self::scale) of the starting ones, unless that would
    /// change a winner against a weight that was not learned.
    fn rescaled(&self, learned: &[f64]) -> Weights {
        let (factor, unscaled) =
            (self.scale() / norm(&learned[..self.free_dense()]), self.with_free(learned));
        let scaled = self.with_free(&learned.iter().map(|weight| weight * factor).collect::<Vec<_>>());
        if factor.is_normal() && self.pool.winners(&scaled) == self.pool.winners(&unscaled) {
            scaled
        } else {
            unscaled
        }
    }
}

/// The sum of the magnitudes.
pub(super) fn norm(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight.abs()).sum()
}
