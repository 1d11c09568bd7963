//! How good is a translation?
//!
//! A [`Metric`] is a few statistics that add up over sentences, and a way to score their sum. Optimizers,
//! minimum Bayes risk decoding and significance tests need nothing else, so each of them works with every
//! metric. Where sacreBLEU (Post 2018) has the same metric, the scores are the same.
//!
//! ```
//! use beamtune::metrics::{Options, Scorer, by_name};
//!
//! let references = [vec!["the house is small".to_owned()]];
//! let scorer = Scorer::new(by_name("wer", &Options::default()).unwrap(), &references);
//! assert_eq!(scorer.corpus_score(&["the house is little".to_owned()]), 25.0);
//! ```

mod batched;
mod bleu;
mod chrf;
mod edit_table;
mod error_rate;
mod exact_match;
mod metric;
mod mismatch;
mod mix;
mod ngram_sets;
mod ngrams;
mod options;
mod references;
mod registry;
mod scorer;
mod shifts;
mod signature;
pub mod significance;
mod ter;
mod tokenizer;

pub use batched::BatchedMetric;
pub(crate) use bleu::bleu_plus_one;
pub use metric::{Batching, Metric, PairScorer, References, ScoreRequest};
pub use mismatch::mismatch;
pub use options::{Options, Smoothing};
pub(crate) use references::check_reference_lengths;
pub(crate) use references::trim_ends;
pub use references::{read_references, read_references_for};
pub use registry::{NAMES, by_name, by_name_among, own_name};
pub use scorer::{Scorer, Statistics, signature_for};
pub(crate) use shifts::shift_towards;
pub use tokenizer::Tokenizer;
