//! A network in training.

use multiversion::multiversion;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::layers::{EMBEDDING, Table, WIDTH, Window, add, dot, rows};
use super::lessons::{Candidate, Lessons, RIVALS};
use crate::parts::network::table::{HISTORY, MOVES, WINDOWS, WordRows, product, windows};

/// The target words of one batch, on average.
const BATCH: usize = 256;
/// A corpus of this many target words gets one epoch, and one of a quarter the size gets two.
const ONE_EPOCH: f32 = 1e7;
const MOST_EPOCHS: f32 = 10.0;
/// A candidate that is judged this well is not worth a step.
const LEAST_ERROR: f32 = 0.005;

struct Pupil {
    /// Of the source and the target words' facets.
    embeddings: [Table<EMBEDDING>; 2],
    /// Around the new position, around the last one, and over the history.
    windows: [Window; 3],
    moves: Table<WIDTH>,
    outputs: Table<WIDTH>,
    random: Pcg64Mcg,
}

/// What was learned, as the fields of a [`Network`](super::table::Network).
pub struct Tables {
    pub embeddings: Vec<f32>,
    pub windows: [Vec<f32>; 2],
    pub words: Vec<f32>,
    pub moves: Vec<f32>,
}

/// The distinct words of one language in a batch.
struct Batch {
    rows: indexmap::IndexSet<u32, hashbrown::DefaultHashBuilder>,
    vectors: Vec<[f32; EMBEDDING]>,
    slopes: Vec<[f32; EMBEDDING]>,
}

impl Batch {
    /// The edge of a sentence has the same number here as among the rows.
    fn new() -> Self {
        Self { rows: [WordRows::EDGE].into_iter().collect(), vectors: Vec::new(), slopes: Vec::new() }
    }

    fn number(&mut self, rows: &[u32]) -> Vec<u32> {
        rows.iter().map(|&row| self.rows.insert_full(row).0 as u32).collect()
    }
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
        let facets = lessons.languages.each_ref().map(|language| language.facet_count);
        // Each table has its first spread and its rate, which were chosen by the loss on held-out text.
        Self {
            embeddings: facets.map(|rows| Table::new(rows, 0.1, 0.2, &mut random)),
            windows: [WINDOWS[0].len(), WINDOWS[1].len(), HISTORY]
                .map(|words| Window::new(Table::new(words * EMBEDDING, 0.1, 0.05, &mut random))),
            moves: Table::new(MOVES, 0.1, 0.1, &mut random),
            outputs: Table::new(facets[1], 0.05, 0.05, &mut random),
            random,
        }
    }

    /// Learns from the candidates for one target word. The sentence's start and the word are the examples with
    /// these numbers in the batch.
    #[inline(always)]
    fn answer(&mut self, lessons: &Lessons, candidates: &[Candidate], [start, word]: [usize; 2], pace: f32) {
        let ([new, last, history], from) = (&mut self.windows, start + candidates[0].step.from as usize);
        let mut shared = history.outputs[word];
        add(&mut shared, &last.outputs[from], 1.0);
        for &Candidate { step, row, real, drawn } in candidates {
            let (to, facets) = (start + step.to as usize, lessons.languages[1].facets[row as usize]);
            let (mut hidden, mut output) = (shared, self.outputs.gather(facets));
            add(&mut hidden, &new.outputs[to], 1.0);
            add(&mut hidden, &self.moves.rows[step.kind as usize], 1.0);
            hidden.iter_mut().for_each(|unit| *unit = unit.max(0.0));
            let chance = 1.0 / (1.0 + RIVALS as f32 * (-dot(&hidden, &output)).exp());
            let error = (real + drawn) * chance - real;
            if error.abs() < LEAST_ERROR {
                continue;
            }
            // Each of the two vectors becomes the gradient by the other.
            for (weight, unit) in output.iter_mut().zip(&mut hidden) {
                (*weight, *unit) = (if *unit > 0.0 { error * *weight } else { 0.0 }, error * *unit);
            }
            self.outputs.learn(&facets, &hidden, pace);
            self.moves.learn(&[step.kind], &output, pace);
            add(&mut new.gradients[to], &output, 1.0);
            add(&mut history.gradients[word], &output, 1.0);
        }
        add(&mut last.gradients[from], &history.gradients[word], 1.0);
    }

    /// Works out all that depends on one target word alone.
    fn into_tables(self, lessons: &Lessons) -> Tables {
        let [source, target] = &lessons.languages;
        let [new, last, history] = self.windows.map(|window| window.table.rows);
        let embedded = Vec::from_iter(target.facets.iter().map(|&it| self.embeddings[1].gather(it)));
        let at_place = |weights| product(rows(&embedded), rows(weights));
        let mut columns = vec![Vec::from_iter(target.facets.iter().flat_map(|&it| self.outputs.gather(it)))];
        // The two halves' scores are added up, and should give their mean.
        columns[0].iter_mut().for_each(|weight| *weight /= 2.0);
        columns.extend(history.chunks(EMBEDDING).rev().map(at_place));
        let words = (0..target.facets.len())
            .flat_map(|row| columns.iter().flat_map(move |it| &it[row * WIDTH..][..WIDTH]));
        Tables {
            embeddings: source.facets.iter().flat_map(|&it| self.embeddings[0].gather(it)).collect(),
            windows: [new, last].map(Vec::into_flattened),
            words: words.copied().collect(),
            moves: self.moves.rows.into_flattened(),
        }
    }
}

/// One step of learning, on a batch of sentences.
#[multiversion(targets("x86_64+avx2"))]
fn study(pupil: &mut Pupil, lessons: &Lessons, sentences: &[usize], pace: f32) {
    let mut batches = [Batch::new(), Batch::new()];
    let offsets = [WINDOWS[0].clone(), WINDOWS[1].clone(), 1 - HISTORY as isize..1];
    // The language that each window looks at.
    let sides = [0, 0, 1];
    for &id in sentences {
        let words = [0, 1].map(|side| batches[side].number(&lessons.languages[side].text[id]));
        for ((window, offsets), side) in pupil.windows.iter_mut().zip(&offsets).zip(sides) {
            // No word follows the last one's history.
            windows(&words[side][..words[side].len() - side], offsets).for_each(|it| window.words.push(it));
        }
    }
    for ((batch, table), language) in batches.iter_mut().zip(&pupil.embeddings).zip(&lessons.languages) {
        batch.vectors.extend(batch.rows.iter().map(|&row| table.gather(language.facets[row as usize])));
        batch.slopes.resize(batch.rows.len(), [0.0; EMBEDDING]);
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

    for (window, side) in pupil.windows.iter_mut().zip(sides) {
        window.backward(&batches[side].vectors, &mut batches[side].slopes, pace);
    }
    for ((batch, table), language) in batches.iter().zip(&mut pupil.embeddings).zip(&lessons.languages) {
        for (&row, gradient) in batch.rows.iter().zip(&batch.slopes) {
            table.learn(&language.facets[row as usize], gradient, pace);
        }
    }
}
