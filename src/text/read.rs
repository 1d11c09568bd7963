//! From a line to a [`Sentence`]: each token gets the form in which the model is likeliest to know it.

use unicode_normalization::UnicodeNormalization;

use super::casing::LineCase;
use super::letters::{Case, normalize};
use super::marks::{APOSTROPHES, QUOTES, is_quote};
use super::mode::{Mode, Side};
use super::pieces::PieceKind;
use super::pipeline::Pipeline;
use super::sentence::{Guess, Sentence};
use super::span::Span;
use super::token::{JOINER, Token, TokenKind, without_joiners};
use super::tokenizer::{join_forms, with_joiners};

impl Pipeline {
    /// A source line, ready to be translated.
    pub fn read(&self, line: &str) -> Sentence {
        let mut sentence = self.read_side(Side::Source, line);
        self.release_written_out_numbers(&mut sentence);
        self.read_unseen_words(&mut sentence);
        sentence
    }

    /// A translation of `source` as the model's forms, with spaces between them.
    pub fn read_target(&self, source: &Sentence, line: &str) -> String {
        let mut target = self.read_side(Side::Target, line);
        self.release_numbers_without_source(source, &mut target);
        join_forms(&target.tokens)
    }

    /// The tokens of a line of either language.
    pub(crate) fn read_side(&self, side: Side, line: &str) -> Sentence {
        let mut sentence = Sentence {
            line: line.to_owned(),
            tokens: self.tokenizer.tokenize(side, line),
            ..Sentence::default()
        };
        if self.is_pass_through() {
            return sentence;
        }
        if self.has_word_pairs() {
            if side == Side::Source && !self.source_words.is_empty() {
                self.use_known_letters(&mut sentence);
            }
            return sentence;
        }
        self.casing(side).find_openings(&mut sentence.tokens);
        if self.modes().of(side) == Mode::Raw {
            self.truecase(side, &mut sentence);
        }
        if self.modes().of(side) != Mode::Tokenized && !self.tokenizer.layout.has_classes {
            self.use_known_quotes(side, &mut sentence.tokens);
        }
        sentence
    }

    fn truecase(&self, side: Side, sentence: &mut Sentence) {
        sentence.line_case = LineCase::of(&sentence.tokens);
        // Where the target language has no title case, capitals in it are a word's own, as those of German nouns are.
        if side == Side::Target
            && sentence.line_case == LineCase::Title
            && self.conventions.keeps_titles.is_usual() != Some(true)
        {
            sentence.line_case = LineCase::Plain;
        }
        for position in 0..sentence.tokens.len() {
            if !self.takes_usual_case(side, sentence, position) {
                continue;
            }
            let token = &mut sentence.tokens[position];
            let usual = self
                .casing(side)
                .usual_form(&token.form, self.alphabet(side), &|form| self.knows(side, form));
            if let Some(usual) = usual.filter(|usual| token.form != usual) {
                token.form = usual.into();
                token.is_recased = true;
            }
        }
    }

    /// Whether a token should be looked up in the case that the word usually has, and not as it is written.
    fn takes_usual_case(&self, side: Side, sentence: &Sentence, position: usize) -> bool {
        let token = &sentence.tokens[position];
        let is_place_of_capital = token.opening.is_some() || sentence.line_case == LineCase::Title;
        match token.case {
            Case::None => false,
            _ if sentence.line_case == LineCase::Upper => true,
            Case::Capitalized if is_place_of_capital => true,
            _ if self.knows(side, &token.form) => false,
            // `Green` is no colour in `Peter Green`, nor in a language that keeps its capitals for names.
            Case::Capitalized => {
                let follows_name = sentence.tokens[..position]
                    .last()
                    .is_some_and(|before| before.case == Case::Capitalized && !before.is_recased);
                !follows_name && self.conventions.capitalized_words_are_names.is_usual() == Some(false)
            }
            Case::Upper => self.conventions.upper_words_are_names.is_usual() != Some(true),
            Case::Small | Case::Mixed => true,
        }
    }

