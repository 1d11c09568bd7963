//! Feature vectors, and the two things that every optimizer does with them: score them and add them up.

use multiversion::multiversion;

use crate::model::Term;
use crate::storage::Ragged;

/// Feature vectors of one sentence. A row is a candidate, a difference of two, or an arc of a lattice.
#[derive(Clone, Default)]
pub struct Rows {
    /// The number of dense values in a row.
    width: usize,
    dense: Vec<f32>,
    sparse: Ragged<Term>,
}

impl Rows {
    /// An empty table whose rows will have `width` dense values.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Appends a row. The ids of its terms count from the first sparse weight.
    pub fn push(&mut self, dense: &[f32], sparse: &[Term]) {
        self.dense.extend_from_slice(dense);
        self.sparse.push(sparse);
    }

    /// Appends the row `minuend` of `other` minus its row `subtrahend`.
    pub fn push_difference(&mut self, other: &Self, minuend: usize, subtrahend: usize) {
        self.dense.extend(other.dense(minuend).iter().zip(other.dense(subtrahend)).map(|(a, b)| a - b));
        self.sparse.push(&Term::subtract(other.sparse(minuend), other.sparse(subtrahend)));
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.sparse.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.sparse.is_empty()
    }

    /// A row's dense values.
    #[inline]
    pub fn dense(&self, row: usize) -> &[f32] {
        &self.dense[row * self.width..][..self.width]
    }

    /// A row's sparse values.
    #[inline]
    pub fn sparse(&self, row: usize) -> &[Term] {
        &self.sparse[row]
    }

    /// The sparse values of all rows.
    pub fn all_sparse(&self) -> &[Term] {
        self.sparse.items()
    }

    /// A row's values, each with the position of its weight in a point.
    #[inline]
    pub fn values(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let sparse = self.sparse(row).iter().map(|term| (self.width + term.id as usize, term.value.into()));
        self.dense(row).iter().map(|&value| value.into()).enumerate().chain(sparse)
    }

    /// Each row's model score.
    pub fn scores(&self, point: &[f64]) -> Vec<f64> {
        let (dense, sparse) = point.split_at(self.width);
        let mut scores = vec![0.0; self.len()];
        dot_products(dense, &self.dense, &mut scores);
        if !self.sparse.items().is_empty() {
            for (score, terms) in scores.iter_mut().zip(self.sparse.iter()) {
                *score +=
                    terms.iter().map(|term| sparse[term.id as usize] * f64::from(term.value)).sum::<f64>();
            }
        }
        scores
    }

    /// Adds each row, times its factor, to `sum`.
    pub fn add_to(&self, sum: &mut [f64], factors: &[f64]) {
        let (dense, sparse) = sum.split_at_mut(self.width);
        for (row, &factor) in factors.iter().enumerate() {
            for (sum, &value) in dense.iter_mut().zip(self.dense(row)) {
                *sum += factor * f64::from(value);
            }
        }
        if !self.sparse.items().is_empty() {
            for (terms, factor) in self.sparse.iter().zip(factors) {
                for term in terms {
                    sparse[term.id as usize] += factor * f64::from(term.value);
                }
            }
        }
    }
}

impl AsRef<Self> for Rows {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Writes the dot product of each row with the weights to `scores`.
#[multiversion(targets("x86_64+avx2"))]
fn dot_products(weights: &[f64], rows: &[f32], scores: &mut [f64]) {
    for (score, row) in scores.iter_mut().zip(rows.chunks_exact(weights.len().max(1))) {
        *score = dot(weights, row);
    }
}

/// The dot product, kept in four running sums that the processor can add side by side.
#[inline(always)]
fn dot(weights: &[f64], values: &[f32]) -> f64 {
    let (weights, last_weights) = weights.as_chunks::<4>();
    let (values, last_values) = values.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (weights, values) in weights.iter().zip(values) {
        for lane in 0..4 {
            sums[lane] += weights[lane] * f64::from(values[lane]);
        }
    }
    let rest: f64 =
        last_weights.iter().zip(last_values).map(|(weight, &value)| weight * f64::from(value)).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}
