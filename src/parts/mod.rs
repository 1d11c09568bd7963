//! The additions to the standard recipe: one folder for each, with its training, its table and its feature.
//!
//! A folder's `mod.rs` defines its [`Part`]: its name and help, when it is used, the features that it adds,
//! and how it is trained. To add a part, write such a folder and give it a row in the list below.

mod classes;
mod hmm;
mod memory;
mod network;
pub mod operations;
mod rules;
mod smoothing;
mod word_forms;

use strum::VariantArray;

use crate::train::Part;

impl VariantArray for Part {
    /// Every part, in the order in which help and messages name them.
    const VARIANTS: &[Self] = &[
        Self(&hmm::PART),
        Self(&smoothing::PART),
        Self(&classes::PART),
        Self(&operations::PART),
        Self(&word_forms::COMPOUNDS),
        Self(&word_forms::INFLECTIONS),
        Self(&network::PART),
        Self(&memory::PART),
        Self(&rules::PART),
    ];
}
