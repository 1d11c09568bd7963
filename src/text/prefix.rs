//! The start of a translation as a user typed it, and the text that goes on from it.

use compact_str::CompactString;

use super::marks::is_quote;
use super::mode::{Mode, Side};
use super::numbers::have_same_digits;
use super::pieces::PieceKind;
use super::pipeline::Pipeline;
use super::sentence::Sentence;
use super::span::Span;
use super::token::{CLOSE_QUOTE, LINE_END, OPEN_QUOTE, Token, TokenKind, without_joiners};
use super::tokenizer::with_joiners;
use super::translation::{TargetToken, TranslatedPhrase, Translation, Word, merge_ranges};
use crate::records::Origin;

/// The start of a translation, read into the model's tokens.
#[derive(Clone, Debug)]
pub struct Prefix {
    text: String,
    pub(crate) tokens: Vec<PrefixToken>,
    /// Whether the last token is a word that may go on.
    pub(crate) ends_inside_word: bool,
    /// What is missing from a protected piece that the text ends in.
    rest_of_piece: String,
}

/// A word, mark or protected piece of a [`Prefix`].
#[derive(Clone, Debug)]
pub(crate) struct PrefixToken {
    /// The model's forms that it may stand for. There is at least one, and the likeliest is first.
    pub forms: Vec<CompactString>,
    /// The position of the source's protected piece that it is.
    pub piece_of: Option<usize>,
    /// It is empty for a token that stands for white space.
    text: String,
}

impl Prefix {
    /// Whether nothing can be attached to the last token any more.
    pub(crate) fn ends_in_space(&self) -> bool {
        self.text.ends_with(char::is_whitespace)
    }

    fn holds(&self, source_position: usize) -> bool {
        self.tokens.iter().any(|token| token.piece_of == Some(source_position))
    }

    /// Marks the first tokens of a derivation as this prefix, and sees that each protected piece occurs once,
    /// however the prefix was aligned.
    pub(crate) fn claim<'a>(&self, source: &'a Sentence, target: &mut Vec<TargetToken<'a>>) {
        let mut rest = target.split_off(self.tokens.len().min(target.len()));
        rest.retain(|token| !token.copy_of.is_some_and(|position| self.holds(position as usize)));
        let mut is_covered = vec![false; source.tokens.len()];
        for (token, typed) in target.iter_mut().zip(&self.tokens) {
            is_covered[token.span.range()].fill(true);
            let is_word = |&position: &u32| source.tokens[position as usize].piece().is_none();
            *token = match typed.piece_of {
                Some(position) => copy_of_piece(source, position),
                None => TargetToken { copy_of: token.copy_of.filter(is_word), ..*token },
            };
            token.origin = Origin::Prefix;
        }
        for (position, token) in source.tokens.iter().enumerate() {
            let is_placed =
                || self.holds(position) || rest.iter().any(|token| token.copy_of == Some(position as u32));
            if is_covered[position] && token.piece().is_some() && !is_placed() {
                target.push(copy_of_piece(source, position));
            }
        }
        target.append(&mut rest);
    }

    /// Puts the typed text in the place of the model's spelling of it. `written` describes the tokens of
    /// `target`, which [`claim`](Self::claim) has marked.
    pub(crate) fn restore(
        &self,
        source: &Sentence,
        target: &[TargetToken],
        written: Translation,
    ) -> Translation {
        let is_typed = |word: &Word| word.origin == Origin::Prefix;
        let replaced = written.words.iter().rposition(is_typed).map_or(0, |last| last + 1);
        let mut rest = written.text.as_str();
        for word in &written.words[..replaced] {
            rest = rest.split_once(&word.text).map_or(rest, |(_, after)| after);
        }
        if self.ends_in_space() {
            // A tab of the source stays, unless it is what the user typed last.
            let is_tab_typed = self.text.trim_end_matches(' ').ends_with('\t');
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() && (c != '\t' || is_tab_typed));
        }
        let mut ending = self.rest_of_piece.clone();
        if self.ends_inside_word
            && let (Some(typed), Some(whole)) = (self.tokens.last(), written.words[..replaced].last())
        {
            ending.extend(whole.text.chars().skip(super::letters::normalize(&typed.text).chars().count()));
        }

        let characters = source.character_ranges();
        let mut words = Vec::new();
        for (index, typed) in self.tokens.iter().enumerate().filter(|(_, typed)| !typed.text.is_empty()) {
            let linked = target.get(index).into_iter().flat_map(TargetToken::linked);
            words.push(Word {
                text: typed.text.clone(),
                source: merge_ranges(linked.map(|position| characters[position].clone())),
                confidence: written.words.first().and_then(|word| word.confidence).and(Some(1.0)),
                origin: Origin::Prefix,
            });
        }
        if let Some(last) = words.last_mut() {
            last.text += &ending;
        }
        let typed_count = words.len();
        let moved = |index: usize| {
            if index < replaced { index.min(typed_count) } else { index - replaced + typed_count }
        };
        let phrases = written.phrases.iter().map(|phrase| TranslatedPhrase {
            source: phrase.source.clone(),
            words: moved(phrase.words.start)..moved(phrase.words.end),
        });
        words.extend_from_slice(&written.words[replaced..]);
        Translation {
            text: format!("{}{ending}{rest}", self.text),
            words,
            phrases: phrases.collect(),
            ..written
        }
    }
}

