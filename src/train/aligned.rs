//! A corpus whose links can be followed from any word.

use super::{Alignment, Sentences};
use crate::storage::Ragged;
use crate::text::WordId;

/// Both sides of a corpus, and the links between them.
pub struct AlignedCorpus<'a> {
    pub(crate) sides: &'a [Sentences; 2],
    /// For each side and each word of its text, the positions that it is linked to, in ascending order.
    links: [Ragged<u16>; 2],
}

/// One sentence pair of an [`AlignedCorpus`].
pub(crate) struct SentencePair<'a> {
    pub words: [&'a [WordId]; 2],
    links: &'a [Ragged<u16>; 2],
    /// Where each sentence starts in its text.
    offsets: [usize; 2],
}

impl<'a> AlignedCorpus<'a> {
    /// Indexes an alignment of the two sides.
    pub fn new(sides: &'a [Sentences; 2], alignment: &Alignment) -> Self {
        let links_of = |side: usize| {
            let rows = &sides[side].rows;
            let links = alignment.iter().enumerate().flat_map(|(id, points)| {
                let offset = rows.range(id).start as u32;
                points.iter().map(move |point| (offset + u32::from(point[side]), point[1 - side]))
            });
            Ragged::grouped(rows.items().len(), links)
        };
        Self { sides, links: rayon::join(|| links_of(0), || links_of(1)).into() }
    }

    #[inline]
    pub(crate) fn pair(&self, id: usize) -> SentencePair<'_> {
        let [source, target] = self.sides.each_ref().map(|side| &side.rows);
        let offsets = [source.range(id).start, target.range(id).start];
        SentencePair { words: [&source[id], &target[id]], links: &self.links, offsets }
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = SentencePair<'_>> {
        (0..self.sides[0].rows.len()).map(|id| self.pair(id))
    }
}

impl SentencePair<'_> {
    /// The positions on the other side that a word is linked to.
    #[inline]
    pub fn links(&self, side: usize, at: usize) -> &[u16] {
        &self.links[side][self.offsets[side] + at]
    }
}
