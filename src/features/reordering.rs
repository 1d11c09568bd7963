//! Lexicalised reordering, Moses' `msd-bidirectional-fe` (Tillmann 2004; Koehn et al. 2005).
//!
//! A phrase follows the one before it monotonely, swaps with it, or is discontinuous. Both phrases have
//! a probability for that orientation: the new one looking backward, the old one looking forward.

use bytemuck::{Pod, Zeroable};

use super::{AnyFeature, Feature, Kind, Phrase, Scores, Step};
use crate::model::FeatureSpec;

const MONOTONE: usize = 0;
const SWAP: usize = 1;
const DISCONTINUOUS: usize = 2;
/// The forward values come after the three backward ones.
const FORWARD: usize = 3;

/// Roughly the log probability of a jump that a good translation makes.
const TYPICAL_JUMP: f64 = -0.7;

struct Reordering;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Last {
    forward: [f32; 3],
    /// Where a phrase has to end to swap with this one, or 0 if none can.
    swap_end: u32,
}

impl Last {
    #[inline]
    fn orientation(&self, step: &Step) -> usize {
        if step.span.start == step.previous_end {
            MONOTONE
        } else if step.span.end == self.swap_end {
            SWAP
        } else {
            DISCONTINUOUS
        }
    }
}

impl Feature for Reordering {
    type State = Last;
    type PhraseData = [f32; 6];
    const RANKS_TABLE: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> [f32; 6] {
        let logs: [f32; 6] =
            phrase.entry.and_then(|entry| entry.orientations().try_into().ok()).unwrap_or_default();
        scores.guess(MONOTONE, logs[MONOTONE].into());
        scores.guess(FORWARD + MONOTONE, logs[FORWARD + MONOTONE].into());
        logs
    }

    fn jump(&self, last: &Last, step: &Step, scores: &mut Scores) {
        let orientation = last.orientation(step);
        scores.add(FORWARD + orientation, last.forward[orientation].into());
        // Each hole left behind will take a jump of its own.
        let jumps_ahead = step.coverage.holes().count() as f64;
        scores.guess(DISCONTINUOUS, TYPICAL_JUMP * jumps_ahead);
        scores.guess(FORWARD + DISCONTINUOUS, TYPICAL_JUMP * jumps_ahead);
    }

    #[inline]
    fn extend(&self, last: &Last, step: &Step, _: &Phrase, logs: &[f32; 6], scores: &mut Scores) -> Last {
        let orientation = last.orientation(step);
        scores.add(orientation, logs[orientation].into());

        let is_open =
            |position: u32| (position as usize) < step.sentence.len() && !step.coverage.contains(position);
        let (can_follow, can_swap) = (is_open(step.span.end), is_open(step.span.start.wrapping_sub(1)));
        let likeliest = FORWARD + if can_follow { MONOTONE } else { DISCONTINUOUS };
        scores.guess(likeliest, if step.is_last() { 0.0 } else { logs[likeliest].into() });
        // Scores of orientations that cannot happen are forgotten, so that more hypotheses recombine.
        let keep =
            |possible: bool, orientation: usize| if possible { logs[FORWARD + orientation] } else { 0.0 };
        Last {
            forward: [keep(can_follow, MONOTONE), keep(can_swap, SWAP), keep(true, DISCONTINUOUS)],
            swap_end: if can_swap { step.span.start } else { 0 },
        }
    }
}

inventory::submit!(Kind {
    name: FeatureSpec::REORDERING,
    label: "LexicalReordering",
    weights: |spec| Kind::without_settings(spec, &[0.3; 6]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Reordering)),
});
