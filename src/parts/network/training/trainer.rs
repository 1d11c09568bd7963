//! Trains one half of the network by stochastic gradient descent.

use std::ops::Range;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use multiversion::multiversion;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::examples::{Candidate, Examples, Language, NEGATIVES};
use super::layers::{Embedding, HALF_EMBEDDING, HALF_WIDTH, Parameters, WindowLayer, add, as_matrix, dot};
use crate::error::Result;
use crate::parts::network::matrices::product;
use crate::parts::network::table::{FROM_WINDOW, HISTORY, MOVE_KINDS, TO_WINDOW, WordRows, windows};
use crate::records::Observer;

/// The number of target words in one batch, on average.
const BATCH_WORDS: usize = 256;
/// A corpus of this many target words gets one epoch, and one of a quarter the size gets two.
const WORDS_FOR_ONE_EPOCH: f32 = 1e7;
const MAX_EPOCHS: f32 = 10.0;
/// A candidate with a smaller error than this is not worth an update.
const MIN_ERROR: f32 = 0.005;
/// The target words of the history, as offsets from the latest one.
const HISTORY_WINDOW: Range<isize> = 1 - HISTORY as isize..1;

/// The parameters of one half of the network, while they are trained.
struct Trainer {
    source_embeddings: Parameters<HALF_EMBEDDING>,
    target_embeddings: Parameters<HALF_EMBEDDING>,
    to_layer: WindowLayer,
    from_layer: WindowLayer,
    history_layer: WindowLayer,
    moves: Parameters<HALF_WIDTH>,
    outputs: Parameters<HALF_WIDTH>,
    random: Pcg64Mcg,
}

/// One trained half. Its fields are those of a [`Network`](crate::parts::network::table::Network).
pub struct Half {
    pub embeddings: Vec<f32>,
    pub to_weights: Vec<f32>,
    pub from_weights: Vec<f32>,
    pub words: Vec<f32>,
    pub moves: Vec<f32>,
}

/// The distinct words of one language in a batch.
struct BatchWords {
    rows: IndexSet<u32, DefaultHashBuilder>,
    embeddings: Vec<Embedding>,
    gradients: Vec<Embedding>,
}

impl BatchWords {
    /// The edge of a sentence comes first, so that its index here is the same as its row.
    fn new() -> Self {
        Self { rows: [WordRows::EDGE].into_iter().collect(), embeddings: Vec::new(), gradients: Vec::new() }
    }

    /// Adds the words of a sentence, and returns the index of each.
    fn insert(&mut self, rows: &[u32]) -> Vec<u32> {
        rows.iter().map(|&row| self.rows.insert_full(row).0 as u32).collect()
    }

    /// Looks up the embedding of each word, and gives it a gradient of zero.
    #[inline(always)]
    fn embed(&mut self, table: &Parameters<HALF_EMBEDDING>, language: &Language) {
        self.embeddings
            .extend(self.rows.iter().map(|&row| table.word_vector(language.factors[row as usize])));
        self.gradients.resize(self.rows.len(), [0.0; HALF_EMBEDDING]);
    }

    /// Updates the embeddings of each word's factors by the word's gradient.
    #[inline(always)]
    fn update(&self, table: &mut Parameters<HALF_EMBEDDING>, language: &Language, decay: f32) {
        for (&row, gradient) in self.rows.iter().zip(&self.gradients) {
            table.update(&language.factors[row as usize], gradient, decay);
        }
    }
}

/// Trains one half of the network. The learning rates fall linearly to zero.
pub fn train_half(examples: &Examples, seed: u64, observer: &dyn Observer) -> Result<Half> {
    let mut trainer = Trainer::new(examples, seed);
    let text = &examples.target.text;
    let word_count = text.items().len();
    let mut order = Vec::from_iter(0..text.len());
    let batch_size = (BATCH_WORDS * text.len()).div_ceil(word_count);
    let epochs = (WORDS_FOR_ONE_EPOCH / word_count as f32).sqrt().round().clamp(1.0, MAX_EPOCHS) as usize;
    let batch_count = epochs * order.len().div_ceil(batch_size);
    let mut batches_done = 0;
    for _ in 0..epochs {
        order.shuffle(&mut trainer.random);
        for sentences in order.chunks(batch_size) {
            observer.check_cancelled()?;
            train_batch(&mut trainer, examples, sentences, 1.0 - batches_done as f32 / batch_count as f32);
            batches_done += 1;
        }
    }
    Ok(trainer.finish(examples))
}

impl Trainer {
    fn new(examples: &Examples, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let window_layer = |window: Range<isize>, random: &mut Pcg64Mcg| {
            WindowLayer::new(Parameters::new(window.len() * HALF_EMBEDDING, 0.1, 0.05, random))
        };
        // The initial spread and the learning rate of each table were chosen by the loss on held-out text.
        Self {
            source_embeddings: Parameters::new(examples.source.factor_count, 0.1, 0.2, &mut random),
            target_embeddings: Parameters::new(examples.target.factor_count, 0.1, 0.2, &mut random),
            to_layer: window_layer(TO_WINDOW, &mut random),
            from_layer: window_layer(FROM_WINDOW, &mut random),
            history_layer: window_layer(HISTORY_WINDOW, &mut random),
            moves: Parameters::new(MOVE_KINDS, 0.1, 0.1, &mut random),
            outputs: Parameters::new(examples.target.factor_count, 0.05, 0.05, &mut random),
            random,
        }
    }

