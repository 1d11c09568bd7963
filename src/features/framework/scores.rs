//! Collects feature values: as one weighted sum for the search, and also one by one for a k-best list.

use crate::model::{SparseCounter, SparseWeights, Weights};

/// Receives the values of features. Index 0 is always the first value of the calling feature.
pub struct Scores<'a> {
    weights: &'a [f64],
    /// The sum of each single dense value. It is empty if only the weighted sum is wanted.
    values: &'a mut [f64],
    sparse_weights: &'a SparseWeights,
    /// Receives the single sparse values, if they are wanted.
    pub(crate) sparse_counter: Option<&'a mut SparseCounter>,
    /// The index of the calling feature's first weight.
    pub(super) offset: usize,
    /// The weighted sum of the values.
    pub(crate) exact: f64,
    /// The weighted sum of the estimates.
    pub(crate) estimated: f64,
}

impl<'a> Scores<'a> {
    #[inline]
    pub(crate) fn new(weights: &'a Weights, values: &'a mut [f64]) -> Self {
        Self {
            weights: &weights.values,
            values,
            sparse_weights: &weights.sparse,
            sparse_counter: None,
            offset: 0,
            exact: 0.0,
            estimated: 0.0,
        }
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
        if let Some(counter) = &mut self.sparse_counter {
            counter.add(name, 1.0);
        }
    }

    /// Estimates what will be added to a value later. An estimate steers the search, but is part of no score.
    #[inline]
    pub fn estimate(&mut self, index: usize, value: f64) {
        self.estimated += self.weights[self.offset + index] * value;
    }
}
