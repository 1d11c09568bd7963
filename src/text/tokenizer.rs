//! Cuts a line into tokens, with no rules for any one language.
//!
//! A punctuation mark that is split off carries a joiner on each side where it touched its neighbour,
//! as in OpenNMT's tokeniser: `(a man's hat.)` becomes `(￭ a man ￭'￭ s hat ￭. ￭)`.

use std::ops::Range;

use compact_str::{CompactString, format_compact};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::layout::Layout;
use super::letters::{
    ZERO_WIDTH_SPACE, has_case, is_noise, is_space, is_word_character, needs_spaces, normalize,
};
use super::marks::{APOSTROPHES, is_quote, pair_up};
use super::mode::{Mode, Modes, Side};
use super::pieces::{Piece, PieceFinder, PieceKind};
use super::token::{
    CLOSE_QUOTE, JOINER, LINE_END, LINE_START, LITERAL_SPACE, OPEN_QUOTE, SPACE, Token, TokenKind,
};

/// Cuts the lines of one language pair into tokens.
#[derive(Clone, Debug, Default)]
pub struct Tokenizer {
    pub(super) modes: Modes,
    pub(super) layout: Layout,
    /// Without a finder, nothing is protected.
    pub(super) piece_finder: Option<PieceFinder>,
}

impl Tokenizer {
    /// A tokeniser that protects nothing, so that its forms alone say all about a line.
    pub fn plain(modes: Modes) -> Self {
        Self { modes, ..Self::default() }
    }

    /// The tokeniser that suits a corpus. It also protects the matches of the regular expressions in `protect`.
    pub fn for_corpus(
        modes: Modes,
        source: &[String],
        target: &[String],
        protect: &[String],
    ) -> Result<Self, String> {
        Ok(Self {
            modes,
            layout: Layout::of_corpus(modes, source, target),
            piece_finder: Some(PieceFinder::new(modes, protect)?),
        })
    }

    /// The same tokeniser for a corpus whose tokens the user has counted: nothing is joined or taken apart.
    pub fn for_given_alignment(self) -> Self {
        Self {
            layout: Layout { has_word_pairs: self.layout.has_word_pairs, ..Layout::default() },
            piece_finder: None,
            ..self
        }
    }

    /// Says why these regular expressions cannot protect parts of such text, if they cannot.
    pub fn check_patterns(modes: Modes, protect: &[String]) -> Result<(), String> {
        PieceFinder::new(modes, protect).map(drop)
    }

    /// The modes of the two languages.
    pub fn modes(&self) -> Modes {
        self.modes
    }

    /// Whether the corpus pairs words with their spelling or sounds.
    pub fn has_word_pairs(&self) -> bool {
        self.layout.has_word_pairs
    }

    /// The forms of a line's tokens with single spaces between them, still in the line's own case.
    pub fn split(&self, side: Side, line: &str) -> String {
        if self.modes.of(side) == Mode::Tokenized {
            return crate::io::tokens(line).collect::<Vec<_>>().join(" ");
        }
        join_forms(&self.tokenize(side, line))
    }

    /// The tokens of a line, still in the line's own case.
    pub(crate) fn tokenize(&self, side: Side, line: &str) -> Vec<Token> {
        if self.modes.of(side) == Mode::Tokenized {
            return split_at_spaces(line);
        }
        let mut tokens = self.scan(side, line);
        pair_up(&mut tokens, line);
        for (position, token) in tokens.iter_mut().enumerate() {
            self.give_model_form(token, position);
        }
        if self.modes.of(side) == Mode::Raw {
            add_joiners(&mut tokens);
        }
        tokens
    }

    /// The protected pieces of a line, which has no spaces at its ends.
    pub(super) fn pieces(&self, side: Side, line: &str) -> Vec<Piece> {
        let mut pieces = self.piece_finder.as_ref().map_or(Vec::new(), |finder| finder.find(line));
        // Where spelling is rewritten, `l0ve` and `vnD` are words to mend.
        if self.modes.of(side) == Mode::Characters && !self.layout.script(side).is_unspaced {
            pieces.retain(|piece| {
                piece.kind == PieceKind::Number
                    || !line[piece.range.clone()].chars().all(char::is_alphanumeric)
            });
        }
        pieces
    }

    /// The tokens of a line, with their forms as written.
    fn scan(&self, side: Side, line: &str) -> Vec<Token> {
        let mut position = line.len() - line.trim_start_matches(is_space).len();
        let end = line.trim_end_matches(is_space).len().max(position);
        let offset = position;
        let pieces =
            if self.layout.has_word_pairs { Vec::new() } else { self.pieces(side, &line[offset..end]) };
        let mut tokens = Vec::with_capacity(line.len() / 4);
        for piece in pieces {
            let range = offset + piece.range.start..offset + piece.range.end;
            self.scan_text(side, line, position..range.start, &mut tokens);
            position = range.end;
            tokens.push(Token::new(range.clone(), &line[range], TokenKind::Protected(piece.kind)));
        }
        self.scan_text(side, line, position..end, &mut tokens);
        self.add_spaces(side, line, tokens)
    }

