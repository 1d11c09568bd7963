//! Whole lines, remembered with their translations.

mod feature;
pub(crate) mod table;
pub(crate) mod training;

/// The `type` of the feature in YAML.
pub const KIND: &str = "memory";
