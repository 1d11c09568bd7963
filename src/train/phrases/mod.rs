//! From aligned sentences to a phrase table. Unsmoothed, it has the same entries and scores as Moses'.
//!
//! In the loops here, `s` is a source position and `t` a target position.

mod count;
mod extract;
mod lexicon;
mod score;

pub use count::{Pair, PairCounts};
pub use extract::Extraction;
pub use score::{Frequencies, ScoredPairs};
