//! Counts the phrase pairs that were seen only a few times, in bins by how few (Mauser et al. 2007).

use crate::features::{AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores};
use crate::model::Entry;

/// The `type` of the feature in YAML.
pub const KIND: &str = "rare-pairs";
/// The highest count that falls into each bin. The feature has one value for each bin.
const BINS: [u32; 4] = [1, 2, 4, 9];

struct RarePairsFeature;

impl PhraseFeature for RarePairsFeature {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        if let Some(count) = phrase.entry().and_then(Entry::count)
            && let Some(bin) = BINS.iter().position(|&highest| count <= highest)
        {
            scores.add(bin, 1.0);
        }
    }
}

inventory::submit!(FeatureKind {
    name: KIND,
    label: "RarePairs",
    weights: |spec| FeatureKind::without_settings(spec, &[0.0; BINS.len()]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(RarePairsFeature)),
});
