//! Word alignment: which words of a sentence pair translate each other.
//!
//! IBM model 2 aligns in each direction (`model2`), hidden Markov models refine both results together
//! (`agreement`), and the two directions are merged (`symmetrize`). In the loops here, `s` is a source
//! position and `t` a target position.

mod agreement;
mod aligner;
mod diagonal;
mod fertility;
mod hmm;
mod links;
mod model2;
mod symmetrize;

pub use aligner::{Aligner, align};
pub use links::{Alignment, Point};
