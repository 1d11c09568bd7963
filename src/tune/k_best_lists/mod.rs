//! Prepares k-best lists that were read from files, for tuning or reranking.

mod additions;
mod least_squares;
mod totals;

pub use additions::AddedFeatures;
pub use totals::weights_from_totals;
