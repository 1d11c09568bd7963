//! A look inside the loop, for those who need more than its events tell.

use super::{Pool, Trial, Tuned, Tuner};
use crate::error::Result;
use crate::lattice::Translation;
use crate::model::Weights;

/// The end of one stage of the loop.
pub enum Moment<'a> {
    /// The dev set has been decoded.
    Decoded {
        /// With which weights, and how well.
        trial: &'a Trial,
        /// The candidates of each sentence, best first.
        lists: &'a [Vec<Translation>],
    },
    /// The lists have been merged into this pool.
    Merged(&'a Pool<'a>),
    /// The optimizer has run.
    Optimised {
        /// On what.
        pool: &'a Pool<'a>,
        /// From which weights.
        start: &'a Weights,
        /// The weights to decode next.
        next: &'a Weights,
    },
}

impl<'a> Tuner<'a> {
    /// Runs the loop from the given weights, with nobody watching.
    pub fn tune(&self, weights: Weights) -> Result<Tuned<'a>> {
        self.tune_watched(weights, &|_| ())
    }
}
