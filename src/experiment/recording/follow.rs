//! Tells the observer what each stage of the loop does to one sentence.

use std::sync::{Mutex, OnceLock};

use crate::experiment::Dataset;
use crate::lattice::Candidate;
use crate::model::{SparseValues, Weights};
use crate::records::{Event, Followed, Observer, Ranked};
use crate::tune::{List, LoopEvent, Pool, first_best};

const RANKS_SHOWN: usize = 5;

pub(super) struct Follower<'a> {
    dev: &'a Dataset,
    sentence: usize,
    observer: &'a dyn Observer,
    memory: Mutex<Memory>,
    /// The pool keeps sparse values less these, the first entry's.
    first: OnceLock<SparseValues>,
}

#[derive(Default)]
struct Memory {
    weights: Weights,
    entries: usize,
}

impl<'a> Follower<'a> {
    pub fn new(dev: &'a Dataset, sentence: usize, observer: &'a dyn Observer) -> Self {
        Self { dev, sentence, observer, memory: Mutex::default(), first: OnceLock::new() }
    }

    pub fn watch(&self, moment: &LoopEvent) {
        let Ok(mut memory) = self.memory.lock() else { return };
        let labels;
        let followed = match *moment {
            LoopEvent::Decoded { trial, lists } => {
                self.first.get_or_init(|| lists[self.sentence][0].sparse.clone());
                memory.weights = trial.weights.clone();
                Followed::Decoded {
                    iteration: trial.after + 1,
                    score: trial.score,
                    line: self.sentence + 1,
                    source: &self.dev.source[self.sentence],
                    references: &self.dev.references[self.sentence],
                    best: self.top(&lists[self.sentence]),
                }
            }
            LoopEvent::Merged(pool) => {
                let list = pool.list(self.sentence);
                Followed::Merged {
                    entries: [std::mem::replace(&mut memory.entries, list.len()), list.len()],
                    pool_size: pool.size(),
                    oracle: self.ranked(
                        list,
                        list.oracle(pool.metric()),
                        &self.totals(pool, &memory.weights),
                    ),
                }
            }
            LoopEvent::Optimised { pool, start, next } => {
                let list = pool.list(self.sentence);
                let [old, new] = [start, next].map(|weights| self.totals(pool, weights));
                labels = start.labels();
                let moves = start.values.iter().zip(&next.values).map(|(&old, &new)| [old, new]);
                let changes = labels.iter().map(String::as_str).zip(moves);
                Followed::Optimised {
                    changes: changes.filter(|(_, [old, new])| old != new).collect(),
                    scores: [start, next].map(|weights| pool.score(weights)),
                    // Both are ranked by the old weights, which shows how far the new winner has risen.
                    winners: [&old, &new].map(|totals| self.ranked(list, first_best(totals.clone()), &old)),
                }
            }
        };
        self.observer.notify(&Event::Followed(&followed));
    }

    fn top<'l>(&self, list: &'l [Candidate]) -> Vec<Ranked<'l>> {
        let ranked = |(rank, it): (usize, &'l Candidate)| self.judged(rank, &it.text, it.score);
        (1..=RANKS_SHOWN).zip(list).map(ranked).collect()
    }

    fn totals(&self, pool: &Pool, weights: &Weights) -> Vec<f64> {
        let shared = self.first.get().map_or(0.0, |first| weights.sparse.dot(first.iter()));
        pool.list(self.sentence)
            .rows()
            .scores(&pool.point(weights))
            .iter()
            .map(|score| score + shared)
            .collect()
    }

    fn ranked<'l>(&self, list: &'l List, entry: usize, totals: &[f64]) -> Ranked<'l> {
        let ahead = totals.iter().filter(|&&other| other > totals[entry]).count();
        self.judged(ahead + 1, list.text(entry), totals[entry])
    }

    fn judged<'l>(&self, rank: usize, text: &'l str, model_score: f64) -> Ranked<'l> {
        Ranked { rank, text, model_score, metric_score: self.dev.scorer.sentence_score(self.sentence, text) }
    }
}
