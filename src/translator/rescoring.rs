//! Translates with a model that has scorers: the search lists its best translations, and they rerank the list.

use crate::records::Derivation;
use crate::search::{ConfidenceModel, Decoder, Rescorable, best_combinations};
use crate::text::{Sentence, Translation};

/// The `k` best translations of a sentence by the search's own score. With a model of confidence, each word gets one.
pub(super) fn translations(
    decoder: &Decoder,
    sentence: &Sentence,
    k: usize,
    confidence: Option<&ConfidenceModel>,
) -> Vec<Translation> {
    let list_of = |sentence: &Sentence| {
        let decoded = decoder.search(sentence);
        let mut list = Vec::new();
        for (mut path, entry) in decoded.k_best_of(decoded.lattice().distinct_paths(), k) {
            path.score = entry.score;
            list.push(decoded.translation(&path, confidence));
        }
        list
    };
    let Some(running) = decoder.running_text(sentence) else { return list_of(sentence) };
    let lists = Vec::from_iter(running.words().iter().map(list_of));
    let combinations = best_combinations(&lists, |word| word.score, k);
    combinations.into_iter().map(|words| running.describe(words.into_iter().cloned().collect())).collect()
}

impl Rescorable for Translation {
    fn text(&self) -> &str {
        &self.text
    }

    fn score(&self) -> f64 {
        self.score
    }

    fn add_value(&mut self, _column: usize, value: f64, weight: f64) {
        self.score += weight * value;
    }
}

impl Rescorable for Derivation {
    fn text(&self) -> &str {
        &self.text
    }

    fn score(&self) -> f64 {
        self.score
    }

    /// The dense features come first, in the order of their weights.
    fn add_value(&mut self, column: usize, value: f64, weight: f64) {
        if let Some((_, feature)) = self.features.get_index_mut(column) {
            feature.value = value;
        }
        self.score += weight * value;
    }
}
