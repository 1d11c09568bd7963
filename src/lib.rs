//! A phrase-based translation decoder with its tuning loop built in.
//!
//! A [`Translator`] is a loaded model with weights, and a [`Tuner`] learns better weights for it:
//!
//! ```
#![doc = include_str!("../examples/decode_and_tune.rs")]
//! ```
//!
//! Each command of the `beamtune` program is also a function here.
//!
//! | To | Call |
//! |---|---|
//! | Translate and explain single lines | [`Translator`] |
//! | Do so for a file or a stream | [`decode`], [`explain`] |
//! | Store corrected pairs with a model | [`learn`], [`forget`], [`learned_pairs`] |
//! | Learn weights | [`Tuner`], or [`optimize`] on k-best files |
//! | Score translations | [`score`], [`score_all`] |
//! | Choose among translations | [`rerank`], [`rerank_lists`], [`minimum_risk`], [`combine`] |
//! | Link the words of sentence pairs | [`align`] |
//! | Make a model | [`train()`], [`compile`] |
//! | Do all that a YAML file describes | [`Experiment`], or [`init`] to write the file |
//! | Compare systems, or draw a run | [`compare`], [`report()`] |
//!
//! These types own their data and can be shared between threads. Nothing here prints: long work reports to a
//! [`Monitor`], through which another thread can also cancel it.
//!
//! The modules hold the engine beneath these entries. A program can add its own [`features`] to it:
//!
//! ```
#![doc = include_str!("../examples/own_feature.rs")]
//! ```

#[cfg(feature = "cli")]
pub mod cli;
pub mod consensus;
mod error;
pub mod experiment;
pub mod features;
pub mod io;
pub mod lattice;
pub mod metrics;
pub mod model;
pub mod parts;
pub mod records;
pub mod report;
pub mod search;
#[cfg(feature = "server")]
pub mod server;
pub mod storage;
pub mod text;
pub mod train;
pub mod translator;
pub mod tune;
pub mod workflows;

pub use error::{Error, OWN_PREFIX, Place, Result};
pub use experiment::{
    CompareOptions, ComparedSystem, Experiment, Outcome, ReportOptions, Results, compare, report,
};
pub use records::{Monitor, Origin};
pub use text::{TranslatedPhrase, Word};
pub use train::{AlignmentScore, Symmetrization};
pub use translator::{
    Alternative, Completion, LearnedPair, MbrOptions, Translation, Translator, TranslatorOptions, Tuner,
    TuningOptions, TuningResult, TuningSession, learned_pairs,
};
pub use tune::Learner;
pub use workflows::{
    AlignOptions, Aligned, AlignedPair, CombineOptions, CombineTuning, Combined, Compiled, DecodeOptions,
    DecodedLine, DevScore, ExplainOptions, Gold, Improvement, InitOptions, Initialized, Input, KBestOutput,
    LatticeOutput, ListMetric, OptimizeOptions, Optimized, ParallelTexts, RerankOptions, RerankScores,
    Reranked, Score, ScoreOptions, ScoredText, SentencePairs, TrainOptions, align, combine, compile, decode,
    explain, forget, init, learn, minimum_risk, optimize, rerank, rerank_lists, score, score_all, train,
};
