//! The prior that favours links near the diagonal.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::storage::Ragged;

/// The likeliest tension is often above 12, but a prior that tight translated the dev sets worse.
const TENSIONS: RangeInclusive<f64> = 0.1..=7.0;

/// A word's place in its sentence, with the factors that it gives to the weight of a link.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Position {
    /// The relative position x, between 0 and 1.
    relative: f32,
    /// exp(λx)
    rising: f32,
    /// exp(-λx)
    falling: f32,
}

/// What the prior says about one link.
pub struct LinkPrior {
    pub weight: f32,
    /// The link's distance from the diagonal.
    pub distance: f32,
}

/// A link between relative positions x and y has the weight exp(-λ|x - y|), where λ is the tension.
///
/// That is the smaller of exp(λx)·exp(-λy) and exp(-λx)·exp(λy), so one row of factors for each
/// sentence length replaces every exponential, and stays in the cache.
pub struct Diagonal {
    tension: f64,
    /// A row for each sentence length.
    positions: Ragged<Position>,
}

impl Diagonal {
    /// The prior for sentences of up to `max_length` words.
    pub fn new(tension: f64, max_length: usize) -> Self {
        let position = |x: f64| Position {
            relative: x as f32,
            rising: (tension * x).exp() as f32,
            falling: (-tension * x).exp() as f32,
        };
        let row =
            |length| (0..length).map(|i| position((i as f64 + 0.5) / length as f64)).collect::<Vec<_>>();
        Self { tension, positions: (0..=max_length).map(row).collect() }
    }

    /// The positions of a sentence of this length.
    #[inline]
    pub fn positions(&self, length: usize) -> &[Position] {
        &self.positions[length]
    }

    /// The prior of a link between two positions.
    #[inline]
    pub fn link(x: Position, y: Position) -> LinkPrior {
        let below = x.rising * y.falling;
        let above = x.falling * y.rising;
        LinkPrior {
            weight: if below < above { below } else { above },
            distance: (x.relative - y.relative).abs(),
        }
    }

    /// Takes a step towards the likeliest tension, at which the prior expects the distance that was observed.
    /// The expected distance falls about as 1/λ.
    pub fn refit(&self, expected: f64, observed: f64) -> Self {
        let tension = if observed > 0.0 { self.tension * expected / observed } else { self.tension };
        Self::new(tension.clamp(*TENSIONS.start(), *TENSIONS.end()), self.positions.len() - 1)
    }
}
