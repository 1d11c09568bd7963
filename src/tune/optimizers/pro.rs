//! Pairwise ranking optimisation (Hopkins and May 2011): sample pairs of one sentence's candidates, and
//! learn by logistic regression which of two is better.
//!
//! The paper's form has the settings `sampling: uniform`, `smooth_brevity: false`, `interpolation: 0.1` and
//! `fit_length: false`. The defaults differ from it in these ways:
//!
//! - The paper draws candidates uniformly. Here they are drawn mostly from the top of the list.
//! - It keeps the pairs that differ most, and so learns mostly from very long candidates, or "monsters". Here
//!   those are left out, and pairs are kept as they are drawn (Nakov, Guzmán and Vogel 2013).
//! - Its BLEU+1 is smoothed in the precisions only, which shortens the output. Here the brevity penalty is
//!   smoothed too (Nakov, Guzmán and Vogel 2012), and a line search then fits the length.

use rand::RngExt;
use rayon::prelude::*;
use serde::Deserialize;

use super::shared::lbfgs;
use super::shared::trace::{self, RankedPair};
use crate::error::Result;
use crate::tune::learning::Penalty;
use crate::tune::loss::{LogisticLoss, total_loss};
use crate::tune::{CandidateList, Capability, Optimizer, Rows, Task, argmax};

/// The most draws for each pair that is wanted. For 50 pairs, that makes the paper's 5,000.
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
    /// How pairs are drawn, and which are kept.
    pub sampling: Sampling,
    /// Whether sentence-level BLEU is smoothed in its brevity penalty as well as in its precisions.
    pub smooth_brevity: bool,
}

/// A way to choose the pairs that [`Pro`] learns from.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sampling {
    /// Draw mostly from the top of the list, leave out very long candidates, and keep the first pairs.
    Top,
    /// Draw uniformly from the whole list, and keep the pairs that differ most, as Hopkins and May do.
    Uniform,
}

impl Pro {
    pub(super) const NAME: &str = "pro";
}

impl Default for Pro {
    fn default() -> Self {
        Self {
            pairs: 50,
            least_difference: 5.0,
            interpolation: 0.5,
            sampling: Sampling::Top,
            smooth_brevity: true,
        }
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
    pub(super) fn sample(&self, task: &Task, sentence: usize) -> Vec<RankedPair> {
        let list = &task.pool.lists()[sentence];
        let metric = task.pool.metric();
        let gains = if self.smooth_brevity {
            list.gains(metric)
        } else {
            list.metric_scores(|statistics| metric.sign() * metric.uncorrected_tuning_score(statistics))
                .collect()
        };
        let wanted = usize::from(self.pairs);
        let mut random = task.random(sentence);
        match self.sampling {
            Sampling::Top => {
                let entries = ranked_without_monsters(list, &gains, &task.point);
                let draw =
                    || entries[(random.random::<f64>().powi(RANK_EXPONENT) * entries.len() as f64) as usize];
                self.draw_pairs(&gains, draw).take(wanted).collect()
            }
            Sampling::Uniform => {
                let mut pairs: Vec<_> =
                    self.draw_pairs(&gains, || random.random_range(0..list.len())).collect();
                let difference = |pair: &RankedPair| gains[pair.better] - gains[pair.worse];
                pairs.sort_by(|a, b| difference(b).total_cmp(&difference(a)));
                pairs.truncate(wanted);
                pairs.shrink_to_fit();
                pairs
            }
        }
    }

    /// Draws two entries at a time, and yields those pairs whose gains differ by more than the threshold.
    fn draw_pairs(&self, gains: &[f64], mut draw: impl FnMut() -> usize) -> impl Iterator<Item = RankedPair> {
        let draw_pair = move |_| {
            let first = draw();
            let second = draw();
            if gains[first] > gains[second] {
                RankedPair { better: first, worse: second }
            } else {
                RankedPair { better: second, worse: first }
            }
        };
        let pairs = (0..DRAWS_PER_PAIR * usize::from(self.pairs)).map(draw_pair);
        pairs.filter(|pair| gains[pair.better] - gains[pair.worse] > self.least_difference.max(0.0))
    }
}

/// The entries that are not far longer than the oracle, from the highest model score to the lowest.
fn ranked_without_monsters(list: &CandidateList, gains: &[f64], point: &[f64]) -> Vec<usize> {
    let longest = MAX_LENGTH_RATIO * list.text(argmax(gains.iter().copied())).len().max(8);
    let mut entries: Vec<usize> =
        (0..list.len()).filter(|&entry| list.text(entry).len() <= longest).collect();
    let scores = list.rows().scores(point);
    entries.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    entries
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
