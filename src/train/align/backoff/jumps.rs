//! How far the origin of one word lies from that of the word before it.
//!
//! The distribution depends on both words, as far as they have been seen. So an article learns to share the origin
//! of its noun, and an adjective to change places with it. He (2007) conditions on the word at the origin instead.

use super::forms::WHOLE;
use super::pair::Pair;
use crate::train::align::hmm::{Jumps, MAX_JUMP, NEAR, jumps_to};

/// A word's own counts weigh as much as those of all words once it has been seen this often.
const PRIOR_STRENGTH: f32 = 20.0;
/// Favours staying at one position. Agreement and fertility both work against it, more than people's links do.
const STAY_FACTOR: f32 = 2.0;

/// A number for each jump from `-MAX_JUMP` to `MAX_JUMP`, and then one for all longer jumps together.
type Histogram = [f32; NEAR + 1];

/// The jumps that the words of one side have made.
pub struct JumpCounts {
    side: usize,
    /// The share of each jump among all.
    shares: Histogram,
    /// For each word, the jumps that led to its origin.
    before: Vec<Histogram>,
    /// For each word, the jumps that led to the next word's origin.
    after: Vec<Histogram>,
}

impl JumpCounts {
    pub fn new(side: usize, word_count: usize, pairs: &[Pair]) -> Self {
        let mut before = vec![[0.0; NEAR + 1]; word_count];
        let mut after = before.clone();
        let mut totals = [1.0f64; NEAR + 1];
        for pair in pairs {
            let word = |position: usize| pair.words[side][position].forms[WHOLE] as usize;
            for (position, jump) in jumps_to(&pair.origins[side]).enumerate() {
                let Some(jump) = jump else { continue };
                totals[jump] += f64::from(pair.weight);
                before[word(position)][jump] += pair.weight;
                if position > 0 {
                    after[word(position - 1)][jump] += pair.weight;
                }
            }
        }
        let total: f64 = totals.iter().sum();
        Self { side, shares: totals.map(|count| (count / total) as f32), before, after }
    }

    /// Jumps for when there are no whole sentences to count them in: half of them go on to the next word.
    pub fn typical(side: usize, word_count: usize) -> Self {
        let mut shares: Histogram = std::array::from_fn(|jump| match jump.abs_diff(MAX_JUMP + 1) {
            0 => 0.5,
            distance => 0.12 / (distance as f32).powf(1.5),
        });
        shares[NEAR] = 0.04;
        Self { shares, ..Self::new(side, word_count, &[]) }
    }

    /// The jumps to each word of the pair, with its own counts left out, and then those to the end of the sentence.
    #[inline(always)]
    pub fn of_sentence(&self, pair: &Pair) -> Vec<Jumps> {
        let words = &pair.words[self.side];
        let mut own_jumps = jumps_to(&pair.origins[self.side]);
        let mut sentence = Vec::with_capacity(words.len() + 1);
        for (position, word) in words.iter().enumerate() {
            let own_jump = own_jumps.next().flatten().unwrap_or(usize::MAX);
            let own: Histogram = std::array::from_fn(|jump| if jump == own_jump { pair.weight } else { 0.0 });
            let mut weights = self.smoothed(&self.before[word.forms[WHOLE] as usize], &own);
            if position > 0 {
                let after = self.smoothed(&self.after[words[position - 1].forms[WHOLE] as usize], &own);
                weights = std::array::from_fn(|jump| weights[jump] * after[jump] / self.shares[jump]);
            }
            sentence.push(from_weights(weights));
        }
        sentence.push(from_weights(self.shares));
        sentence
    }

    /// The distribution of one word's jumps.
    #[inline(always)]
    fn smoothed(&self, counts: &Histogram, own: &Histogram) -> Histogram {
        let counts: Histogram =
            std::array::from_fn(|jump| (counts[jump] - own[jump]) + PRIOR_STRENGTH * self.shares[jump]);
        let scale = 1.0 / ndarray::aview1(&counts).sum();
        counts.map(|count| count * scale)
    }
}

#[inline(always)]
fn from_weights(mut weights: Histogram) -> Jumps {
    weights[MAX_JUMP] *= STAY_FACTOR;
    let far = weights[NEAR] / NEAR as f32;
    Jumps { near: std::array::from_fn(|jump| (weights[jump] - far).max(0.0)), far }
}
