//! Future cost: the best score that the untranslated words can be expected to get (Koehn 2004).
//!
//! A hypothesis leaves open some holes, none longer than the distortion limit, and the tail of the sentence.
//! Unlike the paper, we tabulate only those spans, so the table's size is linear in the sentence's length.

use super::options::TranslationOptions;
use crate::text::{Coverage, Span};

/// The future cost table of one sentence. Its entries are scores, so higher is better.
#[derive(Default)]
pub(super) struct FutureCost {
    /// The estimate for each hole, with a row for each start and a column for each length from 0.
    holes: Vec<f64>,
    row_length: usize,
    /// The estimate for the words from each position to the end of the sentence.
    tails: Vec<f64>,
}

impl FutureCost {
    /// Fills in the table for a sentence of `length` words.
    pub fn tabulate(&mut self, options: &TranslationOptions, length: usize, distortion_limit: u32) {
        self.row_length = length.min(distortion_limit as usize) + 1;
        self.holes.clear();
        self.holes.resize((length + 1) * self.row_length, f64::NEG_INFINITY);
        for empty_hole in self.holes.iter_mut().step_by(self.row_length) {
            *empty_hole = 0.0;
        }
        self.tails.clear();
        self.tails.resize(length, f64::NEG_INFINITY);
        self.tails.push(0.0);

        // The best way through a span is a first phrase, followed by the best way through the rest.
        for start in (0..length).rev() {
            for (span, ids) in options.within(Span { start: start as u32, end: length as u32 }) {
                let first_phrase = options.get(ids.start).estimate;
                let end = span.end as usize;
                let phrase_length = span.len() as usize;
                self.tails[start] = self.tails[start].max(first_phrase + self.tails[end]);
                for hole_length in phrase_length..self.row_length {
                    let rest = self.holes[end * self.row_length + hole_length - phrase_length];
                    let best = &mut self.holes[start * self.row_length + hole_length];
                    *best = best.max(first_phrase + rest);
                }
            }
        }
    }

    /// The estimate for all words that `coverage` leaves open.
    #[inline]
    pub fn of(&self, coverage: Coverage) -> f64 {
        coverage
            .holes()
            .map(|hole| self.holes[hole.start as usize * self.row_length + hole.len() as usize])
            .fold(self.tails[coverage.frontier() as usize], |sum, hole| sum + hole)
    }
}
