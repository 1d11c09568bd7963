//! Finds the protected pieces of a line: the parts that a translation must keep exactly as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use linkify::LinkFinder;
use regex_automata::Input;
use regex_automata::meta::Regex;
use unicode_normalization::char::is_combining_mark;

use super::letters::needs_spaces;
use super::mode::{Mode, Modes};
use super::votes::Rate;

/// What a protected piece is. Training sees only the kind, so what it learns from `%s` also holds for `%d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum PieceKind {
    /// `%s`, `{name}`, `$1`
    Placeholder,
    /// `<b>`, `</a>`, `<br/>`
    Tag,
    /// A tab, a gap of four or more spaces, or an escape such as `\n`. No word moves across it.
    Break,
    /// `--force`, `-v`
    CommandOption,
    /// `max_size`, `fetchJobs`, `/etc/passwd`, a web or mail address, or a match of the user's own pattern.
    Identifier,
    /// `42`, `3.5`, `10:30`
    Number,
}

impl PieceKind {
    /// The token that stands for every piece of this kind in a model.
    pub fn class_token(self) -> &'static str {
        match self {
            Self::Placeholder => "⟦placeholder⟧",
            Self::Tag => "⟦tag⟧",
            Self::Break => "⟦break⟧",
            Self::CommandOption => "⟦option⟧",
            Self::Identifier => "⟦identifier⟧",
            Self::Number => "⟦number⟧",
        }
    }

    /// Whether the order among such pieces carries meaning.
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Placeholder | Self::Tag | Self::Break)
    }

    /// Whether it lays the text out and is no part of the sentence. It then keeps the spaces that it had.
    pub fn is_layout(self) -> bool {
        matches!(self, Self::Tag | Self::Break)
    }
}

/// A protected part of a line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Piece {
    /// Its bytes in the line.
    pub range: Range<usize>,
    pub kind: PieceKind,
}

struct Pattern {
    kind: PieceKind,
    /// Whether a match counts only where no word comes right before it: `-v` is an option, but not in `x-v`.
    must_start_word: bool,
    regex: &'static str,
}

const fn anywhere(kind: PieceKind, regex: &'static str) -> Pattern {
    Pattern { kind, must_start_word: false, regex }
}

const fn word_start(kind: PieceKind, regex: &'static str) -> Pattern {
    Pattern { kind, must_start_word: true, regex }
}

const NUMBER: &str = r"\d+(?:[.,:/-]\d+|[\u{a0}\u{2009}\u{202f}]\d{3})*";

