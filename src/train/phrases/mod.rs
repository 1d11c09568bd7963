//! From aligned sentences to a phrase table, with the same entries and scores as Moses' training.

mod count;
mod extract;
mod lexicon;
mod score;

pub use count::{Pair, PairCounts};
pub use score::ScoredPairs;
