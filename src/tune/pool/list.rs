//! The candidates of one sentence.

use hashbrown::HashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Rows, argmax};
use crate::metrics::Metric;
use crate::model::Term;
use crate::storage::Ragged;

/// A list that is thinned keeps one old entry in this many.
const THINNING: usize = 10;

/// The distinct candidates of one sentence, in order of arrival.
#[derive(Clone, Default)]
pub struct CandidateList {
    texts: Ragged<u8>,
    /// Only differences between candidates matter, so the first entry's sparse values are subtracted
    /// from every row. That leaves few of them to store.
    rows: Rows,
    /// The sparse values of the first entry.
    first_terms: Vec<Term>,
    statistics: Vec<f32>,
    value_count: usize,
    statistic_count: usize,
    /// A hash of each entry's text and values.
    hashes: HashSet<u64>,
}

impl CandidateList {
    pub(super) fn new(value_count: usize, statistic_count: usize) -> Self {
        Self { rows: Rows::new(value_count), value_count, statistic_count, ..Self::default() }
    }

    /// The number of dense feature values of each entry.
    pub(super) fn value_count(&self) -> usize {
        self.value_count
    }

    /// Moves all entries out, and leaves the list empty.
    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.value_count, self.statistic_count))
    }

    /// Adds an evenly spaced sample of another list's entries.
    pub(super) fn add_sample_of(&mut self, old: &Self) {
        for entry in (0..old.len()).step_by(THINNING) {
            let mut terms = [old.rows.sparse(entry), &old.first_terms].concat();
            if let Some(statistics) = self.add(old.text(entry), old.values(entry), &mut terms) {
                statistics.copy_from_slice(old.statistics(entry));
            }
        }
    }

    /// Adds an entry unless the list has it already. Returns the new entry's statistics, to be filled in.
    pub(super) fn add(&mut self, text: &str, dense: &[f32], terms: &mut Vec<Term>) -> Option<&mut [f32]> {
        Term::sort_and_merge(terms);
        let hash = xxh3_64_with_seed(bytemuck::cast_slice(dense), xxh3_64(text.as_bytes()));
        if !self.hashes.insert(xxh3_64_with_seed(bytemuck::cast_slice(terms), hash)) {
            return None;
        }
        if self.is_empty() {
            self.first_terms.clone_from(terms);
        }
        self.rows.push(dense, &Term::subtract(terms, &self.first_terms));
        self.texts.push(text.as_bytes());
        let start = self.statistics.len();
        self.statistics.resize(start + self.statistic_count, 0.0);
        Some(&mut self.statistics[start..])
    }

    /// Gives each entry `count` new statistics, which `fill` writes.
    pub(super) fn replace_statistics(&mut self, count: usize, fill: impl Fn(usize, &mut [f32])) {
        self.statistic_count = count;
        self.statistics = vec![0.0; count * self.len()];
        for (entry, statistics) in self.statistics.chunks_mut(count).enumerate() {
            fill(entry, statistics);
        }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// An entry's text.
    pub fn text(&self, entry: usize) -> &str {
        str::from_utf8(&self.texts[entry]).unwrap_or_default()
    }

    /// The entries' feature values.
    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// An entry's dense feature values.
    #[inline]
    pub fn values(&self, entry: usize) -> &[f32] {
        self.rows.dense(entry)
    }

    /// An entry's feature values minus the first entry's, each with the position of its weight in a point.
    pub(in crate::tune) fn differences_from_first(&self, entry: usize) -> impl Iterator<Item = (usize, f64)> {
        // The sparse values are stored as differences already.
        let first = self.values(0);
        self.rows
            .values(entry)
            .map(move |(i, value)| (i, value - first.get(i).map_or(0.0, |&dense| dense.into())))
    }

    /// An entry's metric statistics.
    #[inline]
    pub fn statistics(&self, entry: usize) -> &[f32] {
        &self.statistics[entry * self.statistic_count..][..self.statistic_count]
    }

    /// Adds an entry's statistics, times `factor`, to `sum`.
    #[inline]
    pub fn add_statistics(&self, sum: &mut [f64], entry: usize, factor: f64) {
        for (sum, &value) in sum.iter_mut().zip(self.statistics(entry)) {
            *sum += factor * f64::from(value);
        }
    }

    /// Applies `score` to the statistics of each entry.
    pub fn metric_scores(&self, mut score: impl FnMut(&[f64]) -> f64) -> impl Iterator<Item = f64> {
        let mut statistics = vec![0.0; self.statistic_count];
        (0..self.len()).map(move |entry| {
            for (statistic, &value) in statistics.iter_mut().zip(self.statistics(entry)) {
                *statistic = value.into();
            }
            score(&statistics)
        })
    }

    /// Each entry's *gain*: its smoothed sentence-level score, negated if lower scores are better.
    pub fn gains(&self, metric: &dyn Metric) -> Vec<f64> {
        self.metric_scores(|statistics| metric.sign() * metric.tuning_score(statistics)).collect()
    }

    /// The first entry with the highest [gain](Self::gains).
    pub fn oracle(&self, metric: &dyn Metric) -> usize {
        argmax(self.gains(metric))
    }
}

impl AsRef<Rows> for CandidateList {
    fn as_ref(&self) -> &Rows {
        &self.rows
    }
}
