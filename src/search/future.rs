//! Future cost: the best that the untranslated words can be expected to score (Koehn 2004).
//!
//! What a hypothesis leaves open is some holes, none longer than the distortion limit, and the end of
//! the sentence. Only those spans are tabulated, so the table is linear in the sentence's length.

use super::options::Options;
use crate::text::{Coverage, Span};

#[derive(Default)]
pub(super) struct Future {
    /// By start, and then by length from 0.
    holes: Vec<f64>,
    stride: usize,
    /// From each position to the end.
    tails: Vec<f64>,
}

impl Future {
    pub fn tabulate(&mut self, options: &Options, length: usize, distortion_limit: u32) {
        self.stride = length.min(distortion_limit as usize) + 1;
        self.holes.clear();
        self.holes.resize((length + 1) * self.stride, f64::NEG_INFINITY);
        self.holes.iter_mut().step_by(self.stride).for_each(|empty| *empty = 0.0);
        self.tails.clear();
        self.tails.resize(length, f64::NEG_INFINITY);
        self.tails.push(0.0);

        for start in (0..length).rev() {
            for (span, choices) in options.within(Span { start: start as u32, end: length as u32 }) {
                let (first, end, taken) =
                    (options.choice(choices.start).estimate, span.end as usize, span.len() as usize);
                self.tails[start] = self.tails[start].max(first + self.tails[end]);
                for size in taken..self.stride {
                    let split = first + self.holes[end * self.stride + size - taken];
                    let best = &mut self.holes[start * self.stride + size];
                    *best = best.max(split);
                }
            }
        }
    }

    #[inline]
    pub fn of(&self, coverage: Coverage) -> f64 {
        let holes =
            coverage.holes().map(|hole| self.holes[hole.start as usize * self.stride + hole.len() as usize]);
        holes.fold(self.tails[coverage.frontier() as usize], |sum, hole| sum + hole)
    }
}
