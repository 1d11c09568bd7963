//! The losses of a single list, exact and smoothed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::lattice::{log_sum_exp, softmax};
use crate::tune::pool::{argmax, argmax_among};

/// A measure of how wrong some weights are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The run's metric, negated if higher scores are better.
    Metric,
    /// 1 if the winner is not correct, and otherwise 0.
    SentenceError,
    /// The share of the incorrect candidates that are ranked above every correct one.
    RankingError,
    /// 1 minus the probability of the correct candidates.
    Likelihood,
    /// The negative logarithm of that probability.
    #[serde(rename = "log-loss")]
    Log,
}

impl Loss {
    /// The loss of one list that has correct entries. The metric is not defined on one list, and gives 0.
    pub fn exact(self, scores: &[f64], correct: &[usize]) -> f64 {
        match self {
            Self::Metric => 0.0,
            Self::SentenceError => f64::from(!correct.contains(&argmax(scores.iter().copied()))),
            Self::RankingError => {
                let best = argmax_among(correct, scores);
                // Of two entries with equal scores, the earlier one ranks higher.
                let is_above = |&entry: &usize| {
                    scores[entry] > scores[best] || (scores[entry] == scores[best] && entry < best)
                };
                let incorrect = (scores.len() - correct.len()).max(1);
                (0..scores.len()).filter(is_above).count() as f64 / incorrect as f64
            }
            Self::Likelihood => 1.0 - (-Self::Log.exact(scores, correct)).exp(),
            Self::Log => {
                log_sum_exp(scores.iter().copied()) - log_sum_exp(correct.iter().map(|&entry| scores[entry]))
            }
        }
    }

    /// A differentiable version of the loss of one list. Overwrites each score with the loss's derivative
    /// with respect to that score.
    ///
    /// The metric becomes the negated expectation of `gains`, in hundreds of points. Sentence error becomes
    /// its expectation, which equals the likelihood loss. In ranking error, the 0 or 1 of each pair becomes
    /// a logistic loss.
    pub fn smooth(self, scores: &mut [f64], correct: &[usize], gains: &[f64]) -> f64 {
        match self {
            Self::Metric => expected_loss(scores, gains),
            _ if correct.is_empty() => {
                scores.fill(0.0);
                0.0
            }
            Self::RankingError => pairwise_loss(scores, correct),
            Self::SentenceError | Self::Likelihood => {
                let likelihood = (-log_loss(scores, correct)).exp();
                for derivative in scores {
                    *derivative *= likelihood;
                }
                1.0 - likelihood
            }
            Self::Log => log_loss(scores, correct),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

fn expected_loss(scores: &mut [f64], gains: &[f64]) -> f64 {
    softmax(scores);
    let expected_gain: f64 = scores.iter().zip(gains).map(|(probability, gain)| probability * gain).sum();
    for (probability, gain) in scores.iter_mut().zip(gains) {
        *probability *= (expected_gain - gain) / 100.0;
    }
    -expected_gain / 100.0
}

/// The mean logistic loss of ranking the best correct entry above each incorrect one.
fn pairwise_loss(scores: &mut [f64], correct: &[usize]) -> f64 {
    let best = argmax_among(correct, scores);
    let best_score = scores[best];
    let pairs = (scores.len() - correct.len()).max(1) as f64;
    let mut sum = 0.0;
    for (entry, score) in scores.iter_mut().enumerate() {
        let is_correct = correct.binary_search(&entry).is_ok();
        let pair = if is_correct { LogisticLoss::default() } else { LogisticLoss::at(best_score - *score) };
        sum += pair.loss / pairs;
        *score = -pair.derivative / pairs;
    }
    scores[best] = -scores.iter().sum::<f64>();
    sum
}

fn log_loss(scores: &mut [f64], correct: &[usize]) -> f64 {
    let mut among_correct: Vec<f64> = correct.iter().map(|&entry| scores[entry]).collect();
    let loss = softmax(scores) - softmax(&mut among_correct);
    for (&entry, probability) in correct.iter().zip(among_correct) {
        scores[entry] -= probability;
    }
    loss
}

/// The log loss of a yes-or-no decision, and its derivative with respect to the log odds.
#[derive(Default)]
pub struct LogisticLoss {
    pub loss: f64,
    pub derivative: f64,
}

impl LogisticLoss {
    /// The loss when the right answer has these log odds.
    #[inline]
    pub fn at(log_odds: f64) -> Self {
        // These are the odds of the less likely answer, which cannot overflow.
        let odds = (-log_odds.abs()).exp();
        let numerator = if log_odds > 0.0 { odds } else { 1.0 };
        Self { loss: odds.ln_1p() + (-log_odds).max(0.0), derivative: -numerator / (1.0 + odds) }
    }
}
