//! The additions to the standard recipe: one folder for each, with its training, its table and its feature.

pub(crate) mod classes;
pub(crate) mod memory;
pub(crate) mod network;
pub mod operations;
pub(crate) mod rules;
mod smoothing;
pub(crate) mod word_forms;
