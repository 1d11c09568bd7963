//! Gives a translation the capitals that the corpus would give it after such an input.

use super::casing::{LineCase, OpeningFinder};
use super::conventions::SourceOpening;
use super::letters::Case;
use super::mode::Side;
use super::output::OutputToken;
use super::pipeline::Pipeline;
use super::sentence::Sentence;
use super::token::{Opening, Token, TokenKind, without_joiners};

/// A text whose lines begin with a capital less often than this is written without capitals.
const MIN_CAPITAL_SHARE: f64 = 0.05;
/// In a title, only a word of at least so many letters gets a capital whatever its source has.
const SHORTEST_TITLE_WORD: usize = 4;

impl Pipeline {
    pub(super) fn add_capitals(&self, sentence: &Sentence, output: &mut [OutputToken]) {
        let alphabet = self.alphabet(Side::Target);
        let has_capitals = self.truecaser.target.capital_share() >= MIN_CAPITAL_SHARE;
        let has_recased_word = sentence.tokens.iter().any(|token| token.is_recased);
        let keeps_upper_case = self.conventions.keeps_upper_case.is_usual().unwrap_or(has_capitals);
        let is_upper_line = sentence.line_case == LineCase::Upper && has_recased_word;
        let is_title =
            sentence.line_case == LineCase::Title && self.conventions.keeps_titles.is_usual() == Some(true);

        let mut finder = OpeningFinder::new(&self.truecaser.target);
        let mut raised = vec![false; output.len()];
        for (index, token) in output.iter().enumerate() {
            if let Some(opening) = finder.next(without_joiners(token.target.form), token.kind) {
                raised[index] = self.raises(sentence, opening, &output[..index], token);
            }
        }
        for (token, is_raised) in
            output.iter_mut().zip(raised).filter(|(token, _)| token.kind == TokenKind::Word)
        {
            let has_source = |case: Case| {
                token
                    .target
                    .linked()
                    .any(|at| sentence.tokens[at].case == case && sentence.tokens[at].is_recased)
            };
            let is_copy = token.target.copy_of.is_some();
            let is_title_word = || {
                is_title
                    && !is_copy
                    && (has_source(Case::Capitalized) || token.text.chars().count() >= SHORTEST_TITLE_WORD)
            };
            if keeps_upper_case && (is_upper_line || has_source(Case::Upper)) {
                token.text = alphabet.upper(&token.text).into();
            } else if (is_raised || is_title_word()) && Case::of(&token.text) == Case::Small {
                token.text = alphabet.capitalize(&token.text).into();
            }
        }
    }

    /// Whether a token gets a capital for standing at an opening, after the tokens `before`.
    fn raises(
        &self,
        sentence: &Sentence,
        opening: Opening,
        before: &[OutputToken],
        token: &OutputToken,
    ) -> bool {
        let Some((position, original)) = source_opening(sentence, opening, before) else { return false };
        if token.target.copy_of == Some(position as u32) {
            return false;
        }
        let source = SourceOpening::of(original, self.modes());
        let share = self.truecaser.target.capital_share();
        let starts_sentence = matches!(opening, Opening::Line | Opening::Stop);
        self.conventions.raises(opening, source).unwrap_or(match source {
            SourceOpening::Small => false,
            SourceOpening::Raised => share >= MIN_CAPITAL_SHARE,
            SourceOpening::Capital => starts_sentence && share >= MIN_CAPITAL_SHARE,
            SourceOpening::Caseless => starts_sentence && share > 0.5,
        })
    }
}

/// The source token that stands at the same opening. There is none if the translation made the mark itself,
/// as it does the full stop of an abbreviation.
fn source_opening<'a>(
    sentence: &'a Sentence,
    opening: Opening,
    before: &[OutputToken],
) -> Option<(usize, &'a Token)> {
    let is_at_start = before
        .iter()
        .all(|token| token.kind == TokenKind::Mark || token.piece().is_some_and(|kind| kind.is_layout()));
    let mut tokens = sentence.tokens.iter().enumerate();
    if is_at_start && opening == Opening::Line {
        return tokens.find(|(_, token)| token.opening.is_some());
    }
    // The marks since the last word come from some source phrases. The opening follows one of their tokens.
    let marks = before.iter().rev().take_while(|token| {
        token.kind != TokenKind::Word && token.piece().is_none_or(|kind| kind.is_layout())
    });
    let spans = marks.map(|mark| mark.target.span).filter(|span| !span.is_empty());
    let (start, end) = (spans.clone().map(|span| span.start).min()?, spans.map(|span| span.end).max()?);
    let next_word = (end as usize..sentence.tokens.len()).find(|&at| {
        matches!(sentence.tokens[at].kind, TokenKind::Word) || sentence.tokens[at].opening.is_some()
    });
    let last = next_word.unwrap_or(sentence.tokens.len());
    tokens.take(last + 1).skip(start as usize + 1).find(|(_, token)| token.opening == Some(opening))
}
