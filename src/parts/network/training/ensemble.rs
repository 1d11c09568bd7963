//! Joins two separately trained halves into one network.

use super::examples::Examples;
use super::layers::{HALF_EMBEDDING, HALF_WIDTH};
use super::trainer::train_half;
use crate::error::Result;
use crate::parts::network::table::Network;
use crate::records::Observer;
use crate::storage::Array;
use crate::train::{AlignedCorpus, WordClasses};

/// Trains two networks from different seeds, and joins them into one that gives their mean. Their errors
/// partly cancel, and two threads are busy without their results depending on each other.
pub fn learn(corpus: &AlignedCorpus, classes: &[WordClasses; 2], observer: &dyn Observer) -> Result<Network> {
    let examples = Examples::new(corpus, classes);
    let (left, right) =
        rayon::join(|| train_half(&examples, 1, observer), || train_half(&examples, 2, observer));
    let left = left?;
    let right = right?;
    Ok(Network {
        source: examples.source.rows,
        target: examples.target.rows,
        embeddings: side_by_side(&left.embeddings, &right.embeddings, HALF_EMBEDDING),
        to_weights: block_diagonal(&left.to_weights, &right.to_weights),
        from_weights: block_diagonal(&left.from_weights, &right.from_weights),
        words: side_by_side(&left.words, &right.words, HALF_WIDTH),
        moves: side_by_side(&left.moves, &right.moves, HALF_WIDTH),
        priors: examples.priors.into(),
    })
}

/// Joins two tables whose rows have `width` numbers into one whose rows have twice as many.
fn side_by_side(left: &[f32], right: &[f32], width: usize) -> Array<f32> {
    let mut joined = Vec::with_capacity(left.len() + right.len());
    for (left_row, right_row) in left.chunks(width).zip(right.chunks(width)) {
        joined.extend(left_row);
        joined.extend(right_row);
    }
    joined.into()
}

/// Joins the matrices of a window, so that each half's embeddings feed only that half's hidden units.
fn block_diagonal(left: &[f32], right: &[f32]) -> Array<f32> {
    // Each place in the window has one block of rows.
    let block_size = HALF_EMBEDDING * HALF_WIDTH;
    let zeros = vec![0.0; block_size];
    let mut joined: Vec<f32> = Vec::new();
    for (left_block, right_block) in left.chunks(block_size).zip(right.chunks(block_size)) {
        joined.extend_from_slice(&side_by_side(left_block, &zeros, HALF_WIDTH));
        joined.extend_from_slice(&side_by_side(&zeros, right_block, HALF_WIDTH));
    }
    joined.into()
}
