//! Minimum Bayes risk decoding (Kumar and Byrne 2004).

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::expectations::Expectations;
use crate::lattice::{Candidate, Lattice, Path, log_sum_exp, softmax};
use crate::metrics::{self, Metric, Options, PairScorer, Tokenizer};
use crate::model::Weights;
use crate::tune::argmax;

/// Lattice MBR ignores the arcs whose posterior probability is below this.
const MIN_POSTERIOR: f64 = 1e-3;
/// Lattice MBR keeps apart at most this many different n-gram histories at each node.
const MAX_HISTORIES: usize = 8;
/// The limit on the number of candidates. Comparing each with each takes time in its square.
const MAX_CANDIDATES: usize = 10_000;

/// The translations that risk is measured against.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum MbrSpace {
    /// The best distinct translations, under any metric
    #[default]
    KBest,
    /// The whole lattice, through expected n-gram counts, under BLEU
    Lattice,
}

/// Picks the translation with the best expected score under a metric, in place of the one with the best
/// derivation.
///
/// A derivation's probability is proportional to `exp(scale × model score)`, and a string's probability is the
/// sum over its derivations. The metric sees the model's tokens.
pub struct Mbr {
    space: MbrSpace,
    metric: Arc<dyn Metric>,
    size: usize,
}

impl Mbr {
    /// The number of candidates unless the user says otherwise.
    pub const DEFAULT_SIZE: usize = 200;

    /// Prepares to choose among the `size` best candidates, under the metric with this name.
    pub fn new(space: MbrSpace, metric: &str, size: usize) -> Result<Self, String> {
        Self::with_own_metrics(space, &[], metric, size)
    }

    /// Does the same, but the name may also be that of one of a program's `own` metrics.
    pub fn with_own_metrics(
        space: MbrSpace,
        own: &[Arc<dyn Metric>],
        metric: &str,
        size: usize,
    ) -> Result<Self, String> {
        let options = Options { tokenize: Some(Tokenizer::None), ..Options::default() };
        let metric = metrics::by_name_among(own, metric, &options)?;
        if space == MbrSpace::Lattice && (metric.name() != "BLEU" || metric.batching().is_some()) {
            return Err(format!("lattice MBR works with BLEU only; use k-best MBR for {}", metric.name()));
        }
        if !(1..=MAX_CANDIDATES).contains(&size) {
            return Err(format!("MBR takes from 1 to {MAX_CANDIDATES} candidates"));
        }
        Ok(Self { space, metric, size })
    }

    /// The metric whose expected score counts.
    pub fn metric(&self) -> &dyn Metric {
        &*self.metric
    }

    /// Chooses a translation from a lattice, once for each of the scales.
    pub fn decode(&self, lattice: &Lattice, scales: &[f64]) -> Vec<String> {
        if self.space == MbrSpace::Lattice {
            let decode = |&scale: &f64| {
                Expectations::new(&lattice.pruned(scale, MIN_POSTERIOR), scale, MAX_HISTORIES)
                    .consensus(self.size)
            };
            return scales.iter().map(decode).collect();
        }
        let paths: Vec<Path> = lattice.distinct_paths().take(self.size).collect();
        let strings: Vec<_> = paths.iter().map(|path| lattice.words_along(&path.arcs)).collect();
        let texts: Vec<String> = paths.iter().map(|path| lattice.text(&path.arcs)).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let mut pairs = self.metric.prepare_pairs(&texts);
        let pick = |&scale: &f64| self.choose(&mut pairs, lattice.sum_derivations(&strings, scale));
        scales.iter().map(pick).map(|winner| texts[winner].to_owned()).collect()
    }

    /// Does the same, and gives the best derivation of each choice.
    pub fn choose_paths(&self, lattice: &Lattice, scales: &[f64]) -> Vec<Path> {
        self.decode(lattice, scales)
            .iter()
            .map(|words| lattice.best_path_spelling(words).unwrap_or_default())
            .collect()
    }

    /// Chooses a translation from a k-best list. The list may be in any order, and may repeat a string.
    pub fn rerank<'a>(
        &self,
        list: &'a [Candidate],
        score: impl Fn(&Candidate) -> f64,
        scale: f64,
    ) -> &'a str {
        let mut derivation_scores: IndexMap<&str, Vec<f64>> = IndexMap::new();
        for entry in list {
            derivation_scores.entry(&entry.text).or_default().push(scale * score(entry));
        }
        let mut strings: Vec<_> = derivation_scores
            .into_iter()
            .map(|(text, scores)| (text, log_sum_exp(scores.into_iter())))
            .collect();
        strings.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let (texts, sums): (Vec<&str>, Vec<f64>) = strings.into_iter().take(self.size).unzip();
        let winner = self.choose(&mut self.metric.prepare_pairs(&texts), sums);
        texts.get(winner).copied().unwrap_or_default()
    }

    /// Returns the index of the winner, given the logarithm of each candidate's unnormalised probability.
    fn choose(&self, pairs: &mut PairScorer, mut scores: Vec<f64>) -> usize {
        softmax(&mut scores);
        if self.metric.batching().is_some() {
            return best_expected_score(pairs, self.metric.sign(), &scores);
        }
        minimum_risk_candidate(pairs, self.metric.sign(), &scores)
    }
}

/// Returns the index of the candidate with the best expected score. Unlike [`minimum_risk_candidate`], it
/// assumes nothing about the metric, and so looks at every pair. A tie goes to the first.
fn best_expected_score(pairs: &mut PairScorer, sign: f64, probabilities: &[f64]) -> usize {
    let expected_score = |candidate| {
        let references = probabilities.iter().enumerate();
        references.map(|(reference, probability)| sign * probability * pairs(candidate, reference)).sum()
    };
    argmax((0..probabilities.len()).map(expected_score))
}

/// Returns the index of the candidate with the lowest expected loss, when each candidate is taken to be the
/// reference with its probability. A tie goes to the first.
pub(super) fn minimum_risk_candidate(pairs: &mut PairScorer, sign: f64, probabilities: &[f64]) -> usize {
    // Nothing scores better against a reference than the reference itself, so no loss is negative. A
    // candidate can therefore be given up as soon as its risk reaches the lowest risk so far.
    let perfect: Vec<f64> = (0..probabilities.len()).map(|i| pairs(i, i)).collect();
    let mut best = 0;
    let mut lowest_risk = f64::INFINITY;
    for candidate in 0..probabilities.len() {
        let risk = probabilities.iter().enumerate().try_fold(0.0, |risk, (reference, probability)| {
            let loss = sign * (perfect[reference] - pairs(candidate, reference));
            let risk = risk + probability * loss;
            (risk < lowest_risk).then_some(risk)
        });
        if let Some(risk) = risk {
            best = candidate;
            lowest_risk = risk;
        }
    }
    best
}

/// Refuses a scale that is not above 0, or so large that scaled scores could overflow.
pub fn check_scale(scale: f64) -> Result<f64, String> {
    if scale > 0.0 && scale <= 1e12 {
        Ok(scale)
    } else {
        Err("the scale must be above 0 and at most 1e12".into())
    }
}

/// Returns a scale that suits weights of this size: the power of two that is nearest to 16 divided by the sum
/// of the tunable weights' magnitudes.
pub fn default_scale(weights: &Weights) -> f64 {
    16.0 / weights.tunable_size().log2().round().exp2().max(1e-9)
}
