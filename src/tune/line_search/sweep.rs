//! Sweeps over the corners of all sentences' envelopes, which gives the corpus score along a line.

use rayon::prelude::*;

use super::envelope::envelope;
use crate::storage::Ragged;
use crate::tune::Pool;

/// A step narrower than this share of the reach comes from rounding errors, and is left out.
const MIN_STEP_WIDTH: f64 = 1e-6;

/// The model scores of a pool's entries under some weights, sentence by sentence. They are the lines'
/// heights if the weights are a point, and their slopes if the weights are a direction.
#[derive(Clone)]
pub struct Lines(Ragged<f32>);

impl Lines {
    /// Scores every entry. Only differences within a sentence matter, so the first entry's score is
    /// subtracted from all, which keeps single precision accurate.
    pub fn new(pool: &Pool, point: &[f64]) -> Self {
        let mut scores = Ragged::default();
        for list in pool.lists() {
            let exact = list.rows().scores(point);
            scores.push_with(|scores| scores.extend(exact.iter().map(|score| (score - exact[0]) as f32)));
        }
        Self(scores)
    }

    /// The scores of one sentence.
    pub fn of(&self, sentence: usize) -> &[f32] {
        &self.0[sentence]
    }

    /// Moves these heights some distance along `slopes`.
    pub fn shift(&mut self, slopes: &Self, distance: f64) {
        for (height, slope) in self.0.items_mut().iter_mut().zip(slopes.0.items()) {
            *height += distance as f32 * slope;
        }
    }
}

/// A stretch of a line through weight space on which no winner changes.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The distance along the line at which it begins.
    pub from: f64,
    /// The distance at which it ends.
    pub to: f64,
    /// The corpus score on it.
    pub score: f64,
}

impl Step {
    /// The distance of its middle, which is the safest place to move to.
    pub fn middle(&self) -> f64 {
        self.from.midpoint(self.to)
    }
}

/// A point on the line at which a sentence gets a new winner.
struct Corner {
    distance: f64,
    sentence: u32,
    winner: u32,
}

/// The steps of the corpus score from `-reach` to `reach`, from left to right.
pub fn line_search(pool: &Pool, heights: &Lines, slopes: &Lines, reach: f64) -> Vec<Step> {
    let envelopes: Vec<_> = (0..pool.lists().len())
        .into_par_iter()
        .with_min_len(64)
        .map(|sentence| envelope(heights.of(sentence), slopes.of(sentence), reach))
        .collect();
    let mut winners = Vec::with_capacity(envelopes.len());
    let mut corners = Vec::new();
    for (sentence, envelope) in (0..).zip(&envelopes) {
        let (_, leftmost_winner) = envelope[0];
        winners.push(leftmost_winner);
        corners.extend(envelope[1..].iter().map(|&(distance, entry)| Corner {
            distance,
            sentence,
            winner: entry as u32,
        }));
    }
    corners.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.sentence.cmp(&b.sentence)));

    let metric = pool.metric();
    let mut statistics = pool.sum_statistics(&winners);
    let mut steps = Vec::with_capacity(corners.len() + 1);
    let mut from = -reach;
    let mut end_step = |statistics: &[f64], to: f64| {
        if to - from > MIN_STEP_WIDTH * reach {
            steps.push(Step { from, to, score: metric.score(statistics) });
        }
        from = to;
    };
    for corner in corners {
        end_step(&statistics, corner.distance);
        let list = &pool.lists()[corner.sentence as usize];
        let new_winner = corner.winner as usize;
        let old_winner = std::mem::replace(&mut winners[corner.sentence as usize], new_winner);
        for ((sum, &new), &old) in
            statistics.iter_mut().zip(list.statistics(new_winner)).zip(list.statistics(old_winner))
        {
            *sum += f64::from(new) - f64::from(old);
        }
    }
    end_step(&statistics, reach);
    steps
}
