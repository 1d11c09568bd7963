//! One direction's hidden Markov model (Vogel, Ney and Tillmann 1996).
//!
//! Each word comes from a position of the other sentence, or from none. A word that comes from none leaves
//! the position as it was (Och and Ney 2003).

use super::links::Origin;

/// Longer jumps than this all have one probability, so a word costs time linear in the other sentence's
/// length.
pub const MAX_JUMP: usize = 7;
/// The number of jumps that have a probability of their own.
pub const NEAR: usize = 2 * MAX_JUMP + 1;
const NULL_PROBABILITY: f32 = 0.2;
/// A word stays unlinked only if its posterior of having no link, times this factor, beats every link.
const NULL_FACTOR: f32 = 0.5;

/// The probability of each jump from one word's position to the next word's.
pub struct Jumps {
    /// For each jump from `-MAX_JUMP` to `MAX_JUMP`, how much its probability exceeds `far`.
    pub near: [f32; NEAR],
    /// The probability of any longer jump.
    pub far: f32,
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
        let mut counts = [1.0f64; NEAR + 1];
        for jump in sentences.flat_map(jumps_to).flatten() {
            counts[jump] += 1.0;
        }
        let [near @ .., far] = counts;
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
    ///
    /// `jumps` gives those that lead to each word, and after the last word those that lead to the end.
    #[inline(always)]
    pub fn forward_backward<'a>(&mut self, jumps: impl Fn(usize) -> &'a Jumps, width: usize) {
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
        for (word, (row, forward)) in cells.chunks(width).zip(forward.chunks_mut(width)).enumerate() {
            jumps(word).spread(mass, false, spread);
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
        jumps(cells.len() / width).spread(mass, true, spread);
        mass[MAX_JUMP + width] = 0.0;
        let mut backward = spread[..width].to_vec();
        for (word, (row, forward)) in cells.chunks_mut(width).zip(forward.chunks(width)).enumerate().rev() {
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
            jumps(word).spread(mass, true, spread);
            backward.iter_mut().zip(&*spread).for_each(|(after, reached)| *after = stay * *after + reached);
            normalize(&mut backward);
        }
    }
}

/// For each word that has an origin, the jump that led there: its place in [`Jumps::near`], or `NEAR` if far.
#[inline(always)]
pub fn jumps_to(origins: &[Origin]) -> impl Iterator<Item = Option<usize>> {
    let mut previous = 0;
    origins.iter().map(move |&origin| {
        let position = usize::from(origin?) + 1;
        let start = std::mem::replace(&mut previous, position);
        Some((position + MAX_JUMP).wrapping_sub(start).min(NEAR))
    })
}

/// The likeliest origin of a word, given its row of posteriors.
#[inline(always)]
pub fn best_origin(row: &[f32]) -> Origin {
    // No posterior is negative, so their bits sort as they do, and a maximum of integers vectorises.
    let highest = row[1..].iter().map(|posterior| posterior.to_bits()).max().unwrap_or(0);
    let best = row[1..].iter().position(|posterior| posterior.to_bits() == highest);
    let beats_null = f32::from_bits(highest) > NULL_FACTOR * row[0];
    best.filter(|_| beats_null).map(|position| position as u16)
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
        let origins = [Some(0), Some(1), Some(1), None, Some(9), Some(7)];
        let jumps = [0, 1, 2, 3].map(|word| Jumps::new([&origins[word..]].into_iter()));
        let jump = |word: usize, from: usize, to: usize| {
            jumps[word].far + jumps[word].near.get((to + MAX_JUMP).wrapping_sub(from)).unwrap_or(&0.0)
        };
        let cells: Vec<f32> = (0..words * width).map(|i| (i * 7 % 10 + 1) as f32 / 10.0).collect();
        let mut sums = vec![0.0; cells.len()];
        for code in 0..width.pow(words as u32) {
            let path: Vec<usize> = (0..words).map(|word| code / width.pow(word as u32) % width).collect();
            let mut weight = 1.0;
            let mut at = 0;
            for (word, &to) in path.iter().enumerate() {
                let step =
                    if to == 0 { NULL_PROBABILITY } else { (1.0 - NULL_PROBABILITY) * jump(word, at, to) };
                weight = weight * step * cells[word * width + to];
                if to != 0 {
                    at = to;
                }
            }
            path.iter()
                .enumerate()
                .for_each(|(word, to)| sums[word * width + to] += weight * jump(words, at, width));
        }
        sums.chunks_mut(width).for_each(normalize);
        let mut trellis = Trellis { cells, ..Trellis::default() };
        trellis.forward_backward(|word| &jumps[word], width);
        assert!(trellis.cells.iter().zip(&sums).all(|(ours, truth)| (ours - truth).abs() < 1e-4));
    }
}
