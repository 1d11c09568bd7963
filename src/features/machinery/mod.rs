//! What features are built with, and what joins them into a model.

mod any;
mod recent;
mod registry;
mod scores;
mod set;
mod word_map;

pub use any::AnyFeature;
pub(crate) use any::Pending;
pub(crate) use recent::Recent;
pub use registry::{Kind, noisy_channel, weights};
pub use scores::Scores;
pub(crate) use set::Features;
pub(crate) use word_map::WordMap;
