//! Rewards a translation that the corpus has for this very line. The values are 1, the translation's share
//! among those of the line, and the logarithm of its count.

use bytemuck::{Pod, Zeroable};

use crate::features::{AnyFeature, Feature, Kind, Phrase, Scores, SentenceData, Step};
use crate::parts::memory::table::Memory;
use crate::storage;

struct Recall(Memory);

/// The line's most frequent translations, each with its values.
type Known = Vec<(Vec<String>, [f64; 3])>;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Progress {
    /// A bit for each known translation that the words so far contradict.
    ruled_out: u32,
    /// The number of those words, while any translation is left.
    length: u32,
}

impl Feature for Recall {
    type State = Progress;
    type PhraseData = ();
    const SCORES_JUMPS: bool = false;

    fn read(&self, sentence: &[&str]) -> SentenceData {
        let Memory { sources, translations, targets, words } = &self.0;
        let seen = sources.find(&sentence.join(" ")).map_or(&[][..], |id| &translations[id as usize]);
        let total: f64 = seen.iter().map(|&[_, count]| f64::from(count)).sum();
        let known = |&[id, count]: &[u32; 2]| {
            let spelled = targets[id].iter().map(|&word| words.word(word).into()).collect();
            (spelled, [1.0, f64::from(count) / total, f64::from(count).ln()])
        };
        Box::new(seen.iter().take(u32::BITS as usize).map(known).collect::<Known>())
    }

    fn extend(
        &self,
        before: &Progress,
        step: &Step,
        phrase: &Phrase,
        (): &(),
        scores: &mut Scores,
    ) -> Progress {
        let (from, to) = (before.length as usize, before.length as usize + phrase.target_len());
        let mut next = Progress { ruled_out: u32::MAX, length: 0 };
        for (i, (words, values)) in step.reading::<Known>().into_iter().flatten().enumerate() {
            let goes_on = || words.get(from..to).is_some_and(|words| phrase.target().eq(words));
            if before.ruled_out >> i & 1 == 0 && goes_on() {
                for (index, &value) in values.iter().enumerate() {
                    if step.is_last() && to == words.len() {
                        scores.add(index, value);
                    } else if !step.is_last() && next.ruled_out == u32::MAX {
                        scores.guess(index, value);
                    }
                }
                next = Progress { ruled_out: next.ruled_out & !(1 << i), length: to as u32 };
            }
        }
        next
    }
}

inventory::submit!(Kind {
    name: super::KIND,
    label: "Memory",
    weights: |spec| Kind::with_table(spec, &[2.0, 8.0, 2.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |spec, _| Ok(AnyFeature::new(Recall(storage::open(spec.file()?)?))),
});
