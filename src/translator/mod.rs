//! A model with weights, ready to translate a user's lines, to explain its choices and to be tuned.
//!
//! | File | Question |
//! |---|---|
//! | `options` | Which model, weights and search does the caller ask for? |
//! | `mbr` | How is a translation chosen by minimum Bayes risk? |
//! | `translate` | What can a [`Translator`] do with a line? |
//! | `derivation` | What is known about a result? |
//! | `forced` | Why was a given translation not chosen? |
//! | `inspect`, `stacks` | What happened in a search, and which of its hypotheses are drawn? |
//! | `tuner`, `session`, `references` | Which weights translate a dev set best? |

mod derivation;
mod forced;
mod inspect;
mod mbr;
mod options;
mod references;
mod rescoring;
mod session;
mod stacks;
mod translate;
mod tuner;

pub use crate::text::Translation;
pub(crate) use derivation::phrases;
pub use mbr::MbrOptions;
pub(crate) use mbr::MinimumRisk;
pub(crate) use options::Plan;
pub use options::TranslatorOptions;
pub(crate) use references::references_by_sentence;
pub use session::{TuningResult, TuningSession};
pub(crate) use stacks::drawn_stacks;
pub use translate::Translator;
pub use tuner::{Tuner, TuningDefaults, TuningOptions};
