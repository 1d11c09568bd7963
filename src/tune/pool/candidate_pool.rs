//! The candidates of all dev sentences.

use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::{CandidateList, argmax};
use crate::lattice::Candidate;
use crate::metrics::{Metric, Scorer};
use crate::model::{Term, Weights};
use crate::text::Vocabulary;

/// Values of a feature that differ by less than this share of their size differ only by rounding.
const ROUNDING: f32 = 2e-5;
/// A pool with more sparse values than this is thinned when new lists come, so that memory stays bounded.
const MAX_SPARSE_VALUES: usize = 20_000_000;

/// The candidates of all dev sentences.
#[derive(Clone)]
pub struct Pool {
    scorer: Scorer,
    lists: Vec<CandidateList>,
    /// The lists from this one on are held out.
    first_held_out: usize,
    sparse_names: Arc<Vocabulary>,
}

impl Pool {
    /// An empty pool whose entries will have `value_count` dense feature values.
    pub fn new(scorer: &Scorer, sentences: usize, value_count: usize) -> Self {
        let lists = vec![CandidateList::new(value_count, scorer.metric().width()); sentences];
        Self { scorer: scorer.clone(), lists, first_held_out: sentences, sparse_names: Arc::default() }
    }

    /// Holds out this share of the sentences, taken from the end. At least one is left to learn from.
    pub fn holding_out(self, share: f64) -> Self {
        let sentences = self.lists.len();
        let held_out = (share * sentences as f64).ceil() as usize;
        Self { first_held_out: sentences.saturating_sub(held_out).max(1).min(sentences), ..self }
    }

    /// Lets a [batched](Metric::batching) metric score a list for each sentence in one go.
    pub fn prefetch(&self, lists: &[Vec<Candidate>]) {
        let numbered = lists.iter().enumerate();
        self.scorer.prefetch(
            numbered
                .flat_map(|(sentence, list)| list.iter().map(move |entry| (sentence, entry.text.as_str()))),
        );
    }

    /// Adds a list for each sentence, and returns how many entries were new in text or in values.
    pub fn merge(&mut self, lists: Vec<Vec<Candidate>>) -> usize {
        self.prefetch(&lists);
        let sparse_values: usize = self.lists.iter().map(|list| list.rows().all_sparse().len()).sum();
        let must_thin = sparse_values > MAX_SPARSE_VALUES;

        // Many candidates share one vocabulary of sparse names. Each vocabulary, known by its address,
        // gets one table from its ids to the pool's.
        let address = |names: &Arc<Vocabulary>| Arc::as_ptr(names).addr();
        let mut id_tables = HashMap::new();
        for names in lists.iter().flatten().filter_map(|candidate| candidate.sparse.names()) {
            id_tables
                .entry(address(names))
                .or_insert_with(|| Arc::make_mut(&mut self.sparse_names).absorb(names));
        }

        let scorer = &self.scorer;
        let merge_list = |(sentence, (list, candidates)): (usize, (&mut CandidateList, Vec<Candidate>))| {
            let old_entries = must_thin.then(|| list.take());
            let size_before = list.len();
            let mut dense = Vec::new();
            let mut terms = Vec::new();
            for Candidate { text, values, sparse, .. } in candidates {
                dense.clear();
                // Adding zero turns -0 into 0, so that equal values have equal hashes.
                dense.extend(values.iter().map(|&value| value as f32 + 0.0));
                dense.resize(list.value_count(), 0.0);
                let ids = sparse.names().map_or(&[][..], |names| &id_tables[&address(names)]);
                terms.clear();
                terms.extend(sparse.terms().iter().map(|&term| Term { id: ids[term.id as usize], ..term }));
                if let Some(statistics) = list.add(&text, &dense, &mut terms) {
                    scorer.statistics(sentence, &text, statistics);
                }
            }
            let added = list.len() - size_before;
            if let Some(old_entries) = old_entries {
                list.add_sample_of(&old_entries);
            }
            added
        };
        self.lists.par_iter_mut().zip(lists).enumerate().map(merge_list).sum()
    }

    /// The same entries under another metric. `fill` is given a sentence and an entry, and writes the
    /// entry's statistics.
    pub(in crate::tune) fn rescored(&self, scorer: &Scorer, fill: impl Fn(usize, usize, &mut [f32])) -> Self {
        let mut lists = self.lists.clone();
        for (sentence, list) in lists.iter_mut().enumerate() {
            list.replace_statistics(scorer.metric().width(), |entry, statistics| {
                fill(sentence, entry, statistics)
            });
        }
        Self {
            scorer: scorer.clone(),
            lists,
            first_held_out: self.first_held_out,
            sparse_names: self.sparse_names.clone(),
        }
    }

