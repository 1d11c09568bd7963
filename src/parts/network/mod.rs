//! A small neural network that sees both languages.

mod feature;
pub(crate) mod table;
pub(crate) mod training;

/// The `type` of the feature in YAML.
pub const KIND: &str = "network";
