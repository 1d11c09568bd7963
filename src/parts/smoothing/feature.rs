//! The number of phrase pairs that were seen only a few times, by how few (Mauser et al. 2007).

use crate::features::{AnyFeature, Kind, Phrase, PhraseFeature, Scores};
use crate::model::Entry;

/// The highest count of each value.
const BINS: [u32; 4] = [1, 2, 4, 9];

struct RarePairs;

impl PhraseFeature for RarePairs {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        let bin =
            phrase.entry.and_then(Entry::count).and_then(|count| BINS.iter().position(|&most| count <= most));
        bin.inspect(|&bin| scores.add(bin, 1.0));
    }
}

inventory::submit!(Kind {
    name: "rare-pairs",
    label: "RarePairs",
    weights: |spec| Kind::without_settings(spec, &[0.0; BINS.len()]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(RarePairs)),
});
