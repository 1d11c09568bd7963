//! Reports samples of an optimizer's work to the observer, cut down to a size that can be drawn.

use std::collections::BTreeSet;

use crate::records::{Climb, ClimbMove, ClimbOutcome, Event, RankingPair, RankingPairs};
use crate::tune::{Step, Task, argmax};

/// The error surface is sampled at this many points along the whole line, and at as many around the move.
const SAMPLES: u16 = 24;
/// The same, for a move that changes the score by [`LARGE_CHANGE`] or more.
const FINE_SAMPLES: u16 = 120;
const LARGE_CHANGE: f64 = 0.3;
/// At most this many pairs are reported.
const PAIRS_SHOWN: usize = 100;

/// Keeps every move of an ascent from the task's weights.
#[derive(Default)]
pub struct ClimbTrace {
    /// The directions among the free weights.
    vectors: Vec<Vec<f64>>,
    moves: Vec<ClimbMove>,
}

impl ClimbTrace {
    /// Keeps a move by `distance` along `vector`, whose line has these `steps`.
    pub fn record(&mut self, task: &Task, vector: &[f64], steps: &[Step], distance: f64) {
        let Some(last) = steps.last() else { return };
        if distance == 0.0 || has_sparse_weights(task) {
            return;
        }
        let direction = self.vectors.iter().position(|known| known == vector).unwrap_or(self.vectors.len());
        if direction == self.vectors.len() {
            self.vectors.push(vector.to_vec());
        }
        self.moves.push(ClimbMove {
            direction,
            distance,
            before: rounded(steps[step_at(steps, 0.0)].score),
            after: rounded(steps[step_at(steps, distance)].score),
            steps: sampled_surface(steps, distance, task.pool.metric().sign()),
            end: rounded(last.to),
            step_count: steps.len(),
        });
    }

    /// The record of the climb, which reached the free weights `end`. The optimizer chose those of `proposal`.
    pub fn finish(self, task: &Task, end: &[f64], proposal: &[f64]) -> Climb {
        let score = |free: &[f64]| task.pool.score_of(task.pool.lists(), &task.point_at(free));
        let start = task.start();
        let outcome = if proposal == start {
            ClimbOutcome::Discarded
        } else if proposal == end {
            ClimbOutcome::Proposed
        } else {
            ClimbOutcome::Restart { score: score(proposal) }
        };
        Climb {
            origin: task.point.clone(),
            sentences: task.pool.lists().len(),
            metric: task.pool.metric().name(),
            sign: task.pool.metric().sign(),
            before: score(&start),
            after: score(end),
            directions: self.vectors.iter().map(|vector| task.direction(vector)).collect(),
            moves: self.moves,
            outcome,
        }
    }

    /// Sends the [finished](Self::finish) climb to the task's observer, unless there are sparse weights.
    pub fn report(self, task: &Task, end: &[f64], proposal: &[f64]) {
        if !has_sparse_weights(task) {
            task.observer.notify(&Event::Climbed(&self.finish(task, end, proposal)));
        }
    }
}

/// A climb among sparse weights is not kept, since a record holds only the dense ones.
fn has_sparse_weights(task: &Task) -> bool {
    task.point.len() != task.dense_count()
}

/// The index of the step in which a distance lies, or of the nearest one.
fn step_at(steps: &[Step], distance: f64) -> usize {
    steps.partition_point(|step| step.to <= distance).min(steps.len() - 1)
}

/// The steps at evenly spaced points of the whole line, and of the stretch from one move's length before the
/// move to as far beyond it. The best step and the steps at the move's two ends keep their true width.
fn sampled_surface(steps: &[Step], distance: f64, sign: f64) -> Vec<[f64; 2]> {
    let start = step_at(steps, 0.0);
    let taken = step_at(steps, distance);
    let best = argmax(steps.iter().map(|step| sign * step.score));
    let mut shown = BTreeSet::from([start, start + 1, taken, taken + 1, best, best + 1]);
    let is_large = (steps[taken].score - steps[start].score).abs() >= LARGE_CHANGE;
    let samples = if is_large { FINE_SAMPLES } else { SAMPLES };
    for stretch in [steps[0].from..steps[steps.len() - 1].to, -distance..2.0 * distance] {
        let spacing = (stretch.end - stretch.start) / f64::from(samples);
        shown.extend((0..=samples).map(|i| step_at(steps, stretch.start + f64::from(i) * spacing)));
    }
    let shown = shown.into_iter().filter_map(|index| steps.get(index));
    shown.map(|step| [rounded(step.from), rounded(step.score)]).collect()
}

/// Rounds to six significant digits, which keeps the stored text short.
fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// Two entries of one sentence's list, ordered by the metric.
#[derive(Clone, Copy)]
pub struct RankedPair {
    pub better: usize,
    pub worse: usize,
}

/// Reports a sample of the `pairs`, which are listed by sentence, and the free weights that were `fitted`
/// to them.
pub fn report_pairs(task: &Task, pairs: &[Vec<RankedPair>], fitted: &[f64]) {
    let point = task.point_at(fitted);
    let metric = task.pool.metric();
    let describe = |(sentence, &RankedPair { better, worse }): (usize, &RankedPair)| {
        let list = &task.pool.lists()[sentence];
        let metric_score = |entry| {
            let mut statistics = vec![0.0; metric.width()];
            list.add_statistics(&mut statistics, entry, 1.0);
            metric.tuning_score(&statistics) as f32
        };
        let sparse_score = |entry| {
            let terms = list.rows().values(entry).skip(task.dense_count());
            terms.map(|(i, value)| point[i] * value).sum::<f64>()
        };
        RankingPair {
            sparse: (sparse_score(better) - sparse_score(worse)) as f32,
            line: sentence + 1,
            texts: [better, worse].map(|entry| list.text(entry).into()),
            scores: [better, worse].map(metric_score),
            difference: list.values(better).iter().zip(list.values(worse)).map(|(a, b)| a - b).collect(),
        }
    };
    let count: usize = pairs.iter().map(Vec::len).sum();
    let all =
        pairs.iter().enumerate().flat_map(|(sentence, pairs)| pairs.iter().map(move |pair| (sentence, pair)));
    let sample = all.step_by(count.div_ceil(PAIRS_SHOWN).max(1)).map(describe).collect();
    let fitted = point[..task.dense_count()].to_vec();
    task.observer.notify(&Event::PairsFitted(&RankingPairs { count, fitted, sample }));
}
