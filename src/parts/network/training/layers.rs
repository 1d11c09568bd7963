//! Weights that learn by AdaGrad (Duchi, Hazan and Singer 2011), with one rate for each row.

use rand::{Rng, RngExt};

use super::lessons::Facets;
use crate::parts::network::table::{self, matrix, product, total};

/// Of one half of the network.
pub const EMBEDDING: usize = table::EMBEDDING / 2;
/// Its hidden units, a multiple of 16.
pub const WIDTH: usize = 64;

/// What each sum of squares starts at. Being large, it keeps the first steps of rare words small.
const FIRST_SQUARE: f32 = 5.0;

/// Rows of `N` weights.
pub struct Table<const N: usize> {
    pub rows: Vec<[f32; N]>,
    /// For each row, the sum of its gradients' mean squares.
    squares: Vec<f32>,
    rate: f32,
}

impl<const N: usize> Table<N> {
    /// Weights drawn evenly from within `±spread`.
    pub fn new(rows: usize, spread: f32, rate: f32, random: &mut impl Rng) -> Self {
        let row = |_| std::array::from_fn(|_| random.random_range(-spread..=spread));
        Self { rows: (0..rows).map(row).collect(), squares: vec![FIRST_SQUARE; rows], rate }
    }

    /// The sum of a word's facets.
    #[inline(always)]
    pub fn gather(&self, [a, b, c]: Facets) -> [f32; N] {
        let mut sum = self.rows[a as usize];
        add(&mut sum, &self.rows[b as usize], 1.0);
        add(&mut sum, &self.rows[c as usize], 1.0);
        sum
    }

    /// Moves some rows against the same gradient, at this share of the full rate.
    #[inline(always)]
    pub fn learn(&mut self, rows: &[u32], gradient: &[f32; N], pace: f32) {
        let square = dot(gradient, gradient) / N as f32;
        for row in rows.iter().map(|&row| row as usize) {
            self.squares[row] += square;
            add(&mut self.rows[row], gradient, -pace * self.rate / self.squares[row].sqrt());
        }
    }
}

/// A linear map from a few words' embeddings to the hidden layer, with what it saw of the latest batch.
///
/// Words recur within a batch, so the products are taken for each distinct word, not for each example.
pub struct Window {
    /// A block of rows for each place in the window.
    pub table: Table<WIDTH>,
    /// For each example, the number of each of its words among the batch's.
    pub words: Vec<u32>,
    pub outputs: Vec<[f32; WIDTH]>,
    pub gradients: Vec<[f32; WIDTH]>,
}

impl Window {
    pub fn new(table: Table<WIDTH>) -> Self {
        Self { table, words: Vec::new(), outputs: Vec::new(), gradients: Vec::new() }
    }

    #[inline(always)]
    pub fn forward(&mut self, embedded: &[[f32; EMBEDDING]]) {
        let places = self.table.rows.len() / EMBEDDING;
        self.outputs = vec![[0.0; WIDTH]; self.words.len() / places];
        self.gradients.clone_from(&self.outputs);
        for (place, weights) in self.table.rows.chunks(EMBEDDING).enumerate() {
            let by_word = product(rows(embedded), rows(weights));
            for (output, words) in self.outputs.iter_mut().zip(self.words.chunks_exact(places)) {
                add(output, &by_word.as_chunks().0[words[place] as usize], 1.0);
            }
        }
    }

    /// Learns from the gradients, and adds those of the `embedded` words to `slopes`.
    #[inline(always)]
    pub fn backward(&mut self, embedded: &[[f32; EMBEDDING]], slopes: &mut [[f32; EMBEDDING]], pace: f32) {
        let places = self.table.rows.len() / EMBEDDING;
        for place in 0..places {
            let mut by_word = vec![[0.0; WIDTH]; embedded.len()];
            for (gradient, words) in self.gradients.iter().zip(self.words.chunks_exact(places)) {
                add(&mut by_word[words[place] as usize], gradient, 1.0);
            }
            let block = place * EMBEDDING..(place + 1) * EMBEDDING;
            let of_words = product(rows(&by_word), rows(&self.table.rows[block.clone()]).t());
            for (slope, more) in slopes.iter_mut().zip(of_words.as_chunks().0) {
                add(slope, more, 1.0);
            }
            for (row, gradient) in block.zip(product(rows(embedded).t(), rows(&by_word)).as_chunks().0) {
                self.table.learn(&[row as u32], gradient, pace);
            }
        }
        self.words.clear();
    }
}

pub fn rows<const N: usize>(rows: &[[f32; N]]) -> ndarray::ArrayView2<'_, f32> {
    matrix(rows.as_flattened(), N)
}

#[inline(always)]
pub fn add<const N: usize>(sum: &mut [f32; N], values: &[f32; N], factor: f32) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Of vectors whose length is a multiple of 16.
#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    total(sums)
}
