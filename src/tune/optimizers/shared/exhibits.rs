//! Pieces of an optimizer's work, cut to a size that can be drawn, for whoever observes it.

use crate::records::{Event, LineSearch, Pair, Pairs};
use crate::tune::Step;
use crate::tune::Task;

/// A drawing tells apart about this many steps.
const STEPS_SHOWN: f64 = 400.0;
const PAIRS_SHOWN: usize = 100;

/// The line search that has gained most so far. One along a single weight, which is easier to follow, goes first.
#[derive(Default)]
pub struct BestLineSearch(Option<LineSearch>);

impl BestLineSearch {
    /// Takes note of a move by `distance` over the `steps` from `point` along `vector`. Those two hold free weights.
    /// A search among sparse weights is passed over, since a record has only the dense ones.
    pub fn offer(&mut self, task: &Task, [point, vector]: [&[f64]; 2], steps: &[Step], distance: f64) {
        let step_at = |at| {
            steps.iter().find(|step| step.to > at).filter(|_| task.point.len() == task.weights.values.len())
        };
        let (Some(here), Some(taken)) = (step_at(0.0), step_at(distance)) else { return };
        let merit = |direction: &[f64], before: f64, after: f64| {
            let gain = task.pool.metric().sign() * (after - before);
            (gain > 0.0, direction.iter().filter(|&&along| along != 0.0).count() == 1, gain)
        };
        let best = self.0.as_ref().map_or((false, true, 0.0), |it| merit(&it.direction, it.before, it.after));
        if merit(vector, here.score, taken.score) <= best {
            return;
        }
        let end = steps[steps.len() - 1].to;
        let bin = |at: f64| (at / (end - steps[0].from) * STEPS_SHOWN).floor();
        let is_shown = |step: &&Step| {
            bin(step.from) != bin(step.to) || [steps[0].from, here.from, taken.from].contains(&step.from)
        };
        self.0 = Some(LineSearch {
            origin: task.point_at(point),
            direction: task.direction(vector),
            steps: steps.iter().filter(is_shown).map(|step| [step.from, step.score]).collect(),
            end,
            step_count: steps.len(),
            distance,
            before: here.score,
            after: taken.score,
        });
    }

    pub fn show(&self, task: &Task) {
        self.0.iter().for_each(|search| task.observer.notify(&Event::LineSearched(search)));
    }
}

/// Shows some of the pairs to which the free weights were `fitted`: by sentence, and each with its better entry first.
pub fn show_pairs(task: &Task, pairs: &[Vec<[usize; 2]>], fitted: &[f64]) {
    let (point, width) = (task.point_at(fitted), task.weights.values.len());
    let describe = |(sentence, entries): (usize, [usize; 2])| {
        let list = &task.pool.lists()[sentence];
        let [better, worse] = entries.map(|entry| list.values(entry));
        let score = |entry| {
            let mut statistics = vec![0.0; task.pool.metric().width()];
            list.add_statistics(&mut statistics, entry, 1.0);
            task.pool.metric().tuning_score(&statistics) as f32
        };
        let sparse = |entry| {
            let terms = list.rows().values(entry).skip(width);
            terms.map(|(i, value)| point[i] * value).sum::<f64>()
        };
        Pair {
            sparse: (sparse(entries[0]) - sparse(entries[1])) as f32,
            line: sentence + 1,
            texts: entries.map(|entry| list.text(entry).into()),
            scores: entries.map(score),
            difference: better.iter().zip(worse).map(|(better, worse)| better - worse).collect(),
        }
    };
    let count: usize = pairs.iter().map(Vec::len).sum();
    let all =
        pairs.iter().enumerate().flat_map(|(sentence, pairs)| pairs.iter().map(move |&it| (sentence, it)));
    let sample = all.step_by(count.div_ceil(PAIRS_SHOWN).max(1)).map(describe).collect();
    task.observer.notify(&Event::PairsFitted(&Pairs { count, fitted: point[..width].to_vec(), sample }));
}
