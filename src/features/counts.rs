//! The word penalty, the phrase penalty and the unknown-word penalty, with Moses' signs and scales.

use super::{AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores};

/// A feature with one value, which its function computes from a phrase pair.
struct Count(fn(&Phrase) -> f64);

impl PhraseFeature for Count {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        scores.add(0, self.0(phrase));
    }
}

inventory::submit!(FeatureKind {
    name: "word-count",
    label: "WordPenalty",
    weights: |spec| FeatureKind::without_settings(spec, &[-1.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Count(|phrase| -(phrase.target_len() as f64)))),
});

inventory::submit!(FeatureKind {
    name: "phrase-count",
    label: "PhrasePenalty",
    weights: |spec| FeatureKind::without_settings(spec, &[0.2]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Count(|_| 1.0))),
});

inventory::submit!(FeatureKind {
    name: "unknown-words",
    label: "UnknownWordPenalty",
    weights: |spec| FeatureKind::without_settings(spec, &[1.0]),
    tuned: false,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Count(|phrase| if phrase.entry.is_none() { -100.0 } else { 0.0 }))),
});
