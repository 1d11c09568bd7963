//! A network in training.

use multiversion::multiversion;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::layers::{EMBEDDING, Table, Window, add, dot};
use super::lessons::{Candidate, Lessons, RIVALS};
use crate::model::network::{HISTORY, MOVES, WINDOWS, matrix, product, windows};

/// The hidden units, a multiple of 16.
pub const WIDTH: usize = 64;
/// The target words of one batch, on average.
const BATCH: usize = 256;
/// A corpus of this many target words gets one epoch, and one of a quarter the size gets two.
const ONE_EPOCH: f32 = 1e7;
const MOST_EPOCHS: f32 = 10.0;
/// A candidate that is judged this well is not worth a step.
const LEAST_ERROR: f32 = 0.005;

struct Pupil {
    /// Of the source and the target words' facets.
    embeddings: [Table; 2],
    /// Around the new position, around the last one, and over the history.
    windows: [Window; 3],
    moves: Table,
    outputs: Table,
    random: Pcg64Mcg,
}

/// What was learned, as the fields of a [`Network`](crate::model::Network).
pub struct Tables {
    pub embeddings: Vec<f32>,
    pub windows: [Vec<f32>; 2],
    pub words: Vec<f32>,
    pub moves: Vec<f32>,
}

/// The distinct words of one language in a batch.
#[derive(Default)]
struct Batch {
    rows: indexmap::IndexSet<u32, hashbrown::DefaultHashBuilder>,
    vectors: Vec<[f32; EMBEDDING]>,
}

impl Lessons<'_> {
    /// Trains one half of the network.
    pub fn teach(&self, seed: u64) -> Tables {
        let (mut pupil, text) = (Pupil::new(self, seed), &self.languages[1].text);
        let (mut order, words) = (Vec::from_iter(0..text.len()), text.items().len());
        let size = (BATCH * text.len()).div_ceil(words);
        let epochs = (ONE_EPOCH / words as f32).sqrt().round().clamp(1.0, MOST_EPOCHS) as usize;
        let (batches, mut done) = (epochs * order.len().div_ceil(size), 0);
        for _ in 0..epochs {
            order.shuffle(&mut pupil.random);
            for sentences in order.chunks(size) {
                study(&mut pupil, self, sentences, 1.0 - done as f32 / batches as f32);
                done += 1;
            }
        }
        pupil.into_tables(self)
    }
}

impl Pupil {
    fn new(lessons: &Lessons, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut table = |shape, spread, rate| Table::new(shape, spread, rate, &mut random);
        let facets = lessons.languages.each_ref().map(|language| language.facet_count);
        // Each table has its first spread and its rate, which were chosen by the loss on held-out text.
        Self {
            embeddings: facets.map(|rows| table([rows, EMBEDDING], 0.1, 0.2)),
            windows: [WINDOWS[0].len(), WINDOWS[1].len(), HISTORY]
                .map(|words| Window::new(table([words * EMBEDDING, WIDTH], 0.1, 0.05))),
            moves: table([MOVES, WIDTH], 0.1, 0.1),
            outputs: table([facets[1], WIDTH], 0.05, 0.05),
            random,
        }
    }

    /// Learns from the candidates for one target word. The sentence's start and the word are the examples with
    /// these numbers in the batch.
    #[inline(always)]
    fn answer(&mut self, lessons: &Lessons, candidates: &[Candidate], [start, word]: [usize; 2], pace: f32) {
        let at = |example: usize| example * WIDTH..(example + 1) * WIDTH;
        let ([new, last, history], [shared, hidden, output, slope]) =
            (&mut self.windows, &mut [[0.0f32; WIDTH]; 4]);
        let from = start + candidates[0].step.from as usize;
        shared.copy_from_slice(&history.outputs[at(word)]);
        add(shared, &last.outputs[at(from)], 1.0);
        for &Candidate { step, row, real, drawn } in candidates {
            let (to, facets) = (start + step.to as usize, lessons.languages[1].facets[row as usize]);
            let inputs = shared.iter().zip(&new.outputs[at(to)]).zip(self.moves.row(step.kind as usize));
            hidden.iter_mut().zip(inputs).for_each(|(unit, ((a, b), c))| *unit = (a + b + c).max(0.0));
            self.outputs.gather(facets, output);
            let chance = 1.0 / (1.0 + RIVALS as f32 * (-dot(hidden, output)).exp());
            let error = (real + drawn) * chance - real;
            if error.abs() < LEAST_ERROR {
                continue;
            }
            for ((slope, unit), weight) in slope.iter_mut().zip(hidden.iter_mut()).zip(&*output) {
                *slope = if *unit > 0.0 { error * weight } else { 0.0 };
                *unit *= error;
            }
            self.outputs.learn(&facets, hidden, pace);
            self.moves.learn(&[step.kind], slope, pace);
            add(&mut new.gradients[at(to)], slope, 1.0);
            add(&mut history.gradients[at(word)], slope, 1.0);
        }
        add(&mut last.gradients[at(from)], &history.gradients[at(word)], 1.0);
    }

