//! A phrase-based translation decoder with its tuning loop built in.

mod error;
pub mod metrics;
pub mod features;
pub mod lattice;
pub mod model;
pub mod search;
pub mod storage;
pub mod text;
pub mod train;

pub use error::{Error, Place, Result};
