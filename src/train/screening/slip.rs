//! Finds the line from which the two sides of a corpus have slipped against each other.
//!
//! A long line has a long translation (Gale and Church 1993, "A program for aligning sentences in bilingual
//! corpora"). So lengths cheaply suggest stretches in which a source fits the target some lines away better
//! than its own. The words of such a stretch then have to confirm it, and they also fix its first line.

use std::ops::Range;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::association;
use crate::error::Place;
use crate::train::corpus_files::ParallelText;

/// The sides may be this many lines apart.
const MAX_OFFSET: usize = 50;
/// A difference of lengths counts for at most this many standard deviations.
const MAX_DIFFERENCE: f32 = 2.0;
/// What each line of a stretch costs, so that a stretch cannot grow by chance.
const LINE_COST: f32 = 0.15;
/// The gain in the fit of lengths from which a stretch is looked at.
const MIN_GAIN: f32 = 10.0;
/// The words are compared in this many lines on either side of a stretch's start.
const WINDOW: usize = 500;
/// The words confirm a slip if their gain is this many standard errors above 0.
const MIN_SIGNIFICANCE: f64 = 5.0;
/// A stretch has at least this many lines, or a tenth of the corpus. Lists whose lines follow one pattern can
/// look like a shorter one.
const MIN_LINES: usize = 100;
/// At most this many stretches are looked at.
const MAX_STRETCHES: usize = 16;

/// A stretch of the corpus in which the sides have slipped.
pub(crate) struct Slip {
    /// The first line that is wrong.
    pub place: Place,
    pub description: String,
    /// Whether the slips are more than a local flaw: they run to the end, or cover a fiftieth of the corpus.
    pub is_serious: bool,
}

/// How many lines further down each side of a pair stands than it should. One of the two is 0.
#[derive(Clone, Copy)]
struct Offset {
    source: usize,
    target: usize,
}

/// Pairs that fit better at an offset, and by how much their lengths do.
struct Stretch {
    pairs: Range<usize>,
    offset: Offset,
    gain: f32,
}

/// The first serious slip, or else the first of any size.
pub(crate) fn find_slip(text: &ParallelText) -> Option<Slip> {
    let size = text.source.len();
    // A pair that is repeated is no further evidence.
    let mut seen = HashSet::with_capacity(size);
    let is_new: Vec<bool> = text.source.iter().zip(&text.target).map(|pair| seen.insert(pair)).collect();

    let source_lengths = standard_lengths(&text.source);
    let target_lengths = standard_lengths(&text.target);
    let offsets = (1..=MAX_OFFSET)
        .into_par_iter()
        .flat_map_iter(|lines| [Offset { source: lines, target: 0 }, Offset { source: 0, target: lines }]);
    let mut stretches: Vec<Stretch> = offsets
        .flat_map_iter(|offset| stretches(&source_lengths, &target_lengths, &is_new, offset))
        .collect();
    stretches.retain(|stretch| stretch.pairs.len() >= MIN_LINES.min(size / 10));
    stretches.sort_by(|left, right| right.gain.total_cmp(&left.gain));

    // Where the sides have slipped, other offsets gain a little too. So each place keeps only its best stretch.
    let mut strongest: Vec<Stretch> = Vec::new();
    for stretch in stretches {
        let middle = stretch.pairs.start.midpoint(stretch.pairs.end);
        if strongest.len() < MAX_STRETCHES
            && !strongest.iter().any(|stronger| stronger.pairs.contains(&middle))
        {
            strongest.push(stretch);
        }
    }

    let mut confirmed: Vec<Stretch> =
        strongest.iter().filter_map(|stretch| confirm(text, &is_new, stretch)).collect();
    confirmed.sort_by_key(|stretch| stretch.pairs.start);
    let is_large = |lines: usize| 50 * lines >= size;
    let is_serious =
        |stretch: &&Stretch| is_large(stretch.pairs.len()) || stretch.pairs.end + 2 * MAX_OFFSET >= size;
    if let Some(stretch) = confirmed.iter().find(is_serious) {
        return Some(describe(text, stretch, true));
    }
    let slipped_lines = confirmed.iter().map(|stretch| stretch.pairs.len()).sum();
    Some(describe(text, confirmed.first()?, is_large(slipped_lines)))
}

