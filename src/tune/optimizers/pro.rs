//! Pairwise ranking optimisation (Hopkins and May 2011): sample pairs of one sentence's candidates, and
//! learn by logistic regression which of two is better.
//!
//! As published it has two faults of length. It shortens the output, since sentence-level BLEU is smoothed in
//! its precisions only; the metric's tuning score smooths the brevity penalty too (Nakov, Guzmán and Vogel
//! 2012). And it learns mostly from monstrously long candidates, which make the pairs that differ most;
//! here they are left out, and pairs are kept as they are drawn (Nakov, Guzmán and Vogel 2013).

use rand::RngExt;
use rayon::prelude::*;
use serde::Deserialize;

use super::{Optimizer, Task, lbfgs};
use crate::error::Result;
use crate::tune::first_best;

/// Draws for each pair that is wanted.
const PATIENCE: usize = 100;
/// A candidate with more than this many times the characters of its sentence's best one is a monster.
const MONSTROUS: usize = 2;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Pro {
    /// Pairs per sentence.
    pairs: u16,
    /// The points by which a pair's metric scores must differ.
    least_difference: f64,
    /// The strength of the L2 penalty.
    l2: f64,
    /// The share of the new weights when they are mixed with the old.
    interpolation: f64,
}

impl Default for Pro {
    fn default() -> Self {
        Self { pairs: 50, least_difference: 5.0, l2: 1.0, interpolation: 0.5 }
    }
}

/// A better candidate's values less a worse one's.
struct Difference {
    free: Vec<f64>,
    /// What the other weights make of the rest.
    fixed: f64,
}

impl Optimizer for Pro {
    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let fixed = task.with_free(&vec![0.0; task.free.len()]);
        let differences = |sentence: usize| {
            let (list, fixed) = (&task.pool.lists()[sentence], &fixed);
            self.sample(task, sentence).into_iter().map(move |pair| {
                let [better, worse] = pair.map(|entry| list.values(entry));
                let free = task.free.iter().map(|&i| f64::from(better[i]) - f64::from(worse[i])).collect();
                Difference { free, fixed: fixed.dot(better) - fixed.dot(worse) }
            })
        };
        let pairs: Vec<_> = (0..task.pool.lists().len()).into_par_iter().flat_map_iter(differences).collect();
        Ok(lbfgs::minimize(vec![0.0; task.free.len()], 50, |weights| self.loss(&pairs, weights)))
    }

    fn step_size(&self) -> f64 {
        self.interpolation
    }

    fn objection(&self) -> Option<String> {
        let is_sound =
            self.interpolation > 0.0 && self.interpolation <= 1.0 && self.l2 >= 0.0 && self.pairs > 0;
        (!is_sound).then(|| {
            "`interpolation` must be above 0 and at most 1, `pairs` above 0, and `l2` at least 0".into()
        })
    }
}

impl Pro {
    /// Pairs of a sentence's entries, the better first.
    fn sample(&self, task: &Task, sentence: usize) -> Vec<[usize; 2]> {
        let (list, metric) = (&task.pool.lists()[sentence], task.pool.metric());
        let gains: Vec<f64> =
            list.metric_scores(|statistics| metric.sign() * metric.tuning_score(statistics)).collect();
        let longest = MONSTROUS * list.text(first_best(gains.iter().copied())).len().max(8);
        let entries: Vec<usize> =
            (0..list.len()).filter(|&entry| list.text(entry).len() <= longest).collect();

        let mut random = task.random(sentence);
        let draws = (0..PATIENCE * usize::from(self.pairs))
            .map(|_| [(); 2].map(|()| entries[random.random_range(0..entries.len())]));
        let telling = draws.filter(|&[a, b]| (gains[a] - gains[b]).abs() > self.least_difference.max(0.0));
        telling
            .map(|[a, b]| if gains[a] > gains[b] { [a, b] } else { [b, a] })
            .take(self.pairs.into())
            .collect()
    }

    /// The penalised log loss per pair, and its gradient.
    fn loss(&self, pairs: &[Difference], weights: &[f64]) -> (f64, Vec<f64>) {
        let of_chunk = |chunk: &[Difference]| {
            let (mut loss, mut gradient) = (0.0, vec![0.0; weights.len()]);
            for Difference { free, fixed } in chunk {
                let margin =
                    fixed + free.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>();
                let odds = (-margin.abs()).exp();
                loss += odds.ln_1p() + (-margin).max(0.0);
                let doubt = if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds);
                gradient.iter_mut().zip(free).for_each(|(sum, value)| *sum -= doubt * value);
            }
            (loss, gradient)
        };
        let mut loss = self.l2 / 2.0 * weights.iter().map(|weight| weight * weight).sum::<f64>();
        let mut gradient: Vec<f64> = weights.iter().map(|weight| self.l2 * weight).collect();
        for (more_loss, more_gradient) in pairs.par_chunks(4096).map(of_chunk).collect::<Vec<_>>() {
            loss += more_loss;
            gradient.iter_mut().zip(more_gradient).for_each(|(sum, value)| *sum += value);
        }
        let count = pairs.len().max(1) as f64;
        (loss / count, gradient.into_iter().map(|value| value / count).collect())
    }
}