/// Of two patterns that match at the same place, the earlier wins. They need to match only the ASCII core of a
/// piece, since a match then grows over the letters that it touches.
const PATTERNS: [Pattern; 22] = {
    use PieceKind::*;
    [
        anywhere(Break, r" *\t[ \t]*| {4,}"),
        anywhere(
            Tag,
            r#"</?[A-Za-z][A-Za-z0-9:_.-]*(?: [^<>="']*=(?:"[^"]*"|'[^']*'|[^<>"'])*)? ?/?>|<!--.*?-->|</?[0-9]+/?>"#,
        ),
        // printf, in its C, Python, Objective-C and gettext forms.
        anywhere(
            Placeholder,
            r"%(?:[0-9]+\$|\([A-Za-z0-9_]+\))?[-+#0']*(?:[0-9]+|\*(?:[0-9]+\$)?)?(?:\.(?:[0-9]+|\*(?:[0-9]+\$)?)?)?(?:[A-Za-z@]|<[A-Za-z0-9_]+>)",
        ),
        anywhere(Placeholder, r"%%|%[0-9]+"),
        // Templates and the shell.
        anywhere(Placeholder, r"[$#%]?\{\{[^{}]{0,80}\}\}|[$#%]?\{[^{} \t]{0,80}\}|\{%[^{}]{0,80}%\}"),
        anywhere(Placeholder, r"\$\([A-Za-z_][A-Za-z0-9_]*\)|\$[A-Za-z_]"),
        anywhere(Identifier, r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});"),
        // Windows paths come before the escapes that they seem to hold.
        word_start(
            Identifier,
            r#"(?:[A-Za-z]:|\\)(?:\\[^\s\\"'<>|*?()«»“”„’,;]*[^\s\\"'<>|*?()«»“”„’,;.:!])+\\?"#,
        ),
        // Escapes such as `\n`, and the markers of LaTeX or USFM such as `\emph` and `\v`.
        anywhere(Placeholder, r"\\(?:[a-z]+[0-9]*\*?|[A-Z0-9\\])"),
        word_start(CommandOption, r"--(?:\[no-\])?[A-Za-z0-9](?:[A-Za-z0-9_.-]*[A-Za-z0-9_])?(?:-\*?)?"),
        word_start(CommandOption, r"-(?:[a-z](?:[A-Za-z0-9_-]*[A-Za-z0-9])?|[A-Z][A-Z0-9]*(?-u:\b))"),
        // Paths that start at the root or at home, and relative ones.
        word_start(
            Identifier,
            r#"(?:~|\.\.?)?(?:/[^\s/"'`<>|()\[\]«»“”„’,;:\\]*[^\s/"'`<>|()\[\]«»“”„’,;:\\.!?])+/?"#,
        ),
        anywhere(
            Identifier,
            r"[A-Za-z0-9_.-]*[A-Za-z](?:(?:/[A-Za-z0-9_.-]*[A-Za-z0-9_]){2,}/?|/[A-Za-z0-9_-]+(?:\.[A-Za-z0-9]+)+)",
        ),
        // Addresses without a scheme, dotted names and file names. `e.g.` and `z.B.` are too short to match.
        anywhere(
            Identifier,
            r"[A-Za-z][A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)*\.[a-z][A-Za-z0-9_]+(?:/[A-Za-z0-9_./?=&#%~+-]*[A-Za-z0-9/])?(?:\(\))?",
        ),
        anywhere(Identifier, r"[A-Za-z][A-Za-z0-9_-]{2,}\.[a-z](?-u:\b)"),
        word_start(Identifier, r"\*?\.[a-z][a-z0-9]+|[@#][A-Za-z][A-Za-z0-9_]+"),
        anywhere(Identifier, r"[A-Za-z_][A-Za-z0-9_]*(?:(?:::[A-Za-z_][A-Za-z0-9_]*)+(?:\(\))?|\(\))"),
        anywhere(Identifier, r"[A-Za-z0-9]_|_[A-Za-z0-9]"),
        anywhere(Identifier, r"[a-z][A-Z]"),
        word_start(Number, r"[-+−]\d+(?:[.,]\d+)*"),
        anywhere(Number, NUMBER),
        anywhere(Identifier, r"[A-Za-z][0-9]"),
    ]
};

static BUILT_IN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new_many(&PATTERNS.map(|pattern| pattern.regex)).expect("valid patterns"));

/// Finds protected pieces.
#[derive(Clone, Debug, Default)]
pub(super) struct PieceFinder {
    /// The user's own patterns, which win over ours.
    own_patterns: Option<Regex>,
    /// What looks like a tag but is a word to translate, as `<file>` is in a usage line.
    pub bracketed_words: BTreeSet<String>,
}

impl PieceFinder {
    /// A finder that also protects the matches of these regular expressions.
    pub fn new(modes: Modes, patterns: &[String]) -> Result<Self, String> {
        if modes.source == Mode::Tokenized && !patterns.is_empty() {
            return Err(
                "patterns protect parts of `raw` or `characters` text; `tokenized` text is taken as it is"
                    .into(),
            );
        }
        for pattern in patterns {
            regex::Regex::new(pattern)
                .map_err(|error| format!("`{pattern}` is no regular expression: {error}"))?;
        }
        if patterns.is_empty() {
            return Ok(Self::default());
        }
        let own_patterns = Some(Regex::new_many(patterns).map_err(|error| error.to_string())?);
        Ok(Self { own_patterns, ..Self::default() })
    }

    /// The pieces of a line, from left to right. None overlap.
    pub fn find(&self, line: &str) -> Vec<Piece> {
        let own_matches = self.own_patterns.iter().flat_map(|patterns| patterns.find_iter(line));
        let own_matches =
            own_matches.map(|found| found.range()).filter(|range| !line[range.clone()].trim().is_empty());
        let mut pieces = Vec::new();
        let mut done = 0;
        for range in own_matches {
            find_built_in(&line[..range.start], done, &mut pieces);
            done = range.end;
            pieces.push(Piece { range, kind: PieceKind::Identifier });
        }
        find_built_in(line, done, &mut pieces);
        if !self.bracketed_words.is_empty() && !line.contains("</") {
            pieces.retain(|piece| {
                piece.kind != PieceKind::Tag || !self.bracketed_words.contains(&line[piece.range.clone()])
            });
        }
        pieces
    }

