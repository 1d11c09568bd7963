//! Chooses among the styles that a corpus mixes, such as its kinds of quotation marks, by the words of the source.
//!
//! The choice is a multinomial logistic regression on the source's words and word pairs, fitted by stochastic
//! gradient descent. A corpus with one style needs no weights.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sentence::Sentence;

/// A style with a smaller share of the examples, or with fewer than [`MIN_EXAMPLES`], is taken for a slip.
const MIN_SHARE: f64 = 0.03;
const MIN_EXAMPLES: usize = 2;
const EPOCHS: usize = 4;
const LEARNING_RATE: f32 = 0.15;
/// Weights are stored as whole numbers, in units of this size.
const WEIGHT_UNIT: f32 = 0.01;

/// The hash of something that a sentence has, such as a word.
type Feature = u32;

/// Chooses one of several styles for a source sentence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct StyleChooser<T> {
    /// The most frequent comes first.
    styles: Vec<T>,
    /// Each feature's weight for each style.
    weights: BTreeMap<Feature, Vec<i16>>,
}

impl<T> Default for StyleChooser<T> {
    fn default() -> Self {
        Self { styles: Vec::new(), weights: BTreeMap::new() }
    }
}

/// A style that the corpus chose, with the features of its source.
pub(super) struct Example<T> {
    features: Vec<Feature>,
    style: T,
}

impl<T> Example<T> {
    /// `source_mark` is the mark that the style translates, if there is one.
    pub fn new(source: &Sentence, source_mark: &str, style: T) -> Self {
        Self { features: features(source, source_mark), style }
    }
}

impl<T: Ord + Clone> StyleChooser<T> {
    /// Learns from what a corpus chose.
    pub fn learn(mut examples: Vec<Example<T>>) -> Self {
        let styles = common_styles(&examples);
        if styles.len() < 2 {
            return Self { styles, ..Self::default() };
        }
        // A corpus is often sorted by origin. The hashes shuffle it, in the same way every time.
        examples.sort_by_key(|example| example.features.iter().fold(0, |mixed, feature| mixed ^ feature));
        let mut counts: HashMap<Feature, usize> = HashMap::new();
        for &feature in examples.iter().flat_map(|example| &example.features) {
            *counts.entry(feature).or_default() += 1;
        }
        let repeated = counts.into_iter().filter(|&(_, count)| count >= MIN_EXAMPLES);
        let mut weights: HashMap<Feature, Vec<f32>> =
            repeated.map(|(feature, _)| (feature, vec![0.0; styles.len()])).collect();
        for _ in 0..EPOCHS {
            for example in &examples {
                if let Some(chosen) = styles.iter().position(|style| *style == example.style) {
                    descend(&mut weights, &example.features, chosen, styles.len());
                }
            }
        }
        let in_units =
            |row: Vec<f32>| row.iter().map(|weight| (weight / WEIGHT_UNIT).round() as i16).collect();
        Self { styles, weights: weights.into_iter().map(|(feature, row)| (feature, in_units(row))).collect() }
    }

    /// The likeliest style, unless the corpus showed none.
    pub fn choose(&self, source: &Sentence, source_mark: &str) -> Option<&T> {
        if self.weights.is_empty() {
            return self.styles.first();
        }
        let mut scores = vec![0_i64; self.styles.len()];
        for row in features(source, source_mark).iter().filter_map(|feature| self.weights.get(feature)) {
            for (score, &weight) in scores.iter_mut().zip(row) {
                *score += i64::from(weight);
            }
        }
        // Of equal scores the last wins, so the styles are tried from the rarest on.
        self.styles.iter().zip(scores).rev().max_by_key(|&(_, score)| score).map(|(style, _)| style)
    }
}

/// The styles that are no slips, the most frequent first.
fn common_styles<T: Ord + Clone>(examples: &[Example<T>]) -> Vec<T> {
    let mut counts: BTreeMap<&T, usize> = BTreeMap::new();
    for example in examples {
        *counts.entry(&example.style).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let is_common = |count: usize| count >= MIN_EXAMPLES && count as f64 >= MIN_SHARE * examples.len() as f64;
    let common = counts.iter().enumerate().filter(|&(rank, &(_, count))| rank == 0 || is_common(count));
    common.map(|(_, &(style, _))| style.clone()).collect()
}

/// Takes one step down the gradient of an example's log loss.
fn descend(
    weights: &mut HashMap<Feature, Vec<f32>>,
    features: &[Feature],
    chosen: usize,
    style_count: usize,
) {
    let mut scores = vec![0.0; style_count];
    for row in features.iter().filter_map(|feature| weights.get(feature)) {
        for (score, weight) in scores.iter_mut().zip(row) {
            *score += weight;
        }
    }
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds = Vec::from_iter(scores.iter().map(|score| (score - highest).exp()));
    let total: f32 = odds.iter().sum();
    for feature in features {
        for (style, weight) in weights.get_mut(feature).into_iter().flatten().enumerate() {
            *weight += LEARNING_RATE * (f32::from(style == chosen) - odds[style] / total);
        }
    }
}

/// The features of a sentence: its tokens as they were written, their pairs, the mark, and one that all have.
fn features(sentence: &Sentence, source_mark: &str) -> Vec<Feature> {
    const MARK_SEED: u64 = 1;
    let mut hashes = vec![0, xxh3_64_with_seed(source_mark.as_bytes(), MARK_SEED)];
    let mut previous = u64::MAX;
    let mut tokens = Vec::from_iter(sentence.tokens.iter().map(|token| token.range.clone()));
    // The parts of a compound share their range.
    tokens.dedup();
    for range in tokens {
        let word = sentence.line[range].to_lowercase();
        let hash = xxh3_64_with_seed(word.as_bytes(), 0);
        hashes.extend([hash, xxh3_64_with_seed(word.as_bytes(), previous)]);
        previous = hash;
    }
    let mut features = Vec::from_iter(hashes.into_iter().map(|hash| hash as Feature));
    features.sort_unstable();
    features.dedup();
    features
}
