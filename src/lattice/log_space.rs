//! Sums of probabilities that are given as logarithms, computed without overflow.

/// The logarithm of the sum of the exponentials.
pub fn log_sum_exp(logs: impl Iterator<Item = f64>) -> f64 {
    logs.reduce(|a, b| a.max(b) + (-(a - b).abs()).exp().ln_1p()).unwrap_or(f64::NEG_INFINITY)
}

/// Turns scores into probabilities, and returns the logarithm of the sum of the scores' exponentials.
pub fn softmax(scores: &mut [f64]) -> f64 {
    let highest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    for score in scores.iter_mut() {
        *score = (*score - highest).exp();
    }
    let total: f64 = scores.iter().sum();
    for score in scores.iter_mut() {
        *score /= total;
    }
    highest + total.ln()
}
