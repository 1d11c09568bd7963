//! Translation options: the ways to translate each span of a sentence, scored as far as is possible without
//! context.

use std::ops::Range;

use hashbrown::HashMap;

use super::weighted_system::WeightedSystem;
use crate::features::{GivenTarget, Phrase, Scores, Target};
use crate::model::{Entry, PhraseTable};
use crate::text::{PairToCheck, Sentence, Span, Token};

/// A pair that was seen this often, with at least [`ATTESTED_SHARE`] of its source, is no accident of alignment.
const ATTESTED_COUNT: u32 = 3;
const ATTESTED_SHARE: f32 = 0.2;
/// The place of p(e|f) among a trained table's scores.
const DIRECT_PROBABILITY: usize = 2;
/// Scored options are kept for later sentences until there are this many.
const CACHE_LIMIT: usize = 1 << 16;

/// An index into [`TranslationOptions`].
pub(super) type OptionId = u32;

/// One translation of a source phrase.
#[derive(Clone, Copy)]
pub(super) struct TranslationOption {
    pub target: OptionTarget,
    /// The part of its score that no context changes.
    pub score: f64,
    /// That score plus an estimate of the part that depends on context.
    pub estimate: f64,
}

/// Where an option's target words are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum OptionTarget {
    /// In this row of the phrase table.
    Row(u32),
    /// At this index among the sentence's given targets.
    Given(u32),
}

impl OptionTarget {
    #[inline]
    pub fn resolve<'a>(self, table: &'a PhraseTable, given: &'a [GivenTarget]) -> Target<'a> {
        match self {
            Self::Row(row) => Target::Entry(table.entry(row)),
            Self::Given(index) => Target::Given(&given[index as usize]),
        }
    }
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
    /// The targets of the current sentence that are not from the phrase table.
    given: Vec<GivenTarget>,
}

/// Takes the options of one sentence from their sources.
pub(super) struct OptionCollector<'a> {
    options: &'a mut TranslationOptions,
    weighted: &'a WeightedSystem,
    sentence: &'a Sentence,
    forms: &'a [&'a str],
    /// The spans for which no further option is taken.
    reserved: Vec<Span>,
}

impl OptionCollector<'_> {
    /// Whether a span has any option yet.
    pub fn has_options(&self, span: Span) -> bool {
        !self.options.by_span[self.options.index_of(span)].is_empty()
    }

    /// Refuses all later options that overlap this span.
    pub fn reserve(&mut self, span: Span) {
        self.reserved.push(span);
    }

    fn is_reserved(&self, span: Span) -> bool {
        self.reserved.iter().any(|reserved| reserved.start < span.end && span.start < reserved.end)
    }

    /// Adds an option that is not from the phrase table.
    pub fn add_given(&mut self, span: Span, target: GivenTarget) {
        if self.is_reserved(span) {
            return;
        }
        let target_index = OptionTarget::Given(self.options.given.len() as u32);
        self.options.given.push(target);
        let new = self.options.add(self.weighted, &self.forms[span.range()], &[target_index]);
        self.options.offer(span, new);
    }

    /// Adds the phrase table's translations of every span.
    pub fn add_table_rows(&mut self) {
        let table = &self.weighted.system.model.table;
        let ids = table.source_words().find_all(self.forms.iter().copied());
        for start in 0..ids.len() {
            for end in start + 1..=ids.len().min(start + self.weighted.longest_phrase) {
                let span = Span { start: start as u32, end: end as u32 };
                if let Some(rows) = table.rows_of(&ids[start..end]).filter(|_| !self.is_reserved(span)) {
                    let new = self.options_of_rows(span, rows);
                    self.options.offer(span, new);
                }
            }
        }
    }

    /// The faithful rows that pass the table limit, as options.
    fn options_of_rows(&mut self, span: Span, rows: Range<u32>) -> Range<OptionId> {
        let tokens = &self.sentence.tokens()[span.range()];
        let source = &self.forms[span.range()];
        // Elsewhere the same form may not be protected, and other rows would then be faithful.
        let is_cacheable = !tokens.iter().any(Token::is_literal_piece);
        if is_cacheable && let Some(options) = self.options.cache.get(&rows.start) {
            return options.clone();
        }
        let model = &self.weighted.system.model;
        let is_faithful = |row: u32| {
            let entry = model.table.entry(row);
            !model.text.checks_pairs()
                || pair_check(tokens, entry, |pair| model.text.is_faithful(pair, is_well_attested(entry)))
        };
        let kept = self.weighted.best_rows(source, rows.clone(), is_faithful, is_cacheable);
        let options =
            self.options.add(self.weighted, source, &Vec::from_iter(kept.into_iter().map(OptionTarget::Row)));
        if is_cacheable {
            self.options.cache.insert(rows.start, options.clone());
        }
        options
    }
}

