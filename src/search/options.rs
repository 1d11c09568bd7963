//! Translation options: the ways to translate each span of a sentence, scored as far as is possible without
//! context.

use std::ops::Range;

use hashbrown::HashMap;

use super::weighted_system::WeightedSystem;
use crate::features::Scores;
use crate::text::Span;

/// Scored options are kept for later sentences until there are this many.
const CACHE_LIMIT: usize = 1 << 16;

/// An index into [`TranslationOptions`].
pub(super) type OptionId = u32;

/// One translation of a source phrase.
#[derive(Clone, Copy)]
pub(super) struct TranslationOption {
    /// Its row in the phrase table, or none for a copied word.
    pub row: Option<u32>,
    /// The part of its score that no context changes.
    pub score: f64,
    /// That score plus an estimate of the part that depends on context.
    pub estimate: f64,
}

/// The options of the current sentence, and those that earlier sentences have left in the cache.
#[derive(Default)]
pub(super) struct TranslationOptions {
    /// The options of one source phrase lie next to each other, best first.
    options: Vec<TranslationOption>,
    /// What the features have worked out about each option, in rows of `phrase_data_width`.
    phrase_data: Vec<u32>,
    phrase_data_width: usize,
    /// The options of a source phrase, by its first row in the table.
    cache: HashMap<u32, Range<OptionId>>,
    /// The options of each span of the current sentence, by start and then by length.
    by_span: Vec<Range<OptionId>>,
    longest_phrase: usize,
}

impl TranslationOptions {
    /// Looks up every span of a new sentence.
    pub fn collect(&mut self, weighted: &WeightedSystem, sentence: &[&str]) {
        if self.options.len() > CACHE_LIMIT {
            self.options.clear();
            self.phrase_data.clear();
            self.cache.clear();
        }
        let table = &weighted.system.model.table;
        let ids = table.source_words().find_all(sentence.iter().copied());
        self.longest_phrase = weighted.longest_phrase;
        self.phrase_data_width = weighted.system.features.phrase_data_width();
        self.by_span.clear();
        for start in 0..ids.len() {
            for end in start + 1..=start + self.longest_phrase {
                let options = match ids.get(start..end).and_then(|source| table.rows_of(source)) {
                    Some(rows) => self.find_or_add(weighted, &sentence[start..end], rows),
                    // A word that has no translation of its own is copied, even if longer phrases hold it.
                    None if end == start + 1 => self.add(weighted, &sentence[start..end], [None].into_iter()),
                    None => 0..0,
                };
                self.by_span.push(options);
            }
        }
    }

    /// The options of a source phrase that has these rows in the table.
    fn find_or_add(
        &mut self,
        weighted: &WeightedSystem,
        source: &[&str],
        rows: Range<u32>,
    ) -> Range<OptionId> {
        let first_row = rows.start;
        if let Some(options) = self.cache.get(&first_row) {
            return options.clone();
        }
        let options = if rows.len() <= weighted.table_limit {
            self.add(weighted, source, rows.map(Some))
        } else {
            self.add(weighted, source, weighted.best_rows(source, rows).into_iter().map(Some))
        };
        self.cache.insert(first_row, options.clone());
        options
    }

    /// Scores the rows of one source phrase, and appends them as options, best first.
    fn add(
        &mut self,
        weighted: &WeightedSystem,
        source: &[&str],
        rows: impl ExactSizeIterator<Item = Option<u32>>,
    ) -> Range<OptionId> {
        let width = self.phrase_data_width;
        let mut phrase_data = vec![0; rows.len() * width];
        let mut scored = Vec::with_capacity(rows.len());
        for (index, row) in rows.enumerate() {
            let mut scores = Scores::new(&weighted.weights, &mut []);
            let phrase = weighted.phrase(source, row);
            weighted.system.features.phrase(&phrase, &mut phrase_data[index * width..], &mut scores);
            let estimate = scores.exact + scores.estimated;
            scored.push((index, TranslationOption { row, score: scores.exact, estimate }));
        }
        scored.sort_by(|(_, a), (_, b)| b.estimate.total_cmp(&a.estimate));

        let first = self.options.len() as OptionId;
        for (index, option) in scored {
            self.options.push(option);
            self.phrase_data.extend_from_slice(&phrase_data[index * width..][..width]);
        }
        first..self.options.len() as OptionId
    }

    /// Keeps only the options that have a key, and orders those of each span by their keys.
    ///
    /// The kept options are copies, so the cache is unchanged for the next sentence.
    pub fn filter_and_sort_by_key<K: Ord>(&mut self, key: impl Fn(&TranslationOption) -> Option<K>) {
        let width = self.phrase_data_width;
        for ids in &mut self.by_span {
            let with_key = |id: OptionId| Some((key(&self.options[id as usize])?, id as usize));
            let mut kept: Vec<_> = ids.clone().filter_map(with_key).collect();
            kept.sort_unstable();
            let first = self.options.len() as OptionId;
            for (_, id) in kept {
                self.options.push(self.options[id]);
                self.phrase_data.extend_from_within(id * width..(id + 1) * width);
            }
            *ids = first..self.options.len() as OptionId;
        }
    }

    /// The spans that begin where `room` does, fit into it and have options, from the shortest up.
    #[inline]
    pub fn within(&self, room: Span) -> impl Iterator<Item = (Span, Range<OptionId>)> {
        let start = room.start;
        let longest = self.longest_phrase.min(room.len() as usize);
        self.by_span[start as usize * self.longest_phrase..][..longest]
            .iter()
            .zip(start + 1..)
            .filter(|(ids, _)| !ids.is_empty())
            .map(move |(ids, end)| (Span { start, end }, ids.clone()))
    }

    #[inline]
    pub fn get(&self, id: OptionId) -> &TranslationOption {
        &self.options[id as usize]
    }

    pub fn get_range(&self, ids: &Range<OptionId>) -> &[TranslationOption] {
        &self.options[ids.start as usize..ids.end as usize]
    }

    /// A slice that begins with the features' data on an option.
    #[inline]
    pub fn phrase_data(&self, id: OptionId) -> &[u32] {
        &self.phrase_data[id as usize * self.phrase_data_width..]
    }
}