fn describe(text: &ParallelText, stretch: &Stretch, is_serious: bool) -> Slip {
    let Stretch { ref pairs, offset, .. } = *stretch;
    let description = format!(
        "the two sides have slipped against each other from about this line to about line {}: the source in line {} \
         goes with the target in line {}",
        text.line_number(pairs.end - 1),
        text.line_number(pairs.start + offset.source),
        text.line_number(pairs.start + offset.target),
    );
    Slip { place: text.place.line(text.line_number(pairs.start)), description, is_serious }
}

/// The logarithm of each line's length, in standard deviations from the mean.
fn standard_lengths(lines: &[String]) -> Vec<f32> {
    let lengths: Vec<f64> =
        lines.par_iter().map(|line| (line.trim().chars().count() as f64 + 5.0).ln()).collect();
    let Spread { mean, deviation } = Spread::of(&lengths);
    lengths.iter().map(|length| ((length - mean) / deviation) as f32).collect()
}

/// The stretches in which the lengths fit clearly better at `offset`. Each is a run with the highest sum of gains.
fn stretches(source: &[f32], target: &[f32], is_new: &[bool], offset: Offset) -> Vec<Stretch> {
    let difference = |source: f32, target: f32| (source - target).abs().min(MAX_DIFFERENCE);
    let mut found = Vec::new();
    let mut best = Stretch { pairs: 0..0, offset, gain: 0.0 };
    let mut sum = 0.0;
    for index in 0..source.len().saturating_sub(offset.source + offset.target) {
        if is_new[index] {
            let shifted = difference(source[index + offset.source], target[index + offset.target]);
            sum += difference(source[index], target[index]) - shifted - LINE_COST;
        }
        if sum > best.gain {
            best.gain = sum;
            best.pairs.end = index + 1;
        } else if sum <= 0.0 {
            let ended =
                std::mem::replace(&mut best, Stretch { pairs: index + 1..index + 1, offset, gain: 0.0 });
            if ended.gain >= MIN_GAIN {
                found.push(ended);
            }
            sum = 0.0;
        }
    }
    if best.gain >= MIN_GAIN {
        found.push(best);
    }
    found
}

/// The stretch with a better start, if the words agree that it has slipped.
fn confirm(text: &ParallelText, is_new: &[bool], stretch: &Stretch) -> Option<Stretch> {
    let Stretch { ref pairs, offset, gain } = *stretch;
    let is_usable = |&index: &usize| is_new[index];
    let mut window: Vec<usize> = (0..pairs.start).rev().filter(is_usable).take(WINDOW).collect();
    window.reverse();
    let suggested_start = window.len();
    window.extend(pairs.clone().filter(is_usable).take(WINDOW));

    // Both ways of pairing are learned from together, so that neither is favoured.
    let mut both_ways = Vec::new();
    for &index in &window {
        for Offset { source, target } in [Offset { source: 0, target: 0 }, offset] {
            both_ways.push((text.source[index + source].as_str(), text.target[index + target].as_str()));
        }
    }
    let scores = association::scores(&both_ways);
    let gains: Vec<f64> = scores.as_chunks().0.iter().map(|[own, shifted]| shifted - own).collect();

    let inside = &gains[suggested_start..];
    let Spread { mean, deviation } = Spread::of(inside);
    if mean / deviation * (inside.len() as f64).sqrt() < MIN_SIGNIFICANCE {
        return None;
    }
    // The slip starts where the gains from there on have their highest sum.
    let sum_from = |start: usize| gains[start..].iter().sum::<f64>();
    let start = (0..gains.len()).rev().max_by(|&left, &right| sum_from(left).total_cmp(&sum_from(right)))?;
    Some(Stretch { pairs: window[start]..pairs.end, offset, gain })
}

/// The mean and the standard deviation of some numbers. The deviation is never 0, so it can be divided by.
struct Spread {
    mean: f64,
    deviation: f64,
}

impl Spread {
    fn of(values: &[f64]) -> Self {
        let count = values.len().max(1) as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Self { mean, deviation: variance.sqrt().max(1e-6) }
    }
}
