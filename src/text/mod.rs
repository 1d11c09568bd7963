//! Files as lines, lines as tokens, tokens as numbers.
//!
//! Every text file is read through [`Reader`], so line ends, byte-order marks, gzip and bad encodings
//! are dealt with once.

mod appearance;
mod casing;
mod columns;
mod escape;
mod forms;
mod lines;
mod mode;
mod number;
mod pipeline;
mod span;
mod stream;
mod tokenizer;
mod vocabulary;
pub mod yaml;

pub use appearance::apparent_mode;
pub(crate) use appearance::mode_mismatch;
pub use columns::aligned;
pub(crate) use escape::Escape;
pub(crate) use forms::Guess;
pub(crate) use forms::WordForms;
pub(crate) use lines::{Block, make_parallel};
pub use lines::{Reader, check_same_length, read_lines, read_text};
pub use mode::{Mode, Modes, Side};
pub use number::parse_number;
pub(crate) use number::write_number;
pub use pipeline::{Pipeline, Truecaser};
pub use span::{Coverage, Span};
pub use stream::stream;
pub(crate) use tokenizer::JOINER;
pub use vocabulary::{Vocabulary, WordId};

/// The one token rule of models and k-best lists: ASCII white space separates, all else belongs to a token.
pub fn tokens(line: &str) -> std::str::SplitAsciiWhitespace<'_> {
    line.split_ascii_whitespace()
}

/// Tokens for people to read: without the marks by which raw text is glued together again.
pub(crate) fn legible(tokens: &str) -> String {
    let bare = |token| {
        Some(str::trim_matches(token, tokenizer::JOINER)).filter(|it| !it.is_empty()).unwrap_or(token)
    };
    self::tokens(tokens).map(bare).collect::<Vec<_>>().join(" ")
}

/// Splits a line of Moses' formats at each `|||` that stands as a token of its own.
pub fn fields(line: &str) -> impl Iterator<Item = &str> {
    let bytes = line.as_bytes();
    let is_gap = move |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    let mut bars = memchr::memchr_iter(b'|', bytes)
        .filter(move |&at| is_gap(at.wrapping_sub(1)) && bytes[at..].starts_with(b"|||") && is_gap(at + 3));
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let (start, end) = (next?, bars.next());
        next = end.map(|end| end + 3);
        Some(line[start..end.unwrap_or(line.len())].trim_ascii())
    })
}

/// Compiles a pattern that is written in the source, and so is known to be valid.
pub(crate) fn regex(pattern: &'static str) -> regex::Regex {
    regex::Regex::new(pattern).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lone_triple_bar_separates_fields() {
        let fields: Vec<_> = super::fields("a|||b | ||| ||||  |||\t||| x |||").collect();
        assert_eq!(fields, ["a|||b |", "||||", "", "x", ""]);
    }
}
