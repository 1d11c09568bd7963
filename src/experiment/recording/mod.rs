//! Gathers what the report draws.
//!
//! While the tuning loop runs, a [`Recorder`] keeps only weights, scores and what the optimizer shows.
//! Afterwards a few sentences are decoded again under each iteration's weights. The search is deterministic,
//! so this gives back their part of the pool, and ordinary decoding pays nothing for the drawings.
//!
//! | File | Question |
//! |---|---|
//! | `sample` | Which sentences are shown? |
//! | `follow` | What does each stage of the loop do to the first of them? |
//! | `replay` | What were the sentences' candidates and translations? |
//! | `recorder` | What is kept while the loop runs? |

mod follow;
mod recorder;
mod replay;
mod sample;

pub(crate) use recorder::{IterationWithWeights, Recorder, dev_hash};
pub use replay::Replay;
pub use sample::choose_sentences;
