//! Learns weights: decode the dev set, merge the k-best lists into a [`Pool`], optimise, and repeat.
//!
//! [`TuningLoop`] runs those steps to the end, and [`TuningState`] lets a caller take them one at a time.
//! The loop joins any [`CandidateSource`] of candidates to any [`Optimizer`].
//!
//! The files of this folder are the loop. The folders below it are what the loop is built from:
//!
//! - `pool/` holds the candidates, with their feature values and metric statistics.
//! - `line_search/` finds the best weights along a line.
//! - `loss/` has the losses that can be minimised in place of the metric.
//! - `learning/` has the trait of an optimizer, the task that it is given, and regularization.
//! - [`optimizers`] has the algorithms.
//! - `k_best_lists/` prepares lists that were read from files.

mod k_best_lists;
mod learning;
mod line_search;
mod loop_observer;
mod loss;
pub mod optimizers;
mod pool;
mod progress;
mod source;
mod state;
mod trial;
mod tuning_loop;

pub use k_best_lists::{AddedFeatures, weights_from_totals};
pub use learning::{Capability, LearnerSettings, Optimizer, Task};
pub(crate) use line_search::envelope;
pub use line_search::{Lines, Step, line_search};
pub use loop_observer::{LoopEvent, LoopObserver};
pub use loss::{CorrectEntries, Loss, Unreachable};
pub use optimizers::Learner;
pub use pool::{CandidateList, Pool, Rows, argmax};
pub(crate) use source::Decoders;
pub use source::{CandidateSource, Decoding};
pub use state::{LoopSettings, LoopStep, Tuned, TuningState};
pub use trial::Trial;
pub use tuning_loop::TuningLoop;
