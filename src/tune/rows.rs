//! Feature vectors, and the two things that every learner does with them: score them, and add them up.
//!
//! Learners see weights as a *point*: one slice with the dense weights first and the sparse ones after them.

use multiversion::multiversion;
use rayon::prelude::*;

use crate::model::Term;
use crate::storage::Ragged;

/// Sums are made in this many parts, whatever the number of threads, so that they always round alike.
const PARTS: usize = 16;

/// Feature vectors of one sentence: its candidates, pairs of them, or the arcs of its lattice.
#[derive(Clone, Default)]
pub struct Rows {
    width: usize,
    dense: Vec<f32>,
    sparse: Ragged<Term>,
}

impl Rows {
    /// No rows yet. Each will have `width` dense values.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Appends a row. The ids of its terms count from the first sparse weight.
    pub fn push(&mut self, dense: &[f32], sparse: &[Term]) {
        self.dense.extend_from_slice(dense);
        self.sparse.push(sparse);
    }

    /// Appends one row of `other` less another.
    pub fn push_difference(&mut self, other: &Self, [a, b]: [usize; 2]) {
        self.dense.extend(other.dense(a).iter().zip(other.dense(b)).map(|(a, b)| a - b));
        self.sparse.push(&Term::subtract(other.sparse(a), other.sparse(b)));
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
        dots(dense, &self.dense, &mut scores);
        if !self.sparse.items().is_empty() {
            for (score, terms) in scores.iter_mut().zip(self.sparse.iter()) {
                *score += terms.iter().map(|it| sparse[it.id as usize] * f64::from(it.value)).sum::<f64>();
            }
        }
        scores
    }

    /// Adds each row, times its factor, to `sum`.
    pub fn add_to(&self, sum: &mut [f64], factors: &[f64]) {
        let (dense, sparse) = sum.split_at_mut(self.width);
        for (row, &factor) in factors.iter().enumerate() {
            dense.iter_mut().zip(self.dense(row)).for_each(|(sum, &value)| *sum += factor * f64::from(value));
        }
        if !self.sparse.items().is_empty() {
            for (terms, factor) in self.sparse.iter().zip(factors) {
                terms.iter().for_each(|it| sparse[it.id as usize] += factor * f64::from(it.value));
            }
        }
    }
}

/// The sum of a loss over sentences, and its gradient. `loss` is given a sentence's number and its rows'
/// scores. It returns their loss, and overwrites each score with the loss's derivative by that score.
pub fn total_loss<R: AsRef<Rows> + Sync>(
    sentences: &[R],
    point: &[f64],
    loss: impl Fn(usize, &mut [f64]) -> f64 + Sync,
) -> (f64, Vec<f64>) {
    let size = sentences.len().div_ceil(PARTS).max(1);
    let of_part = |(part, sentences): (usize, &[R])| {
        let (mut sum, mut gradient) = (0.0, vec![0.0; point.len()]);
        for (rows, sentence) in sentences.iter().map(R::as_ref).zip(part * size..) {
            let mut scores = rows.scores(point);
            sum += loss(sentence, &mut scores);
            rows.add_to(&mut gradient, &scores);
        }
        (sum, gradient)
    };
    let parts: Vec<_> = sentences.par_chunks(size).enumerate().map(of_part).collect();
    parts.into_iter().fold((0.0, vec![0.0; point.len()]), |(sum, mut gradient), (more, slopes)| {
        gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        (sum + more, gradient)
    })
}

impl AsRef<Self> for Rows {
    fn as_ref(&self) -> &Self {
        self
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn dots(weights: &[f64], rows: &[f32], scores: &mut [f64]) {
    for (score, row) in scores.iter_mut().zip(rows.chunks_exact(weights.len().max(1))) {
        *score = dot(weights, row);
    }
}

/// In four running sums, which the processor adds side by side.
#[inline(always)]
fn dot(weights: &[f64], values: &[f32]) -> f64 {
    let ((weights, last_weights), (values, last_values)) =
        (weights.as_chunks::<4>(), values.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (weights, values) in weights.iter().zip(values) {
        (0..4).for_each(|i| sums[i] += weights[i] * f64::from(values[i]));
    }
    let rest: f64 = last_weights.iter().zip(last_values).map(|(w, &value)| w * f64::from(value)).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}
