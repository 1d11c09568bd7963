//! Picks the highest score. A tie always goes to the first, so that results are reproducible.

/// The position of the first of the highest scores.
pub fn argmax(scores: impl IntoIterator<Item = f64>) -> usize {
    let mut best_position = 0;
    let mut best_score = f64::NEG_INFINITY;
    for (position, score) in scores.into_iter().enumerate() {
        if score > best_score {
            best_position = position;
            best_score = score;
        }
    }
    best_position
}

/// The first of these `entries` that has the highest score among them.
pub fn argmax_among(entries: &[usize], scores: &[f64]) -> usize {
    entries[argmax(entries.iter().map(|&entry| scores[entry]))]
}
