//! What training needs to know about an addition to the standard recipe.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{EnumMessage, ParseError, VariantArray};

use super::context::{AlignedText, NumberedText};
use super::stages::Stages;
use crate::error::Result;
use crate::model::Description;
use crate::text::Modes;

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
///
/// Parse one from its name, as in `"network".parse()`. [`VariantArray::VARIANTS`] has all of them, and
/// [`parts`](crate::parts) supplies that list.
#[derive(Clone, Copy)]
pub struct Part(pub(crate) &'static PartDefinition);

/// Everything that makes up a [`Part`]. Start from [`PartDefinition::new`], and set what differs.
pub(crate) struct PartDefinition {
    /// Its name in `with` and `without`.
    pub name: &'static str,
    /// One line of help.
    pub help: &'static str,
    /// How it takes part in training.
    pub training: Training,
    /// Whether a model gets it unless the user says otherwise.
    pub is_default: fn(&Situation) -> bool,
    /// The reason why it cannot be used, if there is one.
    pub conflict: fn(&Situation) -> Option<&'static str>,
    /// Adds its features to a model that is not trained yet, and changes any defaults that depend on it.
    /// A feature with a table gets an empty path, which [`Stages::feature_table`] fills in.
    pub add_features: fn(&mut Description),
    /// Whether a model with it can be written in the formats that Moses loads.
    pub suits_moses: bool,
    /// Parts add their features in the order of this number, and then in the order of the list of parts.
    pub feature_order: i8,
    /// Parts that train at the same point run in the order of this number, and then in that of the list.
    pub training_order: i8,
}

/// The point at which a part joins in training, with the function that is called there.
#[derive(Clone, Copy)]
pub(crate) enum Training {
    /// The part only changes how the standard stages work.
    Switch(fn(&mut Switches)),
    /// The part runs before word alignment, and may change the text that all later stages see.
    BeforeAlignment(fn(&mut NumberedText, &mut Stages) -> Result<()>),
    /// The part learns from the aligned corpus, once the phrase table is made.
    AfterAlignment(fn(&AlignedText, &mut Stages) -> Result<()>),
}

/// The options of the standard stages that a part can switch on.
#[derive(Default)]
pub(crate) struct Switches {
    /// Whether hidden Markov models refine the word alignment.
    pub hmm: bool,
    /// Whether phrase scores are smoothed.
    pub smoothing: bool,
}

/// The facts that decide whether a part applies to a model.
pub(crate) struct Situation {
    /// The form of the text on each side.
    pub modes: Modes,
    /// The recipe that the user starts from.
    pub recipe: Recipe,
    /// Whether the user gave tags for the source words.
    pub has_tags: bool,
    /// Whether the user gave a word alignment.
    pub has_alignment: bool,
}

impl Situation {
    /// The conflict of a part that affects the word alignment.
    pub fn conflict_with_given_alignment(&self) -> Option<&'static str> {
        self.has_alignment.then_some("the alignment is given")
    }
}

impl PartDefinition {
    /// A part of the full recipe that has no conflict, adds no feature and cannot be exported to Moses.
    pub const fn new(name: &'static str, help: &'static str, training: Training) -> Self {
        Self {
            name,
            help,
            training,
            is_default: |situation| situation.recipe == Recipe::Full,
            conflict: |_| None,
            add_features: |_| {},
            suits_moses: false,
            feature_order: 0,
            training_order: 0,
        }
    }
}

impl Part {
    /// Its name in `with` and `without`.
    pub fn name(self) -> &'static str {
        self.0.name
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Part {}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Part {
    type Err = ParseError;

    fn from_str(name: &str) -> std::result::Result<Self, ParseError> {
        Self::VARIANTS.iter().copied().find(|part| part.name() == name).ok_or(ParseError::VariantNotFound)
    }
}

impl EnumMessage for Part {
    fn get_message(&self) -> Option<&'static str> {
        None
    }

    fn get_detailed_message(&self) -> Option<&'static str> {
        None
    }

    fn get_documentation(&self) -> Option<&'static str> {
        Some(self.0.help)
    }

    fn get_serializations(&self) -> &'static [&'static str] {
        std::slice::from_ref(&self.0.name)
    }
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Part {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| Part::VARIANTS.iter().map(|part| part.name()).collect());
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(|_| D::Error::unknown_variant(&name, &NAMES))
    }
}
