//! A corpus whose alignment links can be followed from any word.

use super::align::Alignment;
use super::corpus::Sentences;
use crate::storage::Ragged;
use crate::text::WordId;

/// Both sides of a corpus, and the links between them.
pub struct AlignedCorpus<'a> {
    pub(crate) sides: &'a [Sentences; 2],
    /// For each side and each word of its text, the positions that the word is linked to, in ascending order.
    links: [Ragged<u16>; 2],
}

/// One sentence pair of an [`AlignedCorpus`].
pub(crate) struct SentencePair<'a> {
    pub source: &'a [WordId],
    pub target: &'a [WordId],
    links: &'a [Ragged<u16>; 2],
    /// Where the source sentence starts in the source text.
    source_offset: usize,
    /// Where the target sentence starts in the target text.
    target_offset: usize,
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
            Ragged::group_by_row(rows.items().len(), links)
        };
        Self { sides, links: rayon::join(|| links_of(0), || links_of(1)).into() }
    }

    pub(crate) fn source(&self) -> &'a Sentences {
        &self.sides[0]
    }

    pub(crate) fn target(&self) -> &'a Sentences {
        &self.sides[1]
    }

    #[inline]
    pub(crate) fn pair(&self, id: usize) -> SentencePair<'_> {
        let [source, target] = self.sides;
        SentencePair {
            source: &source.rows[id],
            target: &target.rows[id],
            links: &self.links,
            source_offset: source.rows.range(id).start,
            target_offset: target.rows.range(id).start,
        }
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = SentencePair<'_>> {
        (0..self.source().rows.len()).map(|id| self.pair(id))
    }
}

impl SentencePair<'_> {
    /// The target positions that a source word is linked to, in ascending order.
    #[inline]
    pub fn targets_of(&self, source_position: usize) -> &[u16] {
        &self.links[0][self.source_offset + source_position]
    }

    /// The source positions that a target word is linked to, in ascending order.
    #[inline]
    pub fn sources_of(&self, target_position: usize) -> &[u16] {
        &self.links[1][self.target_offset + target_position]
    }
}
