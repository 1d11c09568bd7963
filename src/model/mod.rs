//! What a translator knows: a phrase table, language models and weights, with their file formats.
//!
//! A [`Description`] names the files and features of a model, and is quick to read and check. It comes from a
//! `model.yaml` or a `moses.ini`. [`Model::load`] then does the slow part: it parses text tables, or maps
//! compiled ones.

pub mod arpa;
mod assignment;
mod description;
mod feature_spec;
mod language_model;
mod loaded;
mod model_yaml;
mod moses_ini;
mod moses_table;
mod own_files;
mod phrase_table;
mod read;
mod rescorer;
mod sparse;
mod sparse_weights;
mod weights;
mod weights_file;

pub use assignment::NamedWeights;
pub use description::Description;
pub use feature_spec::{FeatureSpec, TableSettings};
pub use language_model::{LanguageModel, LmState, NGram, NGrams};
pub use loaded::{Model, load_language_model};
pub(crate) use own_files::verify_file;
pub(crate) use phrase_table::TableRows;
pub use phrase_table::{Entry, Link, PhraseTable};
pub use rescorer::{Rescorer, TranslatedSentence};
pub(crate) use sparse::SparseBase;
pub use sparse::{SparseCounter, SparseValues, Term};
pub use sparse_weights::SparseWeights;
pub use weights::Weights;
