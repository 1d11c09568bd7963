//! The forms that alignment links take.

use crate::storage::Ragged;

/// The number of sentence pairs that one parallel task aligns.
pub const SENTENCES_PER_TASK: usize = 1024;

/// A source position and a target position in a sentence pair.
pub type Point = [u16; 2];

/// The links of each sentence pair, in ascending order.
pub type Alignment = Ragged<Point>;

/// The position in the other sentence that one direction's model aligns a word to, if any.
pub type Origin = Option<u16>;

/// A link with a number that says how strong it is, such as its expected count.
#[derive(Clone, Copy)]
pub struct SoftLink {
    pub point: Point,
    pub strength: f32,
}

impl SoftLink {
    /// A link's expected count is the geometric mean of its posteriors in the two directions. Links with a tiny
    /// count are dropped, which keeps the tables of word pairs small.
    #[inline(always)]
    pub fn agreed(point: Point, posterior: f32, other_posterior: f32) -> Option<Self> {
        const MIN_COUNT: f32 = 0.02;
        let product = posterior * other_posterior;
        (product > MIN_COUNT * MIN_COUNT).then(|| Self { point, strength: product.sqrt() })
    }
}

/// The expected number of links of each of the `length` words on one side.
pub fn link_counts(links: &[SoftLink], side: usize, length: usize) -> Vec<f32> {
    let mut sums = vec![0.0; length];
    for link in links {
        sums[usize::from(link.point[side])] += link.strength;
    }
    sums
}
