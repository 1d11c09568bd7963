//! From target tokens to text. This last step sees the source too, so it can keep what the user wrote.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::casing::is_stop;
use super::conventions::{INVERTED_MARKS, QuoteStyle};
use super::letters::{ZERO_WIDTH_SPACE, needs_spaces};
use super::marks::{APOSTROPHES, PairedMark, QUOTES};
use super::mode::{Mode, Side};
use super::output::OutputToken;
use super::pieces::PieceKind;
use super::pipeline::Pipeline;
use super::sentence::Sentence;
use super::token::{CLOSE_QUOTE, JOINER, LITERAL_SPACE, OPEN_QUOTE, SPACE, TokenKind, without_joiners};
use super::translation::{TargetToken, TranslatedPhrase, Translation, Word, merge_ranges};
use crate::records::Origin;

impl Pipeline {
    /// The text of a translation of `sentence`.
    pub fn write(&self, sentence: &Sentence, target: &[TargetToken]) -> String {
        if self.is_pass_through() {
            return Vec::from_iter(target.iter().map(|token| token.form)).join(" ");
        }
        self.join(sentence, &self.spell(sentence, target))
    }

    /// The text that forms with spaces between them stand for, where there is no source.
    pub fn detokenize(&self, forms: &str) -> String {
        self.write(&Sentence::default(), &Vec::from_iter(crate::io::tokens(forms).map(TargetToken::unlinked)))
    }

    /// The same text, with the source of each word. `confidences` has one value for each target token, or none.
    pub fn describe(&self, sentence: &Sentence, target: &[TargetToken], confidences: &[f64]) -> Translation {
        let characters = sentence.character_ranges();
        let mut output =
            if self.is_pass_through() { OutputToken::verbatim(target) } else { self.spell(sentence, target) };
        let word = |token: &OutputToken| Word {
            text: token.text.trim().to_owned(),
            source: merge_ranges(token.target.linked().map(|position| characters[position].clone())),
            confidence: confidences.get(token.index).copied(),
            origin: token.target.origin,
        };
        output.retain(|token| !token.text.trim().is_empty());
        let words = Vec::from_iter(output.iter().map(word));
        let mut phrases: Vec<TranslatedPhrase> = Vec::new();
        for tokens in output.chunk_by(|left, right| left.target.span == right.target.span) {
            let source =
                merge_ranges(tokens[0].target.span.range().map(|position| characters[position].clone()));
            let first = phrases.last().map_or(0, |previous| previous.words.end);
            let source =
                source.first().map_or(0, |range| range.start)..source.last().map_or(0, |range| range.end);
            phrases.push(TranslatedPhrase { source, words: first..first + tokens.len() });
        }

        // A compound counts as translated if any part is. A letter that makes no sound of its own is not omitted.
        let mut is_linked = vec![false; characters.last().map_or(0, |last| last.end) + 1];
        for position in target.iter().flat_map(TargetToken::linked) {
            is_linked[characters[position].start] = true;
        }
        let unknown = Vec::from_iter(
            target.iter().filter(|token| self.is_unpronounceable(token)).filter_map(|token| token.copy_of),
        );
        let is_omitted = |&position: &usize| {
            sentence.tokens[position].kind == TokenKind::Word
                && if self.has_word_pairs() {
                    unknown.contains(&(position as u32))
                } else {
                    !is_linked[characters[position].start]
                }
        };
        let omitted = Vec::from_iter((0..characters.len()).filter(is_omitted));
        let unknown_letters = omitted
            .iter()
            .filter(|_| self.has_word_pairs())
            .map(|&position| &*sentence.tokens[position].form);
        Translation {
            text: self.write(sentence, target),
            score: 0.0,
            words,
            phrases,
            unknown_letters: unknown_letters.collect(),
            omitted: merge_ranges(omitted.iter().map(|&position| characters[position].clone())),
        }
    }

    /// Whether a token is a copied letter among sounds.
    fn is_unpronounceable(&self, token: &TargetToken) -> bool {
        self.writes_sounds() && token.origin == Origin::Copied
    }

