//! A line together with its tokens.

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;

use super::casing::LineCase;
use super::guess::MIN_RELIABILITY;
use super::letters::{Case, normalize};
use super::span::Span;
use super::token::{Token, TokenKind, legible};
use crate::records::Origin;

/// A line that is ready to be translated. It keeps its text, so the translation can go back to what was written.
#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub(super) line: String,
    pub(super) tokens: Vec<Token>,
    pub(super) guesses: Vec<Guess>,
    pub(super) line_case: LineCase,
    /// For a model of words, the case that the word was written in, if it is looked up in another.
    pub(super) written_case: Option<Case>,
    pub(super) suggestions: Vec<Suggestion>,
    /// The translation that the user gave for this very line.
    pub(super) correction: Option<String>,
}

/// A translation that the user supplies for some tokens.
#[derive(Clone, Debug)]
pub(crate) struct Suggestion {
    pub span: Span,
    /// The target forms.
    pub words: Vec<CompactString>,
    pub origin: Origin,
    /// Its value of the unknown-word penalty.
    pub penalty: f64,
    /// Whether it shuts out all options but the binding suggestions for the same span.
    pub is_binding: bool,
}

/// An unseen word that is read as known ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    /// The tokens that stand for it.
    pub span: Span,
    /// The form that it would have had without the guess.
    pub word: String,
    /// How often guesses of this kind were right in training, from 0 to 1.
    pub reliability: f32,
}

impl Guess {
    /// From 0 for the least reliable guess that is made at all, to 1 for one that was never wrong.
    pub fn certainty(&self) -> f64 {
        f64::from((self.reliability - MIN_RELIABILITY) / (1.0 - MIN_RELIABILITY)).max(0.0)
    }
}

impl Sentence {
    /// The line as it was written.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// Its tokens.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// What the model looks up for each token.
    pub fn forms(&self) -> Vec<&str> {
        self.tokens.iter().map(|token| token.form.as_str()).collect()
    }

    /// Some of its tokens, as a sentence of their own.
    pub fn part(&self, span: Span) -> Self {
        let tokens = self.tokens[span.range()].iter().map(|token| Token { partner: None, ..token.clone() });
        Self { line: self.line.clone(), tokens: tokens.collect(), ..Self::default() }
    }

    /// The guesses at its unseen words, from left to right.
    pub fn guesses(&self) -> &[Guess] {
        &self.guesses
    }

    /// The guess that the token at a position is part of.
    pub fn guess_at(&self, position: usize) -> Option<&Guess> {
        let later = self.guesses.partition_point(|guess| guess.span.end as usize <= position);
        self.guesses.get(later).filter(|guess| guess.span.start as usize <= position)
    }

    /// A token as it was written. Only a word is normalised.
    pub fn text_of(&self, position: usize) -> Cow<'_, str> {
        let token = &self.tokens[position];
        let text = &self.line[token.range.clone()];
        if token.piece().is_some() || token.form == text { text.into() } else { normalize(text) }
    }

    /// The same for people to read, with a sign for each tab.
    pub fn legible_text_of(&self, position: usize) -> String {
        match self.tokens[position].kind {
            TokenKind::Space => self.tokens[position].form.to_string(),
            _ => self.text_of(position).replace('\t', "⇥"),
        }
    }

    /// The space between a token and the one before it, or the start of the line.
    pub fn space_before(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |before| self.tokens[before].range.end);
        let end = self.tokens.get(position).map_or(self.line.len(), |token| token.range.start);
        self.line.get(start..end).unwrap_or_default()
    }

    /// Whether some tokens stand for whole words, and not for a part of a compound or of a syllable.
    pub fn is_whole_word(&self, span: Span) -> bool {
        let is_cut = |boundary: usize| {
            let before = self.tokens[..boundary].last();
            before.zip(self.tokens.get(boundary)).is_some_and(|(before, after)| before.range == after.range)
        };
        !is_cut(span.start as usize) && !is_cut(span.end as usize)
    }

    /// Each token for people to read: as it was written or, if it is only a part of a word, as the model knows it.
    pub fn legible_tokens(&self) -> Vec<String> {
        let is_whole = |start: usize| self.is_whole_word(Span { start: start as u32, end: start as u32 + 1 });
        let show = |(position, token): (usize, &Token)| {
            if is_whole(position) { self.legible_text_of(position) } else { legible(&token.form) }
        };
        self.tokens.iter().enumerate().map(show).collect()
    }

    /// For each token, the characters of the line that it stands for.
    pub(super) fn character_ranges(&self) -> Vec<Range<usize>> {
        let (mut bytes, mut characters) = (0, 0);
        let range_of = |token: &Token| {
            characters += self.line[bytes..token.range.start].chars().count();
            bytes = token.range.start;
            characters..characters + self.line[token.range.clone()].chars().count()
        };
        self.tokens.iter().map(range_of).collect()
    }
}
