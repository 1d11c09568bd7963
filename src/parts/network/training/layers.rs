//! Weights that learn by AdaGrad (Duchi, Hazan and Singer 2011), here with one learning rate for each row.

use ndarray::ArrayView2;
use rand::{Rng, RngExt};

use super::examples::Factors;
use crate::parts::network::matrices::{matrix, product, sum_lanes};
use crate::parts::network::table::EMBEDDING;

/// The length of an embedding in one half of the network.
pub const HALF_EMBEDDING: usize = EMBEDDING / 2;
/// The number of hidden units in one half of the network. It must be a multiple of 16.
pub const HALF_WIDTH: usize = 64;

/// The value at which each sum of squared gradients starts. It is large, to keep the first steps of rare
/// words small.
const INITIAL_SQUARES: f32 = 5.0;

pub type Embedding = [f32; HALF_EMBEDDING];
/// A number for each hidden unit.
pub type Hidden = [f32; HALF_WIDTH];

/// A matrix with `N` weights in each row.
pub struct Parameters<const N: usize> {
    pub rows: Vec<[f32; N]>,
    /// For each row, the sum of the mean squares of its gradients.
    squares: Vec<f32>,
    learning_rate: f32,
}

impl<const N: usize> Parameters<N> {
    /// Draws the weights uniformly from within `±spread`.
    pub fn new(row_count: usize, spread: f32, learning_rate: f32, random: &mut impl Rng) -> Self {
        let row = |_| std::array::from_fn(|_| random.random_range(-spread..=spread));
        Self {
            rows: (0..row_count).map(row).collect(),
            squares: vec![INITIAL_SQUARES; row_count],
            learning_rate,
        }
    }

    /// The vector of a word, which is the sum of its factors' rows.
    #[inline(always)]
    pub fn word_vector(&self, [word, class, ending]: Factors) -> [f32; N] {
        let mut sum = self.rows[word as usize];
        add(&mut sum, &self.rows[class as usize], 1.0);
        add(&mut sum, &self.rows[ending as usize], 1.0);
        sum
    }

    /// Moves some rows against the same gradient. The learning rate is multiplied by `decay`.
    #[inline(always)]
    pub fn update(&mut self, rows: &[u32], gradient: &[f32; N], decay: f32) {
        let mean_square = dot(gradient, gradient) / N as f32;
        for row in rows.iter().map(|&row| row as usize) {
            self.squares[row] += mean_square;
            add(&mut self.rows[row], gradient, -decay * self.learning_rate / self.squares[row].sqrt());
        }
    }
}

/// A linear map from the embeddings of a window of words to the hidden layer, with its values for one batch.
///
/// Words recur within a batch, so the products are taken for each distinct word, not for each example.
pub struct WindowLayer {
    /// A block of rows for each place in the window.
    pub weights: Parameters<HALF_WIDTH>,
    /// For each example and each place, the index of the word among the batch's distinct words.
    pub words: Vec<u32>,
    /// What the layer adds to the hidden layer, for each example.
    pub outputs: Vec<Hidden>,
    /// The gradient of the loss with respect to each of those outputs.
    pub gradients: Vec<Hidden>,
}

impl WindowLayer {
    pub fn new(weights: Parameters<HALF_WIDTH>) -> Self {
        Self { weights, words: Vec::new(), outputs: Vec::new(), gradients: Vec::new() }
    }

    /// Works out the outputs from the embeddings of the batch's distinct words, and clears the gradients.
    #[inline(always)]
    pub fn forward(&mut self, embeddings: &[Embedding]) {
        let places = self.weights.rows.len() / HALF_EMBEDDING;
        self.outputs = vec![[0.0; HALF_WIDTH]; self.words.len() / places];
        self.gradients.clone_from(&self.outputs);
        for (place, weights) in self.weights.rows.chunks(HALF_EMBEDDING).enumerate() {
            let by_word = product(as_matrix(embeddings), as_matrix(weights));
            for (output, words) in self.outputs.iter_mut().zip(self.words.chunks_exact(places)) {
                add(output, &by_word.as_chunks().0[words[place] as usize], 1.0);
            }
        }
    }

    /// Updates the weights, and adds the gradient of each embedding to `embedding_gradients`.
    #[inline(always)]
    pub fn backward(&mut self, embeddings: &[Embedding], embedding_gradients: &mut [Embedding], decay: f32) {
        let places = self.weights.rows.len() / HALF_EMBEDDING;
        for place in 0..places {
            let mut by_word = vec![[0.0; HALF_WIDTH]; embeddings.len()];
            for (gradient, words) in self.gradients.iter().zip(self.words.chunks_exact(places)) {
                add(&mut by_word[words[place] as usize], gradient, 1.0);
            }
            let block = place * HALF_EMBEDDING..(place + 1) * HALF_EMBEDDING;
            let word_gradients =
                product(as_matrix(&by_word), as_matrix(&self.weights.rows[block.clone()]).t());
            for (sum, gradient) in embedding_gradients.iter_mut().zip(word_gradients.as_chunks().0) {
                add(sum, gradient, 1.0);
            }
            let weight_gradients = product(as_matrix(embeddings).t(), as_matrix(&by_word));
            for (row, gradient) in block.zip(weight_gradients.as_chunks().0) {
                self.weights.update(&[row as u32], gradient, decay);
            }
        }
        self.words.clear();
    }
}

pub fn as_matrix<const N: usize>(rows: &[[f32; N]]) -> ArrayView2<'_, f32> {
    matrix(rows.as_flattened(), N)
}

/// Adds `factor` times `values` to `sum`.
#[inline(always)]
pub fn add<const N: usize>(sum: &mut [f32; N], values: &[f32; N], factor: f32) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// The dot product of two vectors whose length is a multiple of 16.
#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sum_lanes(sums)
}
