//! The operation sequence model.

mod feature;
pub mod sequence;
pub(crate) mod training;

/// The `type` of the feature in YAML.
pub const KIND: &str = "operation-model";
