//! The prior that favours links near the diagonal.

use crate::storage::Ragged;

/// The likeliest tension is often above 12, but a prior that tight translated the dev sets worse.
const TENSIONS: std::ops::RangeInclusive<f64> = 0.1..=7.0;

/// A word's relative position x in its sentence, then exp(λx) and exp(-λx).
pub type Spot = [f32; 3];

/// A link between relative positions x and y has the weight exp(-λ|x - y|), where λ is the tension.
///
/// That is the smaller of exp(λx)·exp(-λy) and exp(-λx)·exp(λy), so one row of factors for each
/// sentence length replaces every exponential, and stays in the cache.
pub struct Diagonal {
    tension: f64,
    spots: Ragged<Spot>,
}

impl Diagonal {
    /// The prior for sentences of up to `longest` words.
    pub fn new(tension: f64, longest: usize) -> Self {
        let spot = |x: f64| [x, (tension * x).exp(), (-tension * x).exp()].map(|value| value as f32);
        let row = |length| (0..length).map(|at| spot((at as f64 + 0.5) / length as f64)).collect::<Vec<_>>();
        Self { tension, spots: (0..=longest).map(row).collect() }
    }

    /// The positions of a sentence.
    #[inline]
    pub fn spots(&self, length: usize) -> &[Spot] {
        &self.spots[length]
    }

    /// The weight of a link, and its distance from the diagonal.
    #[inline]
    pub fn link([x, x_up, x_down]: Spot, [y, y_up, y_down]: Spot) -> (f32, f32) {
        let (below, above) = (x_up * y_down, x_down * y_up);
        (if below < above { below } else { above }, (x - y).abs())
    }

    /// A step towards the likeliest tension, at which the prior expects the distance that was observed.
    /// The expected distance falls about as 1/λ.
    pub fn refit(&self, expected: f64, observed: f64) -> Self {
        let tension = if observed > 0.0 { self.tension * expected / observed } else { self.tension };
        Self::new(tension.clamp(*TENSIONS.start(), *TENSIONS.end()), self.spots.len() - 1)
    }
}
