//! The phrase table, which holds source phrases with their translations and scores.

use std::ops::Range;
use std::sync::Arc;

use crate::storage::{Array, Interner, Ragged, stored_fields};
use crate::text::{Vocabulary, WordId};

/// The number of lexicalised reordering scores of a phrase pair. They are for the monotone, swap and
/// discontinuous orientations towards the previous phrase, and then the same three towards the next phrase.
pub(super) const REORDERING_SCORES: usize = 6;

/// A source position and a target position that are aligned, both counted from the start of the phrase.
pub type Link = [u8; 2];

/// Phrase pairs as a reader or a trainer collects them: in any order, with one array for each property.
#[derive(Clone, Default)]
pub(crate) struct TableRows {
    /// The target words of each pair.
    pub targets: Ragged<WordId>,
    /// The natural logarithms of each pair's scores, pair after pair.
    pub scores: Array<f32>,
    /// For each pair, the id of its entry in `alignments` and the id of its entry in `orientations`.
    pub alignment_and_orientation_ids: Array<[u32; 2]>,
    /// The distinct word alignments.
    pub alignments: Interner<Link>,
    /// The distinct lists of reordering scores, as natural logarithms. A pair without any has an empty list.
    /// The pair's count may follow the scores. It is kept here because the scores are estimated from it.
    pub orientations: Interner<f32>,
}

/// A phrase table. Each phrase pair also holds its reordering scores, if the model has any.
pub struct PhraseTable {
    source_words: Arc<Vocabulary>,
    target_words: Arc<Vocabulary>,
    /// The distinct source phrases.
    sources: Interner<WordId>,
    /// The pairs of source phrase `i` are the rows from `first_rows[i]` up to `first_rows[i + 1]`.
    first_rows: Array<u32>,
    rows: TableRows,
    /// Two numbers, kept as an array so that they can be stored: the number of scores of a pair, and the
    /// number of words in the longest source phrase.
    shape: Array<u32>,
}

/// One translation of a source phrase.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    table: &'a PhraseTable,
    row: usize,
}

impl PhraseTable {
    /// Builds a table, and sorts its rows by source phrase.
    ///
    /// `source_of_row` holds the id in `sources` of each row's source phrase.
    pub(crate) fn new(
        [source_words, target_words]: [Vocabulary; 2],
        mut sources: Interner<WordId>,
        source_of_row: &[u32],
        mut rows: TableRows,
    ) -> Self {
        let score_count = rows.scores.len().checked_div(source_of_row.len()).unwrap_or(0);
        let rows_by_source = Ragged::group_by_row(sources.len(), source_of_row.iter().copied().zip(0u32..));
        if !source_of_row.is_sorted() {
            let order = || rows_by_source.items().iter().map(|&row| row as usize);
            rows.targets = order().map(|row| &rows.targets[row]).collect();
            rows.alignment_and_orientation_ids =
                order().map(|row| rows.alignment_and_orientation_ids[row]).collect::<Vec<_>>().into();
            let scores_of = |row: usize| &rows.scores[row * score_count..][..score_count];
            let scores: Vec<f32> = order().flat_map(scores_of).copied().collect();
            rows.scores = scores.into();
        }
        sources.shrink_to_fit();
        let ends = (0..sources.len()).map(|source| rows_by_source.range(source).end as u32);
        let first_rows = std::iter::once(0).chain(ends).collect::<Vec<_>>().into();
        let longest = sources.rows().iter().map(<[_]>::len).max().unwrap_or(1);
        Self {
            source_words: Arc::new(source_words),
            target_words: Arc::new(target_words),
            sources,
            first_rows,
            rows,
            shape: vec![score_count as u32, longest as u32].into(),
        }
    }

    /// The words of the source side.
    pub fn source_words(&self) -> &Arc<Vocabulary> {
        &self.source_words
    }

    /// The words of the target side.
    pub fn target_words(&self) -> &Arc<Vocabulary> {
        &self.target_words
    }

    /// Returns the rows that translate a source phrase, if the table has that phrase.
    #[inline]
    pub fn rows_of(&self, source: &[WordId]) -> Option<Range<u32>> {
        let id = self.sources.find(source)? as usize;
        Some(self.first_rows[id]..self.first_rows[id + 1])
    }

    /// Each source phrase, with the rows that translate it.
    pub(crate) fn source_phrases(&self) -> impl Iterator<Item = (&[WordId], Range<u32>)> {
        self.sources.rows().iter().zip(self.first_rows.array_windows().map(|&[first, end]| first..end))
    }

    /// Returns the phrase pair in a row.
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
    pub fn max_source_length(&self) -> usize {
        self.shape.get(1).map_or(1, |&words| words as usize)
    }

    /// Whether any pair has reordering scores.
    pub fn has_reordering(&self) -> bool {
        self.rows.orientations.rows().iter().any(|scores| !scores.is_empty())
    }
}

impl<'a> Entry<'a> {
    /// The ids of the target words.
    #[inline]
    pub fn target(self) -> &'a [WordId] {
        &self.table.rows.targets[self.row]
    }

    /// The target words as text.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.target().iter().map(move |&id| self.table.target_words.word(id))
    }

    /// The natural logarithms of the pair's scores.
    #[inline]
    pub fn scores(self) -> &'a [f32] {
        let score_count = self.table.scores_per_entry();
        &self.table.rows.scores[self.row * score_count..(self.row + 1) * score_count]
    }

    /// The word alignment inside the pair.
    pub fn alignment(self) -> &'a [Link] {
        let [alignment_id, _] = self.table.rows.alignment_and_orientation_ids[self.row];
        &self.table.rows.alignments[alignment_id]
    }

    /// The natural logarithms of the reordering scores. The slice is empty if the pair has none.
    #[inline]
    pub fn orientations(self) -> &'a [f32] {
        self.reordering_row().get(..REORDERING_SCORES).unwrap_or_default()
    }

    /// How often the pair was seen in training, if the table says so.
    #[inline]
    pub fn count(self) -> Option<u32> {
        self.reordering_row().get(REORDERING_SCORES).map(|&count| count as u32)
    }

    /// The reordering scores, followed by the pair's count if the table has one.
    #[inline]
    fn reordering_row(self) -> &'a [f32] {
        let [_, orientations_id] = self.table.rows.alignment_and_orientation_ids[self.row];
        &self.table.rows.orientations[orientations_id]
    }
}

impl TableRows {
    /// The lowest log score, as in Moses. It keeps the logarithm of a probability of 0 finite.
    pub const FLOOR: f64 = -100.0;

    /// Converts a probability to the log score that the table holds.
    #[inline]
    pub fn log_score(probability: f64) -> f32 {
        probability.ln().max(Self::FLOOR) as f32
    }

    /// Appends the rows of `other`.
    pub fn append(&mut self, other: &Self) {
        let alignment_ids = self.alignments.intern_all(&other.alignments);
        let orientation_ids = self.orientations.intern_all(&other.orientations);
        let renumber = |&[alignment, orientations]: &[u32; 2]| {
            [alignment_ids[alignment as usize], orientation_ids[orientations as usize]]
        };
        self.alignment_and_orientation_ids
            .to_mut()
            .extend(other.alignment_and_orientation_ids.iter().map(renumber));
        self.targets.append(&other.targets);
        self.scores.to_mut().extend_from_slice(&other.scores);
    }
}

stored_fields!(TableRows: targets, scores, alignment_and_orientation_ids, alignments, orientations);
stored_fields!(PhraseTable: source_words, target_words, sources, first_rows, rows, shape);
