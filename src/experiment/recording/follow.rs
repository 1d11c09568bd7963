//! Tells the observer what each stage of the tuning loop does to one sentence.

use crate::experiment::data::Dataset;
use crate::lattice::Candidate;
use crate::model::{SparseValues, Weights};
use crate::records::{Event, Followed, Observer, RankedCandidate};
use crate::tune::{CandidateList, LoopEvent, Pool, Trial, argmax};

/// How many of the sentence's best candidates are shown after decoding.
const RANKS_SHOWN: usize = 5;

/// Follows one dev sentence through the tuning loop.
pub struct SentenceTracker<'a> {
    dev: &'a Dataset,
    /// The sentence's index in the dev set.
    sentence: usize,
    max_iterations: usize,
    observer: &'a dyn Observer,
    /// The weights that were decoded last.
    weights: Weights,
    /// The number of the sentence's entries in the pool.
    entries: usize,
    /// The sparse values of the sentence's first entry. The pool subtracts them from those of every entry.
    sparse_offset: Option<SparseValues>,
}

impl<'a> SentenceTracker<'a> {
    pub fn new(dev: &'a Dataset, sentence: usize, max_iterations: usize, observer: &'a dyn Observer) -> Self {
        Self {
            dev,
            sentence,
            max_iterations,
            observer,
            weights: Weights::default(),
            entries: 0,
            sparse_offset: None,
        }
    }

    /// Tells the observer what the stage that has just ended did to the sentence.
    pub fn report(&mut self, event: &LoopEvent) {
        match *event {
            LoopEvent::Decoded { trial, lists } => self.report_decoding(trial, &lists[self.sentence]),
            LoopEvent::Merged(pool) => self.report_merge(pool),
            LoopEvent::Optimised { pool, start, next } => self.report_optimization(pool, start, next),
        }
    }

    fn report_decoding(&mut self, trial: &Trial, list: &[Candidate]) {
        self.sparse_offset.get_or_insert_with(|| list[0].sparse.clone());
        self.weights = trial.weights.clone();
        let top = (1..=RANKS_SHOWN).zip(list);
        self.observer.notify(&Event::Followed(&Followed::Decoded {
            iteration: (trial.steps_taken < self.max_iterations).then_some(trial.steps_taken + 1),
            score: trial.score,
            line: self.sentence + 1,
            source: &self.dev.source[self.sentence],
            references: &self.dev.references[self.sentence],
            best: top.map(|(rank, candidate)| self.scored(rank, &candidate.text, candidate.score)).collect(),
        }));
    }

    fn report_merge(&mut self, pool: &Pool) {
        let list = pool.list(self.sentence);
        let scores = self.model_scores(pool, &self.weights);
        self.observer.notify(&Event::Followed(&Followed::Merged {
            entries: [self.entries, list.len()],
            pool_size: pool.size(),
            oracle: self.ranked(list, list.oracle(pool.metric()), &scores),
        }));
        self.entries = list.len();
    }

    fn report_optimization(&self, pool: &Pool, start: &Weights, next: &Weights) {
        let labels = start.labels();
        let mut changes = Vec::new();
        for (label, (&old, &new)) in labels.iter().zip(start.values.iter().zip(&next.values)) {
            if old != new {
                changes.push((label.as_str(), [old, new]));
            }
        }
        // Both winners are ranked by the old weights, which shows how far the new winner has risen.
        let list = pool.list(self.sentence);
        let old_scores = self.model_scores(pool, start);
        let old_winner = self.ranked(list, argmax(old_scores.clone()), &old_scores);
        let new_winner = self.ranked(list, argmax(self.model_scores(pool, next)), &old_scores);
        self.observer.notify(&Event::Followed(&Followed::Optimised {
            changes,
            scores: [pool.score(start), pool.score(next)],
            winners: [old_winner, new_winner],
        }));
    }

    /// The model score of each of the sentence's entries in the pool.
    fn model_scores(&self, pool: &Pool, weights: &Weights) -> Vec<f64> {
        let offset = self.sparse_offset.as_ref().map_or(0.0, |values| weights.sparse.dot(values.iter()));
        let scores = pool.list(self.sentence).rows().scores(&pool.point(weights));
        scores.iter().map(|score| score + offset).collect()
    }

    /// An entry of the pool, with the rank that it has under `model_scores`.
    fn ranked<'list>(
        &self,
        list: &'list CandidateList,
        entry: usize,
        model_scores: &[f64],
    ) -> RankedCandidate<'list> {
        let ahead = model_scores.iter().filter(|&&other| other > model_scores[entry]).count();
        self.scored(ahead + 1, list.text(entry), model_scores[entry])
    }

    /// A candidate, with its score under the metric.
    fn scored<'text>(&self, rank: usize, text: &'text str, model_score: f64) -> RankedCandidate<'text> {
        RankedCandidate {
            rank,
            text,
            model_score,
            metric_score: self.dev.scorer.sentence_score(self.sentence, text),
        }
    }
}
