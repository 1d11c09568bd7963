//! Every candidate translation seen so far, with its feature values and metric statistics.
//!
//! A [`Pool`] has a [`CandidateList`] for each sentence, and a list keeps the feature values of its *entries* in
//! [`Rows`]. Weights are passed as a *point*: one slice with the dense weights first, and then the sparse
//! ones in the order in which the pool numbers them.

mod argmax;
mod candidate_pool;
mod list;
mod rows;

pub use argmax::{argmax, argmax_among};
pub use candidate_pool::Pool;
pub use list::CandidateList;
pub use rows::Rows;
