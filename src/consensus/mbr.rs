//! Minimum Bayes risk decoding (Kumar and Byrne 2004).

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Expectations;
use crate::lattice::{Candidate, Lattice, Path, log_sum, normalize};
use crate::metrics::{self, Metric, Options, Pairs, Tokenizer};
use crate::model::Weights;

/// Lattice MBR ignores arcs less likely than this.
const LEAST_POSTERIOR: f64 = 1e-3;
/// It tells apart this many ways for the words before a node to end.
const HISTORIES: usize = 8;
/// Comparing each candidate with each takes the square of this.
const MOST_CANDIDATES: usize = 10_000;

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
pub enum Space {
    /// The best distinct translations, under any metric
    #[default]
    KBest,
    /// The whole lattice, through expected n-gram counts, under BLEU
    Lattice,
}

/// Picks the translation with the best expected score, not the one with the best derivation.
///
/// Probabilities are proportional to `exp(scale × model score)`, and a string's is the sum over its
/// derivations. The metric sees the model's tokens.
pub struct Mbr {
    space: Space,
    metric: Arc<dyn Metric>,
    size: usize,
}

impl Mbr {
    /// The number of candidates unless the user says otherwise.
    pub const DEFAULT_SIZE: usize = 200;

    /// A decision among `size` candidates.
    pub fn new(space: Space, metric: &str, size: usize) -> Result<Self, String> {
        let metric =
            metrics::by_name(metric, &Options { tokenize: Some(Tokenizer::None), ..Options::default() })?;
        if space == Space::Lattice && metric.name() != "BLEU" {
            return Err(format!("lattice MBR works with BLEU only; use k-best MBR for {}", metric.name()));
        }
        if !(1..=MOST_CANDIDATES).contains(&size) {
            return Err(format!("MBR takes from 1 to {MOST_CANDIDATES} candidates"));
        }
        Ok(Self { space, metric, size })
    }

    /// The translation to take from a lattice, under each of the scales.
    pub fn decode(&self, lattice: &Lattice, scales: &[f64]) -> Vec<String> {
        if self.space == Space::Lattice {
            let decode = |&scale: &f64| {
                Expectations::new(&lattice.pruned(scale, LEAST_POSTERIOR), scale, HISTORIES)
                    .consensus(self.size)
            };
            return scales.iter().map(decode).collect();
        }
        let paths: Vec<Path> = lattice.distinct_paths().take(self.size).collect();
        let (strings, texts): (Vec<_>, Vec<_>) =
            paths.iter().map(|path| (lattice.spell(&path.arcs), lattice.text(&path.arcs))).unzip();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let mut pairs = self.metric.prepare_pairs(&texts);
        let pick = |&scale: &f64| self.least_risky(&mut pairs, lattice.sum_derivations(&strings, scale));
        scales.iter().map(pick).map(|winner| texts[winner].to_owned()).collect()
    }

    /// The translation to take from a list, in any order, that may repeat a string.
    pub fn rerank<'a>(
        &self,
        list: &'a [Candidate],
        score: impl Fn(&Candidate) -> f64,
        scale: f64,
    ) -> &'a str {
        let mut strings: IndexMap<&str, Vec<f64>> = IndexMap::new();
        list.iter().for_each(|entry| strings.entry(&entry.text).or_default().push(scale * score(entry)));
        let mut strings: Vec<_> =
            strings.into_iter().map(|(text, all)| (text, log_sum(all.into_iter()))).collect();
        strings.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (texts, sums): (Vec<&str>, Vec<f64>) = strings.into_iter().take(self.size).unzip();
        let winner = self.least_risky(&mut self.metric.prepare_pairs(&texts), sums);
        texts.get(winner).copied().unwrap_or_default()
    }

    fn least_risky(&self, pairs: &mut Pairs, mut scores: Vec<f64>) -> usize {
        normalize(&mut scores);
        least_risky(pairs, self.metric.sign(), &scores)
    }
}

/// The first candidate with the lowest expected loss, if each is the reference with its probability.
pub(super) fn least_risky(pairs: &mut Pairs, sign: f64, probabilities: &[f64]) -> usize {
    // Nothing scores better against a reference than it does itself, so no loss is negative, and we can
    // give a candidate up as soon as its risk passes the lowest so far.
    let perfect: Vec<f64> = (0..probabilities.len()).map(|i| pairs(i, i)).collect();
    let mut best = (0, f64::INFINITY);
    for candidate in 0..probabilities.len() {
        let risk = probabilities.iter().enumerate().try_fold(0.0, |risk, (reference, probability)| {
            let loss = sign * (perfect[reference] - pairs(candidate, reference));
            Some(risk + probability * loss).filter(|&risk| risk < best.1)
        });
        best = risk.map_or(best, |risk| (candidate, risk));
    }
    best.0
}

/// Refuses a scale that is not above 0, or so large that scaled scores could overflow.
pub fn check_scale(scale: f64) -> Result<f64, String> {
    if scale > 0.0 && scale <= 1e12 {
        Ok(scale)
    } else {
        Err("the scale must be above 0 and at most 1e12".into())
    }
}

/// A scale that suits weights of this size: the power of two nearest to 16 over the sum of their magnitudes.
pub fn usual_scale(weights: &Weights) -> f64 {
    let free = weights.values.iter().zip(&weights.frozen).filter(|(_, frozen)| !**frozen);
    let size: f64 = free.map(|(weight, _)| weight.abs()).sum();
    16.0 / if size > 0.0 { size.log2().round().exp2().max(1e-9) } else { 1.0 }
}
