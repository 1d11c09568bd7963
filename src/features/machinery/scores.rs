//! One weighted sum for the search, or every single value for a list.

use crate::model::{SparseCounter, SparseWeights, Weights};

/// Where features put their values. Index 0 is the calling feature's first value.
pub struct Scores<'a> {
    weights: &'a [f64],
    /// Empty unless the single values are wanted.
    values: &'a mut [f64],
    sparse_weights: &'a SparseWeights,
    /// Takes the sparse values, if they are wanted.
    pub(crate) tally: Option<&'a mut SparseCounter>,
    pub(super) offset: usize,
    pub(crate) exact: f64,
    pub(crate) guessed: f64,
}

impl<'a> Scores<'a> {
    #[inline]
    pub(crate) fn new(weights: &'a Weights, values: &'a mut [f64]) -> Self {
        let (sparse_weights, weights) = (&weights.sparse, &weights.values);
        Self { weights, values, sparse_weights, tally: None, offset: 0, exact: 0.0, guessed: 0.0 }
    }

    /// Adds to one of the feature's values.
    #[inline]
    pub fn add(&mut self, index: usize, value: f64) {
        self.exact += self.weights[self.offset + index] * value;
        if let Some(sum) = self.values.get_mut(self.offset + index) {
            *sum += value;
        }
    }

    /// Adds 1 to the sparse feature of this name.
    pub fn add_sparse(&mut self, name: &str) {
        self.exact += self.sparse_weights.get(name);
        self.tally.iter_mut().for_each(|tally| tally.add(name, 1.0));
    }

    /// Guesses what will be added to a value later. A guess steers the search and is part of no score.
    #[inline]
    pub fn guess(&mut self, index: usize, value: f64) {
        self.guessed += self.weights[self.offset + index] * value;
    }
}
