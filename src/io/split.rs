//! Splits a line of a model file or a k-best file into fields and tokens.

use std::str::SplitAsciiWhitespace;

use regex::Regex;

/// The token that separates the fields of a line in Moses' formats.
const SEPARATOR: &[u8] = b"|||";

/// Splits a line into tokens, by the rule that all models and k-best lists share: ASCII white space
/// separates tokens, and every other character belongs to one.
pub fn tokens(line: &str) -> SplitAsciiWhitespace<'_> {
    line.split_ascii_whitespace()
}

/// Splits a line of Moses' formats at each `|||` that stands as a token of its own, and trims the fields.
pub fn fields(line: &str) -> impl Iterator<Item = &str> {
    let bytes = line.as_bytes();
    // A position before the start or past the end of the line is a boundary too.
    let is_boundary = move |position: usize| bytes.get(position).is_none_or(u8::is_ascii_whitespace);
    let mut separators = memchr::memchr_iter(b'|', bytes).filter(move |&position| {
        is_boundary(position.wrapping_sub(1))
            && bytes[position..].starts_with(SEPARATOR)
            && is_boundary(position + SEPARATOR.len())
    });
    let mut next_start = Some(0);
    std::iter::from_fn(move || {
        let start = next_start?;
        let separator = separators.next();
        next_start = separator.map(|position| position + SEPARATOR.len());
        Some(line[start..separator.unwrap_or(line.len())].trim_ascii())
    })
}

/// Compiles a pattern that is written in the source, and so is known to be valid.
pub(crate) fn regex(pattern: &'static str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lone_triple_bar_separates_fields() {
        let fields: Vec<_> = super::fields("a|||b | ||| ||||  |||\t||| x |||").collect();
        assert_eq!(fields, ["a|||b |", "||||", "", "x", ""]);
    }
}