    /// A model without classes knows quotation marks only in the styles of its corpus.
    fn use_known_quotes(&self, side: Side, tokens: &mut [Token]) {
        for (position, token) in tokens.iter_mut().enumerate() {
            let mark = without_joiners(&token.form);
            if !is_quote(mark) || self.knows(side, &token.form) {
                continue;
            }
            let styles = match token.partner {
                Some(partner) => {
                    QUOTES.map(|(open, close)| if partner > position { open } else { close }).to_vec()
                }
                None if APOSTROPHES.contains(&mark) => APOSTROPHES.to_vec(),
                None => continue,
            };
            let mut forms = styles.iter().map(|style| {
                with_joiners(style, token.form.starts_with(JOINER), token.form.ends_with(JOINER))
            });
            if let Some(known) = forms.find(|form| self.knows(side, form)) {
                token.form = known;
            }
        }
    }

    /// For a model of words: reads the word in the corpus' case, and an unknown letter as a known one.
    fn use_known_letters(&self, sentence: &mut Sentence) {
        let alphabet = self.alphabet(Side::Source);
        let written_case = Case::of(&sentence.line);
        let usual_case = self.tokenizer.layout.usual_case.filter(|&usual| usual != written_case);
        for (index, token) in
            sentence.tokens.iter_mut().filter(|token| token.kind == TokenKind::Word).enumerate()
        {
            let (small, capital) = (alphabet.lower(&token.form), alphabet.upper(&token.form));
            let preferred = match usual_case {
                Some(Case::Upper) => &*capital,
                Some(Case::Capitalized) if index == 0 => &capital,
                Some(_) => &small,
                None => &token.form,
            };
            let mut forms = vec![preferred.to_owned(), token.form.to_string(), small.clone(), capital];
            if self.writes_sounds() {
                forms.extend(small.nfd().next().map(String::from));
            }
            if let Some(known) = forms.into_iter().find(|form| self.knows(Side::Source, form)) {
                token.is_recased = token.form != known && Case::of(&known) != token.case;
                token.form = known.into();
            }
        }
        if sentence.tokens.iter().any(|token| token.is_recased) {
            sentence.written_case = Some(written_case);
        }
    }

    /// A number that the corpus writes out before the next word is an ordinary word there.
    pub(super) fn release_written_out_numbers(&self, sentence: &mut Sentence) {
        for position in 1..sentence.tokens.len() {
            let number = &sentence.tokens[position - 1];
            let text = &sentence.line[number.range.clone()];
            if number.piece() == Some(PieceKind::Number)
                && self.conventions.numbers.is_written_out(text, &sentence.tokens[position].form)
            {
                sentence.tokens[position - 1] =
                    Token { form: text.into(), kind: TokenKind::Word, ..number.clone() };
            }
        }
    }

    /// A target number that is no copy of a source number, as `2` for `two`, is an ordinary word too.
    pub(super) fn release_numbers_without_source(&self, source: &Sentence, target: &mut Sentence) {
        let is_number = |token: &Token| token.piece() == Some(PieceKind::Number);
        for token in
            target.tokens.iter_mut().filter(|token| is_number(token) && self.tokenizer.layout.has_classes)
        {
            let text = &target.line[token.range.clone()];
            let mut originals = source.tokens.iter().filter(|original| is_number(original));
            if !originals
                .any(|original| super::numbers::have_same_digits(&source.line[original.range.clone()], text))
            {
                token.form = normalize(text).replace(char::is_whitespace, "").into();
                token.kind = TokenKind::Word;
            }
        }
    }

    /// Splits the compounds that training split, and guesses at unseen words.
    fn read_unseen_words(&self, sentence: &mut Sentence) {
        let Some(guesser) = &self.guesser else { return };
        let mut tokens = Vec::with_capacity(sentence.tokens.len() + 4);
        let mut new_positions = Vec::with_capacity(sentence.tokens.len());
        for token in std::mem::take(&mut sentence.tokens) {
            new_positions.push(tokens.len());
            let reading = if token.kind == TokenKind::Word { guesser.read(&token.form) } else { None };
            let Some(reading) = reading else {
                tokens.push(token);
                continue;
            };
            if let Some(reliability) = reading.reliability {
                let span =
                    Span { start: tokens.len() as u32, end: (tokens.len() + reading.parts.len()) as u32 };
                sentence.guesses.push(Guess { span, word: token.form.to_string(), reliability });
            }
            for (index, &part) in reading.parts.iter().enumerate() {
                tokens.push(Token {
                    form: part.into(),
                    opening: token.opening.filter(|_| index == 0),
                    ..token.clone()
                });
            }
        }
        for token in &mut tokens {
            token.partner = token.partner.map(|partner| new_positions[partner]);
        }
        sentence.tokens = tokens;
    }
}
