//! Marks that come in pairs: brackets, quotation marks and tags.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::letters::{is_space, needs_spaces};
use super::pieces::PieceKind;
use super::token::{CLOSE_QUOTE, JOINER, OPEN_QUOTE, Token, TokenKind, without_joiners};

/// The apostrophes, with the one that models use first.
pub(super) const APOSTROPHES: [&str; 2] = ["'", "’"];
/// Each opening quotation mark with a mark that may close it. The first row of a mark is its usual pair.
pub(super) const QUOTES: [(&str, &str); 19] = [
    ("\"", "\""),
    ("“", "”"),
    ("„", "“"),
    ("„", "”"),
    ("„", "\""),
    ("”", "”"),
    ("«", "»"),
    ("»", "«"),
    ("»", "»"),
    ("「", "」"),
    ("『", "』"),
    ("'", "'"),
    ("‘", "’"),
    ("‚", "‘"),
    ("’", "’"),
    ("`", "'"),
    ("`", "`"),
    ("‹", "›"),
    ("›", "‹"),
];
/// Marks that are nested deeper than this get no partner.
const MAX_DEPTH: usize = 32;

/// What a form does to the pairs of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PairedMark {
    /// It opens a pair of this kind, which is named by a bracket or by `"`.
    Opens(char),
    /// It closes one.
    Closes(char),
    /// It is a quotation mark whose form does not show which way it faces.
    Either,
}

impl PairedMark {
    pub const OPENS_QUOTE: Self = Self::Opens('"');
    pub const CLOSES_QUOTE: Self = Self::Closes('"');

    /// What a form does. In a model that `has_quote_classes`, a single quote that is left is an apostrophe.
    pub fn of(form: &str, has_quote_classes: bool) -> Option<Self> {
        let bare = without_joiners(form);
        match bare {
            OPEN_QUOTE => return Some(Self::OPENS_QUOTE),
            CLOSE_QUOTE => return Some(Self::CLOSES_QUOTE),
            _ if bare.starts_with(char::is_alphanumeric) => return None,
            _ if !is_quote(bare) => return Self::of_bracket(bare),
            _ => {}
        }
        let may_be_apostrophe = APOSTROPHES.contains(&bare);
        match (form.starts_with(JOINER), form.ends_with(JOINER)) {
            _ if may_be_apostrophe && has_quote_classes => None,
            (false, true) => Some(Self::OPENS_QUOTE),
            (true, false) => Some(Self::CLOSES_QUOTE),
            _ if may_be_apostrophe => None,
            _ if ["“", "„", "«", "‹", "‘", "‚", "「", "『"].contains(&bare) => {
                Some(Self::OPENS_QUOTE)
            }
            _ if ["”", "»", "›", "」", "』"].contains(&bare) => Some(Self::CLOSES_QUOTE),
            _ => Some(Self::Either),
        }
    }

    /// Wide brackets are of the same kind as narrow ones.
    fn of_bracket(mark: &str) -> Option<Self> {
        let mut characters = mark.nfkc();
        let bracket = characters.next().filter(|_| characters.next().is_none())?;
        // In Unicode a closing bracket follows its opening one, at once or with one character between.
        let opens = |c: &char| c.general_category() == GeneralCategory::OpenPunctuation;
        match bracket.general_category() {
            GeneralCategory::OpenPunctuation => Some(Self::Opens(bracket)),
            GeneralCategory::ClosePunctuation => {
                (1..=2).filter_map(|back| char::from_u32(bracket as u32 - back)).find(opens).map(Self::Closes)
            }
            _ => None,
        }
    }
}

/// The marks of a phrase that find no partner inside it.
pub(super) fn unpaired_marks<'a>(
    forms: impl Iterator<Item = &'a str>,
    has_quote_classes: bool,
) -> Vec<PairedMark> {
    let mut unpaired = Vec::new();
    for mark in forms.filter_map(|form| PairedMark::of(form, has_quote_classes)) {
        match (unpaired.last(), mark) {
            (Some(&PairedMark::Opens(opened)), PairedMark::Closes(closed)) if opened == closed => {
                _ = unpaired.pop()
            }
            _ => unpaired.push(mark),
        }
    }
    unpaired
}

/// Whether a mark is a quotation mark or an apostrophe.
pub(super) fn is_quote(mark: &str) -> bool {
    QUOTES.iter().any(|&(open, close)| mark == open || mark == close)
}

/// Sets the `partner` of each token that has one. Forms must still be as written. Pairs never cross each other.
pub(super) fn pair_up(tokens: &mut [Token], line: &str) {
    let mut open: Vec<usize> = Vec::new();
    for position in 0..tokens.len() {
        let token = &tokens[position];
        if token.piece() == Some(PieceKind::Break) {
            open.clear();
        }
        if !matches!(token.kind, TokenKind::Mark | TokenKind::Protected(PieceKind::Tag)) {
            continue;
        }
        if let Some(depth) = open.iter().rposition(|&opener| closes(token, &tokens[opener], line)) {
            tokens[position].partner = Some(open[depth]);
            tokens[open[depth]].partner = Some(position);
            open.truncate(depth);
        } else if can_open(token, line) && open.len() < MAX_DEPTH {
            open.push(position);
        }
    }
}

fn can_open(token: &Token, line: &str) -> bool {
    if token.kind != TokenKind::Mark {
        return !token.form.starts_with("</") && !token.form.ends_with("/>");
    }
    if !is_quote(&token.form) {
        return matches!(PairedMark::of_bracket(&token.form), Some(PairedMark::Opens(_)));
    }
    let follows_word = line[..token.range.start].ends_with(|c: char| {
        if APOSTROPHES.contains(&&*token.form) { c.is_alphanumeric() } else { needs_spaces(c) }
    });
    !follows_word && QUOTES.iter().any(|&(open, _)| token.form == open)
}

fn closes(token: &Token, opener: &Token, line: &str) -> bool {
    if token.kind != opener.kind {
        return false;
    }
    if token.kind != TokenKind::Mark {
        let name =
            |tag: &str| tag.split(['<', '/', '>', ' ']).find(|part| !part.is_empty()).map(str::to_owned);
        return token.form.starts_with("</") && name(&token.form) == name(&opener.form);
    }
    if !is_quote(&token.form) {
        let opened = PairedMark::of_bracket(&opener.form).filter(|_| !is_quote(&opener.form));
        let closed = PairedMark::of_bracket(&token.form);
        return matches!((opened, closed), (Some(PairedMark::Opens(a)), Some(PairedMark::Closes(b))) if a == b);
    }
    let (before, after) = (&line[..token.range.start], &line[token.range.end..]);
    let is_inside_word = before.ends_with(char::is_alphanumeric) && after.starts_with(needs_spaces);
    let faces_forward = before.ends_with(is_space) && after.starts_with(char::is_alphanumeric);
    QUOTES.contains(&(&*opener.form, &*token.form))
        && !(is_inside_word && APOSTROPHES.contains(&&*token.form))
        && !faces_forward
}
