//! A translation as the user gets it: text, and where each of its words came from.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::span::Span;
use crate::records::Origin;

/// One token of a derivation, before it is written out.
#[derive(Clone, Copy, Debug)]
pub struct TargetToken<'a> {
    /// The model's form of it.
    pub form: &'a str,
    /// The source tokens of its phrase.
    pub span: Span,
    /// Bit `i` is set if it is linked to the source token `span.start + i`.
    pub links: u64,
    /// The source token whose text it stands for, if it is a copy.
    pub copy_of: Option<u32>,
    /// Where it came from.
    pub origin: Origin,
}

impl<'a> TargetToken<'a> {
    /// A token that has no source.
    pub fn unlinked(form: &'a str) -> Self {
        Self { form, span: Span::default(), links: 0, copy_of: None, origin: Origin::Table }
    }

    /// The positions of the source tokens that it is linked to. In a longer phrase, the last bit stands for the rest.
    pub fn linked(&self) -> impl Iterator<Item = usize> + use<> {
        let Self { span, links, .. } = *self;
        span.range().filter(move |position| links >> (position - span.start as usize).min(63) & 1 == 1)
    }
}

/// A translated line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Translation {
    /// The text.
    #[serde(rename = "translation")]
    pub text: String,
    /// The model score of its derivation.
    pub score: f64,
    /// Its words and marks, in order.
    pub words: Vec<Word>,
    /// The characters of the source words that nothing translates.
    #[serde(serialize_with = "as_pairs")]
    pub omitted: Vec<Range<usize>>,
    /// Letters that a model of pronunciation has never seen, and so has left out.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub unknown_letters: String,
    /// The phrase pairs that it is made of, in target order.
    #[serde(skip)]
    pub phrases: Vec<TranslatedPhrase>,
}

impl Translation {
    /// A line that is passed on as it is.
    pub(crate) fn copy_of(line: String) -> Self {
        let whole = 0..line.chars().count();
        let word =
            Word { text: line.clone(), source: vec![whole], confidence: Some(0.0), origin: Origin::Copied };
        Self { text: line, words: vec![word], ..Self::default() }
    }
}

/// One phrase pair of a [`Translation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TranslatedPhrase {
    /// The characters of the input line that it translates.
    pub source: Range<usize>,
    /// Its part of [`Translation::words`].
    pub words: Range<usize>,
}

/// A word or mark of a [`Translation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Word {
    /// The word as the text has it.
    pub text: String,
    /// The characters of the input line that it translates, counted in Unicode code points from 0.
    #[serde(serialize_with = "as_pairs")]
    pub source: Vec<Range<usize>>,
    /// The probability that it is right, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Where it came from.
    pub origin: Origin,
}

fn as_pairs<S: Serializer>(ranges: &[Range<usize>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(ranges.iter().map(|range| [range.start, range.end]))
}

/// Sorts ranges, and joins those that touch or overlap.
pub(super) fn merge_ranges(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges = Vec::from_iter(ranges.filter(|range| !range.is_empty()));
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}
