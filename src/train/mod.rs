//! From parallel text to a model.
//!
//! [`TrainingText`] reads and filters the corpus, and [`train`] runs a [`Recipe`] on it. Each stage is a
//! function of integer ids that knows nothing of files or of the other stages, such as [`align`],
//! [`ScoredPairs::new`] and [`kneser_ney::estimate`].

mod align;
pub(crate) mod aligned;
pub(crate) mod corpus;
mod export;
mod files;
pub mod kneser_ney;
mod outline;
mod parts;
mod phrases;
mod recipe;
mod selection;
mod settings;
mod store;

pub use align::{Aligner, Alignment, Point, align};
pub use aligned::AlignedCorpus;
pub use corpus::Sentences;
pub use export::export_ini;
pub use files::{read_parallel, read_tsv};
pub use outline::outline;
pub use parts::{Part, Recipe};
pub use phrases::{Extraction, Pair, PairCounts, ScoredPairs};
pub use recipe::train;
pub use selection::TrainingText;
pub use settings::Settings;
