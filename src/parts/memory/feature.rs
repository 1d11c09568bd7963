//! Rewards a translation that the corpus has for this very line. The values are 1, the translation's share
//! among those of the line, and the logarithm of its count.

use bytemuck::{Pod, Zeroable};

use super::table::Memory;
use crate::features::{AnyFeature, Feature, FeatureKind, Phrase, Scores, SentenceData, Step};
use crate::train::IdCount;

/// The `type` of the feature in YAML.
pub const KIND: &str = "memory";

struct MemoryFeature {
    memory: Memory,
}

/// A translation that the corpus has for the line that is being translated.
struct KnownTranslation {
    words: Vec<String>,
    /// The feature's values for a hypothesis that ends up with exactly these words.
    values: [f64; 3],
}

/// Which known translations a hypothesis can still become.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MemoryState {
    /// A bit for each known translation that the words so far contradict.
    ruled_out: u32,
    /// The number of words so far, or 0 once all translations are ruled out.
    length: u32,
}

impl Feature for MemoryFeature {
    type State = MemoryState;
    type PhraseData = ();
    const SCORES_JUMPS: bool = false;

    /// Finds the line's most frequent translations, as many as the state has bits for.
    fn prepare_sentence(&self, sentence: &[&str]) -> SentenceData {
        let Memory { sources, translations, targets, words } = &self.memory;
        let seen = sources.find(&sentence.join(" ")).map_or(&[][..], |id| &translations[id as usize]);
        let total: f64 = seen.iter().map(|translation| f64::from(translation.count)).sum();
        let known = |&IdCount { id, count }: &IdCount| KnownTranslation {
            words: targets[id].iter().map(|&word| words.word(word).into()).collect(),
            values: [1.0, f64::from(count) / total, f64::from(count).ln()],
        };
        Box::new(seen.iter().take(u32::BITS as usize).map(known).collect::<Vec<_>>())
    }

    fn extend(
        &self,
        state: &MemoryState,
        step: &Step,
        phrase: &Phrase,
        (): &(),
        scores: &mut Scores,
    ) -> MemoryState {
        let start = state.length as usize;
        let end = start + phrase.target_len();
        let mut next = MemoryState { ruled_out: u32::MAX, length: 0 };
        for (i, known) in step.sentence_data::<Vec<KnownTranslation>>().into_iter().flatten().enumerate() {
            let is_ruled_out = state.ruled_out >> i & 1 != 0;
            if is_ruled_out || !known.words.get(start..end).is_some_and(|words| phrase.target().eq(words)) {
                continue;
            }
            // An unfinished hypothesis is estimated by the most frequent translation that it can become.
            let is_first_match = next.ruled_out == u32::MAX;
            for (index, &value) in known.values.iter().enumerate() {
                if step.is_last() && end == known.words.len() {
                    scores.add(index, value);
                } else if !step.is_last() && is_first_match {
                    scores.estimate(index, value);
                }
            }
            next = MemoryState { ruled_out: next.ruled_out & !(1 << i), length: end as u32 };
        }
        next
    }
}

inventory::submit!(FeatureKind {
    name: KIND,
    label: "Memory",
    weights: |spec| FeatureKind::with_table(spec, &[2.0, 8.0, 2.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |spec, model| Ok(AnyFeature::new(MemoryFeature { memory: model.open_table(spec)? })),
});