fn copy_of_piece(source: &Sentence, position: usize) -> TargetToken<'_> {
    let start = position as u32;
    TargetToken {
        form: &source.tokens[position].form,
        span: Span { start, end: start + 1 },
        links: 1,
        copy_of: Some(start),
        origin: Origin::Copied,
    }
}

impl Pipeline {
    /// The start of a translation of `source`. Its last word is whole only if something follows it.
    pub fn read_prefix(&self, source: &Sentence, text: &str) -> Prefix {
        let rest_of_piece = self.rest_of_piece(source, text);
        let mut typed = self.read_side(Side::Target, &format!("{text}{rest_of_piece}"));
        self.release_numbers_without_source(source, &mut typed);
        typed.tokens.pop_if(|last| last.form == LINE_END && last.kind == TokenKind::Space);
        let mut prefix =
            Prefix { text: text.into(), tokens: Vec::new(), ends_inside_word: false, rest_of_piece };
        for token in &typed.tokens {
            let written = &typed.line[token.range.clone()];
            let is_same_piece = |&position: &usize| {
                let original = source.text_of(position);
                match source.tokens[position].piece() {
                    Some(PieceKind::Number) if token.piece() == Some(PieceKind::Number) => {
                        have_same_digits(&original, written)
                    }
                    Some(_) => original == written,
                    None => false,
                }
            };
            let piece_of =
                (0..source.tokens.len()).filter(is_same_piece).find(|&position| !prefix.holds(position));
            prefix.ends_inside_word = token.kind == TokenKind::Word
                && token.range.end == text.len()
                && piece_of.is_none()
                && self.modes().target != Mode::Characters;
            let forms = match piece_of {
                Some(position) => vec![source.tokens[position].form.clone()],
                None if prefix.ends_inside_word => self.forms_that_begin_with(source, token),
                None => self.forms_of(token),
            };
            let shown = &text[token.range.start.min(text.len())..token.range.end.min(text.len())];
            let shown = if token.kind == TokenKind::Space { "" } else { shown.trim() };
            prefix.tokens.push(PrefixToken { forms, piece_of, text: shown.into() });
        }
        prefix
    }

    /// If `text` breaks off in a protected piece of the source, the remainder of that piece.
    fn rest_of_piece(&self, source: &Sentence, text: &str) -> String {
        let pieces = source.tokens.iter().filter(|token| token.piece().is_some());
        for token in pieces {
            let piece = &source.line[token.range.clone()];
            if text.matches(piece).count() > source.line[..token.range.start].matches(piece).count() {
                continue;
            }
            for (cut, _) in piece.char_indices().rev().filter(|&(cut, _)| cut > 0) {
                let (begun, rest) = piece.split_at(cut);
                let Some(before) = text.strip_suffix(begun) else { continue };
                let is_inside_word =
                    before.ends_with(char::is_alphanumeric) && begun.starts_with(char::is_alphanumeric);
                let may_be_word = || {
                    begun.chars().all(char::is_alphabetic)
                        && self.target_words.words().any(|word| word.starts_with(begun))
                };
                if !begun.trim().is_empty() && !is_inside_word && !may_be_word() {
                    return rest.into();
                }
            }
        }
        String::new()
    }

    /// A mark's form depends on what follows it, which has not been typed yet.
    fn forms_of(&self, token: &Token) -> Vec<CompactString> {
        let mut forms = vec![token.form.clone()];
        if token.kind == TokenKind::Mark {
            let mark = without_joiners(&token.form);
            let quotes = [OPEN_QUOTE, CLOSE_QUOTE].into_iter().filter(|_| is_quote(mark));
            for bare in quotes.chain([mark]) {
                for joins_left in [false, true] {
                    forms
                        .extend([false, true].map(|joins_right| with_joiners(bare, joins_left, joins_right)));
                }
            }
        }
        forms
    }

    /// The words of the model and of the source that an unfinished word may become, and that word itself.
    fn forms_that_begin_with(&self, source: &Sentence, token: &Token) -> Vec<CompactString> {
        let begun = token.form.as_str();
        let small = if self.modes().target == Mode::Raw {
            self.alphabet(Side::Target).lower(begun)
        } else {
            begun.into()
        };
        let supplied = source.suggestions().iter().flat_map(|suggestion| &suggestion.words);
        let known =
            supplied.map(CompactString::as_str).chain(self.target_words.words()).chain(source.forms());
        let longer = known.filter(|word| word.starts_with(begun) || word.starts_with(&small));
        let mut forms = Vec::from_iter(longer.map(CompactString::from));
        let place = if self.knows(Side::Target, begun) { 0 } else { forms.len() };
        forms.insert(place, token.form.clone());
        forms
    }
}
