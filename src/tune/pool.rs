//! Every candidate seen so far, with its feature values and metric statistics.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::rows::Rows;
use crate::lattice::Candidate;
use crate::metrics::{Metric, Scorer};
use crate::model::{Term, Weights};
use crate::storage::Ragged;
use crate::text::Vocabulary;

/// Values of a feature that differ by less than this share of their size differ only by rounding.
const ROUNDING: f32 = 2e-5;
/// A pool with more sparse values than this is thinned when new lists come, so that memory stays bounded.
const CROWDED: usize = 20_000_000;
/// Thinning keeps one entry in this many.
const THINNING: usize = 10;

/// The candidates of all dev sentences.
#[derive(Clone)]
pub struct Pool<'a> {
    scorer: &'a Scorer,
    lists: Vec<List>,
    /// The lists from this one on are held out.
    tuned: usize,
    sparse_names: Arc<Vocabulary>,
}

/// The candidates of one sentence, in order of arrival.
#[derive(Clone, Default)]
pub struct List {
    texts: Ragged<u8>,
    /// Only differences between candidates matter, so sparse values are kept less the first entry's,
    /// which leaves few of them.
    rows: Rows,
    first_terms: Vec<Term>,
    statistics: Vec<f32>,
    value_count: usize,
    statistic_count: usize,
    /// A hash of each entry's text and values.
    seen: HashSet<u64>,
}

impl<'a> Pool<'a> {
    /// An empty pool whose entries will have `value_count` dense feature values.
    pub fn new(scorer: &'a Scorer, sentences: usize, value_count: usize) -> Self {
        let list =
            List { value_count, statistic_count: scorer.metric().width(), ..List::default() }.emptied();
        Self { scorer, lists: vec![list; sentences], tuned: sentences, sparse_names: Arc::default() }
    }

    /// Hides this share of the sentences, the last ones, from learners. They keep at least one.
    pub fn holding_out(self, share: f64) -> Self {
        let held_out = (share * self.lists.len() as f64).ceil() as usize;
        Self { tuned: self.lists.len().saturating_sub(held_out).max(1).min(self.lists.len()), ..self }
    }

    /// Adds a list for each sentence, and returns how many entries were new in text or in values.
    pub fn merge(&mut self, lists: Vec<Vec<Candidate>>) -> usize {
        let is_crowded = self.lists.iter().map(|list| list.rows.all_sparse().len()).sum::<usize>() > CROWDED;
        let address = |names| Arc::as_ptr(names) as usize;
        let mut ids = HashMap::new();
        for names in lists.iter().flatten().filter_map(|entry| entry.sparse.names()) {
            ids.entry(address(names)).or_insert_with(|| Arc::make_mut(&mut self.sparse_names).absorb(names));
        }
        let merge = |(sentence, (list, new)): (usize, (&mut List, Vec<Candidate>))| {
            let old = is_crowded.then(|| std::mem::replace(list, list.emptied()));
            let (before, mut dense, mut terms) = (list.len(), Vec::new(), Vec::new());
            for Candidate { text, values, sparse, .. } in new {
                // Adding zero turns -0 into 0.
                dense.splice(.., values.iter().map(|&value| value as f32 + 0.0));
                dense.resize(list.value_count, 0.0);
                let ids = sparse.names().map_or(&[][..], |names| &ids[&(Arc::as_ptr(names) as usize)]);
                terms.splice(.., sparse.terms().iter().map(|&it| Term { id: ids[it.id as usize], ..it }));
                if let Some(statistics) = list.add(&text, &dense, &mut terms) {
                    self.scorer.statistics(sentence, &text, statistics);
                }
            }
            let added = list.len() - before;
            old.inspect(|old| list.add_sample(old));
            added
        };
        self.lists.par_iter_mut().zip(lists).enumerate().map(merge).sum()
    }

