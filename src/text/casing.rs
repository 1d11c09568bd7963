//! Truecasing (Lita et al. 2003, by unigram counts only): a word whose capitals come from its place in the line
//! gets the case that it usually has elsewhere. So `The` and `the` are one word, while `Berlin` keeps its capital.

use compact_str::CompactString;
use hashbrown::HashMap;

use super::letters::{Alphabet, Case};
use super::pieces::PieceKind;
use super::token::{Opening, Token, TokenKind, without_joiners};
use super::vocabulary::Vocabulary;
use crate::storage::{Array, stored_fields};

/// In a title, words of fewer letters than this may stay small.
const SHORTEST_TITLE_WORD: usize = 4;

/// What the two sides of a corpus show about capital letters.
#[derive(Clone, Debug, Default)]
pub(crate) struct Truecaser {
    pub(super) source: Casing,
    pub(super) target: Casing,
}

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

/// The counts from which a [`Casing`] is made.
#[derive(Default)]
pub(super) struct CaseCounts {
    /// How often each form stands where its case is its own. A small first word counts as known, but not as seen.
    forms: HashMap<CompactString, u32>,
    /// For each word in lower case, how many more small letters than capitals followed its full stop.
    small_after_stop: HashMap<String, i32>,
    small_openings: u64,
    capital_openings: u64,
}

/// The capitals of a line as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum LineCase {
    /// `Cannot open file`
    #[default]
    Plain,
    /// `Cannot Open File`
    Title,
    /// `CANNOT OPEN FILE`
    Upper,
}

impl LineCase {
    pub fn of(tokens: &[Token]) -> Self {
        let words = || tokens.iter().filter(|token| token.case != Case::None);
        let count = |case: Case| words().filter(|word| word.case == case).count();
        let is_capital_letter =
            |word: &Token| word.case == Case::Capitalized && word.form.chars().count() == 1;
        if count(Case::Upper) > 0 && words().all(|word| word.case == Case::Upper || is_capital_letter(word)) {
            return Self::Upper;
        }
        // A short sentence with two names is no title.
        let is_sentence = tokens.last().is_some_and(|last| is_stop(without_joiners(&last.form)));
        let may_stay_small = |word: &Token| !is_sentence && word.form.chars().count() < SHORTEST_TITLE_WORD;
        let is_title = words().all(|word| word.case != Case::Small || may_stay_small(word))
            && count(Case::Capitalized) > count(Case::Small).max(1);
        if is_title { Self::Title } else { Self::Plain }
    }
}

/// Goes through a line's tokens, and tells which of them open a sentence.
pub(super) struct OpeningFinder<'a> {
    casing: &'a Casing,
    pending: Option<Opening>,
    previous: &'a str,
}

impl<'a> OpeningFinder<'a> {
    pub fn new(casing: &'a Casing) -> Self {
        Self { casing, pending: Some(Opening::Line), previous: "" }
    }

    /// Takes the next token's form, without joiners, and says what it opens.
    pub fn next(&mut self, form: &'a str, kind: TokenKind) -> Option<Opening> {
        let previous = std::mem::replace(&mut self.previous, form);
        match kind {
            TokenKind::Protected(PieceKind::Break) => self.pending = Some(Opening::Line),
            TokenKind::Protected(PieceKind::Tag) | TokenKind::Space => {}
            TokenKind::Word | TokenKind::Protected(_) => return self.pending.take(),
            TokenKind::Mark if form == "…" || form == "." && previous == "." => {
                self.pending = Some(Opening::Ellipsis)
            }
            TokenKind::Mark if self.pending == Some(Opening::Line) => {}
            TokenKind::Mark if form == "." && self.is_abbreviation(previous) => self.pending = None,
            TokenKind::Mark if is_stop(form) => self.pending = Some(Opening::Stop),
            TokenKind::Mark if matches!(form, ":" | "：") => self.pending = Some(Opening::Colon),
            TokenKind::Mark if matches!(form, "," | ";") => self.pending = None,
            TokenKind::Mark => {}
        }
        None
    }

    /// A full stop after an initial or an ordinal number may end no sentence either.
    fn is_abbreviation(&self, word: &str) -> bool {
        let is_initial = word.chars().count() == 1 && Case::of(word) != Case::None;
        let is_number = word == PieceKind::Number.class_token() || word.starts_with(char::is_numeric);
        is_initial || is_number || self.casing.abbreviations.find(&word.to_lowercase()).is_some()
    }
}

