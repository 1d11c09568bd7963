//! Cuts ordinary text into tokens in a way that can be undone, with no rules for any one language.
//!
//! A punctuation mark that is split off carries a joiner on each side where it touched its neighbour,
//! as in OpenNMT's tokeniser: `(a man's hat.)` becomes `(￭ a man ￭'￭ s hat ￭. ￭)`.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Says that there is no space on this side of a token.
pub(crate) const JOINER: char = '￭';
/// The token for a space between characters.
pub(super) const SPACE: &str = "▁";
/// The token for the character that [`SPACE`] is made of.
pub(super) const LITERAL_SPACE: &str = "▁▁";
/// The tokens around a word whose spelling is rewritten. They let a phrase apply at one end only.
pub(super) const BOUNDARIES: [&str; 2] = ["<w>", "</w>"];

/// Composes accents (NFC), and drops the invisible characters that editors and web pages leave behind.
fn normalize(line: &str) -> Cow<'_, str> {
    let is_noise = |c: char| {
        c.is_control() && !c.is_whitespace() || matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
    };
    if !line.contains(|c| is_noise(c) || c == JOINER) && is_nfc_quick(line.chars()) == IsNormalized::Yes {
        return line.into();
    }
    line.chars().filter(|&c| !is_noise(c)).map(|c| if c == JOINER { '■' } else { c }).nfc().collect()
}

/// Whether a token, or any text, starts with a word.
pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_word_character(c: char) -> bool {
    // The two zero-width joiners belong to the spelling of Persian and Indic words.
    c.is_alphanumeric() || !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}'))
}

/// The length in bytes of the word that `text` starts with. `3.14` and `1,000` are words.
fn word_length(text: &str) -> usize {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_in_number =
        |at: usize, c| matches!(c, '.' | ',') && is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
    let end = text.char_indices().find(|&(at, c)| !is_word_character(c) && !is_in_number(at, c));
    end.map_or(text.len(), |(at, _)| at)
}

/// The words and punctuation marks of a line, with spaces between them.
pub(super) fn split_words(line: &str) -> String {
    let mut out = String::with_capacity(line.len() + 16);
    for chunk in normalize(line).split_whitespace() {
        // Marks before the first word lean to the right, and all others to the left.
        let first_word = chunk.find(is_word_character).unwrap_or(0);
        let mut at = 0;
        while let Some(c) = chunk[at..].chars().next() {
            if is_word_character(c) {
                let word = &chunk[at..][..word_length(&chunk[at..])];
                out.push_str(word);
                at += word.len();
            } else {
                let end = at + c.len_utf8();
                out.extend((at > first_word).then_some(JOINER));
                out.push(c);
                out.extend((at < first_word || is_word(&chunk[end..])).then_some(JOINER));
                at = end;
            }
            out.push(' ');
        }
    }
    out.pop();
    out
}

/// The characters of a line, with spaces between them. For `spelling` they stand between
/// [`BOUNDARIES`]. Otherwise the other language has words, so a number stays whole and can be copied.
pub(super) fn split_characters(line: &str, spelling: bool) -> String {
    let line = normalize(line);
    let mut tokens = Vec::new();
    for chunk in line.split_whitespace() {
        tokens.extend((!tokens.is_empty()).then_some(SPACE));
        let mut rest = chunk;
        while let Some(c) = rest.chars().next() {
            let digits = if spelling { 0 } else { rest.bytes().take_while(u8::is_ascii_digit).count() };
            let token;
            (token, rest) = rest.split_at(digits.max(c.len_utf8()));
            tokens.push(if token == SPACE { LITERAL_SPACE } else { token });
        }
    }
    if spelling && !tokens.is_empty() {
        tokens.insert(0, BOUNDARIES[0]);
        tokens.push(BOUNDARIES[1]);
    }
    tokens.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_carries_the_joiners() {
        assert_eq!(split_words("(a man's hat.)"), "(￭ a man ￭'￭ s hat ￭. ￭)");
        assert_eq!(split_words("(\"1,000.5\", ok - 3.)"), "(￭ \"￭ 1,000.5 ￭\" ￭, ok - 3 ￭. ￭)");
        assert_eq!(split_words("हिन्दी भाषा।"), "हिन्दी भाषा ￭।");
    }

    #[test]
    fn spaces_and_accents_have_one_form() {
        assert_eq!(split_words(" Ba\u{308}r\u{a0}\u{3000}im\tWal\u{ad}d\u{2028}"), "Bär im Wald");
    }

    #[test]
    fn numbers_stay_whole_only_beside_words() {
        assert_eq!(split_characters("794年 a▁", false), "794 年 ▁ a ▁▁");
        assert_eq!(split_characters("79", true), "<w> 7 9 </w>");
        assert_eq!(split_characters(" ", true), "");
    }
}
