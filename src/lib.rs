//! A phrase-based translation decoder with its tuning loop built in.
//!
//! [`experiment::run`] does all that a YAML file describes. Beneath it, a [`search::System`] is a loaded model,
//! a [`search::Decoder`] adds weights to it, and a [`tune::Tuner`] learns them. Nothing here prints: progress
//! goes to a [`records::Observer`].
//!
//! ```
//! use beamtune::model::Description;
//! use beamtune::records::SILENT;
//! use beamtune::search::{DEFAULT_BEAM, Decoder, System};
//! use beamtune::tune::{Decoding, Tuner, optimizers};
//! use beamtune::{Place, features, metrics, text};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let description = Description::read("corpora/tiny".as_ref())?;
//! let start = features::noisy_channel(&description, &features::weights(&description)?)?;
//! let system = System::load(description)?;
//! assert_eq!(Decoder::new(&system, &start, DEFAULT_BEAM)?.translate("Mann beißt Hund"), "dog bites man");
//!
//! let dev = text::read_lines("corpora/tiny/dev.de".as_ref())?;
//! let references = metrics::read_references(&["corpora/tiny/dev.en".into()], ("dev.de".as_ref(), dev.len()))?;
//! let tuner = Tuner {
//!     source: &Decoding { system: &system, sentences: &dev, beam: DEFAULT_BEAM },
//!     scorer: &metrics::Scorer::new(metrics::by_name("bleu", &Default::default())?, &references),
//!     optimizer: &optimizers::by_name("mert", text::yaml::mapping(&Default::default()), &Place::default())?,
//!     k_best: 10,
//!     max_iterations: 10,
//!     seed: 1,
//!     observer: SILENT,
//! };
//! let tuned = tuner.tune(start)?.best.weights;
//! assert_eq!(Decoder::new(&system, &tuned, DEFAULT_BEAM)?.translate("Mann beißt Hund"), "a man bites a dog");
//! # Ok(())
//! # }
//! ```

pub mod consensus;
mod error;
pub mod experiment;
pub mod features;
pub mod lattice;
pub mod metrics;
pub mod model;
pub mod records;
pub mod report;
pub mod search;
pub mod storage;
pub mod text;
pub mod train;
pub mod tune;

pub use error::{Error, Place, Result};
