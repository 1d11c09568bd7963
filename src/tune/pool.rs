//! Every candidate seen so far, with its feature values and metric statistics.

use hashbrown::HashSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::lattice::Translation;
use crate::metrics::{Metric, Scorer};
use crate::model::Weights;
use crate::storage::Ragged;

/// Values of a feature that differ by less than this share of their size differ only by rounding.
const ROUNDING: f32 = 2e-5;

/// The candidates of all dev sentences.
pub struct Pool<'a> {
    scorer: &'a Scorer,
    lists: Vec<List>,
}

/// The candidates of one sentence, in order of arrival.
#[derive(Clone, Default)]
pub struct List {
    texts: Ragged<u8>,
    values: Vec<f32>,
    statistics: Vec<f32>,
    value_count: usize,
    statistic_count: usize,
    /// A hash of each entry's text and values.
    seen: HashSet<u64>,
}

impl<'a> Pool<'a> {
    /// An empty pool whose entries will have `value_count` feature values.
    pub fn new(scorer: &'a Scorer, sentences: usize, value_count: usize) -> Self {
        let list = List { value_count, statistic_count: scorer.metric().width(), ..List::default() };
        Self { scorer, lists: vec![list; sentences] }
    }

    /// Adds a list for each sentence, and returns how many entries were new in text or in values.
    pub fn merge(&mut self, lists: Vec<Vec<Translation>>) -> usize {
        let before = self.size();
        self.lists.par_iter_mut().zip(lists).enumerate().for_each(|(sentence, (list, new))| {
            for Translation { text, values, .. } in new {
                if let Some(statistics) = list.add(&text, &values) {
                    self.scorer.statistics(sentence, &text, statistics);
                }
            }
        });
        self.size() - before
    }

    /// The lists, by sentence.
    pub fn lists(&self) -> &[List] {
        &self.lists
    }

    /// The number of entries.
    pub fn size(&self) -> usize {
        self.lists.iter().map(List::len).sum()
    }

    /// The metric whose statistics the entries hold.
    pub fn metric(&self) -> &dyn Metric {
        self.scorer.metric()
    }

    /// The entry of each sentence that these weights prefer.
    pub fn winners(&self, weights: &Weights) -> Vec<usize> {
        self.lists.par_iter().map(|list| list.winner(weights)).collect()
    }

    /// The summed statistics of one entry of each sentence.
    pub fn sum(&self, entries: &[usize]) -> Vec<f64> {
        let mut sum = vec![0.0; self.metric().width()];
        for (list, &entry) in self.lists.iter().zip(entries) {
            sum.iter_mut().zip(list.statistics(entry)).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sum
    }

    /// The corpus score of the entries that these weights prefer.
    pub fn score(&self, weights: &Weights) -> f64 {
        self.metric().score(&self.sum(&self.winners(weights)))
    }

    /// Whether there are entries to choose between, and yet no choice changes a sentence's score.
    pub fn is_flat(&self) -> bool {
        let is_flat = |list: &List| {
            let mut scores = list.metric_scores(|statistics| self.metric().sentence_score(statistics));
            scores.next().is_none_or(|first| scores.all(|score| score == first))
        };
        self.lists.iter().all(is_flat)
    }

    /// Whether a feature value tells any two entries of a sentence apart.
    pub fn varies(&self, column: usize) -> bool {
        self.lists.iter().any(|list| {
            let differs = |value: f32, first: f32| (value - first).abs() > ROUNDING * first.abs().max(1e-3);
            (1..list.len()).any(|entry| differs(list.values(entry)[column], list.values(0)[column]))
        })
    }
}

impl List {
    /// Adds an entry if it is new, and then returns the room for its statistics.
    fn add(&mut self, text: &str, values: &[f64]) -> Option<&mut [f32]> {
        let start = self.values.len();
        // Adding zero turns -0 into 0.
        self.values.extend(values.iter().map(|&value| value as f32 + 0.0));
        self.values.resize(start + self.value_count, 0.0);
        let hash = xxh3_64_with_seed(bytemuck::cast_slice(&self.values[start..]), xxh3_64(text.as_bytes()));
        if !self.seen.insert(hash) {
            self.values.truncate(start);
            return None;
        }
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

    /// An entry's feature values.
    #[inline]
    pub fn values(&self, entry: usize) -> &[f32] {
        &self.values[entry * self.value_count..][..self.value_count]
    }

    /// An entry's metric statistics.
    #[inline]
    pub fn statistics(&self, entry: usize) -> &[f32] {
        &self.statistics[entry * self.statistic_count..][..self.statistic_count]
    }

    /// Each entry's statistics, put through one of a metric's scores.
    pub fn metric_scores(&self, mut score: impl FnMut(&[f64]) -> f64) -> impl Iterator<Item = f64> {
        let mut wide = vec![0.0; self.statistic_count];
        (0..self.len()).map(move |entry| {
            wide.iter_mut().zip(self.statistics(entry)).for_each(|(wide, &value)| *wide = value.into());
            score(&wide)
        })
    }

    /// The first entry with the highest model score.
    pub fn winner(&self, weights: &Weights) -> usize {
        first_best((0..self.len()).map(|entry| weights.dot(self.values(entry))))
    }
}

/// The position of the first of the highest scores.
pub fn first_best(scores: impl IntoIterator<Item = f64>) -> usize {
    let keep_better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    scores.into_iter().enumerate().fold((0, f64::NEG_INFINITY), keep_better).0
}
