//! Reports samples of an optimizer's work to the observer, cut down to a size that can be drawn.

use super::coordinate_ascent::SearchLine;
use crate::records::{Event, LineSearch, RankingPair, RankingPairs};
use crate::tune::{Step, Task};

/// A drawing can tell apart about this many steps of a line search.
const STEPS_SHOWN: f64 = 400.0;
/// At most this many pairs are reported.
const PAIRS_SHOWN: usize = 100;

/// Keeps the one line search of an ascent that is most worth showing.
#[derive(Default)]
pub struct LineSearchTrace {
    best: Option<LineSearch>,
}

/// How much a line search is worth showing. The fields are compared in order.
#[derive(PartialEq, PartialOrd)]
struct Interest {
    has_gained: bool,
    /// A search along a single weight is easier to follow.
    is_along_one_weight: bool,
    gain: f64,
}

impl Interest {
    /// Any line search that gains is above this, and no other.
    const NONE: Self = Self { has_gained: false, is_along_one_weight: true, gain: 0.0 };

    fn new(direction: &[f64], gain: f64) -> Self {
        let moved_weights = direction.iter().filter(|&&component| component != 0.0).count();
        Self { has_gained: gain > 0.0, is_along_one_weight: moved_weights == 1, gain }
    }
}

impl LineSearchTrace {
    /// Considers a move by `distance` over the `steps` of a line.
    ///
    /// If there are sparse weights, nothing is kept, since a record holds only the dense ones.
    pub fn record(&mut self, task: &Task, line: SearchLine, steps: &[Step], distance: f64) {
        if task.point.len() != task.dense_count() {
            return;
        }
        let step_at = |distance| steps.iter().find(|step| step.to > distance);
        let Some(start) = step_at(0.0) else { return };
        let Some(taken) = step_at(distance) else { return };
        let sign = task.pool.metric().sign();
        let to_beat = match &self.best {
            Some(best) => Interest::new(&best.direction, sign * (best.after - best.before)),
            None => Interest::NONE,
        };
        if Interest::new(line.vector, sign * (taken.score - start.score)) <= to_beat {
            return;
        }
        let end = steps[steps.len() - 1].to;
        let bin = |distance: f64| (distance / (end - steps[0].from) * STEPS_SHOWN).floor();
        let is_shown = |step: &&Step| {
            bin(step.from) != bin(step.to) || [steps[0].from, start.from, taken.from].contains(&step.from)
        };
        self.best = Some(LineSearch {
            origin: task.point_at(line.origin),
            direction: task.direction(line.vector),
            steps: steps.iter().filter(is_shown).map(|step| [step.from, step.score]).collect(),
            end,
            step_count: steps.len(),
            distance,
            before: start.score,
            after: taken.score,
        });
    }

    /// Sends the line search that was kept to the task's observer.
    pub fn report(&self, task: &Task) {
        if let Some(search) = &self.best {
            task.observer.notify(&Event::LineSearched(search));
        }
    }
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
