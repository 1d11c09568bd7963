//! Positions in a sentence.

use bytemuck::{Pod, Zeroable};

/// The words from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// The first word.
    pub start: u32,
    /// One past the last word.
    pub end: u32,
}

impl Span {
    /// The number of words.
    #[inline]
    pub fn len(self) -> u32 {
        self.end - self.start
    }

    /// Whether there are no words.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The span as an index into a sentence.
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Which source words are translated: all before the first gap, and some in a window behind it.
///
/// The window moves with the gap, so sentences can be of any length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Coverage {
    gap: u32,
    /// Bit `i` stands for position `gap + i`, so bit 0 is always clear.
    window: u64,
}

impl Coverage {
    /// A phrase that leaves the first gap open must end within this many words of it.
    pub const WINDOW: u32 = u64::BITS;

    /// The first position that is not covered.
    #[inline]
    pub fn gap(self) -> u32 {
        self.gap
    }

    /// One past the last covered position.
    #[inline]
    pub fn frontier(self) -> u32 {
        self.gap + (u64::BITS - self.window.leading_zeros())
    }

    /// How many words behind the first gap are covered.
    #[inline]
    pub fn covered_ahead(self) -> u32 {
        self.window.count_ones()
    }

    /// Whether a position is covered.
    #[inline]
    pub fn contains(self, position: u32) -> bool {
        position < self.gap || self.window.unbounded_shr(position - self.gap) & 1 == 1
    }

    /// The first covered position from `start` on, which is not before the gap, or `u32::MAX` if there is none.
    #[inline]
    pub fn open_until(self, start: u32) -> u32 {
        match self.window.unbounded_shr(start - self.gap) {
            0 => u32::MAX,
            rest => start + rest.trailing_zeros(),
        }
    }

    /// A number that few other coverages share, for hashing.
    #[inline]
    pub fn fingerprint(self) -> u64 {
        self.window ^ u64::from(self.gap) << 40
    }

    /// This coverage and an uncovered span that starts at the gap or ends in the window.
    #[inline]
    pub fn with(self, span: Span) -> Self {
        if span.start == self.gap {
            let rest = self.window.unbounded_shr(span.len());
            let joined = rest.trailing_ones();
            Self { gap: span.end + joined, window: rest.unbounded_shr(joined) }
        } else {
            Self { gap: self.gap, window: self.window | ((1 << span.len()) - 1) << (span.start - self.gap) }
        }
    }

    /// The uncovered runs before the [`frontier`](Self::frontier), from left to right.
    #[inline]
    pub fn holes(self) -> impl Iterator<Item = Span> {
        let (mut start, mut rest) = (self.gap, self.window);
        std::iter::from_fn(move || {
            (rest != 0).then(|| {
                let hole = Span { start, end: start + rest.trailing_zeros() };
                rest >>= hole.len();
                start = hole.end + rest.trailing_ones();
                rest >>= rest.trailing_ones();
                hole
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    #[test]
    fn the_gap_skips_what_was_covered_ahead() {
        let ahead = Coverage::default().with(span(2, 4)).with(span(5, 6));
        assert_eq!(ahead.holes().collect::<Vec<_>>(), [span(0, 2), span(4, 5)]);
        assert_eq!((ahead.frontier(), ahead.covered_ahead()), (6, 3));
        assert_eq!(ahead.with(span(0, 2)).gap(), 4);
        assert_eq!(ahead.with(span(4, 5)).with(span(0, 2)), Coverage::default().with(span(0, 6)));
    }

    #[test]
    fn the_window_is_usable_to_its_last_bit() {
        let far = Coverage::default().with(span(0, 1000)).with(span(1001, 1064));
        assert!(far.contains(1063) && !far.contains(1064) && !far.contains(1000));
        assert_eq!(far.holes().collect::<Vec<_>>(), [span(1000, 1001)]);
        assert_eq!(far.with(span(1000, 1001)).gap(), 1064);
    }
}
