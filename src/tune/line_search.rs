//! Exact line search (Och 2003).
//!
//! Along a direction in weight space each candidate's model score is a straight line. A sentence's winner
//! changes only at the corners of the lines' upper envelope, so the corpus score is a step function,
//! and one sweep over all corners finds its highest step.

use multiversion::multiversion;
use rayon::prelude::*;

use super::Pool;
use crate::storage::Ragged;

/// Steps narrower than this share of the searched range are rounding's work, and are never chosen.
const NARROWEST: f64 = 1e-6;
/// As many numbers as the compiler should handle at once.
const LANES: usize = 8;

/// The model scores of a pool's entries under some weights, sentence by sentence. They are the lines'
/// heights if the weights are a point, and their slopes if the weights are a direction.
#[derive(Clone)]
pub struct Lines(Ragged<f32>);

impl Lines {
    /// Scores every entry. Only differences within a sentence matter, so the first entry is taken as
    /// zero, which keeps single precision accurate.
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
        self.0
            .items_mut()
            .iter_mut()
            .zip(slopes.0.items())
            .for_each(|(height, slope)| *height += distance as f32 * slope);
    }
}

/// A stretch of a line through weight space on which no winner changes.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Where it begins.
    pub from: f64,
    /// Where it ends.
    pub to: f64,
    /// The corpus score on it.
    pub score: f64,
}

impl Step {
    /// The distance that lands safely on this step.
    pub fn middle(&self) -> f64 {
        self.from.midpoint(self.to)
    }
}

/// The corpus score from `-reach` to `reach`, from left to right.
pub fn line_search(pool: &Pool, heights: &Lines, slopes: &Lines, reach: f64) -> Vec<Step> {
    let envelopes: Vec<_> = (0..pool.lists().len())
        .into_par_iter()
        .with_min_len(64)
        .map(|sentence| envelope(heights.of(sentence), slopes.of(sentence), reach))
        .collect();
    let mut winners: Vec<usize> = envelopes.iter().map(|envelope| envelope[0].1).collect();
    let mut corners = Vec::new();
    for (sentence, envelope) in envelopes.iter().enumerate() {
        corners.extend(envelope[1..].iter().map(|&(at, entry)| (at, sentence as u32, entry as u32)));
    }
    corners.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let (mut sum, mut from, mut steps) = (pool.sum(&winners), -reach, Vec::with_capacity(corners.len() + 1));
    let mut end_step = |sum: &[f64], to: f64| {
        if to - from > NARROWEST * reach {
            steps.push(Step { from, to, score: pool.metric().score(sum) });
        }
        from = to;
    };
    for (at, sentence, entry) in corners {
        end_step(&sum, at);
        let list = &pool.lists()[sentence as usize];
        let old = std::mem::replace(&mut winners[sentence as usize], entry as usize);
        for ((sum, &new), &old) in
            sum.iter_mut().zip(list.statistics(entry as usize)).zip(list.statistics(old))
        {
            *sum += f64::from(new) - f64::from(old);
        }
    }
    end_step(&sum, reach);
    steps
}

/// The upper envelope from `-reach` to `reach`: each line that is on top somewhere, and from where on.
/// Of equal lines the first wins.
#[multiversion(targets("x86_64+avx2"))]
pub fn envelope(heights: &[f32], slopes: &[f32], reach: f64) -> Vec<(f64, usize)> {
    let crossing = |a: usize, b: usize| {
        (f64::from(heights[a]) - f64::from(heights[b])) / (f64::from(slopes[b]) - f64::from(slopes[a]))
    };
    // Nearly all lines lie under those that are on top at the two ends and in the middle. Any other
    // line of the envelope must show above them where they cross.
    let end = reach as f32;
    let [left, middle, right] =
        [top_at(heights, slopes, -end), top_at(heights, slopes, 0.0), top_at(heights, slopes, end)];
    let mut lines = vec![left, middle, right];
    for other in [left, right].into_iter().filter(|&other| slopes[other] != slopes[middle]) {
        let at = crossing(middle, other) as f32;
        let bar = heights[middle] + at * slopes[middle];
        for (chunk, (heights, slopes)) in heights.chunks(64).zip(slopes.chunks(64)).enumerate() {
            let mut above = [false; 64];
            for ((above, height), slope) in above.iter_mut().zip(heights).zip(slopes) {
                *above = height + at * slope > bar;
            }
            lines.extend(memchr::memchr_iter(1, bytemuck::cast_slice(&above)).map(|i| 64 * chunk + i));
        }
    }
    lines.sort_unstable_by(|&a, &b| {
        slopes[a].total_cmp(&slopes[b]).then(heights[b].total_cmp(&heights[a])).then(a.cmp(&b))
    });
    lines.dedup_by_key(|line| slopes[*line]);

    let mut envelope: Vec<(f64, usize)> = Vec::with_capacity(8);
    for line in lines {
        while envelope.pop_if(|&mut (from, top)| crossing(top, line) <= from).is_some() {}
        let from = envelope.last().map_or(-reach, |&(_, top)| crossing(top, line));
        if from < reach || envelope.is_empty() {
            envelope.push((from, line));
        }
    }
    envelope
}

/// The first line that is highest at a point.
#[inline(always)]
fn top_at(heights: &[f32], slopes: &[f32], at: f32) -> usize {
    let (mut tops, mut lines) = ([f32::NEG_INFINITY; LANES], [0u32; LANES]);
    let ((heights, last_heights), (slopes, last_slopes)) =
        (heights.as_chunks::<LANES>(), slopes.as_chunks::<LANES>());
    for (chunk, (heights, slopes)) in heights.iter().zip(slopes).enumerate() {
        for lane in 0..LANES {
            let value = heights[lane] + at * slopes[lane];
            lines[lane] = std::hint::select_unpredictable(value > tops[lane], chunk as u32, lines[lane]);
            tops[lane] = if value > tops[lane] { value } else { tops[lane] };
        }
    }
    for (lane, (height, slope)) in last_heights.iter().zip(last_slopes).enumerate() {
        if height + at * slope > tops[lane] {
            (tops[lane], lines[lane]) = (height + at * slope, heights.len() as u32);
        }
    }
    let top = tops.into_iter().fold(f32::NEG_INFINITY, f32::max);
    (0..LANES)
        .filter(|&lane| tops[lane] == top)
        .map(|lane| lines[lane] as usize * LANES + lane)
        .min()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_envelope_small_enough_to_draw() {
        // A falling, a level and a rising line, one under them all, and a twin of the level one.
        let (heights, slopes) = ([0.0, 1.0, -1.0, -5.0, 1.0], [-1.0, 0.0, 1.0, 0.5, 0.0]);
        assert_eq!(super::envelope(&heights, &slopes, 10.0), [(-10.0, 0), (-1.0, 1), (2.0, 2)]);
        assert_eq!(super::envelope(&heights, &slopes, 1.5), [(-1.5, 0), (-1.0, 1)]);
    }
}
