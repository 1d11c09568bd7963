//! A phrase-based translation decoder with its tuning loop built in.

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
