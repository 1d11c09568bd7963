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

use super::{Capability, Optimizer, Task, exhibits, lbfgs};
use crate::error::Result;
use crate::tune::restraint::Penalty;
use crate::tune::{List, Rows, first_best, log_odds_loss, total_loss};

/// Draws for each pair that is wanted.
const PATIENCE: usize = 100;
/// A uniform share, raised to this power, picks a rank. The order at the top of a list matters most.
const FOCUS: i32 = 3;
/// A candidate with more than this many times the characters of its sentence's best one is a monster.
const MONSTROUS: usize = 2;

/// Pairwise ranking optimisation (Hopkins and May 2011).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pro {
    /// Pairs per sentence.
    pub pairs: u16,
    /// The points by which a pair's metric scores must differ.
    pub least_difference: f64,
    /// The share of the new weights when they are mixed with the old.
    pub interpolation: f64,
}

impl Pro {
    pub(super) const NAME: &str = "pro";
}

impl Default for Pro {
    fn default() -> Self {
        Self { pairs: 50, least_difference: 5.0, interpolation: 0.5 }
    }
}

impl Optimizer for Pro {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let sentences = (0..task.pool.lists().len()).into_par_iter();
        let sampled: Vec<_> = sentences.map(|sentence| self.sample(task, sentence)).collect();
        // A row is a better candidate's values less a worse one's.
        let differences = |(sentence, list): (usize, &List)| {
            let mut rows = Rows::new(task.weights.values.len());
            sampled[sentence].iter().for_each(|&pair| rows.push_difference(list.rows(), pair));
            rows
        };
        let pairs: Vec<_> = task.pool.lists().par_iter().enumerate().map(differences).collect();
        let objective = |point: &[f64]| total_loss(&pairs, point, |_, margins| loss(margins));
        let fitted =
            lbfgs::minimize(task, &vec![0.0; task.free.len()], 50, Penalty::new(task, 100.0), &objective);
        exhibits::show_pairs(task, &sampled, &fitted);
        Ok(fitted)
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights]
    }

    fn step_size(&self) -> f64 {
        self.interpolation
    }

    fn validate(&self) -> std::result::Result<(), String> {
        (self.pairs == 0).then(|| "`pairs` must be above 0".into()).map_or(Ok(()), Err)
    }
}

impl Pro {
    /// Pairs of a sentence's entries, the better first.
    fn sample(&self, task: &Task, sentence: usize) -> Vec<[usize; 2]> {
        let list = &task.pool.lists()[sentence];
        let gains = list.gains(task.pool.metric());
        let longest = MONSTROUS * list.text(first_best(gains.iter().copied())).len().max(8);
        let mut entries: Vec<usize> =
            (0..list.len()).filter(|&entry| list.text(entry).len() <= longest).collect();
        let scores = list.rows().scores(&task.point);
        entries.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));

        let mut random = task.random(sentence);
        let mut draw = |()| entries[(random.random::<f64>().powi(FOCUS) * entries.len() as f64) as usize];
        let draws = (0..PATIENCE * usize::from(self.pairs)).map(|_| [(); 2].map(&mut draw));
        let telling = draws.filter(|&[a, b]| (gains[a] - gains[b]).abs() > self.least_difference.max(0.0));
        telling
            .map(|[a, b]| if gains[a] > gains[b] { [a, b] } else { [b, a] })
            .take(self.pairs.into())
            .collect()
    }
}

pub(super) fn loss(margins: &mut [f64]) -> f64 {
    let of_pair = |margin: &mut f64| {
        let loss;
        (loss, *margin) = log_odds_loss(*margin);
        loss
    };
    margins.iter_mut().map(of_pair).sum()
}
