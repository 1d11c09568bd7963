//! A model with weights, ready to translate a user's lines, to explain its choices and to be tuned.
//!
//! | File | Question |
//! |---|---|
//! | `options` | Which model, weights and search does the caller ask for? |
//! | `mbr` | How is a translation chosen by minimum Bayes risk? |
//! | `glossary`, `supplied` | Which translations does the user supply? |
//! | `linking`, `learned`, `learned_file`, `learning` | What does a corrected pair teach, and where is it kept? |
//! | `translate` | What can a [`Translator`] do with a line? |
//! | `complete` | How does a translation go on from what a user has typed? |
//! | `derivation` | What is known about a result? |
//! | `forced` | Why was a given translation not chosen? |
//! | `inspect`, `stacks` | What happened in a search, and which of its hypotheses are drawn? |
//! | `tuner`, `session`, `references` | Which weights translate a dev set best? |

mod complete;
mod derivation;
mod forced;
mod glossary;
mod inspect;
mod learned;
mod learned_file;
mod learning;
mod linking;
mod mbr;
mod options;
mod references;
mod rescoring;
mod session;
mod stacks;
mod supplied;
mod translate;
mod tuner;

pub use crate::text::Translation;
pub use complete::{Alternative, Completion};
pub(crate) use derivation::phrases;
pub(crate) use learned_file::store_learned_pairs;
pub use learned_file::{LearnedPair, learned_pairs};
pub use mbr::MbrOptions;
pub(crate) use mbr::MinimumRisk;
pub(crate) use options::Plan;
pub use options::TranslatorOptions;
pub(crate) use references::references_by_sentence;
pub use session::{TuningResult, TuningSession};
pub(crate) use stacks::drawn_stacks;
pub use translate::Translator;
pub use tuner::{Tuner, TuningDefaults, TuningOptions};
