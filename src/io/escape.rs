//! Protects tokens of users' text that have a special meaning in a file format.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, percent_decode_str, utf8_percent_encode};

/// The characters that are percent-encoded in a token that needs escaping.
const ENCODED: &AsciiSet = &AsciiSet::EMPTY.add(b'%').add(b'|').add(b'[').add(b']').add(b'<').add(b'>');

/// Percent-encodes the few tokens that would break a file format, and leaves all others as they are.
///
/// A token that looks like the encoding of such a token is encoded too, which makes this reversible:
/// `|||` is written `%7C%7C%7C`, that is written `%257C%257C%257C`, and `50%` stays `50%`.
#[derive(Clone, Copy)]
pub struct Escape {
    breaks_format: fn(&str) -> bool,
}

impl Escape {
    /// The escaping for k-best lists, where `|||` separates fields.
    pub const K_BEST: Self = Self { breaks_format: |token| token.contains("|||") };

    /// The escaping for ARPA files and for the words of a language model, which reserves a few words.
    pub const ARPA: Self =
        Self { breaks_format: |token| matches!(token, "<s>" | "</s>" | "<unk>" | "<UNK>") };

    /// The escaping for OpenFst's labels, where `<eps>` is the empty label.
    pub const FST: Self = Self { breaks_format: |token| token == "<eps>" };

    /// The escaping for phrase tables, where Moses reads `|` as a factor and `[X]` as a non-terminal.
    pub const TABLE: Self =
        Self { breaks_format: |token| token.contains('|') || token.starts_with('[') && token.ends_with(']') };

    /// Returns the token as it is written to the file.
    pub fn apply(self, token: &str) -> Cow<'_, str> {
        if self.is_needed(token) { encode(token).into() } else { token.into() }
    }

    /// Returns the original of a token that [`apply`](Self::apply) has written.
    #[inline]
    pub fn undo(self, written: &str) -> Cow<'_, str> {
        match decode(written) {
            Some(token) if self.is_needed(&token) => Cow::Owned(token),
            _ => Cow::Borrowed(written),
        }
    }

    /// Whether the token breaks the format, either as it is or after being decoded any number of times.
    fn is_needed(self, token: &str) -> bool {
        if (self.breaks_format)(token) {
            return true;
        }
        let mut decodings = std::iter::successors(decode(token), |decoded| decode(decoded));
        decodings.any(|decoded| (self.breaks_format)(&decoded))
    }
}

fn encode(token: &str) -> String {
    utf8_percent_encode(token, ENCODED).to_string()
}

/// Returns the token whose encoding is `written`, if there is one and it differs from `written`.
#[inline]
fn decode(written: &str) -> Option<String> {
    if !written.bytes().any(|byte| byte == b'%') {
        return None;
    }
    let token = percent_decode_str(written).decode_utf8().ok()?;
    (encode(&token) == written).then(|| token.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_reads_back() {
        let awkward =
            ["|", "a|b", "|||", "%7C%7C%7C", "%257C", "%7c", "[X]", "[ü]", "<s>", "%3Cs%3E", "%", "%25"];
        for escape in [Escape::K_BEST, Escape::ARPA, Escape::TABLE] {
            for token in awkward {
                let written = escape.apply(token);
                assert!(!(escape.breaks_format)(&written), "{written}");
                assert_eq!(escape.undo(&written), token);
            }
            for harmless in ["&#124;", "&apos;s", "50%", "(((", "<b>", "a%20b"] {
                assert_eq!(escape.apply(harmless), harmless);
            }
        }
    }
}
