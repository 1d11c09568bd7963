//! A token on its way into the text, and whether it may touch its neighbour.

use std::borrow::Cow;

use super::letters::needs_spaces;
use super::pieces::PieceKind;
use super::sentence::Sentence;
use super::token::TokenKind;
use super::translation::TargetToken;

/// A target token with the text that it will have.
#[derive(Clone)]
pub(super) struct OutputToken<'a> {
    pub text: Cow<'a, str>,
    pub kind: TokenKind,
    /// Whether the model wants no space before it.
    pub joins_left: bool,
    /// Whether the model wants no space after it.
    pub joins_right: bool,
    /// Whether the model wrote a space before it, where spaces are tokens.
    pub follows_space: bool,
    pub target: TargetToken<'a>,
    /// The place of `target` among the derivation's tokens.
    pub index: usize,
}

impl<'a> OutputToken<'a> {
    /// Tokens that are written just as the model has them.
    pub fn verbatim(target: &[TargetToken<'a>]) -> Vec<Self> {
        let token = |(index, token): (usize, &TargetToken<'a>)| Self {
            text: token.form.into(),
            kind: TokenKind::Word,
            joins_left: false,
            joins_right: false,
            follows_space: false,
            target: *token,
            index,
        };
        target.iter().enumerate().map(token).collect()
    }

    pub fn piece(&self) -> Option<PieceKind> {
        match self.kind {
            TokenKind::Protected(kind) => Some(kind),
            _ => None,
        }
    }

    /// Whether it is a tab or a run of spaces.
    pub fn is_gap(&self) -> bool {
        self.text.starts_with([' ', '\t'])
    }

    /// Whether either is a tag or a break that touched its neighbour on this side in the source.
    pub fn sticks_to(&self, right: &Self, sentence: &Sentence) -> bool {
        let layout_position = |token: &Self| {
            token
                .target
                .copy_of
                .filter(|_| token.piece().is_some_and(PieceKind::is_layout))
                .map(|position| position as usize)
        };
        // In `</b>,` the comma leans on the tag, and a word that takes its place does not.
        let touched = |gap: usize, neighbour: usize, new_neighbour: &Self, is_outer_side: bool| {
            sentence.tokens.get(neighbour).is_some_and(|old| {
                sentence.space_before(gap).is_empty()
                    && !(is_outer_side
                        && old.kind == TokenKind::Mark
                        && new_neighbour.kind != TokenKind::Mark)
            })
        };
        let is_closing = |token: &Self| token.text.starts_with("</");
        let is_opening = |token: &Self| token.piece() == Some(PieceKind::Tag) && !is_closing(token);
        layout_position(self).is_some_and(|at| touched(at + 1, at + 1, right, is_closing(self)))
            || layout_position(right)
                .is_some_and(|at| touched(at, at.wrapping_sub(1), self, is_opening(right)))
    }

    /// Whether a protected piece would read as another if the two touched, as `--all` does in `--all-Option`.
    pub fn would_merge_with(&self, right: &Self, sentence: &Sentence) -> bool {
        let (Some(last), Some(first)) = (self.text.chars().next_back(), right.text.chars().next()) else {
            return false;
        };
        let original = |token: &Self| {
            token.target.copy_of.map(|position| sentence.tokens[position as usize].range.clone())
        };
        let grows_right = self.piece().zip(original(self)).is_some_and(|(kind, range)| {
            let goes_on = match (kind, first) {
                _ if kind.is_layout() => self.text.starts_with('\\') && first.is_ascii_lowercase(),
                (PieceKind::CommandOption, '-') | (PieceKind::Identifier, '/') | (PieceKind::Number, '$') => {
                    true
                }
                (PieceKind::Identifier, '-' | '=' | '&' | '#') => self.text.contains(['/', '@']),
                (_, '.' | ',') => right.joins_right,
                _ => needs_spaces(first) || first == '_',
            };
            goes_on && !(right.kind == TokenKind::Mark && sentence.line[range.end..].starts_with(first))
        });
        let grows_left = right.piece().zip(original(right)).is_some_and(|(kind, range)| {
            let leads_in = match (kind, last) {
                _ if kind.is_layout() => false,
                (PieceKind::CommandOption, '-') => true,
                _ => needs_spaces(last) || "_%$\\.".contains(last),
            };
            leads_in && !(self.kind == TokenKind::Mark && sentence.line[..range.start].ends_with(last))
        });
        grows_right || grows_left
    }
}