    /// The same entries under another metric. `judge` fills in the statistics of a sentence's entry.
    pub(super) fn judged_by<'b>(
        &self,
        scorer: &'b Scorer,
        judge: impl Fn([usize; 2], &mut [f32]),
    ) -> Pool<'b> {
        let (mut lists, width) = (self.lists.clone(), scorer.metric().width());
        for (sentence, list) in lists.iter_mut().enumerate() {
            (list.statistics, list.statistic_count) = (vec![0.0; width * list.len()], width);
            list.statistics
                .chunks_mut(width)
                .enumerate()
                .for_each(|(entry, out)| judge([sentence, entry], out));
        }
        Pool { scorer, lists, tuned: self.tuned, sparse_names: self.sparse_names.clone() }
    }

    /// The lists to learn from, by sentence.
    pub fn lists(&self) -> &[List] {
        &self.lists[..self.tuned]
    }

    /// The lists of the sentences after those.
    pub fn held_out(&self) -> &[List] {
        &self.lists[self.tuned..]
    }

    /// The list of any sentence.
    pub fn list(&self, sentence: usize) -> &List {
        &self.lists[sentence]
    }

    /// The number of entries.
    pub fn size(&self) -> usize {
        self.lists.iter().map(List::len).sum()
    }

    /// What judges the entries.
    pub fn scorer(&self) -> &'a Scorer {
        self.scorer
    }

    /// The metric whose statistics the entries hold.
    pub fn metric(&self) -> &dyn Metric {
        self.scorer.metric()
    }

    /// The sparse features that any entry has.
    pub fn sparse_names(&self) -> &Arc<Vocabulary> {
        &self.sparse_names
    }

    /// The weights as a point: the dense ones, and then the sparse ones as this pool numbers them.
    pub fn point(&self, weights: &Weights) -> Vec<f64> {
        [&weights.values, weights.sparse.numbered_as(&self.sparse_names).values()].concat()
    }

    /// The entry of each sentence that these weights prefer.
    pub fn winners(&self, weights: &Weights) -> Vec<usize> {
        winners(self.lists(), &self.point(weights))
    }

    /// The summed statistics of one entry of each sentence.
    pub fn sum(&self, entries: &[usize]) -> Vec<f64> {
        self.sum_of(self.lists(), entries)
    }

    fn sum_of(&self, lists: &[List], entries: &[usize]) -> Vec<f64> {
        let mut sum = vec![0.0; self.metric().width()];
        lists.iter().zip(entries).for_each(|(list, &entry)| list.add_statistics(&mut sum, entry, 1.0));
        sum
    }

    /// The corpus score of the entries that these weights prefer.
    pub fn score(&self, weights: &Weights) -> f64 {
        self.score_of(self.lists(), &self.point(weights))
    }

    /// The same for some of the lists, at a [`point`](Self::point).
    pub fn score_of(&self, lists: &[List], point: &[f64]) -> f64 {
        self.metric().score(&self.sum_of(lists, &winners(lists, point)))
    }

    /// Whether no choice of entry changes any sentence's score.
    pub fn is_flat(&self) -> bool {
        let is_flat = |list: &List| {
            let mut scores = list.metric_scores(|statistics| self.metric().sentence_score(statistics));
            scores.next().is_none_or(|first| scores.all(|score| score == first))
        };
        self.lists().iter().all(is_flat)
    }

    /// Whether a dense feature value tells any two entries of a sentence apart.
    pub fn varies(&self, column: usize) -> bool {
        self.lists().iter().any(|list| {
            let differs = |value: f32, first: f32| (value - first).abs() > ROUNDING * first.abs().max(1e-3);
            (1..list.len()).any(|entry| differs(list.values(entry)[column], list.values(0)[column]))
        })
    }

    /// For each sparse feature, the number of sentences in which it tells two entries apart.
    pub fn sparse_counts(&self) -> Vec<u32> {
        let mut seen = vec![(0, usize::MAX); self.sparse_names.len()];
        for (sentence, list) in self.lists().iter().enumerate().filter(|_| !self.sparse_names.is_empty()) {
            for term in (0..list.len()).flat_map(|entry| list.rows.sparse(entry)) {
                let (count, latest) = &mut seen[term.id as usize];
                *count += u32::from(std::mem::replace(latest, sentence) != sentence);
            }
        }
        seen.into_iter().map(|(count, _)| count).collect()
    }
}

impl List {
    fn emptied(&self) -> Self {
        let Self { value_count, statistic_count, .. } = *self;
        Self { rows: Rows::new(value_count), value_count, statistic_count, ..Self::default() }
    }

    fn add_sample(&mut self, old: &Self) {
        for entry in (0..old.len()).step_by(THINNING) {
            let mut terms = [old.rows.sparse(entry), &old.first_terms].concat();
            if let Some(statistics) = self.add(old.text(entry), old.values(entry), &mut terms) {
                statistics.copy_from_slice(old.statistics(entry));
            }
        }
    }

    /// Adds an entry if it is new, and then returns the room for its statistics.
    fn add(&mut self, text: &str, dense: &[f32], terms: &mut Vec<Term>) -> Option<&mut [f32]> {
        Term::tidy(terms);
        let hash = xxh3_64_with_seed(bytemuck::cast_slice(dense), xxh3_64(text.as_bytes()));
        if !self.seen.insert(xxh3_64_with_seed(bytemuck::cast_slice(terms), hash)) {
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

    /// An entry's metric statistics.
    #[inline]
    pub fn statistics(&self, entry: usize) -> &[f32] {
        &self.statistics[entry * self.statistic_count..][..self.statistic_count]
    }

    /// Adds a multiple of them to `sum`.
    #[inline]
    pub fn add_statistics(&self, sum: &mut [f64], entry: usize, factor: f64) {
        sum.iter_mut()
            .zip(self.statistics(entry))
            .for_each(|(sum, &value)| *sum += factor * f64::from(value));
    }

    /// Each entry's statistics, put through one of a metric's scores.
    pub fn metric_scores(&self, mut score: impl FnMut(&[f64]) -> f64) -> impl Iterator<Item = f64> {
        let mut wide = vec![0.0; self.statistic_count];
        (0..self.len()).map(move |entry| {
            wide.iter_mut().zip(self.statistics(entry)).for_each(|(wide, &value)| *wide = value.into());
            score(&wide)
        })
    }

    /// Each entry's smoothed score on its own, with the sign that makes more better.
    pub fn gains(&self, metric: &dyn Metric) -> Vec<f64> {
        self.metric_scores(|statistics| metric.sign() * metric.tuning_score(statistics)).collect()
    }
}

impl AsRef<Rows> for List {
    fn as_ref(&self) -> &Rows {
        &self.rows
    }
}

fn winners(lists: &[List], point: &[f64]) -> Vec<usize> {
    lists.par_iter().with_min_len(32).map(|list| first_best(list.rows.scores(point))).collect()
}

/// The position of the first of the highest scores.
pub fn first_best(scores: impl IntoIterator<Item = f64>) -> usize {
    let keep_better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    scores.into_iter().enumerate().fold((0, f64::NEG_INFINITY), keep_better).0
}