    /// Gives each token the text that it will have.
    fn spell<'a>(&'a self, sentence: &'a Sentence, target: &[TargetToken<'a>]) -> Vec<OutputToken<'a>> {
        let mut output: Vec<OutputToken> = Vec::with_capacity(target.len() + 1);
        let mut follows_space = false;
        for (index, token) in target.iter().enumerate().filter(|(_, token)| !self.is_unpronounceable(token)) {
            let original = token.copy_of.map(|position| &sentence.tokens[position as usize]);
            let is_verbatim = self.modes().target == Mode::Tokenized && original.is_none();
            let kind = match original {
                Some(original) => original.kind,
                None if is_verbatim => TokenKind::Word,
                None => TokenKind::of_form(token.form),
            };
            let has_space_tokens = self.modes().uses(Mode::Characters)
                || self.tokenizer.layout.script(Side::Target).has_zero_width_spaces;
            if kind == TokenKind::Space && has_space_tokens {
                follows_space |= token.form == SPACE;
                continue;
            }
            output.push(OutputToken {
                text: if is_verbatim { token.form.into() } else { self.text_of(sentence, token) },
                kind,
                joins_left: !is_verbatim && token.form.starts_with(JOINER),
                joins_right: !is_verbatim && token.form.ends_with(JOINER),
                follows_space: std::mem::take(&mut follows_space),
                target: *token,
                index,
            });
        }
        if self.has_word_pairs() {
            return output;
        }
        if self.modes().target != Mode::Tokenized && !sentence.tokens.is_empty() {
            self.style_quotes(sentence, &mut output);
            self.add_inverted_marks(&mut output);
        }
        if self.modes().target == Mode::Raw {
            self.add_capitals(sentence, &mut output);
        }
        output
    }

    fn text_of<'a>(&'a self, sentence: &'a Sentence, token: &TargetToken<'a>) -> Cow<'a, str> {
        let form = without_joiners(token.form);
        if form == APOSTROPHES[0]
            && let Some(apostrophe) = self.conventions.apostrophes.choose(sentence, "")
        {
            return apostrophe.into();
        }
        let Some(position) = token.copy_of.map(|position| position as usize) else {
            return if form == LITERAL_SPACE { SPACE } else { form }.into();
        };
        let text = sentence.text_of(position);
        match sentence.tokens[position].kind {
            TokenKind::Protected(PieceKind::Number) => {
                self.conventions.numbers.rewrite(&text).map_or(text, Cow::Owned)
            }
            // A model of words may have read the letter in another case, which is restored for the whole word.
            TokenKind::Word if self.modes().source == Mode::Characters => form.into(),
            _ => text,
        }
    }

    /// Gives each pair of quotation marks the corpus' style, or else makes its second mark fit its first.
    fn style_quotes(&self, sentence: &Sentence, output: &mut [OutputToken]) {
        let has_classes = self.tokenizer.layout.has_classes;
        let mut closers: Vec<Option<String>> = Vec::new();
        for token in output.iter_mut().filter(|token| token.kind == TokenKind::Mark) {
            let form = without_joiners(token.target.form);
            match PairedMark::of(token.target.form, has_classes) {
                Some(PairedMark::OPENS_QUOTE) if form == OPEN_QUOTE => {
                    let style = self.quote_style(sentence, &token.target, !closers.is_empty());
                    token.text = style.open.into();
                    token.joins_right = true;
                    closers.push(Some(style.close));
                }
                Some(PairedMark::OPENS_QUOTE) => {
                    closers.push(
                        QUOTES.iter().find(|(open, _)| token.text == *open).map(|&(_, close)| close.into()),
                    );
                }
                Some(PairedMark::CLOSES_QUOTE) => {
                    match closers.pop().flatten() {
                        Some(closer) => token.text = closer.into(),
                        None if form == CLOSE_QUOTE => {
                            token.text = self.quote_style(sentence, &token.target, false).close.into()
                        }
                        None => {}
                    }
                    token.joins_left |= form == CLOSE_QUOTE;
                }
                _ => {}
            }
        }
    }

    fn quote_style(&self, sentence: &Sentence, token: &TargetToken, is_inner: bool) -> QuoteStyle {
        let is_opener = |&position: &usize| without_joiners(&sentence.tokens[position].form) == OPEN_QUOTE;
        let original = token.linked().chain(token.span.range()).find(is_opener);
        let as_written = original.and_then(|position| QuoteStyle::of(sentence, position));
        let source_mark = original.map(|position| sentence.text_of(position)).unwrap_or_default();
        let learned = self.conventions.quotes.choose(sentence, &source_mark).cloned();
        // An inner pair must not look like the outer one.
        let style = if is_inner { as_written.or(learned) } else { learned.or(as_written) };
        style.unwrap_or_else(|| QuoteStyle { open: "\"".into(), close: "\"".into() })
    }

    /// Where the corpus announces a question with `¿`, each question gets one, and no other sentence keeps one.
    fn add_inverted_marks(&self, output: &mut Vec<OutputToken>) {
        for ((mark, inverted), rate) in INVERTED_MARKS.into_iter().zip(self.conventions.inverted_marks) {
            if rate.yes <= rate.no {
                continue;
            }
            let mut start = 0;
            while start < output.len() {
                let ends_sentence =
                    |token: &OutputToken| is_stop(&token.text) || token.piece() == Some(PieceKind::Break);
                let end =
                    output[start..].iter().position(ends_sentence).map_or(output.len() - 1, |at| start + at);
                let announced = (start..end).find(|&at| output[at].text == inverted);
                let first_word = (start..end).find(|&at| {
                    output[at].kind != TokenKind::Mark && output[at].piece() != Some(PieceKind::Tag)
                });
                start = match (output[end].text == mark, announced, first_word) {
                    (true, None, Some(at)) => {
                        let announcement = OutputToken {
                            text: inverted.into(),
                            kind: TokenKind::Mark,
                            joins_right: true,
                            ..output[at].clone()
                        };
                        output.insert(
                            at,
                            OutputToken { target: TargetToken::unlinked(inverted), ..announcement },
                        );
                        end + 2
                    }
                    (false, Some(at), _) if !output[end..].iter().any(|token| token.text == mark) => {
                        output.remove(at);
                        end
                    }
                    _ => end + 1,
                };
            }
        }
    }

    /// Puts the tokens together, between the spaces that the line has at its ends.
    fn join(&self, sentence: &Sentence, output: &[OutputToken]) -> String {
        if let Some(correction) = &sentence.correction
            && !output.is_empty()
            && output
                .iter()
                .all(|token| token.target.origin == Origin::Learned || token.target.span.is_empty())
        {
            return correction.clone();
        }
        let keeps_ends = self.modes().source != Mode::Tokenized && self.modes().target != Mode::Tokenized;
        if sentence.tokens.is_empty() && output.is_empty() {
            return if keeps_ends {
                sentence.line.replace(|c: char| !is_kept_at_ends(c), "")
            } else {
                String::new()
            };
        }
        let mut text = String::with_capacity(sentence.line.len() + 16);
        let edge = |position: usize| {
            sentence.space_before(position).chars().filter(move |&c| keeps_ends && is_kept_at_ends(c))
        };
        text.extend(edge(0));
        for (index, token) in output.iter().enumerate() {
            if index > 0 {
                self.push_space(sentence, &output[index - 1], token, &mut text);
            }
            text.push_str(&token.text);
        }
        text.extend(edge(sentence.tokens.len()));
        if !self.has_word_pairs() || self.writes_sounds() {
            return text;
        }
        let text: String = text.nfc().collect();
        match sentence.written_case {
            Some(case) => self.alphabet(Side::Target).recase(&text, case),
            None => text,
        }
    }

    /// Appends whatever stands between two tokens.
    fn push_space(&self, sentence: &Sentence, left: &OutputToken, right: &OutputToken, text: &mut String) {
        let script = self.tokenizer.layout.script(Side::Target);
        if self.modes().target == Mode::Tokenized
            && (left.target.copy_of.is_none() || right.target.copy_of.is_none())
        {
            return text.push(' ');
        }
        // Copies that were neighbours keep the space that they had.
        if let (Some(first), Some(second)) = (left.target.copy_of, right.target.copy_of)
            && first + 1 == second
            && (left.kind != TokenKind::Mark && right.kind != TokenKind::Mark
                || self.modes().target != Mode::Raw)
        {
            return text.extend(
                sentence
                    .space_before(second as usize)
                    .chars()
                    .filter(|&c| is_kept_at_ends(c) || c == ZERO_WIDTH_SPACE),
            );
        }
        let has_space = if left.is_gap() || right.is_gap() {
            false
        } else if left.would_merge_with(right, sentence) {
            true
        } else if self.modes().target == Mode::Characters {
            let is_foreign_word = |token: &OutputToken| {
                script.is_unspaced && token.text.chars().count() > 1 && token.text.ends_with(needs_spaces)
            };
            let are_words = left.text.ends_with(needs_spaces) && right.text.starts_with(needs_spaces);
            right.follows_space || are_words && (is_foreign_word(left) || is_foreign_word(right))
        } else {
            right.follows_space || !(left.joins_right || right.joins_left || left.sticks_to(right, sentence))
        };
        if has_space {
            let before_mark =
                self.conventions.spaces_before.get(&*right.text).filter(|_| right.kind == TokenKind::Mark);
            let is_invisible = script.has_zero_width_spaces
                && !right.follows_space
                && !left.would_merge_with(right, sentence);
            text.push(before_mark.copied().unwrap_or(if is_invisible { ZERO_WIDTH_SPACE } else { ' ' }));
        }
    }
}

/// Spaces and tabs are kept. Characters that some programs take for a line end are not.
pub(super) fn is_kept_at_ends(c: char) -> bool {
    c == '\t' || c.is_whitespace() && !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}')
}