    /// Finds the words in angle brackets that a corpus translates: they are seen on one side of several pairs,
    /// and never on both. A pair with a closing tag is markup, and so is one that loses a bracket.
    pub fn learn_bracketed_words(&mut self, pairs: &[(&str, &str)]) {
        let mut translated: BTreeMap<&str, Rate> = BTreeMap::new();
        for &(source, target) in pairs.iter().filter(|(source, _)| source.contains('<')) {
            let is_markup =
                source.contains("</") || source.matches('<').count() != target.matches('<').count();
            for (line, other) in [(source, target), (target, source)].into_iter().filter(|_| !is_markup) {
                for tag in self.find(line).into_iter().filter(|piece| piece.kind == PieceKind::Tag) {
                    let text = &line[tag.range];
                    if !text.contains([' ', '/']) {
                        let is_kept = other.contains(text) || other.contains("/>");
                        translated.entry(text).or_default().add(!is_kept);
                    }
                }
            }
        }
        let words = translated.into_iter().filter(|(_, rate)| rate.yes >= 2 && rate.no == 0);
        self.bracketed_words = words.map(|(text, _)| text.to_owned()).collect();
    }
}

/// Appends the pieces of `line` that lie after the byte `start`.
fn find_built_in(line: &str, start: usize, pieces: &mut Vec<Piece>) {
    if !may_have_pieces(&line[start..]) {
        return;
    }
    let mut addresses = find_addresses(line, start).into_iter().peekable();
    let mut next_match = find_pattern(line, start);
    let mut done = start;
    loop {
        while addresses.next_if(|address| address.range.end <= done).is_some() {}
        if next_match.as_ref().is_some_and(|piece| piece.range.start < done) {
            next_match = find_pattern(line, done);
        }
        let match_start = next_match.as_ref().map_or(line.len(), |piece| piece.range.start);
        let address = addresses.next_if(|address| address.range.start <= match_start);
        let Some(mut piece) = address.or_else(|| next_match.clone()) else { return };
        piece.range.start = piece.range.start.max(done);
        grow(&mut piece, line, done);
        done = piece.range.end;
        match pieces.last_mut().filter(|last| belong_together(last, &piece, line)) {
            Some(last) => {
                last.range.end = piece.range.end;
                if piece.kind.is_ordered() || last.kind == PieceKind::Number {
                    last.kind = if piece.kind.is_ordered() { piece.kind } else { PieceKind::Identifier };
                }
            }
            None => pieces.push(piece),
        }
    }
}

/// A quick test that spares ordinary sentences the patterns, and the time to compile them.
fn may_have_pieces(text: &str) -> bool {
    let mut previous = '\n';
    text.chars().any(|c| {
        let before = std::mem::replace(&mut previous, c);
        c.is_numeric()
            || "\t%$#@&_/\\<{".contains(c)
            || before.is_ascii_lowercase() && c.is_ascii_uppercase()
            || matches!(before, '.' | '-' | ':') && c.is_ascii_alphabetic()
            || matches!((before, c), ('(', ')') | (' ', ' ') | ('-', '['))
    })
}

fn find_addresses(line: &str, start: usize) -> Vec<Piece> {
    // An address may hold letters of any script, but a mark such as `«` or `。` ends it.
    let is_foreign_mark = |c: char| !c.is_ascii() && !c.is_alphanumeric() && !is_combining_mark(c);
    let mut addresses = Vec::new();
    for part in line[start..].split(is_foreign_mark) {
        let offset = line.substr_range(part).map_or(0, |range| range.start);
        for link in LinkFinder::new().links(part) {
            addresses.push(Piece {
                range: offset + link.start()..offset + link.end(),
                kind: PieceKind::Identifier,
            });
        }
    }
    addresses
}

