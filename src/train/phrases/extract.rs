//! Finds the phrase pairs that agree with a word alignment (Och and Ney 2004), and their orientations.

use std::ops::Range;

use crate::model::Link;
use crate::train::aligned::{AlignedCorpus, SentencePair};
use crate::train::corpus::Occurrence;

/// How a phrase lies beside its neighbour in the target (Tillmann 2004), in the order of the scores.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Orientation {
    Monotone,
    Swap,
    Discontinuous,
}

/// The source and target positions of a phrase pair.
pub type Spans = [Range<usize>; 2];

impl AlignedCorpus<'_> {
    /// Visits every pair of up to `longest` words a side whose source phrase starts at an occurrence.
    pub(super) fn extract(
        &self,
        [id, start]: Occurrence,
        longest: usize,
        mut visit: impl FnMut(&SentencePair, Spans),
    ) {
        let (pair, start) = (self.pair(id as usize), start as usize);
        let is_free = |t: &usize| pair.links(1, *t).is_empty();
        // The first and last target word that the source phrase is linked to.
        let (mut first, mut last) = (usize::MAX, 0);
        for end in start + 1..=pair.words[0].len().min(start + longest) {
            for &t in pair.links(0, end - 1) {
                (first, last) = (first.min(t.into()), last.max(t.into()));
            }
            if first > last {
                continue;
            }
            if last - first >= longest {
                return;
            }
            let linked_back = (first..last + 1).flat_map(|t| pair.links(1, t)).map(|&s| usize::from(s));
            let (least, most) =
                linked_back.fold((start, start), |(least, most), s| (least.min(s), most.max(s)));
            if least < start {
                return;
            }
            if most >= end {
                continue;
            }
            // Unaligned target words at either edge may be in or out.
            let room = longest - (last + 1 - first);
            let before = (0..first).rev().take(room).take_while(is_free).count();
            let after = (last + 1..pair.words[1].len()).take(room).take_while(is_free).count();
            for left in 0..=before {
                for right in 0..=after.min(room - left) {
                    visit(&pair, [start..end, first - left..last + 1 + right]);
                }
            }
        }
    }

    /// Visits a word with each word that it is linked to, whatever else is linked to that. Otherwise a word that
    /// was only ever seen inside longer phrases could not be translated on its own.
    pub(super) fn extract_loosely(&self, [id, at]: Occurrence, mut visit: impl FnMut(&SentencePair, Spans)) {
        let (pair, at) = (self.pair(id as usize), at as usize);
        pair.links(0, at).iter().map(|&t| usize::from(t)).for_each(|t| visit(&pair, [at..at + 1, t..t + 1]));
    }
}

impl SentencePair<'_> {
    /// Replaces `inner` with the links inside a phrase pair, by target and then source position.
    #[inline]
    pub fn inner_links(&self, [source, target]: &Spans, inner: &mut Vec<Link>) {
        inner.clear();
        for (t, position) in target.clone().zip(0..) {
            let inside = self.links(1, t).iter().map(|&s| usize::from(s)).filter(|s| source.contains(s));
            inner.extend(inside.map(|s| [(s - source.start) as u8, position]));
        }
    }

    /// A pair's orientation to what comes before and after it in the target, by the links at its corners.
    #[inline]
    pub fn orientations(&self, [source, target]: &Spans) -> [Orientation; 2] {
        let (left, right) = (source.start.wrapping_sub(1), source.end);
        let orientation =
            |t, straight, crossed| match (self.is_linked(straight, t), self.is_linked(crossed, t)) {
                (true, false) => Orientation::Monotone,
                (false, true) => Orientation::Swap,
                _ => Orientation::Discontinuous,
            };
        [orientation(target.start.wrapping_sub(1), left, right), orientation(target.end, right, left)]
    }

    /// The positions before both sentences (`usize::MAX`) count as linked, and so do those after both.
    #[inline]
    fn is_linked(&self, s: usize, t: usize) -> bool {
        match t {
            usize::MAX => s == usize::MAX,
            _ if t == self.words[1].len() => s == self.words[0].len(),
            _ => self.links(1, t).iter().any(|&linked| usize::from(linked) == s),
        }
    }
}
