//! Options that several commands share.

mod additions;
mod corpus;
mod lattice;
mod list_metric;
mod mbr;
mod metric;
mod model;
mod parsers;

pub(super) use additions::AdditionsArgs;
pub use corpus::CorpusArgs;
pub use lattice::LatticeArgs;
pub(super) use list_metric::MetricArgs;
pub use mbr::MbrArgs;
pub use metric::MetricSettingsArgs;
pub use model::ModelArgs;
pub use parsers::{choice, up_to};