/// The first match of a built-in pattern from the byte `start` on.
fn find_pattern(line: &str, mut start: usize) -> Option<Piece> {
    loop {
        let found = BUILT_IN.search(&Input::new(line).range(start..))?;
        let pattern = &PATTERNS[found.pattern().as_usize()];
        let follows_word =
            line[..found.start()].ends_with(|c| needs_spaces(c) || matches!(c, '-' | '.' | ')' | ']' | '>'));
        let is_after_tag = line[..found.start()].ends_with('>');
        if pattern.must_start_word && follows_word && !is_after_tag {
            start = line.ceil_char_boundary(found.start() + 1);
            continue;
        }
        let is_break = matches!(&line[found.range()], r"\n" | r"\r" | r"\t");
        return Some(Piece {
            range: found.range(),
            kind: if is_break { PieceKind::Break } else { pattern.kind },
        });
    }
}

/// Makes a piece cover the whole word that it is part of, but nothing before the byte `first`.
fn grow(piece: &mut Piece, line: &str, first: usize) {
    if piece.kind.is_layout() || line[piece.range.clone()].starts_with('&') {
        return;
    }
    let is_part = |c: char| needs_spaces(c) || c == '_' || !c.is_ascii() && is_combining_mark(c);
    let start = first + line[first..piece.range.start].trim_end_matches(is_part).len();
    let end = line.len() - line[piece.range.end..].trim_start_matches(is_part).len();
    if piece.kind == PieceKind::Number && (start..end) != piece.range {
        piece.kind = PieceKind::Identifier;
    }
    piece.range = start..end;
}

/// Whether two pieces are really one, as in `%s%s`, `%s:%d` or `v1.2`.
fn belong_together(first: &Piece, second: &Piece, line: &str) -> bool {
    let between = &line[first.range.end..second.range.start];
    !first.kind.is_layout()
        && !second.kind.is_layout()
        && matches!(between, "" | "." | "/" | ":" | "-" | "@" | "=")
}

/// Whether a text holds any piece other than a number.
pub(super) fn has_code(text: &str) -> bool {
    PieceFinder::default().find(text).iter().any(|piece| piece.kind != PieceKind::Number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces_of(line: &str) -> Vec<&str> {
        PieceFinder::default().find(line).into_iter().map(|piece| &line[piece.range]).collect()
    }

    #[test]
    fn each_piece_is_found_whole_and_without_the_marks_around_it() {
        let pieces = "%s %-10.3lf %2$s %(name)s %% %1 %<PRIu64> %.*s %s/%s %dk {} {0} {file} {x:>8} ${HOME} $HOME \
                      $(CC) &amp; <b> </b> <br/> \\n \\v --force-all --[no-]edit -v -rf -1 3.5 8,000 10:30 \
                      2027-01-05 v1.2.3 x86 max_size _start fetchJobs std::fs main() main.c notes.txt .gitignore \
                      /etc/passwd ~/Bücher/a.txt ../up src/lib.rs C:\\Users\\me https://x.org/Haus/Buch?id=3 \
                      me@x.org www.x.org/a @anna １２";
        for piece in pieces.split(' ').chain(["<a href=\"x y\">", "{{ user.name }}"]) {
            for line in [format!("see {piece} now"), format!("({piece})."), format!("»{piece}«, so")] {
                assert_eq!(pieces_of(&line), [piece], "{line}");
            }
        }
    }

    #[test]
    fn prose_has_none() {
        for line in [
            "A well-known man, e.g. a U.S. cook.",
            "Yes and/or no - maybe...",
            "a < b > c",
            "It's z.B. so -Yes",
        ] {
            assert_eq!(pieces_of(line), [""; 0], "{line}");
        }
    }

    #[test]
    fn own_patterns_come_first() {
        let line = "ask ACME Corp 7 times";
        let pieces =
            PieceFinder::new(Modes::both(Mode::Raw), &["ACME \\w+".into(), "x*".into()]).unwrap().find(line);
        assert_eq!(Vec::from_iter(pieces.into_iter().map(|piece| &line[piece.range])), ["ACME Corp", "7"]);
        assert!(
            PieceFinder::new(Modes::both(Mode::Raw), &["(".into()])
                .unwrap_err()
                .contains("no regular expression")
        );
    }
}
