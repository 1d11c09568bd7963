//! The forms that alignment links take.

use crate::storage::Ragged;

/// The number of sentence pairs that one parallel task aligns.
pub const SENTENCES_PER_TASK: usize = 1024;

/// A source position and a target position in a sentence pair.
pub type Point = [u16; 2];

/// The links of each sentence pair, in ascending order.
pub type Alignment = Ragged<Point>;

/// The position in the other sentence that one direction's model aligns a word to, if any.
pub type Origin = Option<u16>;
