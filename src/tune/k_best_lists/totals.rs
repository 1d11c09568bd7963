//! Recovers the weights with which k-best lists were made.

use super::least_squares::{Equation, least_squares};
use crate::lattice::k_best_file::KBestFiles;
use crate::model::Weights;

/// At most about this many entries are used, since more add nothing to the fit.
const SAMPLE_SIZE: usize = 20_000;
/// An equation that the first fit misses by more than this many times the mean error is an outlier.
const OUTLIER_FACTOR: f64 = 10.0;

/// The weights that best reproduce the lists' total scores, by least squares, or zeros if the lists have
/// no totals. Frozen weights are taken from `known`.
///
/// Moses counts a penalty for unknown words in its totals without printing it. That penalty is nearly always
/// the same throughout a list, so the fit is on differences within lists. The few differences that it still
/// spoils are dropped as outliers, and the rest are fitted again.
pub fn weights_from_totals(lists: &KBestFiles, known: &Weights) -> Weights {
    let free: Vec<usize> = (0..known.values.len()).filter(|&i| !known.frozen[i]).collect();
    let mut weights = known.clone();
    for &i in &free {
        weights.values[i] = 0.0;
    }
    if !lists.has_totals || free.is_empty() {
        return weights;
    }

    let stride = lists.sentences.iter().map(Vec::len).sum::<usize>().div_ceil(SAMPLE_SIZE).max(1);
    let pairs =
        lists.sentences.iter().flat_map(|list| list.iter().skip(1).map(move |entry| (entry, &list[0])));
    let mut equations: Vec<Equation> = pairs
        .step_by(stride)
        .map(|(entry, first)| Equation {
            coefficients: free.iter().map(|&i| entry.values[i] - first.values[i]).collect(),
            total: entry.score - first.score - weights.dot(&entry.values) + weights.dot(&first.values),
        })
        .collect();

    let first_fit = least_squares(&equations, free.len());
    let mean_error =
        equations.iter().map(|equation| equation.error(&first_fit)).sum::<f64>() / equations.len() as f64;
    equations.retain(|equation| equation.error(&first_fit) <= OUTLIER_FACTOR * mean_error);
    for (&i, weight) in free.iter().zip(least_squares(&equations, free.len())) {
        weights.values[i] = weight;
    }
    weights
}
