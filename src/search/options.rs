//! The ways to translate each span of a sentence, scored as far as is possible without context.

use std::collections::BinaryHeap;
use std::ops::Range;

use hashbrown::HashMap;
use ordered_float::OrderedFloat;

use super::Decoder;
use crate::features::{Phrase, Scores};
use crate::text::{Span, WordId};

/// Options stay for later sentences until there are this many.
const CACHE_LIMIT: usize = 1 << 16;
/// A source phrase with more translations than this is ranked only once, and with a bar.
const MANY_ROWS: usize = 100;

/// An index into [`Options`].
pub(super) type ChoiceId = u32;

/// One translation of a source phrase.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// Its row in the phrase table, or none for a copied word.
    pub row: Option<u32>,
    /// The part of its score that no context changes.
    pub score: f64,
    /// That and a guess at the rest.
    pub estimate: f64,
}

#[derive(Default)]
pub(super) struct Options {
    choices: Vec<Choice>,
    /// The features' notes on each choice, row after row.
    notes: Vec<u32>,
    note_width: usize,
    /// The choices of a source phrase, by its first row in the table.
    cache: HashMap<u32, Range<ChoiceId>>,
    /// The choices of each span of this sentence, by start and then length.
    by_span: Vec<Range<ChoiceId>>,
    longest: usize,
}

impl Options {
    /// Looks up every span of a new sentence.
    pub fn collect(&mut self, decoder: &Decoder, sentence: &[&str]) {
        if self.choices.len() > CACHE_LIMIT {
            self.choices.clear();
            self.notes.clear();
            self.cache.clear();
        }
        let table = &decoder.system.model.table;
        let ids: Vec<WordId> =
            sentence.iter().map(|word| table.source_words().find(word).unwrap_or(WordId::MAX)).collect();
        (self.longest, self.note_width) = (decoder.longest_phrase, decoder.system.features.note_width());
        self.by_span.clear();
        for start in 0..ids.len() {
            for end in start + 1..=start + self.longest {
                let choices = match ids.get(start..end).and_then(|source| table.rows_of(source)) {
                    Some(rows) => self.cache.get(&rows.start).cloned().unwrap_or_else(|| {
                        let choices = self.prepare_rows(decoder, &sentence[start..end], rows.clone());
                        self.cache.entry(rows.start).or_insert(choices).clone()
                    }),
                    // A word that has no translation of its own is copied, even if longer phrases hold it.
                    None if end == start + 1 => {
                        self.prepare(decoder, &sentence[start..end], [None].into_iter())
                    }
                    None => 0..0,
                };
                self.by_span.push(choices);
            }
        }
    }

    fn prepare_rows(&mut self, decoder: &Decoder, source: &[&str], rows: Range<u32>) -> Range<ChoiceId> {
        if rows.len() <= decoder.table_limit {
            return self.prepare(decoder, source, rows.map(Some));
        }
        let kept = decoder.shortlists.lock().ok().and_then(|kept| kept.get(&rows.start).cloned());
        let shortlist = kept.unwrap_or_else(|| decoder.shortlist(source, rows));
        self.prepare(decoder, source, shortlist.into_iter().map(Some))
    }

    /// Scores the rows of one source phrase, and keeps them best first.
    fn prepare(
        &mut self,
        decoder: &Decoder,
        source: &[&str],
        rows: impl Iterator<Item = Option<u32>>,
    ) -> Range<ChoiceId> {
        let (width, mut notes) = (self.note_width, Vec::new());
        let score = |(i, row): (usize, Option<u32>)| {
            notes.resize((i + 1) * width, 0);
            let mut scores = Scores::new(&decoder.weights, &mut []);
            decoder.system.features.phrase(
                &decoder.phrase(source, row),
                &mut notes[i * width..],
                &mut scores,
            );
            (i, Choice { row, score: scores.exact, estimate: scores.exact + scores.guessed })
        };
        let mut scored: Vec<_> = rows.enumerate().map(score).collect();
        scored.sort_by(|a, b| b.1.estimate.total_cmp(&a.1.estimate));

        let first = self.choices.len() as ChoiceId;
        for (i, choice) in scored {
            self.choices.push(choice);
            self.notes.extend_from_slice(&notes[i * width..][..width]);
        }
        first..self.choices.len() as ChoiceId
    }

    /// Keeps, for this sentence, only the choices that have a key, in the order of those keys.
    pub fn arrange<K: Ord>(&mut self, key: impl Fn(&Choice) -> Option<K>) {
        for span in &mut self.by_span {
            let keyed = |id: ChoiceId| Some((key(&self.choices[id as usize])?, id as usize));
            let mut kept: Vec<_> = span.clone().filter_map(keyed).collect();
            kept.sort_unstable();
            *span = self.choices.len() as ChoiceId..(self.choices.len() + kept.len()) as ChoiceId;
            for (_, id) in kept {
                self.choices.push(self.choices[id]);
                self.notes.extend_from_within(id * self.note_width..(id + 1) * self.note_width);
            }
        }
    }

    pub fn choices(&self, ids: &Range<ChoiceId>) -> &[Choice] {
        &self.choices[ids.start as usize..ids.end as usize]
    }

    /// The choices of the spans that begin where `room` does and fit into it, from one word up.
    #[inline]
    pub fn within(&self, room: Span) -> impl Iterator<Item = (Span, Range<ChoiceId>)> {
        let (start, longest) = (room.start, self.longest.min(room.len() as usize));
        let spans = self.by_span[start as usize * self.longest..][..longest].iter().zip(start + 1..);
        spans
            .filter(|(choices, _)| !choices.is_empty())
            .map(move |(choices, end)| (Span { start, end }, choices.clone()))
    }

    #[inline]
    pub fn choice(&self, id: ChoiceId) -> &Choice {
        &self.choices[id as usize]
    }

    #[inline]
    pub fn notes(&self, id: ChoiceId) -> &[u32] {
        &self.notes[id as usize * self.note_width..]
    }
}

impl Decoder {
    /// The rows that pass the table limit, of more than that many.
    fn shortlist(&self, source: &[&str], rows: Range<u32>) -> Vec<u32> {
        let (mut rank, has_many) = (self.system.features.ranker(&self.weights), rows.len() > MANY_ROWS);
        // The worst of the best so far is on top. Ties go to the earlier row.
        let (mut best, mut bar) = (BinaryHeap::new(), f64::NEG_INFINITY);
        for row in rows.clone() {
            best.extend(rank(&self.phrase(source, Some(row)), bar).map(|score| (OrderedFloat(-score), row)));
            if best.len() > self.table_limit
                && let Some((cost, _)) = best.pop().filter(|_| has_many)
            {
                bar = bar.max(-cost.0);
            }
        }
        let mut best: Vec<u32> = best.into_iter().map(|(_, row)| row).collect();
        best.sort_unstable();
        if has_many && let Ok(mut kept) = self.shortlists.lock() {
            kept.insert(rows.start, best.clone());
        }
        best
    }

    #[inline]
    pub(super) fn phrase<'s>(&'s self, source: &'s [&'s str], row: Option<u32>) -> Phrase<'s> {
        Phrase { source, entry: row.map(|row| self.system.model.table.entry(row)) }
    }
}
