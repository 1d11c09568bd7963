//! From parallel text to a model: the standard recipe.
//!
//! [`TrainingText`] reads and filters the corpus, and [`train`] runs a [`Recipe`] on it. Each stage is a
//! function of integer ids that knows nothing of files or of the other stages, such as [`Aligner::align`],
//! [`ScoredPairs::new`] and [`kneser_ney::estimate`].
//!
//! The additions to the standard recipe are in [`parts`](crate::parts). This folder knows none of them by
//! name, and only calls the hooks of each [`Part`].
//!
//! An array of two, such as `[Sentences; 2]`, holds the source side and then the target side.

mod align;
mod aligned;
mod context;
mod corpus;
mod corpus_files;
mod export;
mod files;
mod hold_out;
pub mod kneser_ney;
mod outline;
mod part;
mod phrases;
mod recipe;
mod screening;
mod selection;
mod settings;
mod stages;
mod word_classes;

pub use align::{Aligner, Alignment, AlignmentScore, Point, Symmetrization, align};
pub(crate) use align::{GoldLinks, TableAligner, learn_links};
pub use aligned::AlignedCorpus;
pub(crate) use aligned::SentencePair;
pub(crate) use context::{AlignedText, NumberedText};
pub use corpus::Sentences;
pub(crate) use corpus::{IdCount, by_frequency};
pub(crate) use corpus_files::names_or_numbers;
pub use corpus_files::{ColumnNames, ParallelText, read_parallel, read_table};
pub use export::export_ini;
pub use hold_out::{HeldOutSets, HoldOut, TranslatedSet};
pub use outline::outline;
pub use part::{Part, Recipe};
pub(crate) use part::{PartDefinition, Situation, Training};
pub use phrases::{Extraction, Frequencies, Pair, PairCounts, ScoredPairs};
pub use recipe::train;
pub(crate) use screening::find_slip;
pub use selection::TrainingText;
pub use settings::Settings;
pub(crate) use stages::Stages;
pub(crate) use word_classes::{WordClasses, cluster};
