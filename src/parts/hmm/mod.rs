//! Switches on the hidden Markov models of the word aligner, which refine the result of IBM model 2.

use crate::train::{PartDefinition, Situation, Training};

pub(super) const PART: PartDefinition = PartDefinition {
    conflict: Situation::conflict_with_given_alignment,
    suits_moses: true,
    ..PartDefinition::new(
        "hmm",
        "Word alignment by two hidden Markov models with fertility, which agree",
        Training::Switch(|switches| switches.hmm = true),
    )
};
