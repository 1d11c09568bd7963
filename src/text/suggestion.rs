//! Translations that the user supplies for parts of a sentence, through a glossary or through corrections.

use compact_str::CompactString;

use super::letters::{Case, needs_spaces, normalize};
use super::marks::APOSTROPHES;
use super::mode::Side;
use super::pieces::PieceKind;
use super::pipeline::Pipeline;
use super::sentence::{Sentence, Suggestion};
use super::span::Span;
use super::token::TokenKind;
use crate::records::Origin;

impl Suggestion {
    /// A translation beside which the model may offer none of its own.
    pub fn binding(span: Span, words: Vec<CompactString>, origin: Origin) -> Self {
        Self { span, words, origin, penalty: 0.0, is_binding: true }
    }
}

/// A text without the differences that do not make it another term: case, spacing and the style of apostrophes.
pub(crate) fn lookup_key(text: &str) -> String {
    let mut key = Vec::from_iter(normalize(text).split_whitespace()).join(" ");
    if key.is_ascii() {
        key.make_ascii_lowercase();
        return key;
    }
    // Going through capitals makes `ß` equal to `SS`. A Turkish `İ` leaves a dot behind.
    let small = key.to_uppercase().to_lowercase().replace("i\u{307}", "i");
    APOSTROPHES.iter().fold(small, |key, apostrophe| key.replace(apostrophe, "'"))
}

impl Pipeline {
    /// The forms that write a given text as it is: its words keep their case, and its pieces their text.
    pub(crate) fn read_given(&self, text: &str) -> Vec<CompactString> {
        let tokens = self.tokenizer.tokenize(Side::Target, text).into_iter();
        tokens
            .map(|token| if token.piece().is_some() { text[token.range].into() } else { token.form })
            .collect()
    }
}

impl Sentence {
    /// What the user supplies for its parts.
    pub(crate) fn suggestions(&self) -> &[Suggestion] {
        &self.suggestions
    }

    /// Adds a suggestion. The spans of two binding ones must be the same or must not overlap.
    pub(crate) fn suggest(&mut self, suggestion: Suggestion) {
        self.suggestions.push(suggestion);
    }

    /// Binds the whole sentence to a corrected translation, which is then written exactly as it was given.
    pub(crate) fn correct(&mut self, text: &Pipeline, translation: &str) {
        let whole = Span { start: 0, end: self.tokens.len() as u32 };
        self.suggest(Suggestion::binding(whole, text.read_given(translation), Origin::Learned));
        self.correction = Some(translation.to_owned());
    }

    /// The part of the line that a span of one or more tokens stands for.
    pub(crate) fn text_in(&self, span: Span) -> &str {
        &self.line[self.bytes_of(span)]
    }

    fn bytes_of(&self, span: Span) -> std::ops::Range<usize> {
        self.tokens[span.start as usize].range.start..self.tokens[span.end as usize - 1].range.end
    }

    /// Whether a span is made of whole words, with no space at its ends and no break inside.
    pub(crate) fn can_be_term(&self, span: Span) -> bool {
        let tokens = &self.tokens[span.range()];
        let bytes = self.bytes_of(span);
        let cuts_word =
            |at: usize| self.line[..at].ends_with(needs_spaces) && self.line[at..].starts_with(needs_spaces);
        self.is_whole_word(span)
            && !cuts_word(bytes.start)
            && !cuts_word(bytes.end)
            && tokens[0].kind != TokenKind::Space
            && tokens[tokens.len() - 1].kind != TokenKind::Space
            && tokens.iter().all(|token| token.piece() != Some(PieceKind::Break))
    }

    /// Lets the translation of a term be in capitals if the term is here, but is not in the glossary.
    pub(crate) fn follow_capitals_of(&mut self, span: Span, listed: &str) {
        let is_raised = Case::of(self.text_in(span)) == Case::Upper && Case::of(listed) != Case::Upper;
        for token in self.tokens[span.range()].iter_mut().filter(|token| token.case == Case::Upper) {
            token.is_recased = is_raised;
        }
    }
}