    /// Works out all that depends on one target word alone.
    fn into_tables(self, lessons: &Lessons) -> Tables {
        let [source, target] = &lessons.languages;
        let gathered = |table: &Table, facets: &[_]| {
            let mut all = vec![0.0; facets.len() * table.width];
            all.chunks_mut(table.width).zip(facets).for_each(|(out, &facets)| table.gather(facets, out));
            all
        };
        let [new, last, history] = self.windows.map(|window| window.table.weights);
        let embedded = gathered(&self.embeddings[1], &target.facets);
        let at_place = |weights| product(matrix(&embedded, EMBEDDING), matrix(weights, WIDTH));
        let mut columns = vec![gathered(&self.outputs, &target.facets)];
        // The two halves' scores are added up, and should give their mean.
        columns[0].iter_mut().for_each(|weight| *weight /= 2.0);
        columns.extend(history.chunks(EMBEDDING * WIDTH).rev().map(at_place));
        let rows = (0..target.facets.len())
            .flat_map(|row| columns.iter().flat_map(move |it| &it[row * WIDTH..][..WIDTH]));
        Tables {
            embeddings: gathered(&self.embeddings[0], &source.facets),
            windows: [new, last],
            words: rows.copied().collect(),
            moves: self.moves.weights,
        }
    }
}

/// One step of learning, on a batch of sentences.
#[multiversion(targets("x86_64+avx2"))]
fn study(pupil: &mut Pupil, lessons: &Lessons, sentences: &[usize], pace: f32) {
    let mut batches = [Batch::default(), Batch::default()];
    let offsets = [WINDOWS[0].clone(), WINDOWS[1].clone(), 1 - HISTORY as isize..1];
    // The language that each window looks at.
    let sides = [0, 0, 1];
    for &id in sentences {
        for ((window, offsets), side) in pupil.windows.iter_mut().zip(&offsets).zip(sides) {
            let rows = &lessons.languages[side].text[id];
            // No word follows the last one's history.
            let seen = windows(&rows[..rows.len() - side], offsets);
            window.slots.extend(seen.map(|row| batches[side].rows.insert_full(row).0 as u32));
        }
    }
    for ((batch, table), language) in batches.iter_mut().zip(&pupil.embeddings).zip(&lessons.languages) {
        batch.vectors = vec![[0.0; EMBEDDING]; batch.rows.len()];
        for (&row, vector) in batch.rows.iter().zip(&mut batch.vectors) {
            table.gather(language.facets[row as usize], vector);
        }
    }
    for (window, side) in pupil.windows.iter_mut().zip(sides) {
        window.forward(&batches[side].vectors);
    }

    let (mut start, mut word, mut candidates) = (0, 0, Vec::new());
    for &id in sentences {
        candidates.clear();
        lessons.quiz(id, &mut pupil.random, &mut candidates);
        for of_word in candidates.chunk_by(|_, next| next.real == 0.0) {
            pupil.answer(lessons, of_word, [start, word], pace);
            word += 1;
        }
        start += lessons.languages[0].text[id].len() + 1;
    }

    batches.iter_mut().for_each(|batch| batch.vectors.fill([0.0; EMBEDDING]));
    for (window, side) in pupil.windows.iter_mut().zip(sides) {
        window.backward(&mut batches[side].vectors, pace);
    }
    for ((batch, table), language) in batches.iter().zip(&mut pupil.embeddings).zip(&lessons.languages) {
        for (&row, gradient) in batch.rows.iter().zip(&batch.vectors) {
            table.learn(&language.facets[row as usize], gradient, pace);
        }
    }
}
