//! The way from a user's line to a model's tokens, and back.

use std::borrow::Cow;

use super::casing::Casing;
use super::tokenizer::{BOUNDARIES, JOINER, LITERAL_SPACE, SPACE, split_characters, split_words};
use super::{Mode, Modes, Side, WordForms};
use crate::io::tokens;
use crate::storage::stored_fields;

/// Prepares lines for a model and restores its output. The default, `tokenized`, changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    modes: Modes,
    truecaser: Truecaser,
    word_forms: Option<WordForms>,
}

/// The part of a [`Pipeline`] that is learned from the training text.
#[derive(Clone, Debug, Default)]
pub struct Truecaser {
    source: Casing,
    target: Casing,
}

impl Modes {
    /// The tokens of a line with single spaces between them, still in the line's own case.
    pub fn split(self, side: Side, line: &str) -> String {
        match self.of(side) {
            Mode::Raw => split_words(line),
            Mode::Tokenized => tokens(line).collect::<Vec<_>>().join(" "),
            Mode::Characters => split_characters(line, self.is_spelling()),
        }
    }
}

impl Truecaser {
    /// Learns from the source and target lines that [`Modes::split`] gave, on the sides that are raw.
    pub fn learn(modes: Modes, lines: [&[&str]; 2]) -> Self {
        let learn = |side| match modes.of(side) {
            Mode::Raw => Casing::learn(lines[side as usize].iter().copied()),
            _ => Casing::default(),
        };
        let (source, target) = rayon::join(|| learn(Side::Source), || learn(Side::Target));
        Self { source, target }
    }

    /// The tokens of a line that [`Modes::split`] gave, as the model knows them.
    pub fn apply<'a>(&self, side: Side, split: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        [&self.source, &self.target][side as usize].lower(tokens(split))
    }
}

impl Pipeline {
    /// Joins modes to what was learned under them.
    pub fn new(modes: Modes, truecaser: Truecaser) -> Self {
        Self { modes, truecaser, word_forms: None }
    }

    /// The same, with a way to read compounds and unseen source words.
    pub(crate) fn with_word_forms(self, word_forms: Option<WordForms>) -> Self {
        Self { word_forms, ..self }
    }

    /// The modes of the two languages.
    pub fn modes(&self) -> Modes {
        self.modes
    }

    /// A line as the model's tokens, with spaces between them.
    pub fn prepare<'a>(&self, side: Side, line: &'a str) -> Cow<'a, str> {
        let line: Cow<str> = match self.modes.of(side) {
            Mode::Tokenized => line.into(),
            _ => {
                self.truecaser.apply(side, &self.modes.split(side, line)).collect::<Vec<_>>().join(" ").into()
            }
        };
        match &self.word_forms {
            Some(forms) if side == Side::Source => {
                tokens(&line).flat_map(|word| forms.read(word)).collect::<Vec<_>>().join(" ").into()
            }
            _ => line,
        }
    }

    /// The text that a line of target tokens stands for. It may include source tokens that were copied.
    pub fn restore(&self, line: String) -> String {
        if self.modes == Modes::both(Mode::Tokenized) {
            return line;
        }
        let [has_joiners, has_spaces] = [Mode::Raw, Mode::Characters].map(|mode| self.modes.uses(mode));
        let mut out = String::with_capacity(line.len());
        let mut space_is_due = false;
        for token in self.truecaser.target.raise(tokens(&line)) {
            let mut text = &*token;
            if has_spaces && (text == SPACE || BOUNDARIES.contains(&text)) {
                space_is_due |= text == SPACE;
                continue;
            }
            let mut space_follows = self.modes.target != Mode::Characters;
            if has_joiners {
                if let Some(rest) = text.strip_prefix(JOINER) {
                    (text, space_is_due) = (rest, false);
                }
                if let Some(rest) = text.strip_suffix(JOINER) {
                    (text, space_follows) = (rest, false);
                }
            }
            if space_is_due && !out.is_empty() {
                out.push(' ');
            }
            out.push_str(if has_spaces && text == LITERAL_SPACE { SPACE } else { text });
            space_is_due = space_follows;
        }
        out
    }
}

stored_fields!(Truecaser: source, target);
