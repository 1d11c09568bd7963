//! Pairwise ranking optimisation (Hopkins and May 2011): sample pairs of one sentence's candidates, and
//! learn by logistic regression which of two is better.
//!
//! The published method has two problems with length, and this one differs in both. First, it shortens the
//! output, because sentence-level BLEU is smoothed in its precisions only. Here the metric's tuning score
//! smooths the brevity penalty too (Nakov, Guzmán and Vogel 2012). Second, it keeps the pairs that differ
//! most, and so learns mostly from very long candidates, or "monsters". Here those are left out, and pairs
//! are kept in the order in which they are drawn (Nakov, Guzmán and Vogel 2013).

use rand::RngExt;
use rayon::prelude::*;
use serde::Deserialize;

use super::shared::lbfgs;
use super::shared::trace::{self, RankedPair};
use crate::error::Result;
use crate::tune::learning::Penalty;
use crate::tune::loss::{LogisticLoss, total_loss};
use crate::tune::{CandidateList, Capability, Optimizer, Rows, Task, argmax};

/// Sampling gives up after this many draws for each pair that is wanted.
const DRAWS_PER_PAIR: usize = 100;
/// A uniform number from 0 to 1, raised to this power, picks a rank. That favours the top of a list, where
/// the order matters most.
const RANK_EXPONENT: i32 = 3;
/// A candidate that is more than this many times as long as its sentence's oracle is left out.
const MAX_LENGTH_RATIO: usize = 2;

/// Pairwise ranking optimisation (Hopkins and May 2011).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pro {
    /// The number of pairs to sample for each sentence.
    pub pairs: u16,
    /// The metric scores of a pair must differ by more than this many points.
    pub least_difference: f64,
    /// The share of the new weights when the loop mixes them with the old ones.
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
        // A row is a better candidate's values minus a worse one's.
        let differences = |(sentence, list): (usize, &CandidateList)| {
            let mut rows = Rows::new(task.dense_count());
            for pair in &sampled[sentence] {
                rows.push_difference(list.rows(), pair.better, pair.worse);
            }
            rows
        };
        let pairs: Vec<_> = task.pool.lists().par_iter().enumerate().map(differences).collect();
        let objective = |point: &[f64]| total_loss(&pairs, point, |_, margins| loss(margins));
        let fitted =
            lbfgs::minimize(task, &vec![0.0; task.free.len()], 50, Penalty::new(task, 100.0), &objective)?;
        trace::report_pairs(task, &sampled, &fitted);
        Ok(fitted)
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights]
    }

    fn step_size(&self) -> f64 {
        self.interpolation
    }

    fn validate(&self) -> std::result::Result<(), String> {
        if self.pairs == 0 {
            return Err("`pairs` must be above 0".into());
        }
        Ok(())
    }
}

impl Pro {
    /// Draws pairs of a sentence's entries whose metric scores differ enough.
    fn sample(&self, task: &Task, sentence: usize) -> Vec<RankedPair> {
        let list = &task.pool.lists()[sentence];
        let gains = list.gains(task.pool.metric());
        let longest = MAX_LENGTH_RATIO * list.text(argmax(gains.iter().copied())).len().max(8);
        let mut entries: Vec<usize> =
            (0..list.len()).filter(|&entry| list.text(entry).len() <= longest).collect();
        let scores = list.rows().scores(&task.point);
        entries.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));

        let mut random = task.random(sentence);
        let mut draw =
            || entries[(random.random::<f64>().powi(RANK_EXPONENT) * entries.len() as f64) as usize];
        let wanted = usize::from(self.pairs);
        let mut pairs = Vec::new();
        for _ in 0..DRAWS_PER_PAIR * wanted {
            let first = draw();
            let second = draw();
            if (gains[first] - gains[second]).abs() > self.least_difference.max(0.0) {
                pairs.push(if gains[first] > gains[second] {
                    RankedPair { better: first, worse: second }
                } else {
                    RankedPair { better: second, worse: first }
                });
            }
            if pairs.len() == wanted {
                break;
            }
        }
        pairs
    }
}

/// The logistic loss of a sentence's pairs. Overwrites each pair's margin with the loss's derivative.
pub(super) fn loss(margins: &mut [f64]) -> f64 {
    let pair_loss = |margin: &mut f64| {
        let LogisticLoss { loss, derivative } = LogisticLoss::at(*margin);
        *margin = derivative;
        loss
    };
    margins.iter_mut().map(pair_loss).sum()
}