    /// Learns from the candidates for one target word. `sentence_start` is the index of its sentence's start
    /// among the batch's source positions, and `word` is its own index among the batch's target words.
    #[inline(always)]
    fn train_word(
        &mut self,
        examples: &Examples,
        candidates: &[Candidate],
        sentence_start: usize,
        word: usize,
        decay: f32,
    ) {
        let from = sentence_start + candidates[0].movement.from as usize;
        let mut shared_input = self.history_layer.outputs[word];
        add(&mut shared_input, &self.from_layer.outputs[from], 1.0);
        for &Candidate { movement, row, positives, negatives } in candidates {
            let to = sentence_start + movement.to as usize;
            let factors = examples.target.factors[row as usize];
            let mut output = self.outputs.word_vector(factors);
            let mut hidden = shared_input;
            add(&mut hidden, &self.to_layer.outputs[to], 1.0);
            add(&mut hidden, &self.moves.rows[movement.kind as usize], 1.0);
            hidden.iter_mut().for_each(|unit| *unit = unit.max(0.0));
            let probability_real = 1.0 / (1.0 + NEGATIVES as f32 * (-dot(&hidden, &output)).exp());
            let error = (positives + negatives) * probability_real - positives;
            if error.abs() < MIN_ERROR {
                continue;
            }
            // To save copies, each of the two vectors is turned into the gradient with respect to the other.
            for (weight, unit) in output.iter_mut().zip(&mut hidden) {
                *weight = if *unit > 0.0 { error * *weight } else { 0.0 };
                *unit *= error;
            }
            let input_gradient = &output;
            let output_gradient = &hidden;
            self.outputs.update(&factors, output_gradient, decay);
            self.moves.update(&[movement.kind], input_gradient, decay);
            add(&mut self.to_layer.gradients[to], input_gradient, 1.0);
            add(&mut self.history_layer.gradients[word], input_gradient, 1.0);
        }
        add(&mut self.from_layer.gradients[from], &self.history_layer.gradients[word], 1.0);
    }

    /// Works out ahead all that depends on one word alone, so that the search only has to add rows.
    fn finish(self, examples: &Examples) -> Half {
        let source_factors = &examples.source.factors;
        let target_factors = &examples.target.factors;
        let target_embeddings: Vec<Embedding> =
            target_factors.iter().map(|&factors| self.target_embeddings.word_vector(factors)).collect();
        // The two halves' scores are added up, and should give their mean.
        let outputs = target_factors.iter().flat_map(|&factors| self.outputs.word_vector(factors));
        let mut tables: Vec<Vec<f32>> = vec![outputs.map(|weight| weight / 2.0).collect()];
        for weights in self.history_layer.weights.rows.chunks(HALF_EMBEDDING).rev() {
            tables.push(product(as_matrix(&target_embeddings), as_matrix(weights)));
        }
        let words = (0..target_factors.len())
            .flat_map(|row| tables.iter().flat_map(move |table| &table[row * HALF_WIDTH..][..HALF_WIDTH]));
        Half {
            embeddings: source_factors
                .iter()
                .flat_map(|&factors| self.source_embeddings.word_vector(factors))
                .collect(),
            to_weights: self.to_layer.weights.rows.into_flattened(),
            from_weights: self.from_layer.weights.rows.into_flattened(),
            words: words.copied().collect(),
            moves: self.moves.rows.into_flattened(),
        }
    }
}

/// One forward and one backward pass over a batch of sentences.
#[multiversion(targets("x86_64+avx2"))]
fn train_batch(trainer: &mut Trainer, examples: &Examples, sentences: &[usize], decay: f32) {
    let mut source = BatchWords::new();
    let mut target = BatchWords::new();
    for &sentence in sentences {
        let source_words = source.insert(&examples.source.text[sentence]);
        let target_words = target.insert(&examples.target.text[sentence]);
        windows(&source_words, &TO_WINDOW).for_each(|word| trainer.to_layer.words.push(word));
        windows(&source_words, &FROM_WINDOW).for_each(|word| trainer.from_layer.words.push(word));
        // The last target word is in no other word's history.
        let history_words = &target_words[..target_words.len() - 1];
        windows(history_words, &HISTORY_WINDOW).for_each(|word| trainer.history_layer.words.push(word));
    }
    source.embed(&trainer.source_embeddings, &examples.source);
    target.embed(&trainer.target_embeddings, &examples.target);
    trainer.to_layer.forward(&source.embeddings);
    trainer.from_layer.forward(&source.embeddings);
    trainer.history_layer.forward(&target.embeddings);

    let mut sentence_start = 0;
    let mut word = 0;
    let mut candidates = Vec::new();
    for &sentence in sentences {
        candidates.clear();
        examples.sample_negatives(sentence, &mut trainer.random, &mut candidates);
        for word_candidates in candidates.chunk_by(|_, next| next.positives == 0.0) {
            trainer.train_word(examples, word_candidates, sentence_start, word, decay);
            word += 1;
        }
        sentence_start += examples.source.text[sentence].len() + 1;
    }

    trainer.to_layer.backward(&source.embeddings, &mut source.gradients, decay);
    trainer.from_layer.backward(&source.embeddings, &mut source.gradients, decay);
    trainer.history_layer.backward(&target.embeddings, &mut target.gradients, decay);
    source.update(&mut trainer.source_embeddings, &examples.source, decay);
    target.update(&mut trainer.target_embeddings, &examples.target, decay);
}
