//! What a learner minimises. Beside the metric there are four losses, which ask only how a sentence's
//! *correct* candidates stand among the others. A candidate's probability is proportional to `exp(score)`.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{List, Pool, first_best};
use crate::io::tokens;
use crate::lattice::{log_sum, normalize};
use crate::model::Weights;
use crate::records::Losses;

/// A measure of how wrong some weights are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The run's metric, with the sign that makes less better.
    Metric,
    /// 1 if the winner is not correct.
    SentenceError,
    /// The share of the incorrect candidates that are ranked above every correct one.
    RankingError,
    /// 1 less the probability of the correct candidates.
    Likelihood,
    /// The negative logarithm of that probability.
    #[serde(rename = "log-loss")]
    Log,
}

/// What to do with a sentence none of whose candidates matches a reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unreachable {
    /// Learn nothing from it.
    Discard,
    /// Take the candidates with the best metric score as correct (Liang et al. 2006).
    #[default]
    Substitute,
    /// Learn from the point at which the search lost the reference (Collins and Roark 2004).
    Early,
}

/// Which entries of each list count as correct, held-out lists included.
pub struct Answers {
    /// By sentence, in rising order. A discarded sentence has none.
    pub correct: Vec<Vec<usize>>,
    /// The number of sentences to learn from in which no entry matches a reference.
    pub unreachable: usize,
}

impl Answers {
    /// Finds the entries that match a reference. Where none does, `policy` decides.
    pub fn new(pool: &Pool, policy: Unreachable) -> Self {
        let of_list = |(sentence, list): (usize, &List)| {
            let references: Vec<&str> = pool.scorer().references(sentence).collect();
            let matches =
                |&entry: &usize| references.iter().any(|it| tokens(it).eq(tokens(list.text(entry))));
            // A match has the highest gain, and gains are quicker to compare than texts.
            let gains = list.gains(pool.metric());
            let top = gains.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let closest = (0..list.len()).filter(|&entry| gains[entry] == top);
            let near_top = (0..list.len()).filter(|&entry| references.len() > 1 || gains[entry] == top);
            match near_top.filter(matches).collect::<Vec<_>>() {
                none if none.is_empty() && policy != Unreachable::Discard => (closest.collect(), false),
                exact => (exact.clone(), !exact.is_empty()),
            }
        };
        let lists = pool.lists().par_iter().chain(pool.held_out());
        let (correct, reached): (_, Vec<bool>) = lists.enumerate().map(of_list).unzip();
        Self { correct, unreachable: reached[..pool.lists().len()].iter().filter(|&&it| !it).count() }
    }

    /// The mean of each loss over the sentences that are learned from and not discarded.
    pub fn losses(&self, pool: &Pool, weights: &Weights) -> Option<Losses> {
        let point = pool.point(weights);
        let [sentence_error, ranking_error, doubt, log_loss] =
            self.means(pool, &point, [Loss::SentenceError, Loss::RankingError, Loss::Likelihood, Loss::Log])?;
        Some(Losses { sentence_error, ranking_error, likelihood: 1.0 - doubt, log_loss })
    }

    pub(super) fn means<const N: usize>(
        &self,
        pool: &Pool,
        point: &[f64],
        of: [Loss; N],
    ) -> Option<[f64; N]> {
        let of_list = |(list, correct): (&List, &Vec<usize>)| {
            let scores = list.rows().scores(point);
            of.map(|loss| loss.exact(&scores, correct))
        };
        let kept = pool.lists().par_iter().zip(&self.correct).filter(|(_, correct)| !correct.is_empty());
        let all: Vec<[f64; N]> = kept.map(of_list).collect();
        let mean = |i: usize| all.iter().map(|losses| losses[i]).sum::<f64>() / all.len() as f64;
        (!all.is_empty()).then(|| std::array::from_fn(mean))
    }
}

impl Loss {
    /// The loss of one list that has correct entries. The metric has no such loss, and gives 0.
    pub fn exact(self, scores: &[f64], correct: &[usize]) -> f64 {
        match self {
            Self::Metric => 0.0,
            Self::SentenceError => f64::from(!correct.contains(&first_best(scores.iter().copied()))),
            Self::RankingError => {
                let best = best_of(correct, scores);
                let is_above = |&entry: &usize| (scores[entry], best) > (scores[best], entry);
                (0..scores.len()).filter(is_above).count() as f64
                    / (scores.len() - correct.len()).max(1) as f64
            }
            Self::Likelihood => 1.0 - (-Self::Log.exact(scores, correct)).exp(),
            Self::Log => {
                log_sum(scores.iter().copied()) - log_sum(correct.iter().map(|&entry| scores[entry]))
            }
        }
    }

    /// The loss of one list, made smooth where it is not. Overwrites each score with the derivative by it.
    ///
    /// The metric becomes the expected loss of `gains`, in hundreds of points. Sentence error becomes its
    /// expectation, which is the likelihood's loss. In ranking error, each pair's 0 or 1 becomes a [`log_odds_loss`].
    pub fn smooth(self, scores: &mut [f64], correct: &[usize], gains: &[f64]) -> f64 {
        match self {
            Self::Metric => {
                normalize(scores);
                let mean: f64 = scores.iter().zip(gains).map(|(share, gain)| share * gain).sum();
                scores.iter_mut().zip(gains).for_each(|(share, gain)| *share *= (mean - gain) / 100.0);
                -mean / 100.0
            }
            _ if correct.is_empty() => {
                scores.fill(0.0);
                0.0
            }
            Self::RankingError => {
                let (best, pairs) = (best_of(correct, scores), (scores.len() - correct.len()).max(1) as f64);
                let (top, mut sum) = (scores[best], 0.0);
                for (entry, score) in scores.iter_mut().enumerate() {
                    let is_correct = correct.binary_search(&entry).is_ok();
                    let (loss, slope) = if is_correct { (0.0, 0.0) } else { log_odds_loss(top - *score) };
                    (sum, *score) = (sum + loss / pairs, -slope / pairs);
                }
                scores[best] = -scores.iter().sum::<f64>();
                sum
            }
            Self::SentenceError | Self::Likelihood => {
                let likelihood = (-Self::Log.smooth(scores, correct, gains)).exp();
                scores.iter_mut().for_each(|slope| *slope *= likelihood);
                1.0 - likelihood
            }
            Self::Log => {
                let mut among_correct: Vec<f64> = correct.iter().map(|&entry| scores[entry]).collect();
                let loss = normalize(scores) - normalize(&mut among_correct);
                correct.iter().zip(among_correct).for_each(|(&entry, share)| scores[entry] -= share);
                loss
            }
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

/// The log loss of a yes-or-no decision whose right answer has these log odds, and its derivative by them.
#[inline]
pub fn log_odds_loss(log_odds: f64) -> (f64, f64) {
    let odds = (-log_odds.abs()).exp();
    (odds.ln_1p() + (-log_odds).max(0.0), -if log_odds > 0.0 { odds } else { 1.0 } / (1.0 + odds))
}

/// The first of these entries that has the highest score among them.
pub(super) fn best_of(entries: &[usize], scores: &[f64]) -> usize {
    entries[first_best(entries.iter().map(|&entry| scores[entry]))]
}
