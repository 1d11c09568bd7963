//! The standard tokenisers for evaluation. Each makes a few passes over a line that insert spaces.

use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;

use unicode_properties::{GeneralCategoryGroup as Category, UnicodeGeneralCategory};

use super::signature::case_name;
use crate::error::unknown_name_message;

/// How a metric splits text into words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tokenizer {
    /// Splits at white space only.
    None,
    /// Also splits around ASCII punctuation, as NIST's mteval-v13a does.
    V13a,
    /// Also splits around Unicode punctuation and symbols, as mteval-v14 does.
    Intl,
    /// Also splits around ASCII punctuation and around each Chinese character.
    Zh,
    /// Splits the text into single characters.
    Char,
}

impl Tokenizer {
    /// The names that sacreBLEU uses, in the order of the variants.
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
        match Self::NAMES.into_iter().find(|&(known, _)| known == name) {
            Some((_, tokenizer)) => Ok(tokenizer),
            None => Err(unknown_name_message("tokeniser", name, Self::NAMES.map(|(known, _)| known))),
        }
    }
}

impl fmt::Display for Tokenizer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].0)
    }
}

/// What is done to a line before its words are compared.
#[derive(Clone, Copy)]
pub(super) struct Preprocessing {
    pub tokenizer: Tokenizer,
    pub lowercase: bool,
}

impl Preprocessing {
    /// Calls `read` with the preprocessed line, which the caller splits into [`words`].
    pub fn apply<R>(self, line: &str, read: impl FnOnce(&str) -> R) -> R {
        if self.tokenizer == Tokenizer::None && !self.lowercase {
            return read(line);
        }
        LineBuffer::edit(line.trim_end_matches(is_space), self.lowercase, |line| {
            match self.tokenizer {
                Tokenizer::None => &mut *line,
                Tokenizer::V13a => {
                    line.replace("<skipped>", "").unescape().pad().isolate_symbols().split_off_stops()
                }
                Tokenizer::Zh => line.trim_start().isolate(is_chinese).isolate_symbols().split_off_stops(),
                Tokenizer::Char => line.isolate(|_| true),
                Tokenizer::Intl => line
                    .split_off(|c| category(c) == Category::Punctuation, |c| category(c) == Category::Number)
                    .isolate(|c| category(c) == Category::Symbol),
            };
            read(&line.text)
        })
    }

    /// Describes the preprocessing as part of a signature.
    pub fn settings(self) -> String {
        format!("case:{}|tok:{}", case_name(self.lowercase), self.tokenizer)
    }
}

/// Tells whether sacreBLEU takes a character for white space. That includes more characters than those that
/// separate a model's tokens.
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

/// Tells whether sacreBLEU takes a character for Chinese. Its ranges include general punctuation and leave
/// out the supplementary planes.
fn is_chinese(c: char) -> bool {
    matches!(c as u32, 0x2001..=0x2a6d | 0x2e80..=0x2fdf | 0x2ff0..=0x303f | 0x3100..=0x312f | 0x31a0..=0x31ef
        | 0x3200..=0x4db5 | 0x4e00..=0x9fbb | 0xf900..=0xfa2d | 0xfa30..=0xfa6a | 0xfa70..=0xfad9
        | 0xfe10..=0xfe1f | 0xfe30..=0xfe4f | 0xff00..=0xffef)
}

/// A line that is being rewritten. Each pass reads `text` and writes `spare`, and then the two swap places.
#[derive(Default)]
pub(super) struct LineBuffer {
    pub text: String,
    spare: String,
}

impl LineBuffer {
    /// Copies `text` into the thread's buffer, in lower case if asked, and calls `edit` with the buffer.
    pub fn edit<R>(text: &str, lowercase: bool, edit: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static LINE: RefCell<LineBuffer> = RefCell::default());
        LINE.with_borrow_mut(|line| {
            text.clone_into(&mut line.text);
            if lowercase && text.is_ascii() {
                line.text.make_ascii_lowercase();
            } else if lowercase {
                line.text = text.to_lowercase();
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

    /// Turns four XML entities back into their characters.
    pub fn unescape(&mut self) -> &mut Self {
        self.replace("&quot;", "\"").replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    }

    /// Adds a space at each end.
    pub fn pad(&mut self) -> &mut Self {
        self.rewrite(|text, out| out.extend([" ", text, " "]))
    }

    fn trim_start(&mut self) -> &mut Self {
        self.rewrite(|text, out| out.push_str(text.trim_start_matches(is_space)))
    }

    /// Isolates the ASCII punctuation that is never part of a word or a number.
    pub fn isolate_symbols(&mut self) -> &mut Self {
        self.isolate(|c| c.is_ascii_punctuation() && !matches!(c, '\'' | ',' | '-' | '.'))
    }

    /// Splits off full stops and commas outside numbers, and a dash after a digit.
    pub fn split_off_stops(&mut self) -> &mut Self {
        self.split_off(|c| matches!(c, '.' | ','), |c| c.is_ascii_digit()).space_pairs(
            |a, b| b == '-' && a.is_ascii_digit(),
            "",
            " ",
        )
    }

    /// Puts spaces around each character for which `stands_alone` is true.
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

    /// Splits off a punctuation mark, unless digits stand on both sides of it.
    fn split_off(&mut self, is_mark: impl Fn(char) -> bool, is_digit: impl Fn(char) -> bool) -> &mut Self {
        self.space_pairs(|a, b| is_mark(b) && !is_digit(a), "", " ");
        self.space_pairs(|a, b| is_mark(a) && !is_digit(b), " ", "")
    }

    /// Turns each chosen pair of characters `ab` into `{before}a b{after}`. Like the matches of a regular
    /// expression, the pairs do not overlap, which makes a difference in `a..5`.
    fn space_pairs(
        &mut self,
        is_chosen: impl Fn(char, char) -> bool,
        before: &str,
        after: &str,
    ) -> &mut Self {
        self.rewrite(|text, out| {
            let mut copied = 0;
            let mut previous = None;
            for (at, b) in text.char_indices() {
                if let Some(a) = previous.replace(b).filter(|&a| is_chosen(a, b)) {
                    let start = at - a.len_utf8();
                    let end = at + b.len_utf8();
                    out.extend([&text[copied..start], before, &text[start..at], " ", &text[at..end], after]);
                    copied = end;
                    previous = None;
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
