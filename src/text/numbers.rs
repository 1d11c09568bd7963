//! How a corpus rewrites numbers, such as `3,5` as `3.5`. The digits' values never change.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::votes::{Rate, Votes};

/// A format is followed if it has this share of the votes, and at least two.
const MIN_FORMAT_SHARE: f64 = 0.75;
/// A number before some word is written out if that happened so often, and nearly always.
const MIN_WRITTEN_OUT: u32 = 5;

/// What the corpus does with numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct NumberFormats {
    /// For the shape of a source number, the format of its translation.
    formats: BTreeMap<String, Format>,
    /// Numbers, each with the token after it, that the corpus translates as words: `10 月` is `October`.
    written_out: BTreeSet<String>,
}

/// How a number is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Format {
    /// The digit 0 of its script.
    zero: char,
    /// Its characters other than digits, in order.
    separators: String,
}

/// The counts from which [`NumberFormats`] are made.
#[derive(Default)]
pub(super) struct NumberCounts {
    formats: BTreeMap<String, Votes<Format>>,
    written_out: BTreeMap<String, Rate>,
}

impl NumberFormats {
    /// A source number as the target language writes it.
    pub fn rewrite(&self, number: &str) -> Option<String> {
        let format = self.formats.get(&shape(number))?;
        let mut separators = format.separators.chars();
        let rewrite = |c: char| match digit_value(c) {
            Some(value) => char::from_u32(format.zero as u32 + value),
            None => separators.next(),
        };
        number.chars().map(rewrite).collect()
    }

    pub fn is_written_out(&self, number: &str, next_form: &str) -> bool {
        !self.written_out.is_empty() && self.written_out.contains(&format!("{number} {next_form}"))
    }
}

impl NumberCounts {
    /// Counts a source number, given the form that follows it and the numbers of the translation.
    pub fn add(&mut self, number: &str, next_form: &str, target_numbers: &[&str]) {
        let translation = target_numbers.iter().find(|target| have_same_digits(number, target));
        self.written_out.entry(format!("{number} {next_form}")).or_default().add(translation.is_none());
        if let Some(translation) = translation.filter(|target| pattern(target).eq(pattern(number))) {
            self.formats.entry(shape(number)).or_default().add(Format::of(translation));
        }
    }

    pub fn finish(self) -> NumberFormats {
        let formats = self
            .formats
            .into_iter()
            .filter_map(|(shape, votes)| Some((shape, votes.winner(2, MIN_FORMAT_SHARE)?)));
        let written_out = self
            .written_out
            .into_iter()
            .filter(|(_, rate)| rate.yes >= MIN_WRITTEN_OUT && rate.share() >= 0.9);
        NumberFormats { formats: formats.collect(), written_out: written_out.map(|(key, _)| key).collect() }
    }
}

impl Format {
    fn of(number: &str) -> Self {
        let zero = number.chars().find_map(|c| char::from_u32(c as u32 - digit_value(c)?));
        Self {
            zero: zero.unwrap_or('0'),
            separators: number.chars().filter(|&c| digit_value(c).is_none()).collect(),
        }
    }
}

/// Numbers of one shape are rewritten alike. `1,500` may be a thousand and a half, and `1,5` cannot.
fn shape(number: &str) -> String {
    let Format { zero, separators } = Format::of(number);
    let mut groups = number.split(|c| digit_value(c).is_none()).skip(1);
    let has_thousands = groups.next().is_some_and(|group| group.chars().count() == 3);
    format!("{zero}{separators}{}", if has_thousands { "000" } else { "" })
}

/// Which characters of a number are digits.
fn pattern(number: &str) -> impl Iterator<Item = bool> {
    number.chars().map(|c| digit_value(c).is_some())
}

/// Whether two texts are numbers with the same digits, in any script and with any separators.
pub(super) fn have_same_digits(a: &str, b: &str) -> bool {
    let is_number = |text: &str| text.contains(char::is_numeric) && !text.contains(char::is_alphabetic);
    is_number(a) && is_number(b) && a.chars().filter_map(digit_value).eq(b.chars().filter_map(digit_value))
}

/// The value of a decimal digit of any script. Unicode keeps each script's digits in a row, from 0 to 9.
fn digit_value(c: char) -> Option<u32> {
    use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
    let is_digit = |c: &char| c.general_category() == GeneralCategory::DecimalNumber;
    if c.is_ascii() {
        return c.to_digit(10);
    }
    let run = ('\0'..=c).rev().take_while(is_digit).count() as u32;
    Some(run.checked_sub(1)? % 10)
}
