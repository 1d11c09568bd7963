//! Lexicalised reordering, Moses' `msd-bidirectional-fe` (Tillmann 2004; Koehn et al. 2005).
//!
//! The orientation of a phrase to the one before it is monotone, swap or discontinuous. Both phrases have a
//! probability for that orientation: the new phrase has a backward one, and the previous phrase a forward one.

use bytemuck::{Pod, Zeroable};

use super::{AnyFeature, Feature, FeatureKind, Phrase, Scores, Step};
use crate::model::FeatureSpec;

// The orientations, as indices of the feature's values.
const MONOTONE: usize = 0;
const SWAP: usize = 1;
const DISCONTINUOUS: usize = 2;
/// The forward values come after the three backward ones.
const FORWARD: usize = 3;

/// Roughly the log probability of a jump that a good translation makes.
const TYPICAL_JUMP: f64 = -0.7;

/// A phrase pair's log probability of each backward orientation, and then of each forward one.
type OrientationLogs = [f32; 6];

struct Reordering;

/// The feature's state, which is what it needs to know of the previous phrase.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PreviousPhrase {
    /// The log probability of each forward orientation.
    forward: [f32; 3],
    /// Where a phrase has to end to swap with this one, or 0 if none can.
    swap_end: u32,
}

impl PreviousPhrase {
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
    type State = PreviousPhrase;
    type PhraseData = OrientationLogs;
    const RANKS_TABLE: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> OrientationLogs {
        let logs: OrientationLogs =
            phrase.entry().and_then(|entry| entry.orientations().try_into().ok()).unwrap_or_default();
        scores.estimate(MONOTONE, logs[MONOTONE].into());
        scores.estimate(FORWARD + MONOTONE, logs[FORWARD + MONOTONE].into());
        logs
    }

    fn jump(&self, previous: &PreviousPhrase, step: &Step, scores: &mut Scores) {
        let orientation = previous.orientation(step);
        scores.add(FORWARD + orientation, previous.forward[orientation].into());
        // Each hole left behind will take a jump of its own.
        let jumps_ahead = step.coverage.holes().count() as f64;
        scores.estimate(DISCONTINUOUS, TYPICAL_JUMP * jumps_ahead);
        scores.estimate(FORWARD + DISCONTINUOUS, TYPICAL_JUMP * jumps_ahead);
    }

    #[inline]
    fn extend(
        &self,
        previous: &PreviousPhrase,
        step: &Step,
        _: &Phrase,
        logs: &OrientationLogs,
        scores: &mut Scores,
    ) -> PreviousPhrase {
        let orientation = previous.orientation(step);
        scores.add(orientation, logs[orientation].into());

        let is_open =
            |position: u32| (position as usize) < step.sentence.len() && !step.coverage.contains(position);
        let can_follow = is_open(step.span.end);
        let can_swap = is_open(step.span.start.wrapping_sub(1));
        let likeliest = FORWARD + if can_follow { MONOTONE } else { DISCONTINUOUS };
        scores.estimate(likeliest, if step.is_last() { 0.0 } else { logs[likeliest].into() });
        // Scores of orientations that cannot happen are forgotten, so that more hypotheses recombine.
        let forward_if =
            |possible: bool, orientation: usize| if possible { logs[FORWARD + orientation] } else { 0.0 };
        PreviousPhrase {
            forward: [
                forward_if(can_follow, MONOTONE),
                forward_if(can_swap, SWAP),
                forward_if(true, DISCONTINUOUS),
            ],
            swap_end: if can_swap { step.span.start } else { 0 },
        }
    }
}

inventory::submit!(FeatureKind {
    name: FeatureSpec::REORDERING,
    label: "LexicalReordering",
    weights: |spec| FeatureKind::without_settings(spec, &[0.3; 6]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Reordering)),
});
