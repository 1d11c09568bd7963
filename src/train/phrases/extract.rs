//! Finds the phrase pairs that agree with a word alignment (Och and Ney 2004), and their orientations.

use std::ops::Range;

use serde::Serialize;

use crate::model::Link;
use crate::train::aligned::{AlignedCorpus, SentencePair};
use crate::train::corpus::Occurrence;

/// Which pairs a phrase table has, and how they are scored.
#[derive(Clone, Copy, Serialize)]
pub struct Extraction {
    /// The most words on either side of a pair.
    #[serde(rename = "longest")]
    pub max_length: usize,
    /// Whether rare pairs give up some of their probability.
    pub smoothing: bool,
    /// Whether every linked source word gets a pair of its own.
    pub every_word: bool,
}

/// How a phrase lies beside its neighbour in the target (Tillmann 2004), in the order of the scores.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Orientation {
    Monotone,
    Swap,
    Discontinuous,
}

/// The source and target positions of a phrase pair.
pub struct Spans {
    pub source: Range<usize>,
    pub target: Range<usize>,
}

/// The orientations of a phrase pair to its two neighbours in the target.
#[derive(Clone, Copy)]
pub struct Orientations {
    /// To what comes before it.
    pub backward: Orientation,
    /// To what comes after it.
    pub forward: Orientation,
}

impl AlignedCorpus<'_> {
    /// Visits every pair of up to `max_length` words a side whose source phrase starts at an occurrence.
    pub(super) fn extract(
        &self,
        occurrence: Occurrence,
        max_length: usize,
        mut visit: impl FnMut(&SentencePair, Spans),
    ) {
        let pair = self.pair(occurrence.sentence as usize);
        let start = occurrence.position as usize;
        let is_unaligned = |t: &usize| pair.sources_of(*t).is_empty();
        // The first and last target word that the source phrase is linked to.
        let mut first = usize::MAX;
        let mut last = 0;
        for end in start + 1..=pair.source.len().min(start + max_length) {
            for &t in pair.targets_of(end - 1) {
                first = first.min(t.into());
                last = last.max(t.into());
            }
            if first > last {
                continue;
            }
            if last - first >= max_length {
                return;
            }
            // The pair is consistent if no word of the target span is linked outside the source span.
            let linked_back = (first..last + 1).flat_map(|t| pair.sources_of(t)).map(|&s| usize::from(s));
            let (leftmost, rightmost) = linked_back
                .fold((start, start), |(leftmost, rightmost), s| (leftmost.min(s), rightmost.max(s)));
            if leftmost < start {
                return;
            }
            if rightmost >= end {
                continue;
            }
            // Unaligned target words at either edge may be in or out.
            let room = max_length - (last + 1 - first);
            let before = (0..first).rev().take(room).take_while(is_unaligned).count();
            let after = (last + 1..pair.target.len()).take(room).take_while(is_unaligned).count();
            for left in 0..=before {
                for right in 0..=after.min(room - left) {
                    visit(&pair, Spans { source: start..end, target: first - left..last + 1 + right });
                }
            }
        }
    }

    /// Visits a word with each word that it is linked to, whatever else is linked to that. Otherwise a word
    /// that was only ever seen inside longer phrases could not be translated on its own.
    pub(super) fn extract_loosely(
        &self,
        occurrence: Occurrence,
        mut visit: impl FnMut(&SentencePair, Spans),
    ) {
        let pair = self.pair(occurrence.sentence as usize);
        let s = occurrence.position as usize;
        for t in pair.targets_of(s).iter().map(|&t| usize::from(t)) {
            visit(&pair, Spans { source: s..s + 1, target: t..t + 1 });
        }
    }
}

impl SentencePair<'_> {
    /// Replaces `inner` with the links inside a phrase pair, by target and then source position.
    #[inline]
    pub(super) fn inner_links(&self, Spans { source, target }: &Spans, inner: &mut Vec<Link>) {
        inner.clear();
        for (t, position) in target.clone().zip(0..) {
            let inside = self.sources_of(t).iter().map(|&s| usize::from(s)).filter(|s| source.contains(s));
            inner.extend(inside.map(|s| [(s - source.start) as u8, position]));
        }
    }

    /// A pair's orientation to what comes before and after it in the target, by the links at its corners.
    #[inline]
    pub(super) fn orientations(&self, Spans { source, target }: &Spans) -> Orientations {
        let left = source.start.wrapping_sub(1);
        let right = source.end;
        let orientation =
            |t, straight, crossed| match (self.is_linked(straight, t), self.is_linked(crossed, t)) {
                (true, false) => Orientation::Monotone,
                (false, true) => Orientation::Swap,
                _ => Orientation::Discontinuous,
            };
        Orientations {
            backward: orientation(target.start.wrapping_sub(1), left, right),
            forward: orientation(target.end, right, left),
        }
    }

    /// The positions before both sentences (`usize::MAX`) count as linked, and so do those after both.
    #[inline]
    fn is_linked(&self, s: usize, t: usize) -> bool {
        match t {
            usize::MAX => s == usize::MAX,
            _ if t == self.target.len() => s == self.source.len(),
            _ => self.sources_of(t).iter().any(|&linked| usize::from(linked) == s),
        }
    }
}
