//! Weights that learn by AdaGrad (Duchi, Hazan and Singer 2011), with one rate for each row.

use rand::{Rng, RngExt};

use super::lessons::Facets;
use crate::model::network::{self, matrix, product, total};

/// Of one half of the network.
pub const EMBEDDING: usize = network::EMBEDDING / 2;

/// What each sum of squares starts at. Being large, it keeps the first steps of rare words small.
const FIRST_SQUARE: f32 = 5.0;

/// Rows of weights.
pub struct Table {
    pub weights: Vec<f32>,
    pub width: usize,
    /// For each row, the sum of its gradients' mean squares.
    squares: Vec<f32>,
    rate: f32,
}

impl Table {
    /// Weights drawn evenly from within `±spread`.
    pub fn new([rows, width]: [usize; 2], spread: f32, rate: f32, random: &mut impl Rng) -> Self {
        let weights = (0..rows * width).map(|_| random.random_range(-spread..=spread)).collect();
        Self { weights, width, squares: vec![FIRST_SQUARE; rows], rate }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.width..][..self.width]
    }

    /// The sum of a word's facets.
    #[inline(always)]
    pub fn gather(&self, facets: Facets, out: &mut [f32]) {
        let [a, b, c] = facets.map(|facet| self.row(facet as usize));
        out.iter_mut().zip(a).zip(b).zip(c).for_each(|(((out, a), b), c)| *out = a + b + c);
    }

    /// Moves some rows against the same gradient, at this share of the full rate.
    #[inline(always)]
    pub fn learn(&mut self, rows: &[u32], gradient: &[f32], pace: f32) {
        let square = dot(gradient, gradient) / self.width as f32;
        for row in rows.iter().map(|&row| row as usize) {
            self.squares[row] += square;
            let factor = -pace * self.rate / self.squares[row].sqrt();
            add(&mut self.weights[row * self.width..][..self.width], gradient, factor);
        }
    }
}

/// A linear map from a few words' embeddings to the hidden layer, with what it saw of the latest batch.
pub struct Window {
    pub table: Table,
    /// For each example, the place of each of its words among the batch's.
    pub slots: Vec<u32>,
    inputs: Vec<f32>,
    pub outputs: Vec<f32>,
    pub gradients: Vec<f32>,
}

impl Window {
    pub fn new(table: Table) -> Self {
        Self { table, slots: Vec::new(), inputs: Vec::new(), outputs: Vec::new(), gradients: Vec::new() }
    }

    #[inline(always)]
    pub fn forward(&mut self, embedded: &[[f32; EMBEDDING]]) {
        let Table { weights, width, .. } = &self.table;
        self.inputs.clear();
        self.slots.iter().for_each(|&slot| self.inputs.extend_from_slice(&embedded[slot as usize]));
        self.outputs = product(matrix(&self.inputs, weights.len() / width), matrix(weights, *width));
        self.gradients.clear();
        self.gradients.resize(self.outputs.len(), 0.0);
    }

    /// Learns from the gradients, and adds those of the embeddings to `embedded`.
    #[inline(always)]
    pub fn backward(&mut self, embedded: &mut [[f32; EMBEDDING]], pace: f32) {
        let Table { weights, width, .. } = &self.table;
        let gradients = matrix(&self.gradients, *width);
        let of_inputs = product(gradients, matrix(weights, *width).t());
        for (&slot, gradient) in self.slots.iter().zip(of_inputs.as_chunks::<EMBEDDING>().0) {
            add(&mut embedded[slot as usize], gradient, 1.0);
        }
        let of_weights = product(matrix(&self.inputs, weights.len() / width).t(), gradients);
        for (gradient, row) in of_weights.chunks(*width).zip(0..) {
            self.table.learn(&[row], gradient, pace);
        }
        self.slots.clear();
    }
}

#[inline(always)]
pub fn add(sum: &mut [f32], values: &[f32], factor: f32) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Of vectors whose length is a multiple of 16.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    total(sums)
}