    /// Appends the words and marks of a part of the line that has no protected piece.
    fn scan_text(&self, side: Side, line: &str, part: Range<usize>, tokens: &mut Vec<Token>) {
        let is_raw = self.modes.of(side) == Mode::Raw;
        let is_unspaced = self.layout.script(side).is_unspaced;
        let mut start = part.start;
        while let Some(first) = line[start..part.end].chars().next() {
            let rest = &line[start..part.end];
            if is_space(first) || is_noise(first) {
                start += first.len_utf8();
                continue;
            }
            let is_word = is_word_character(first);
            let is_whole_word =
                is_word && (is_raw || is_unspaced && has_case(first) || self.keeps_digits_together(first));
            let length = if is_whole_word { word_length(rest, is_raw) } else { grapheme_length(rest) };
            let range = start..start + length;
            let text = normalize(&rest[..length]);
            if is_word && !is_whole_word {
                self.push_letters(&text, &range, tokens);
            } else {
                tokens.push(Token::new(
                    range,
                    &text,
                    if is_word { TokenKind::Word } else { TokenKind::Mark },
                ));
            }
            start += length;
        }
    }

    /// Without protected pieces, a number in `characters` mode is still one token if the other side has words.
    fn keeps_digits_together(&self, first: char) -> bool {
        first.is_ascii_digit() && self.piece_finder.is_none() && !self.modes.is_spelling()
    }

    /// Appends each character of one grapheme as a token.
    fn push_letters(&self, grapheme: &str, range: &Range<usize>, tokens: &mut Vec<Token>) {
        let mut push = |letter: char| {
            tokens.push(Token::new(range.clone(), letter.encode_utf8(&mut [0; 4]), TokenKind::Word))
        };
        for character in grapheme.chars() {
            if self.layout.splits_syllables
                && !character.is_ascii()
                && !character.nfd().any(is_combining_mark)
            {
                character.nfd().for_each(&mut push);
            } else {
                push(character);
            }
        }
    }

    /// Adds the tokens for spaces and for the line's ends, where the text mode has them.
    fn add_spaces(&self, side: Side, line: &str, tokens: Vec<Token>) -> Vec<Token> {
        let script = self.layout.script(side);
        let by_characters = self.modes.of(side) == Mode::Characters;
        // Where invisible spaces part the words, a visible one parts clauses, and the model has to place it.
        if !by_characters && !(script.has_zero_width_spaces && side == Side::Target) {
            return tokens;
        }
        let mut spaced: Vec<Token> = Vec::with_capacity(tokens.len() + 8);
        for token in tokens {
            if let Some(previous) = spaced.last().filter(|previous| previous.range.end < token.range.start) {
                let gap = previous.range.end..token.range.start;
                let parts_foreign_words =
                    script.is_unspaced && is_spaced_word(previous) && is_spaced_word(&token);
                if line[gap.clone()].contains(char::is_whitespace) && !parts_foreign_words {
                    spaced.push(Token::new(gap, SPACE, TokenKind::Space));
                } else if by_characters
                    && script.has_zero_width_spaces
                    && line[gap.clone()].contains(ZERO_WIDTH_SPACE)
                {
                    spaced.push(Token::new(gap, "\u{200b}", TokenKind::Mark));
                }
            }
            spaced.push(token);
        }
        if self.modes.is_spelling()
            && let (Some(first), Some(last)) = (spaced.first(), spaced.last())
        {
            let (start, end) = (first.range.start, last.range.end);
            spaced.insert(0, Token::new(start..start, LINE_START, TokenKind::Space));
            spaced.push(Token::new(end..end, LINE_END, TokenKind::Space));
        }
        spaced
    }

    /// Replaces a form as written by the one that the model knows.
    fn give_model_form(&self, token: &mut Token, position: usize) {
        match (token.kind, token.partner) {
            (TokenKind::Protected(kind), _) if self.layout.has_classes => {
                token.form = kind.class_token().into()
            }
            (TokenKind::Protected(_), _) => {
                token.form = token.form.replace(char::is_whitespace, SPACE).replace(JOINER, "■").into()
            }
            (TokenKind::Mark, Some(partner)) if self.layout.has_classes && is_quote(&token.form) => {
                token.form = if partner > position { OPEN_QUOTE } else { CLOSE_QUOTE }.into();
            }
            (TokenKind::Mark, _) if self.layout.has_classes && APOSTROPHES.contains(&&*token.form) => {
                token.form = APOSTROPHES[0].into();
            }
            (TokenKind::Mark, _) if token.form.starts_with(JOINER) => token.form = "■".into(),
            (TokenKind::Mark, _) if token.form == SPACE => token.form = LITERAL_SPACE.into(),
            _ => {}
        }
    }
}

