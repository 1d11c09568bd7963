//! Splits a line of a model file or a k-best file into fields and tokens.

/// The one token rule of models and k-best lists: ASCII white space separates, all else belongs to a token.
pub fn tokens(line: &str) -> std::str::SplitAsciiWhitespace<'_> {
    line.split_ascii_whitespace()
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