/// Calls `check` with the pair that an entry makes with these source tokens.
pub(super) fn pair_check<T>(source: &[Token], entry: Entry, check: impl FnOnce(&PairToCheck) -> T) -> T {
    let is_linked = |source: usize, target: usize| {
        entry.alignment().iter().any(|link| link.map(usize::from) == [source, target])
    };
    check(&PairToCheck { source, target: &Vec::from_iter(entry.words()), is_linked: &is_linked })
}

fn is_well_attested(entry: Entry) -> bool {
    entry.count().is_some_and(|count| count >= ATTESTED_COUNT)
        && entry.scores().get(DIRECT_PROBABILITY).is_some_and(|&log| log >= ATTESTED_SHARE.ln())
}

impl TranslationOptions {
    /// Forgets the last sentence, and makes room for the options of spans of up to `longest_phrase` tokens.
    pub fn begin_sentence<'a>(
        &'a mut self,
        weighted: &'a WeightedSystem,
        sentence: &'a Sentence,
        forms: &'a [&'a str],
        longest_phrase: usize,
    ) -> OptionCollector<'a> {
        if self.options.len() > CACHE_LIMIT {
            self.options.clear();
            self.phrase_data.clear();
            self.cache.clear();
        }
        self.longest_phrase = longest_phrase;
        self.phrase_data_width = weighted.system.features.phrase_data_width();
        self.given.clear();
        self.by_span.clear();
        self.by_span.resize(forms.len() * longest_phrase, 0..0);
        OptionCollector { options: self, weighted, sentence, forms, reserved: Vec::new() }
    }

    fn index_of(&self, span: Span) -> usize {
        span.start as usize * self.longest_phrase + span.len() as usize - 1
    }

    /// Adds scored options to those that a span has.
    fn offer(&mut self, span: Span, new: Range<OptionId>) {
        let index = self.index_of(span);
        if self.by_span[index].is_empty() {
            self.by_span[index] = new;
            return;
        }
        let mut all = Vec::from_iter(self.by_span[index].clone().chain(new));
        all.sort_by(|&a, &b| self.get(b).estimate.total_cmp(&self.get(a).estimate));
        self.by_span[index] = self.append_copies(all);
    }

    /// Appends copies of options, so that they lie next to each other and the cache stays as it is.
    fn append_copies(&mut self, ids: impl IntoIterator<Item = OptionId>) -> Range<OptionId> {
        let width = self.phrase_data_width;
        let first = self.options.len() as OptionId;
        for id in ids.into_iter().map(|id| id as usize) {
            self.options.push(self.options[id]);
            self.phrase_data.extend_from_within(id * width..(id + 1) * width);
        }
        first..self.options.len() as OptionId
    }

    /// The targets of the current sentence that are not from the phrase table.
    pub fn given(&self) -> &[GivenTarget] {
        &self.given
    }

    /// The phrase pair that an option makes with its source words.
    #[inline]
    pub fn phrase<'a>(
        &'a self,
        weighted: &'a WeightedSystem,
        source: &'a [&'a str],
        id: OptionId,
    ) -> Phrase<'a> {
        Phrase { source, target: self.get(id).target.resolve(&weighted.system.model.table, &self.given) }
    }

    /// Scores the translations of one source phrase, and appends them as options, best first.
    fn add(
        &mut self,
        weighted: &WeightedSystem,
        source: &[&str],
        targets: &[OptionTarget],
    ) -> Range<OptionId> {
        let width = self.phrase_data_width;
        let mut phrase_data = vec![0; targets.len() * width];
        let mut scored = Vec::with_capacity(targets.len());
        for (index, &target) in targets.iter().enumerate() {
            let mut scores = Scores::new(&weighted.weights, &mut []);
            let phrase = Phrase { source, target: target.resolve(&weighted.system.model.table, &self.given) };
            weighted.system.features.phrase(&phrase, &mut phrase_data[index * width..], &mut scores);
            let estimate = scores.exact + scores.estimated;
            scored.push((index, TranslationOption { target, score: scores.exact, estimate }));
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
    pub fn filter_and_sort_by_key<K: Ord>(&mut self, key: impl Fn(&TranslationOption) -> Option<K>) {
        for index in 0..self.by_span.len() {
            let with_key = |id: OptionId| Some((key(self.get(id))?, id));
            let mut kept: Vec<_> = self.by_span[index].clone().filter_map(with_key).collect();
            kept.sort_unstable();
            self.by_span[index] = self.append_copies(kept.into_iter().map(|(_, id)| id));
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
