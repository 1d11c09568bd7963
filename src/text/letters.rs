//! Letters and their case.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Parts words without showing a space, as in Khmer.
pub(super) const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// Which letters of a word are capitals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Case {
    /// It has no letter that has a case: `東京`, `42`, `?`.
    #[default]
    None,
    /// `house`
    Small,
    /// `House`, and a single capital such as `I`.
    Capitalized,
    /// `HOUSE`
    Upper,
    /// `iPod`
    Mixed,
}

impl Case {
    /// The case of a word.
    pub fn of(word: &str) -> Self {
        let mut letters = word.chars().filter(|&c| has_case(c));
        let Some(first) = letters.next() else { return Self::None };
        let (mut has_capital, mut has_small) = (false, false);
        for letter in letters {
            has_capital |= letter.is_uppercase();
            has_small |= letter.is_lowercase();
        }
        match (first.is_uppercase(), has_capital, has_small) {
            (false, false, _) => Self::Small,
            (true, false, _) => Self::Capitalized,
            (true, true, false) => Self::Upper,
            _ => Self::Mixed,
        }
    }
}

/// How one language's small letters and capitals pair up.
///
/// Unicode leaves one pair to the language: the capital of `i` is `İ` where `I` belongs to `ı`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Alphabet {
    has_dotted_capital_i: bool,
}

impl Alphabet {
    /// The alphabet that these words show.
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let (mut all, mut dotted, mut plain, mut dotless) = (0, 0, 0, 0);
        for word in words {
            all += 1;
            dotted += usize::from(word.starts_with('İ'));
            plain += usize::from(word.starts_with('I'));
            dotless += usize::from(word.contains('ı'));
        }
        // A few foreign names prove nothing.
        Self { has_dotted_capital_i: dotted > plain || 50 * dotless > all }
    }

    /// The word in small letters.
    pub fn lower(self, word: &str) -> String {
        if self.has_dotted_capital_i {
            word.replace('İ', "i").replace('I', "ı").to_lowercase()
        } else {
            word.to_lowercase()
        }
    }

    /// The word in capitals.
    pub fn upper(self, word: &str) -> String {
        if self.has_dotted_capital_i { word.replace('i', "İ").to_uppercase() } else { word.to_uppercase() }
    }

    /// The word with a capital as its first letter, unless that would make two letters of one, as with `ß`.
    pub fn capitalize(self, word: &str) -> String {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        let capital = self.upper(first);
        if capital.chars().count() == 1 { capital + rest } else { word.to_owned() }
    }

    /// The word in another case. `None` and `Mixed` leave it as it is.
    pub fn recase(self, word: &str, case: Case) -> String {
        match case {
            Case::Small => self.lower(word),
            Case::Capitalized => self.capitalize(&self.lower(word)),
            Case::Upper => self.upper(word),
            Case::None | Case::Mixed => word.to_owned(),
        }
    }
}

/// Whether a character is a small letter or a capital.
pub(super) fn has_case(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// Whether a character can be part of a word.
pub(super) fn is_word_character(c: char) -> bool {
    // The two zero-width joiners belong to the spelling of Persian and Indic words.
    c.is_alphanumeric() || !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}'))
}

/// Whether a character belongs to a word of a script that always puts spaces between its words.
pub(super) fn needs_spaces(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() && has_case(c)
}

/// Whether a character parts words.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == ZERO_WIDTH_SPACE
}

/// Whether a character is one of the invisible ones that editors and web pages leave behind.
pub(super) fn is_noise(c: char) -> bool {
    c.is_control() && !c.is_whitespace() || matches!(c, '\u{ad}' | '\u{2060}' | '\u{feff}')
}

/// Composes accents (Unicode's form NFC), and drops invisible noise.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    let is_clean =
        !text.contains(is_noise) && (text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes);
    if is_clean { text.into() } else { text.chars().filter(|&c| !is_noise(c)).nfc().collect() }
}
