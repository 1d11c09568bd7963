//! From aligned sentences to a phrase table. Unsmoothed, it has the same entries and scores as Moses'.

mod count;
mod extract;
mod lexicon;
mod score;

pub use count::{Pair, PairCounts};
pub use score::ScoredPairs;

/// Which pairs a table has, and which scores.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Extraction {
    /// The most words on either side of a pair.
    pub longest: usize,
    /// Whether rare pairs give up some of their probability.
    pub smoothing: bool,
    /// Whether every linked source word gets a pair of its own.
    pub every_word: bool,
}
