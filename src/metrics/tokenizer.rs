//! The standard tokenisers of evaluation. Each is a few passes that put spaces into a line.

use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;

use unicode_properties::{GeneralCategoryGroup as Category, UnicodeGeneralCategory};

use crate::error::unknown;

/// How a metric splits text into words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tokenizer {
    /// At white space only.
    None,
    /// Also around ASCII punctuation, as NIST's mteval-v13a.
    V13a,
    /// Also around Unicode punctuation and symbols, as mteval-v14.
    Intl,
    /// Also around ASCII punctuation and each Chinese character.
    Zh,
    /// Into characters.
    Char,
}

impl Tokenizer {
    const NAMES: [(&str, Self); 5] = [
        ("none", Self::None),
        ("13a", Self::V13a),
        ("intl", Self::Intl),
        ("zh", Self::Zh),
        ("char", Self::Char),
    ];
}

impl FromStr for Tokenizer {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.into_iter().find(|&(known, _)| known == name);
        found.map(|(_, it)| it).ok_or_else(|| unknown("tokeniser", name, Self::NAMES.map(|(known, _)| known)))
    }
}

impl fmt::Display for Tokenizer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].0)
    }
}

/// What is done to a line before its words are compared.
#[derive(Clone, Copy)]
pub(super) struct Preparation {
    pub tokenizer: Tokenizer,
    pub lowercase: bool,
}

impl Preparation {
    /// Shows `read` the prepared line, which is yet to be split into [`words`].
    pub fn apply<R>(self, line: &str, read: impl FnOnce(&str) -> R) -> R {
        if self.tokenizer == Tokenizer::None && !self.lowercase {
            return read(line);
        }
        Line::edit(line.trim_end_matches(is_space), self.lowercase, |line| {
            match self.tokenizer {
                Tokenizer::None => &mut *line,
                Tokenizer::V13a => line.replace("<skipped>", "").unescape().pad().symbols().stops(),
                Tokenizer::Zh => line.trim_start().isolate(is_chinese).symbols().stops(),
                Tokenizer::Char => line.isolate(|_| true),
                Tokenizer::Intl => line
                    .split_off(|c| category(c) == Category::Punctuation, |c| category(c) == Category::Number)
                    .isolate(|c| category(c) == Category::Symbol),
            };
            read(&line.text)
        })
    }

    /// The part of a signature that tells this.
    pub fn settings(self) -> String {
        format!("case:{}|tok:{}", case_name(self.lowercase), self.tokenizer)
    }
}

pub(super) fn case_name(lowercase: bool) -> &'static str {
    if lowercase { "lc" } else { "mixed" }
}

/// White space as sacreBLEU sees it, which is more than separates a model's tokens.
#[inline]
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

#[inline]
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_space).filter(|word| !word.is_empty())
}

fn category(c: char) -> Category {
    if c.is_ascii_alphabetic() { Category::Letter } else { c.general_category_group() }
}

/// sacreBLEU's set, which takes in general punctuation and leaves out the supplementary planes.
fn is_chinese(c: char) -> bool {
    matches!(c as u32, 0x2001..=0x2a6d | 0x2e80..=0x2fdf | 0x2ff0..=0x303f | 0x3100..=0x312f | 0x31a0..=0x31ef
        | 0x3200..=0x4db5 | 0x4e00..=0x9fbb | 0xf900..=0xfa2d | 0xfa30..=0xfa6a | 0xfa70..=0xfad9
        | 0xfe10..=0xfe1f | 0xfe30..=0xfe4f | 0xff00..=0xffef)
}

/// A line being rewritten, in two buffers that its thread reuses.
#[derive(Default)]
pub(super) struct Line {
    pub text: String,
    spare: String,
}

impl Line {
    pub fn edit<R>(text: &str, lowercase: bool, edit: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LINE: RefCell<Line> = RefCell::default());
        LINE.with_borrow_mut(|line| {
            text.clone_into(&mut line.text);
            match (lowercase, text.is_ascii()) {
                (true, true) => line.text.make_ascii_lowercase(),
                (true, false) => line.text = text.to_lowercase(),
                (false, _) => {}
            }
            edit(line)
        })
    }

    pub fn replace(&mut self, from: &str, to: &str) -> &mut Self {
        if self.text.contains(from) {
            self.text = self.text.replace(from, to);
        }
        self
    }

    pub fn unescape(&mut self) -> &mut Self {
        self.replace("&quot;", "\"").replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    }

    pub fn pad(&mut self) -> &mut Self {
        self.rewrite(|text, out| out.extend([" ", text, " "]))
    }

    fn trim_start(&mut self) -> &mut Self {
        self.rewrite(|text, out| out.push_str(text.trim_start_matches(is_space)))
    }

    /// Isolates the ASCII punctuation that is never part of a word or a number.
    pub fn symbols(&mut self) -> &mut Self {
        self.isolate(|c| c.is_ascii_punctuation() && !matches!(c, '\'' | ',' | '-' | '.'))
    }

    /// Splits off full stops and commas outside numbers, and a dash after a digit.
    pub fn stops(&mut self) -> &mut Self {
        self.split_off(|c| matches!(c, '.' | ','), |c| c.is_ascii_digit()).space_pairs(
            |a, b| b == '-' && a.is_ascii_digit(),
            "",
            " ",
        )
    }

    pub fn isolate(&mut self, stands_alone: impl Fn(char) -> bool) -> &mut Self {
        self.rewrite(|text, out| {
            let mut copied = 0;
            for (at, found) in text.match_indices(&stands_alone) {
                out.extend([&text[copied..at], " ", found, " "]);
                copied = at + found.len();
            }
            out.push_str(&text[copied..]);
        })
    }

    /// Splits off a mark unless digits stand on both sides of it.
    fn split_off(&mut self, is_mark: impl Fn(char) -> bool, is_digit: impl Fn(char) -> bool) -> &mut Self {
        self.space_pairs(|a, b| is_mark(b) && !is_digit(a), "", " ");
        self.space_pairs(|a, b| is_mark(a) && !is_digit(b), " ", "")
    }

    /// Turns each chosen pair `ab` into `{before}a b{after}`. Pairs do not overlap, which shows in `a..5`.
    fn space_pairs(&mut self, chosen: impl Fn(char, char) -> bool, before: &str, after: &str) -> &mut Self {
        self.rewrite(|text, out| {
            let (mut copied, mut previous) = (0, None);
            for (at, b) in text.char_indices() {
                if let Some(a) = previous.replace(b).filter(|&a| chosen(a, b)) {
                    let (start, end) = (at - a.len_utf8(), at + b.len_utf8());
                    out.extend([&text[copied..start], before, &text[start..at], " ", &text[at..end], after]);
                    (copied, previous) = (end, None);
                }
            }
            out.push_str(&text[copied..]);
        })
    }

    fn rewrite(&mut self, pass: impl FnOnce(&str, &mut String)) -> &mut Self {
        self.spare.clear();
        pass(&self.text, &mut self.spare);
        std::mem::swap(&mut self.text, &mut self.spare);
        self
    }
}
