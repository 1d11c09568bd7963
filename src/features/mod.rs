//! The feature functions of the log-linear model, one to a file, and the framework that they are built with.
//!
//! A feature that looks at one phrase pair at a time implements [`PhraseFeature`]. A feature that also looks at
//! what came before implements [`Feature`], and has its own type of state. Either sort registers itself with
//! [`submit!`] in its own file, so a new feature needs only a `mod` line here.
//!
//! The search needs one weighted sum, while k-best lists need each single value. Both come from the same
//! feature code, because a feature only ever writes to [`Scores`].

mod counts;
mod distortion;
mod foreign_characters;
mod framework;
mod language_model;
mod lexical;
mod phrase_table;
mod reordering;
mod rescoring;
mod surface;

pub use framework::{
    AnyFeature, Feature, FeatureKind, GivenTarget, Phrase, PhraseFeature, Scores, SentenceData, Step, Target,
    noisy_channel, weights,
};
pub(crate) use framework::{FeatureSet, LanguageModelCache, PendingExtension, WordMap};
pub use inventory::submit;
pub(crate) use language_model::{LanguageModelFeature, WordMapping};
pub(crate) use rescoring::scorer_depth;
pub use surface::SurfaceFeature;
pub(crate) use surface::SurfaceFeatures;
