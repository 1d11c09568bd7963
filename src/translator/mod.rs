//! A model with weights, ready to translate a user's lines and to explain its choices.

mod explain;

pub use explain::Explainer;
pub(crate) use explain::phrases;
