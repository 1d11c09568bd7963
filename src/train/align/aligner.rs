//! Runs the alignment models in turn.

use rayon::prelude::*;
use serde::Serialize;

use super::links::{Alignment, SENTENCES_PER_TASK};
use super::symmetrize::Symmetrization;
use super::{agreement, model2};
use crate::error::Result;
use crate::records::{Observer, SILENT};
use crate::train::corpus::Sentences;

/// The settings of word alignment.
#[derive(Clone, Copy, Serialize)]
pub struct Aligner {
    /// The rounds of EM of each model.
    pub iterations: usize,
    /// Whether hidden Markov models refine the result of IBM model 2.
    pub hmm: bool,
}

impl Aligner {
    /// Aligns in both directions, and merges the two results. It fails only if `observer` cancels it.
    pub fn align(self, sides: &[Sentences; 2], observer: &dyn Observer) -> Result<Alignment> {
        let [source, target] = sides;
        let mut origins = model2::align_both_ways(sides, self.iterations, observer)?;
        if self.hmm {
            origins = agreement::refine(sides, origins, self.iterations, observer)?;
        }
        let [source_origins, target_origins] = origins;
        let merge_pair = |id| {
            Symmetrization::GrowDiagFinalAnd
                .merge([&source_origins[source.rows.range(id)], &target_origins[target.rows.range(id)]])
        };
        let merge_chunk = |ids: Vec<usize>| -> Alignment { ids.into_iter().map(merge_pair).collect() };
        let chunks: Vec<_> =
            (0..source.rows.len()).into_par_iter().chunks(SENTENCES_PER_TASK).map(merge_chunk).collect();
        let mut whole = Alignment::default();
        for chunk in &chunks {
            whole.append(chunk);
        }
        Ok(whole)
    }
}

/// The same as [`Aligner::align`], for a caller that never cancels.
pub fn align(sides: &[Sentences; 2], aligner: Aligner) -> Alignment {
    aligner.align(sides, SILENT).expect("the silent observer never cancels")
}
