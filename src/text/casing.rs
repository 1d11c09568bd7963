//! Truecasing (Lita et al. 2003, by unigram counts): a sentence's first word gets the case that it
//! usually has elsewhere, so that `The` and `the` are one word while `Berlin` keeps its capital.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::Vocabulary;
use super::tokenizer::{JOINER, is_word};
use crate::io::tokens;
use crate::storage::{Array, stored_fields};

/// What a text shows about the capital letters of its language.
#[derive(Clone, Debug, Default)]
pub(super) struct Casing {
    /// The words that usually begin with a small letter.
    small_words: Vocabulary,
    /// The words, in lower case, whose full stop is usually followed by a small letter.
    abbreviations: Vocabulary,
    /// How many lines begin with a small letter, and how many with a capital.
    openings: Array<u64>,
}

/// Where a token stands in its sentence.
#[derive(Clone, Copy)]
enum Position<'a> {
    Inside,
    /// It is the first word of the line.
    First,
    /// It is the first word after this one and a full stop, or a like mark.
    After(&'a str),
}

impl Casing {
    /// Learns from tokenised lines.
    pub fn learn<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut inside: HashMap<&str, u32> = HashMap::new();
        let mut after_stop: HashMap<String, [u32; 2]> = HashMap::new();
        let mut openings = vec![0; 2];
        for (token, position) in lines.flat_map(|line| positions(tokens(line))) {
            let is_capital = token.starts_with(char::is_uppercase);
            if !is_capital && !token.starts_with(char::is_lowercase) {
                continue;
            }
            match position {
                Position::Inside => *inside.entry(token).or_default() += 1,
                Position::First => openings[usize::from(is_capital)] += 1,
                Position::After(word) => {
                    after_stop.entry(word.to_lowercase()).or_default()[usize::from(is_capital)] += 1
                }
            }
        }
        let is_small = |word: &str, count| {
            word.starts_with(char::is_lowercase)
                && inside.get(&*with_initial(word, char::to_uppercase)).is_none_or(|capital| capital <= count)
        };
        let small_words = inside.iter().filter(|(word, count)| is_small(word, count));
        let abbreviations = after_stop.iter().filter(|(_, [small, capital])| small >= capital);
        Self {
            small_words: sorted(small_words.map(|(&word, _)| word)),
            abbreviations: sorted(abbreviations.map(|(word, _)| word.as_str())),
            openings: openings.into(),
        }
    }

    /// Takes the capital from each word that has it only because it opens a sentence.
    pub fn lower<'a>(&self, tokens: impl Iterator<Item = &'a str>) -> impl Iterator<Item = Cow<'a, str>> {
        self.change_openers(tokens, |word| {
            Some(with_initial(word, char::to_lowercase))
                .filter(|small| self.small_words.find(small).is_some())
        })
    }

    /// Gives a capital to each word that opens a sentence, if the text did so. `iPod` stays as it is.
    pub fn raise<'a>(&self, tokens: impl Iterator<Item = &'a str>) -> impl Iterator<Item = Cow<'a, str>> {
        let is_custom = matches!(*self.openings, [small, capital] if capital > small);
        self.change_openers(tokens, move |word| {
            (is_custom && !word.contains(char::is_uppercase)).then(|| with_initial(word, char::to_uppercase))
        })
    }

    fn change_openers<'a>(
        &self,
        tokens: impl Iterator<Item = &'a str>,
        change: impl Fn(&'a str) -> Option<Cow<'a, str>>,
    ) -> impl Iterator<Item = Cow<'a, str>> {
        positions(tokens).map(move |(token, position)| {
            let opens = match position {
                Position::Inside => false,
                Position::First => true,
                Position::After(word) => self.abbreviations.find(&word.to_lowercase()).is_none(),
            };
            opens.then(|| change(token)).flatten().unwrap_or(token.into())
        })
    }
}

fn positions<'a>(tokens: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (&'a str, Position<'a>)> {
    let (mut next, mut previous) = (Position::First, "");
    tokens.map(move |token| {
        let before = std::mem::replace(&mut previous, token);
        if is_word(token) {
            return (token, std::mem::replace(&mut next, Position::Inside));
        }
        // A stop after an initial or a number, or inside quotes, may end no sentence: case is kept there.
        match (token.strip_prefix(JOINER), next) {
            (None, _) | (_, Position::First) => {}
            (Some("." | "!" | "?"), _) if before.chars().filter(|c| c.is_alphabetic()).count() > 1 => {
                next = Position::After(before)
            }
            _ => next = Position::Inside,
        }
        (token, Position::Inside)
    })
}

/// The word with its first letter changed, unless that would make two letters of it, as with `ß`.
pub(super) fn with_initial<I: ExactSizeIterator<Item = char>>(
    word: &str,
    change: fn(char) -> I,
) -> Cow<'_, str> {
    let mut letters = word.chars();
    match letters.next().map(change) {
        Some(initial) if initial.len() == 1 => initial.chain(letters).collect(),
        _ => word.into(),
    }
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> Vocabulary {
    let (mut words, mut vocabulary) = (words.collect::<Vec<_>>(), Vocabulary::default());
    words.sort_unstable();
    words.iter().for_each(|word| _ = vocabulary.intern(word));
    vocabulary
}

stored_fields!(Casing: small_words, abbreviations, openings);
