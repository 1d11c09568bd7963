//! The input of one run of an optimizer.

use std::sync::{Arc, OnceLock};

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use xxhash_rust::xxh3::xxh3_64;

use super::LearnerSettings;
use crate::error::{Error, Result};
use crate::metrics::Scorer;
use crate::model::{SparseWeights, Term, Weights};
use crate::records::Observer;
use crate::text::Vocabulary;
use crate::tune::{CandidateSource, CorrectEntries, Decoders, Decoding, Loss, Pool};

/// What an optimizer is given: the candidates, the weights to start from, and which of them to learn.
#[derive(Clone)]
pub struct Task<'a> {
    /// The candidates.
    pub pool: &'a Pool,
    /// The weights to start from.
    pub weights: &'a Weights,
    /// The starting weights as a [point](Pool::point).
    pub point: Vec<f64>,
    /// The positions in the point of the *free* weights, which are the ones to learn. A weight is free if
    /// it is not frozen and its feature varies in the pool.
    pub free: Vec<usize>,
    /// The loss to minimise.
    pub loss: Loss,
    /// The settings that all optimizers share.
    pub settings: LearnerSettings,
    /// The searches that produced the pool, in the order of its sentences. Lists from files have none.
    pub searches: Vec<&'a Decoding<'a>>,
    /// Whether the result is the final one. If not, this is one iteration of the tuning loop.
    pub is_final: bool,
    /// Receives progress events, and can cancel the work.
    pub observer: &'a dyn Observer,
    /// Holds the references, even when the pool is replaced by one under another metric.
    scorer: &'a Scorer,
    /// The starting sparse weights, numbered as in the pool.
    sparse: SparseWeights,
    /// Computed on first use, since many optimizers never ask for them.
    correct_entries: Arc<OnceLock<CorrectEntries>>,
    seed: u64,
    /// The iteration's number in the low 32 bits, and the run's in the high ones.
    run_id: u64,
}

impl<'a> Task<'a> {
    /// The task of one iteration, counted from 0.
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
            settings: LearnerSettings::default(),
            searches: Vec::new(),
            is_final: true,
            observer,
            scorer: pool.scorer(),
            sparse,
            correct_entries: Arc::default(),
            seed,
            run_id: iteration as u64,
        }
    }

    /// Makes this an iteration of the loop, in which the optimizer may use the searches of `source`.
    pub fn with_source(self, source: &'a dyn CandidateSource) -> Self {
        Self { searches: source.searches(), is_final: false, ..self }
    }

    /// A copy with this loss and these settings, in which the sparse weights that occur often enough are
    /// free.
    pub(in crate::tune) fn configured(&self, loss: Loss, settings: LearnerSettings) -> Self {
        let mut task = Self { loss, settings, correct_entries: Arc::default(), ..self.clone() };
        for (feature, count) in self.pool.sparse_counts().into_iter().enumerate() {
            if count >= settings.min_count.max(1) {
                task.free.push(self.dense_count() + feature);
            }
        }
        task
    }

    /// A copy with other random numbers, for one of several runs that are averaged.
    pub(in crate::tune) fn for_run(&self, run: u64) -> Self {
        Self { run_id: self.run_id | run << 32, ..self.clone() }
    }

    /// A copy that learns from another pool with the same entries.
    pub(in crate::tune) fn with_pool(&self, pool: &'a Pool) -> Self {
        Self { pool, ..self.clone() }
    }

    /// One of many independent streams of random numbers, for example one for each sentence.
    /// A stream is the same whichever thread asks for it.
    pub fn random(&self, stream: usize) -> Pcg64Mcg {
        let key = [self.seed, self.run_id, stream as u64];
        Pcg64Mcg::seed_from_u64(xxh3_64(bytemuck::bytes_of(&key)))
    }

    /// The entries that count as correct.
    pub fn correct_entries(&self) -> &CorrectEntries {
        self.correct_entries.get_or_init(|| CorrectEntries::new(self.pool, self.settings.unreachable))
    }

    /// The texts to try in forced decoding, best first: the sentence's references if `with_references` is
    /// set, and then its correct entries.
    pub fn targets(&self, sentence: usize, with_references: bool) -> impl Iterator<Item = &str> {
        let list = &self.pool.lists()[sentence];
        let entries = self.correct_entries().by_sentence[sentence].iter().map(|&entry| list.text(entry));
        self.scorer.references(sentence).filter(move |_| with_references).chain(entries)
    }

    /// The decoders that produced the pool, under other weights. An error names the `optimizer` that asked.
    pub(in crate::tune) fn decoders(&self, weights: &Weights, optimizer: &str) -> Result<Decoders<'_>> {
        if self.searches.iter().any(|search| search.system.reranks() || !search.system.rescorers.is_empty()) {
            let cause = "works inside the search, so it cannot learn features that are scored in reranking";
            return Err(Error::Refused(format!("{optimizer} {cause}")));
        }
        Decoders::new(self.searches.iter().copied(), weights)
    }

    /// The names of the sparse features that have a place in the point.
    pub fn sparse_names(&self) -> &Arc<Vocabulary> {
        self.sparse.names()
    }

    /// Numbers named sparse values as the point does. Features that the point lacks are left out, since
    /// their weight is 0 and stays 0.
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
        self.overwrite_free(self.point.clone(), free)
    }

    /// Expands a direction among the free weights to the length of a point, with 0 for the other weights.
    pub fn direction(&self, free: &[f64]) -> Vec<f64> {
        self.overwrite_free(vec![0.0; self.point.len()], free)
    }

    fn overwrite_free(&self, mut point: Vec<f64>, free: &[f64]) -> Vec<f64> {
        for (&i, &value) in self.free.iter().zip(free) {
            point[i] = value;
        }
        point
    }

    /// The starting weights, with these values for the free ones.
    pub fn weights_at(&self, free: &[f64]) -> Weights {
        let mut dense = self.point_at(free);
        let sparse = self.sparse.with_values(dense.split_off(self.dense_count()));
        dense.shrink_to_fit();
        let mut weights = self.weights.with_values(dense);
        weights.sparse = sparse;
        weights
    }

    /// The number of dense weights, free or not.
    pub fn dense_count(&self) -> usize {
        self.weights.values.len()
    }

    /// The number of free weights that are dense. They come before the sparse ones.
    pub fn free_dense_count(&self) -> usize {
        self.free.partition_point(|&i| i < self.dense_count())
    }

    /// The size of the starting weights: the L1 norm of the free dense ones, or 1 if they are all 0.
    pub fn scale(&self) -> f64 {
        let norm: f64 = self.free[..self.free_dense_count()].iter().map(|&i| self.point[i].abs()).sum();
        if norm > 0.0 { norm } else { 1.0 }
    }
}

/// The sum of the weights' magnitudes.
pub fn l1_norm(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight.abs()).sum()
}
