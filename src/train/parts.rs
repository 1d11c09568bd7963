//! What the full recipe adds to Moses' standard one.

use serde::{Deserialize, Serialize};

/// A set of parts to start from.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Recipe {
    /// Every part that helps
    Full,
    /// None of them: the model that Moses trains by default
    Standard,
}

/// A training stage or a feature that can be switched on and off.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// Word alignment by two hidden Markov models with fertility, which agree
    Hmm,
    /// Smoothed phrase scores, and indicators for rare pairs
    Smoothing,
    /// A long language model over word classes
    Classes,
    /// A language model over the operations that make a sentence pair
    Operations,
    /// Compounds are split into known words
    Compounds,
    /// An unseen word is read as its nearest known form
    Inflections,
    /// A small neural network that sees both languages' context
    Network,
    /// Lines that were seen are remembered whole, and all else learns from distinct pairs
    Memory,
    /// Reordering rules over word classes or tags
    Rules,
}

impl Part {
    /// Whether a model with it can be written in the formats that Moses loads.
    pub(super) fn suits_moses(self) -> bool {
        self == Self::Hmm
    }
}
