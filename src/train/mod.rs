//! From parallel text to a model.
//!
//! [`TrainingText`] reads and filters the corpus, and [`train`] runs the standard recipe on it. Each stage is a
//! function of integer ids that knows nothing of files or of the other stages: [`align`],
//! [`ScoredPairs::new`] and [`kneser_ney::estimate`].

mod align;
mod corpus;
mod export;
mod files;
pub mod kneser_ney;
mod phrases;
mod recipe;
mod selection;
mod settings;
mod store;

pub use align::{Alignment, Point, align};
pub use corpus::Sentences;
pub use export::export_ini;
pub use files::{read_parallel, read_tsv};
pub use phrases::{Pair, PairCounts, ScoredPairs};
pub use recipe::{outline, train};
pub use selection::TrainingText;
pub use settings::Settings;
