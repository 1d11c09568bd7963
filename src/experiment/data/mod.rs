//! The text of an experiment. A [`Dataset`] is one dev or test set, and [`Inputs`] holds all of the text.

mod dataset;
mod inputs;

pub use dataset::Dataset;
pub use inputs::Inputs;
