//! Recovers the weights with which k-best lists were made.

use nalgebra::{DMatrix, DVector};

use crate::lattice::k_best_file::Lists;
use crate::model::Weights;

/// Entries beyond this many add nothing to the fit.
const SAMPLE: usize = 20_000;

/// The weights that best reproduce the lists' totals, by least squares; zeros if there are no totals.
/// Frozen weights are taken from `known`.
///
/// Moses counts a penalty for unknown words in its totals without printing it. It is nearly always the same
/// throughout a list, so the fit is on differences within lists; the few that it spoils are fitted again without.
pub fn weights_from_totals(lists: &Lists, known: &Weights) -> Weights {
    let free: Vec<usize> = (0..known.values.len()).filter(|&i| !known.frozen[i]).collect();
    let mut weights = known.clone();
    free.iter().for_each(|&i| weights.values[i] = 0.0);
    let stride = lists.sentences.iter().map(Vec::len).sum::<usize>().div_ceil(SAMPLE).max(1);
    let pairs =
        lists.sentences.iter().flat_map(|list| list.iter().skip(1).map(move |entry| (entry, &list[0])));
    let mut rows: Vec<(DVector<f64>, f64)> = pairs
        .step_by(stride)
        .map(|(entry, first)| {
            let values =
                DVector::from_iterator(free.len(), free.iter().map(|&i| entry.values[i] - first.values[i]));
            (values, entry.score - first.score - weights.dot(&entry.values) + weights.dot(&first.values))
        })
        .collect();
    if !lists.has_totals || free.is_empty() {
        return weights;
    }

    let mut fit = least_squares(&rows, free.len());
    let miss = |fit: &DVector<f64>, (values, total): &(DVector<f64>, f64)| (values.dot(fit) - total).abs();
    let typical = rows.iter().map(|row| miss(&fit, row)).sum::<f64>() / rows.len() as f64;
    rows.retain(|row| miss(&fit, row) <= 10.0 * typical);
    fit = least_squares(&rows, free.len());
    free.iter().zip(&fit).for_each(|(&i, &weight)| weights.values[i] = weight);
    weights
}

fn least_squares(rows: &[(DVector<f64>, f64)], width: usize) -> DVector<f64> {
    let (mut squares, mut products) = (DMatrix::zeros(width, width), DVector::zeros(width));
    for (values, total) in rows {
        squares.ger(1.0, values, values, 1.0);
        products.axpy(*total, values, 1.0);
    }
    // A little ridge gives a weight of 0 to what the rows cannot tell.
    squares += DMatrix::identity(width, width) * (1e-12 * squares.trace() + 1e-12);
    squares.cholesky().map_or(DVector::zeros(width), |factors| factors.solve(&products))
}
