//! Word alignment: which words of a sentence pair translate each other.
//!
//! IBM model 2 aligns in each direction (`model2`), hidden Markov models refine both results together
//! (`agreement`), and the two directions are merged (`symmetrize`). In the loops here, `s` is a source
//! position and `t` a target position.
//!
//! The `align` command has a slower and more exact aligner (`backoff`), and scores its links (`gold`).

mod agreement;
mod aligner;
mod backoff;
mod diagonal;
mod fertility;
mod gold;
mod hmm;
mod links;
mod model2;
mod symmetrize;

pub use aligner::{Aligner, align};
pub(crate) use backoff::{TableAligner, learn_links};
pub use gold::AlignmentScore;
pub(crate) use gold::GoldLinks;
pub use links::{Alignment, Point};
pub use symmetrize::Symmetrization;
