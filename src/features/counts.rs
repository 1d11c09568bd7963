//! The word penalty, the phrase penalty and the unknown-word penalty, with Moses' signs and scales.

use super::{AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores, Target};

/// A feature with one value, which its function computes from a phrase pair.
struct Count(fn(&Phrase) -> f64);

impl PhraseFeature for Count {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        scores.add(0, self.0(phrase));
    }
}

fn unknown_word_penalty(phrase: &Phrase) -> f64 {
    match phrase.target {
        Target::Entry(_) => 0.0,
        Target::Given(given) => given.penalty,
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
    build: |_, _| Ok(AnyFeature::new(Count(unknown_word_penalty))),
});
