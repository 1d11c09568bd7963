//! The work behind each command, as a function that a program can call. Each file is named after its command.
//!
//! A workflow checks its inputs and outputs before its first long step, and returns plain data. Progress and
//! notes go to a [`Monitor`](crate::records::Monitor), through which it can also be cancelled. A message about
//! an option calls it by its name on the command line. What the workflows share is in `input`, `output` and
//! `metric`.

mod align;
mod combine;
mod compile;
mod decode;
mod explain;
mod init;
mod input;
mod learn;
mod metric;
mod optimize;
mod rerank;
mod score;
mod train;

pub use align::{AlignOptions, Aligned, AlignedPair, Gold, SentencePairs, align};
pub use combine::{CombineOptions, CombineTuning, Combined, DevScore, combine};
pub use compile::{Compiled, compile};
pub use decode::{DecodeOptions, DecodedLine, KBestOutput, LatticeOutput, ScoredText, decode};
pub use explain::{ExplainOptions, explain};
pub use init::{InitOptions, Initialized, init};
pub use input::{Input, ParallelTexts};
pub use learn::{forget, learn};
pub use metric::ListMetric;
pub use optimize::{Improvement, OptimizeOptions, Optimized, optimize};
pub use rerank::{RerankOptions, RerankScores, Reranked, minimum_risk, rerank, rerank_lists};
pub use score::{Score, ScoreOptions, score, score_all};
pub use train::{TrainOptions, train};