/// Whether a mark ends a sentence.
pub(super) fn is_stop(mark: &str) -> bool {
    matches!(mark, "." | "!" | "?" | "。" | "！" | "？" | "।" | "؟" | "።" | "։" | "។")
}

impl CaseCounts {
    /// Counts the words of a line.
    pub fn add(&mut self, tokens: &mut [Token]) {
        Casing::default().find_openings(tokens);
        let line_case = LineCase::of(tokens);
        for (position, token) in tokens.iter().enumerate().filter(|(_, token)| token.case != Case::None) {
            let is_small = token.form.starts_with(char::is_lowercase);
            match token.opening {
                Some(Opening::Line) if is_small => self.small_openings += 1,
                Some(Opening::Line) => self.capital_openings += 1,
                Some(Opening::Stop)
                    if position >= 2 && without_joiners(&tokens[position - 1].form) == "." =>
                {
                    let word = tokens[position - 2].form.to_lowercase();
                    *self.small_after_stop.entry(word.into()).or_default() += if is_small { 1 } else { -1 };
                }
                _ => {}
            }
            let has_own_case = token.opening.is_none() && line_case == LineCase::Plain;
            if has_own_case || is_small {
                *self.forms.entry_ref(&token.form).or_default() += u32::from(token.opening.is_none());
            }
        }
    }

    pub fn merged(mut self, other: Self) -> Self {
        for (form, count) in other.forms {
            *self.forms.entry(form).or_default() += count;
        }
        for (word, lead) in other.small_after_stop {
            *self.small_after_stop.entry(word).or_default() += lead;
        }
        self.small_openings += other.small_openings;
        self.capital_openings += other.capital_openings;
        self
    }

    /// Every form that stood where its case is its own.
    pub fn known_forms(&self) -> Vocabulary {
        sorted(self.forms.keys().map(CompactString::as_str))
    }

    pub fn casing(&self, alphabet: Alphabet) -> Casing {
        let is_usually_small = |&(form, &count): &(&CompactString, &u32)| {
            form.starts_with(char::is_lowercase)
                && self.forms.get(alphabet.capitalize(form).as_str()).is_none_or(|&capital| capital <= count)
        };
        // A word that is only ever seen before a full stop and no word, as in `approx. 5`, shows nothing.
        let abbreviations = self.small_after_stop.iter().filter(|&(_, &lead)| lead >= 0);
        Casing {
            small_words: sorted(self.forms.iter().filter(is_usually_small).map(|(form, _)| form.as_str())),
            abbreviations: sorted(abbreviations.map(|(word, _)| word.as_str())),
            openings: vec![self.small_openings, self.capital_openings].into(),
        }
    }
}

impl Casing {
    /// Sets the `opening` of each token.
    pub fn find_openings(&self, tokens: &mut [Token]) {
        let mut finder = OpeningFinder::new(self);
        let openings =
            Vec::from_iter(tokens.iter().map(|token| finder.next(without_joiners(&token.form), token.kind)));
        for (token, opening) in tokens.iter_mut().zip(openings) {
            token.opening = opening;
        }
    }

    /// Whether a word in small letters usually stands so.
    pub fn is_usually_small(&self, word: &str) -> bool {
        self.small_words.find(word).is_some()
    }

    /// The share of the text's lines that begin with a capital, among those that begin with a letter.
    pub fn capital_share(&self) -> f64 {
        match *self.openings {
            [small, capital] if capital > 0 => capital as f64 / (small + capital) as f64,
            _ => 0.0,
        }
    }

    /// The form in which a word usually stands, if the word is known in any case.
    pub fn usual_form(
        &self,
        word: &str,
        alphabet: Alphabet,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Option<String> {
        let mut spellings = vec![alphabet.lower(word)];
        // In capitals, `ß` is written `SS`.
        if word.contains("SS") {
            spellings.extend(spellings[0].clone().rmatch_indices("ss").take(3).map(|(at, _)| {
                let mut spelling = alphabet.lower(word);
                spelling.replace_range(at..at + 2, "ß");
                spelling
            }));
        }
        spellings.into_iter().find_map(|small| {
            if self.is_usually_small(&small) {
                return Some(small);
            }
            let forms = [alphabet.capitalize(&small), word.to_owned(), alphabet.upper(&small), small];
            forms.into_iter().find(|form| is_known(form))
        })
    }
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> Vocabulary {
    let mut words = Vec::from_iter(words);
    words.sort_unstable();
    let mut vocabulary = Vocabulary::default();
    for word in words {
        vocabulary.intern(word);
    }
    vocabulary
}

stored_fields!(Casing: small_words, abbreviations, openings);
stored_fields!(Truecaser: source, target);
