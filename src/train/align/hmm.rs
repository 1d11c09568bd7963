//! One direction's hidden Markov model (Vogel, Ney and Tillmann 1996).
//!
//! Each word comes from a position of the other sentence, or from none. A word that comes from none leaves
//! the position as it was (Och and Ney 2003).

use super::links::Origin;

/// Longer jumps than this all have one probability, so a word costs time linear in the other sentence's
/// length.
const MAX_JUMP: usize = 7;
const NULL_PROBABILITY: f32 = 0.2;

/// The probability of each jump from one word's position to the next word's.
pub struct Jumps {
    /// For each jump from `-MAX_JUMP` to `MAX_JUMP`, how much its probability exceeds `far`.
    near: [f32; 2 * MAX_JUMP + 1],
    /// The probability of any longer jump.
    far: f32,
}

/// The posteriors of one sentence, and the memory to work them out. All tables have a row for each word.
#[derive(Default)]
pub struct Trellis {
    /// On entry, the probability of the word given each position. On return, the posterior of each position.
    /// The first cell of a row is for the null word.
    pub cells: Vec<f32>,
    forward: Vec<Forward>,
    /// The probability of being at each position, with `MAX_JUMP` zeros at either end.
    mass: Vec<f32>,
    /// The same after one jump, without the zeros.
    spread: Vec<f32>,
}

/// The forward probability of being at one position after one word.
#[derive(Clone, Copy, Default)]
struct Forward {
    /// If the word comes from the null word.
    unlinked: f32,
    /// If the word comes from this position.
    linked: f32,
}

impl Jumps {
    /// Counts the jumps between the origins of each sentence.
    pub fn new<'a>(sentences: impl Iterator<Item = &'a [Origin]>) -> Self {
        let mut near = [1.0f64; 2 * MAX_JUMP + 1];
        let mut far = 1.0;
        for origins in sentences {
            let mut previous = 0;
            for &origin in origins.iter().flatten() {
                let position = usize::from(origin) + 1;
                *near.get_mut((position + MAX_JUMP).wrapping_sub(previous)).unwrap_or(&mut far) += 1.0;
                previous = position;
            }
        }
        let total = near.iter().sum::<f64>() + far;
        let far = far / total / near.len() as f64;
        Self { near: near.map(|count| (count / total - far).max(0.0) as f32), far: far as f32 }
    }

    /// Moves `mass` by one jump, forwards or backwards in time. `mass` has `MAX_JUMP` zeros at either end.
    #[inline(always)]
    fn spread(&self, mass: &[f32], backwards: bool, out: &mut [f32]) {
        let base = self.far * sum(mass);
        let mut weights = self.near;
        if !backwards {
            weights.reverse();
        }
        for (out, window) in
            out.as_chunks_mut::<8>().0.iter_mut().zip(mass.array_windows::<{ 8 + 2 * MAX_JUMP }>().step_by(8))
        {
            let mut sums = [base; 8];
            for (offset, weight) in weights.iter().enumerate() {
                (0..8).for_each(|lane| sums[lane] += weight * window[offset + lane]);
            }
            *out = sums;
        }
    }
}

impl Trellis {
    /// The forward-backward algorithm, for rows of `width` cells. Position 0 is the start of the sentence.
    #[inline(always)]
    pub fn forward_backward(&mut self, jumps: &Jumps, width: usize) {
        let Self { cells, forward, mass, spread } = self;
        let null_odds = NULL_PROBABILITY / (1.0 - NULL_PROBABILITY);
        // One more position stands for the end of the sentence.
        spread.resize((width + 1).next_multiple_of(8), 0.0);
        let reset = |mass: &mut Vec<f32>, at: usize| {
            mass.clear();
            mass.resize((width + 1).next_multiple_of(8) + 2 * MAX_JUMP, 0.0);
            mass[MAX_JUMP + at] = 1.0;
        };
        reset(mass, 0);
        forward.resize(cells.len(), Forward::default());
        for (row, forward) in cells.chunks(width).zip(forward.chunks_mut(width)) {
            jumps.spread(mass, false, spread);
            spread[0] = 0.0;
            let here = &mut mass[MAX_JUMP..][..width];
            let stay = null_odds * row[0];
            for (((mass, forward), cell), reached) in here.iter_mut().zip(forward).zip(row).zip(&*spread) {
                *forward = Forward { unlinked: stay * *mass, linked: cell * reached };
                *mass = forward.unlinked + forward.linked;
            }
            normalize(here);
        }

        reset(mass, width);
        jumps.spread(mass, true, spread);
        mass[MAX_JUMP + width] = 0.0;
        let mut backward = spread[..width].to_vec();
        for (row, forward) in cells.chunks_mut(width).zip(forward.chunks(width)).rev() {
            let here = &mut mass[MAX_JUMP..][..width];
            let stay = null_odds * row[0];
            let mut null_posterior = 0.0;
            for (((mass, forward), cell), after) in here.iter_mut().zip(forward).zip(&mut *row).zip(&backward)
            {
                *mass = *cell * after;
                *cell = forward.linked * after;
                null_posterior += forward.unlinked * after;
            }
            here[0] = 0.0;
            row[0] = null_posterior;
            normalize(row);
            jumps.spread(mass, true, spread);
            backward.iter_mut().zip(&*spread).for_each(|(after, reached)| *after = stay * *after + reached);
            normalize(&mut backward);
        }
    }
}

/// Keeps several running sums, which is faster than an iterator's single one.
#[inline(always)]
fn sum(values: &[f32]) -> f32 {
    ndarray::aview1(values).sum()
}

#[inline(always)]
fn normalize(values: &mut [f32]) {
    let scale = 1.0 / sum(values).max(f32::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value *= scale);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn posteriors_equal_the_sums_over_all_paths() {
        let words = 3;
        let width = 11usize;
        let jumps = Jumps::new([&[Some(0), Some(1), Some(1), None, Some(9), Some(7)][..]].into_iter());
        let jump = |from: usize, to: usize| {
            jumps.far + jumps.near.get((to + MAX_JUMP).wrapping_sub(from)).unwrap_or(&0.0)
        };
        let cells: Vec<f32> = (0..words * width).map(|i| (i * 7 % 10 + 1) as f32 / 10.0).collect();
        let mut sums = vec![0.0; cells.len()];
        for code in 0..width.pow(words as u32) {
            let path: Vec<usize> = (0..words).map(|word| code / width.pow(word as u32) % width).collect();
            let mut weight = 1.0;
            let mut at = 0;
            for (word, &to) in path.iter().enumerate() {
                let step = if to == 0 { NULL_PROBABILITY } else { (1.0 - NULL_PROBABILITY) * jump(at, to) };
                weight = weight * step * cells[word * width + to];
                if to != 0 {
                    at = to;
                }
            }
            path.iter()
                .enumerate()
                .for_each(|(word, to)| sums[word * width + to] += weight * jump(at, width));
        }
        sums.chunks_mut(width).for_each(normalize);
        let mut trellis = Trellis { cells, ..Trellis::default() };
        trellis.forward_backward(&jumps, width);
        assert!(trellis.cells.iter().zip(&sums).all(|(ours, truth)| (ours - truth).abs() < 1e-4));
    }
}
