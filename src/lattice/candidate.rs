//! The entries of k-best lists, and the phrases that they consist of.

use crate::model::SparseValues;
use crate::text::Span;

/// One entry of a k-best list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Candidate {
    /// The target words, with spaces between them.
    pub text: String,
    /// The feature values, in the order of the weights.
    pub values: Vec<f64>,
    /// The values of sparse features, if there are any.
    pub sparse: SparseValues,
    /// The model score, which is the sum of the values times their weights.
    pub score: f64,
}

/// One phrase of a derivation. All positions count from the start of the sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// The source words.
    pub source: Span,
    /// The target words.
    pub target: Span,
    /// The word alignment. Each link is a source position and a target position.
    pub links: Vec<[u32; 2]>,
}