    /// The lists to learn from, by sentence.
    pub fn lists(&self) -> &[CandidateList] {
        &self.lists[..self.first_held_out]
    }

    /// The lists of the held-out sentences, which follow the others.
    pub fn held_out(&self) -> &[CandidateList] {
        &self.lists[self.first_held_out..]
    }

    /// The list of any sentence, held out or not.
    pub fn list(&self, sentence: usize) -> &CandidateList {
        &self.lists[sentence]
    }

    /// The number of sentences, held out or not.
    pub fn sentence_count(&self) -> usize {
        self.lists.len()
    }

    /// The number of entries in all lists.
    pub fn size(&self) -> usize {
        self.lists.iter().map(CandidateList::len).sum()
    }

    /// The scorer that computes the entries' statistics.
    pub fn scorer(&self) -> &Scorer {
        &self.scorer
    }

    /// The metric whose statistics the entries hold.
    pub fn metric(&self) -> &dyn Metric {
        self.scorer().metric()
    }

    /// The names of the sparse features that any entry has.
    pub fn sparse_names(&self) -> &Arc<Vocabulary> {
        &self.sparse_names
    }

    /// The weights as a point: the dense ones, and then the sparse ones as this pool numbers them.
    pub fn point(&self, weights: &Weights) -> Vec<f64> {
        [&weights.values, weights.sparse.numbered_as(&self.sparse_names).values()].concat()
    }

    /// The *winner* of each sentence: the entry with the highest model score under these weights.
    pub fn winners(&self, weights: &Weights) -> Vec<usize> {
        winners(self.lists(), &self.point(weights))
    }

    /// The *oracle* of each sentence: the entry with the best metric score.
    pub fn oracle(&self) -> Vec<usize> {
        self.lists().par_iter().map(|list| list.oracle(self.metric())).collect()
    }

    /// The summed statistics of one entry of each sentence.
    pub fn sum_statistics(&self, entries: &[usize]) -> Vec<f64> {
        self.sum_over(self.lists(), entries)
    }

    fn sum_over(&self, lists: &[CandidateList], entries: &[usize]) -> Vec<f64> {
        let mut sum = vec![0.0; self.metric().width()];
        for (list, &entry) in lists.iter().zip(entries) {
            list.add_statistics(&mut sum, entry, 1.0);
        }
        sum
    }

    /// The corpus score of the winners under these weights.
    pub fn score(&self, weights: &Weights) -> f64 {
        self.score_of(self.lists(), &self.point(weights))
    }

    /// The corpus score of the winners of some lists at a [`point`](Self::point).
    pub fn score_of(&self, lists: &[CandidateList], point: &[f64]) -> f64 {
        self.metric().score(&self.sum_over(lists, &winners(lists, point)))
    }

    /// Whether all entries of each sentence have the same metric score, so that there is nothing to learn.
    pub fn is_flat(&self) -> bool {
        self.lists().iter().all(|list| {
            let mut scores = list.metric_scores(|statistics| self.metric().sentence_score(statistics));
            scores.next().is_none_or(|first| scores.all(|score| score == first))
        })
    }

    /// Whether a dense feature value tells any two entries of a sentence apart.
    pub fn varies(&self, column: usize) -> bool {
        let differs = |value: f32, first: f32| (value - first).abs() > ROUNDING * first.abs().max(1e-3);
        self.lists().iter().any(|list| {
            (1..list.len()).any(|entry| differs(list.values(entry)[column], list.values(0)[column]))
        })
    }

    /// For each sparse feature, the number of sentences in which it tells two entries apart.
    pub fn sparse_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.sparse_names.len()];
        let mut last_counted_in = vec![usize::MAX; counts.len()];
        for (sentence, list) in self.lists().iter().enumerate() {
            for term in list.rows().all_sparse() {
                let feature = term.id as usize;
                counts[feature] += u32::from(last_counted_in[feature] != sentence);
                last_counted_in[feature] = sentence;
            }
        }
        counts
    }
}

fn winners(lists: &[CandidateList], point: &[f64]) -> Vec<usize> {
    lists.par_iter().with_min_len(32).map(|list| argmax(list.rows().scores(point))).collect()
}
