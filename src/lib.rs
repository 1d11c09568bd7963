//! A phrase-based translation decoder with its tuning loop built in.
//!
//! [`experiment::run`] does all that a YAML file describes. Beneath it, a [`search::System`] is a loaded model,
//! a [`search::Decoder`] adds weights to it, and a [`tune::Tuner`] learns them. Nothing here prints: progress
//! goes to a [`records::Observer`].
//!
//! ```
#![doc = include_str!("../examples/decode_and_tune.rs")]
//! ```
//!
//! A program can bring its own [`features`]:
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
pub mod storage;
pub mod text;
pub mod train;
pub mod translator;
pub mod tune;
pub mod workflows;

pub use error::{Error, Place, Result};
