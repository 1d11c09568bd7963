//! One token of a line, and the special forms that models know tokens by.

use std::ops::Range;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::letters::{Case, is_word_character};
use super::pieces::PieceKind;

/// On a side of a form, this says that no space stands there.
pub(crate) const JOINER: char = '￭';
/// The form of a space, where spaces are tokens.
pub(super) const SPACE: &str = "▁";
/// The form of the character that [`SPACE`] is made of.
pub(super) const LITERAL_SPACE: &str = "▁▁";
/// The form before a line whose spelling is rewritten. It lets a phrase apply at the start only.
pub(super) const LINE_START: &str = "<w>";
/// The form after such a line.
pub(super) const LINE_END: &str = "</w>";
/// The form of every quotation mark that opens a pair.
pub(super) const OPEN_QUOTE: &str = "⟦“⟧";
/// The form of every quotation mark that closes a pair.
pub(super) const CLOSE_QUOTE: &str = "⟦”⟧";

/// A word, mark or protected piece of a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    /// Its bytes in the line. The parts of a compound all have the compound's.
    pub range: Range<usize>,
    /// What the model looks up.
    pub form: CompactString,
    /// What it is.
    pub kind: TokenKind,
    /// Its case as it was written.
    pub case: Case,
    /// Whether its form has another case than that.
    pub is_recased: bool,
    /// If it comes first in a sentence, what comes before it.
    pub opening: Option<Opening>,
    /// For a bracket, quotation mark or tag that is one of a pair, the position of the other.
    pub partner: Option<usize>,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A word, or a single letter in `characters` mode.
    Word,
    /// A punctuation mark or a symbol.
    Mark,
    /// A space or an end of the line, where those are tokens.
    Space,
    /// A piece that the translation must keep exactly.
    Protected(PieceKind),
}

/// A place at which a word may have a capital only because it stands there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Opening {
    /// At the start of the line, or after a tab.
    Line,
    /// After a full stop, a question mark or an exclamation mark.
    Stop,
    /// After a colon.
    Colon,
    /// After an ellipsis.
    Ellipsis,
}

impl Token {
    pub(super) fn new(range: Range<usize>, form: &str, kind: TokenKind) -> Self {
        let case = if kind == TokenKind::Word { Case::of(form) } else { Case::None };
        Self { range, form: form.into(), kind, case, is_recased: false, opening: None, partner: None }
    }

    /// Whether it is protected although its form is its own text, as in a model without classes.
    pub fn is_literal_piece(&self) -> bool {
        self.piece().is_some_and(|kind| self.form != kind.class_token())
    }

    /// The kind of piece that it is, if it is protected.
    pub fn piece(&self) -> Option<PieceKind> {
        match self.kind {
            TokenKind::Protected(kind) => Some(kind),
            _ => None,
        }
    }
}

impl TokenKind {
    /// What a form of a model stands for.
    pub(super) fn of_form(form: &str) -> Self {
        let bare = without_joiners(form);
        if bare.starts_with(is_word_character) {
            Self::Word
        } else if [SPACE, LINE_START, LINE_END].contains(&bare) {
            Self::Space
        } else {
            let piece = PieceKind::VARIANTS.iter().find(|kind| kind.class_token() == bare);
            piece.map_or(Self::Mark, |&kind| Self::Protected(kind))
        }
    }
}

/// A form without the joiners at its ends.
pub(super) fn without_joiners(form: &str) -> &str {
    let bare = form.trim_matches(JOINER);
    if bare.is_empty() { form } else { bare }
}

/// Forms with spaces between them, as people would rather read them: without joiners.
pub(crate) fn legible(forms: &str) -> String {
    let words = crate::io::tokens(forms).map(|form| match without_joiners(form) {
        OPEN_QUOTE => "“",
        CLOSE_QUOTE => "”",
        bare => bare,
    });
    words.collect::<Vec<_>>().join(" ")
}
