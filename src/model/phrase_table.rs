//! Source phrases and their translations.

use std::ops::Range;
use std::sync::Arc;

use crate::storage::{Array, Interner, Ragged, stored_fields};
use crate::text::{Vocabulary, WordId};

/// A source position and a target position that are aligned, both counted from the start of the phrase.
pub type Link = [u8; 2];

/// Phrase pairs in columns, in any order: what a reader or a trainer collects.
#[derive(Clone, Default)]
pub(crate) struct TableRows {
    /// The target words of each pair.
    pub targets: Ragged<WordId>,
    /// The natural logarithms of each pair's scores, pair after pair.
    pub scores: Array<f32>,
    /// For each pair, the id of its word alignment and of its reordering scores.
    pub shared: Array<[u32; 2]>,
    /// The distinct word alignments.
    pub alignments: Interner<Link>,
    /// The distinct lists of reordering scores, as natural logarithms. A pair without any has an empty list.
    /// The pair's count may follow, since the scores are made from it.
    pub orientations: Interner<f32>,
}

/// A phrase table with its reordering scores, which stand beside the pairs that they belong to.
pub struct PhraseTable {
    source_words: Vocabulary,
    target_words: Arc<Vocabulary>,
    sources: Interner<WordId>,
    /// The pairs of source phrase `i` are the rows from `first_rows[i]` up to `first_rows[i + 1]`.
    first_rows: Array<u32>,
    rows: TableRows,
    /// The number of scores of a pair, and of words in the longest source phrase.
    shape: Array<u32>,
}

/// One translation of a source phrase.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    table: &'a PhraseTable,
    row: usize,
}

impl PhraseTable {
    /// Builds a table from rows and the id in `sources` of each row's source phrase.
    pub(crate) fn new(
        [source_words, target_words]: [Vocabulary; 2],
        mut sources: Interner<WordId>,
        source_of_row: &[u32],
        mut rows: TableRows,
    ) -> Self {
        let width = rows.scores.len().checked_div(source_of_row.len()).unwrap_or(0);
        let by_source = Ragged::grouped(sources.len(), source_of_row.iter().copied().zip(0u32..));
        if !source_of_row.is_sorted() {
            let order = || by_source.items().iter().map(|&row| row as usize);
            rows.targets = order().map(|row| &rows.targets[row]).collect();
            rows.shared = order().map(|row| rows.shared[row]).collect::<Vec<_>>().into();
            rows.scores = order()
                .flat_map(|row| &rows.scores[row * width..][..width])
                .copied()
                .collect::<Vec<_>>()
                .into();
        }
        sources.shrink_to_fit();
        let ends = (0..sources.len()).map(|source| by_source.range(source).end as u32);
        let first_rows = std::iter::once(0).chain(ends).collect::<Vec<_>>().into();
        let longest = sources.rows().iter().map(<[_]>::len).max().unwrap_or(1);
        Self {
            source_words,
            target_words: Arc::new(target_words),
            sources,
            first_rows,
            rows,
            shape: vec![width as u32, longest as u32].into(),
        }
    }

    /// The words of the source side.
    pub fn source_words(&self) -> &Vocabulary {
        &self.source_words
    }

    /// The words of the target side.
    pub fn target_words(&self) -> &Arc<Vocabulary> {
        &self.target_words
    }

    /// The rows that translate a source phrase.
    #[inline]
    pub fn rows_of(&self, source: &[WordId]) -> Option<Range<u32>> {
        let id = self.sources.find(source)? as usize;
        Some(self.first_rows[id]..self.first_rows[id + 1])
    }

    /// The pair in a row.
    #[inline]
    pub fn entry(&self, row: u32) -> Entry<'_> {
        Entry { table: self, row: row as usize }
    }

    /// The number of phrase pairs.
    pub fn pair_count(&self) -> usize {
        self.rows.targets.len()
    }

    /// The number of scores that each pair has.
    pub fn scores_per_entry(&self) -> usize {
        self.shape.first().map_or(0, |&scores| scores as usize)
    }

    /// The number of words in the longest source phrase.
    pub fn longest_source(&self) -> usize {
        self.shape.get(1).map_or(1, |&words| words as usize)
    }

    /// Whether any pair has reordering scores.
    pub fn has_reordering(&self) -> bool {
        !self.rows.orientations.rows().items().is_empty()
    }
}

impl<'a> Entry<'a> {
    /// The target words.
    #[inline]
    pub fn target(self) -> &'a [WordId] {
        &self.table.rows.targets[self.row]
    }

    /// The target words as text.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.target().iter().map(move |&id| self.table.target_words.word(id))
    }

    /// The natural logarithms of the table's scores.
    #[inline]
    pub fn scores(self) -> &'a [f32] {
        let width = self.table.scores_per_entry();
        &self.table.rows.scores[self.row * width..][..width]
    }

    /// The word alignment inside the pair.
    pub fn alignment(self) -> &'a [Link] {
        &self.table.rows.alignments[self.table.rows.shared[self.row][0]]
    }

    /// The natural logarithms of the reordering scores; empty if the pair has none.
    #[inline]
    pub fn orientations(self) -> &'a [f32] {
        self.reordering_row().get(..6).unwrap_or_default()
    }

    /// How often the pair was seen in training, if the table says so.
    #[inline]
    pub fn count(self) -> Option<u32> {
        self.reordering_row().get(6).map(|&count| count as u32)
    }

    #[inline]
    fn reordering_row(self) -> &'a [f32] {
        &self.table.rows.orientations[self.table.rows.shared[self.row][1]]
    }
}

impl TableRows {
    /// Moses' floor under a log score, which keeps a probability of 0 finite.
    pub const FLOOR: f64 = -100.0;

    /// A probability as the table holds it.
    #[inline]
    pub fn log(probability: f64) -> f32 {
        probability.ln().max(Self::FLOOR) as f32
    }

    /// Appends the rows of `other`.
    pub fn append(&mut self, other: &Self) {
        let alignments = self.alignments.absorb(&other.alignments);
        let orientations = self.orientations.absorb(&other.orientations);
        let renumber = |&[a, o]: &[u32; 2]| [alignments[a as usize], orientations[o as usize]];
        self.shared.to_mut().extend(other.shared.iter().map(renumber));
        self.targets.append(&other.targets);
        self.scores.to_mut().extend_from_slice(&other.scores);
    }
}

stored_fields!(TableRows: targets, scores, shared, alignments, orientations);
stored_fields!(PhraseTable: source_words, target_words, sources, first_rows, rows, shape);
