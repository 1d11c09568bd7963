//! The traits and types that features are written with, and the code that joins features into a model.

mod erased;
mod feature;
mod inputs;
mod language_model_cache;
mod registry;
mod scores;
mod set;
mod word_map;

pub use erased::AnyFeature;
pub(crate) use erased::PendingExtension;
pub use feature::{Feature, PhraseFeature};
pub use inputs::{GivenTarget, Phrase, SentenceData, Step, Target};
pub(crate) use language_model_cache::LanguageModelCache;
pub use registry::{FeatureKind, noisy_channel, weights};
pub use scores::Scores;
pub(crate) use set::FeatureSet;
pub(crate) use word_map::WordMap;
