//! Options that several commands share.

mod corpus;
mod judge;
mod lattice;
mod mbr;
mod model;

use std::sync::Arc;

use beamtune::metrics::{self, Metric};
use beamtune::{Place, Result};
use clap::builder::RangedU64ValueParser;
pub use corpus::CorpusOptions;
pub use judge::Judge;
pub use lattice::LatticeOptions;
pub use mbr::MbrOptions;
pub use model::ModelOptions;

pub fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// A metric that `--metric` names.
pub fn metric_named(name: &str, options: &metrics::Options) -> Result<Arc<dyn Metric>> {
    metrics::by_name(name, options).map_err(|cause| Place::named("--metric").error(cause))
}