/// The forms of some tokens, with spaces between them.
pub(super) fn join_forms(tokens: &[Token]) -> String {
    Vec::from_iter(tokens.iter().map(|token| token.form.as_str())).join(" ")
}

fn split_at_spaces(line: &str) -> Vec<Token> {
    let token = |word: &str| {
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        let kind = if word.contains(is_word_character) { TokenKind::Word } else { TokenKind::Mark };
        Token::new(start..start + word.len(), word, kind)
    };
    crate::io::tokens(line).map(token).collect()
}

/// Whether a token needs a space between itself and another such token, even in a script without spaces.
fn is_spaced_word(token: &Token) -> bool {
    token.piece().is_some() || token.form.starts_with(needs_spaces)
}

/// The length in bytes of the word that `text` starts with. In raw text, `3.14` and `1,000` are words.
fn word_length(text: &str, is_raw: bool) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) && !is_raw {
        return text.bytes().take_while(u8::is_ascii_digit).count();
    }
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let goes_on = |at: usize, c: char| match c {
        '.' | ',' => is_digit(at.wrapping_sub(1)) && is_digit(at + 1),
        _ if is_raw => is_word_character(c) || is_noise(c),
        _ => is_word_character(c) && (has_case(c) || is_combining_mark(c)),
    };
    text.char_indices().find(|&(at, c)| !goes_on(at, c)).map_or(text.len(), |(at, _)| at)
}

/// The length in bytes of the first character as a reader sees it, such as a whole emoji.
fn grapheme_length(text: &str) -> usize {
    if text.bytes().take(2).all(|byte| byte.is_ascii()) {
        return 1;
    }
    let grapheme = text.graphemes(true).next().unwrap_or(text);
    grapheme.find(is_space).unwrap_or(grapheme.len())
}

/// Marks where tokens of raw text touch each other.
fn add_joiners(tokens: &mut [Token]) {
    // A run is tokens with no space between them. Tags are passed over, as if they were not there.
    let mut run: Vec<usize> = Vec::new();
    for position in 0..tokens.len() {
        let is_gap =
            |token: &Token| token.kind == TokenKind::Space || token.piece() == Some(PieceKind::Break);
        if position > 0 && !touch(&tokens[position - 1], &tokens[position]) || is_gap(&tokens[position]) {
            add_joiners_to_run(tokens, &run);
            run.clear();
        }
        if !is_gap(&tokens[position]) && tokens[position].piece() != Some(PieceKind::Tag) {
            run.push(position);
        }
    }
    add_joiners_to_run(tokens, &run);
}

/// The spaces inside a pair of quotation marks belong to the marks' style, as in `« oui »`.
fn touch(left: &Token, right: &Token) -> bool {
    left.range.end == right.range.start || left.form == OPEN_QUOTE || right.form == CLOSE_QUOTE
}

/// Marks before the run's first word lean to the right, and all others to the left.
fn add_joiners_to_run(tokens: &mut [Token], run: &[usize]) {
    let is_mark = |tokens: &[Token], index: usize| tokens[run[index]].kind == TokenKind::Mark;
    let first_word = (0..run.len()).find(|&index| !is_mark(tokens, index)).unwrap_or(0);
    for (index, &position) in run.iter().enumerate().filter(|_| run.len() > 1) {
        let is_last = index + 1 == run.len();
        let (joins_left, joins_right) = match tokens[position].kind {
            TokenKind::Mark => {
                (index > first_word, index < first_word || !is_last && !is_mark(tokens, index + 1))
            }
            // A word can touch a protected piece, as the ending does in Korean `3개`.
            TokenKind::Word => {
                let is_piece = |index: usize| tokens[run[index]].piece().is_some();
                (index > 0 && is_piece(index - 1), !is_last && is_piece(index + 1))
            }
            _ => continue,
        };
        tokens[position].form = with_joiners(&tokens[position].form, joins_left, joins_right);
    }
}

/// A form with a joiner on each side where it touches its neighbour.
pub(super) fn with_joiners(form: &str, joins_left: bool, joins_right: bool) -> CompactString {
    let joiner = |joins: bool| if joins { "￭" } else { "" };
    format_compact!("{}{form}{}", joiner(joins_left), joiner(joins_right))
}
