//! Which words of a sentence pair translate each other.

mod agreement;
mod diagonal;
mod fertility;
mod hmm;
mod model2;
mod symmetrize;

use rayon::prelude::*;

use super::Sentences;
use crate::storage::Ragged;

const SENTENCES_PER_TASK: usize = 1024;

/// A source position and a target position in a sentence pair.
pub type Point = [u16; 2];

/// The links of each sentence pair, in ascending order.
pub type Alignment = Ragged<Point>;

/// The position in the other sentence that a word comes from, if any.
type Choice = Option<u16>;

/// How to align.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Aligner {
    /// The rounds of EM of each model.
    pub iterations: usize,
    /// Whether hidden Markov models go on from the result of IBM model 2.
    pub hmm: bool,
}

/// Aligns in both directions, and merges the two results.
pub fn align(sides @ [source, target]: &[Sentences; 2], Aligner { iterations, hmm }: Aligner) -> Alignment {
    let (of_sources, of_targets) = rayon::join(
        || model2::align(target, source, iterations),
        || model2::align(source, target, iterations),
    );
    let choices = [of_sources, of_targets];
    let [of_sources, of_targets] = if hmm { agreement::refine(sides, choices, iterations) } else { choices };
    let merge = |ids: Vec<usize>| -> Alignment {
        let choices = |id| [&of_sources[source.rows.range(id)], &of_targets[target.rows.range(id)]];
        ids.into_iter().map(|id| symmetrize::grow_diag_final_and(choices(id))).collect()
    };
    let parts: Vec<_> =
        (0..source.rows.len()).into_par_iter().chunks(SENTENCES_PER_TASK).map(merge).collect();
    let mut whole = Alignment::default();
    parts.iter().for_each(|part| whole.append(part));
    whole
}
