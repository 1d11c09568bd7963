//! The typography of a corpus: what it does with capitals, quotation marks, spaces and numbers, given the source.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::casing::{LineCase, Truecaser};
use super::layout::Layout;
use super::letters::Case;
use super::marks::APOSTROPHES;
use super::mode::{Mode, Modes, Side};
use super::numbers::{NumberCounts, NumberFormats};
use super::pieces::PieceKind;
use super::sentence::Sentence;
use super::style::{Example, StyleChooser};
use super::token::{OPEN_QUOTE, Opening, Token, TokenKind, without_joiners};
use super::votes::{Rate, Votes};

/// Marks that some languages announce at the start of the sentence, each with the mark that announces it.
pub(super) const INVERTED_MARKS: [(&str, &str); 2] = [("?", "¿"), ("!", "¡")];
const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2009}'];

/// What a corpus does beyond choosing words. The default knows nothing, and then the input is followed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Conventions {
    /// Whether a word that is usually small gets a capital at an opening, by how the source opens there.
    capitals: BTreeMap<Opening, BTreeMap<SourceOpening, Rate>>,
    /// Whether a source in title case is translated in title case.
    pub keeps_titles: Rate,
    /// Whether a source in capitals is translated in capitals.
    pub keeps_upper_case: Rate,
    /// Whether a source word with a capital inside a sentence is copied, as a name is.
    pub capitalized_words_are_names: Rate,
    /// The same for a source word all in capitals.
    pub upper_words_are_names: Rate,
    pub quotes: StyleChooser<QuoteStyle>,
    pub apostrophes: StyleChooser<String>,
    /// The no-break space that stands before a mark, if a space does.
    pub spaces_before: BTreeMap<String, char>,
    /// Whether each of the [`INVERTED_MARKS`] is used.
    pub inverted_marks: [Rate; 2],
    pub numbers: NumberFormats,
}

/// A pair of quotation marks, with any spaces that stand inside them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct QuoteStyle {
    pub open: String,
    pub close: String,
}

/// The case of a source sentence's first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SourceOpening {
    /// It has a capital only because it comes first.
    Raised,
    /// It has a capital of its own, as a name does.
    Capital,
    Small,
    /// It has no case, or the source's case tells nothing.
    Caseless,
}

impl SourceOpening {
    pub fn of(token: &Token, modes: Modes) -> Self {
        match token.case {
            _ if modes.source != Mode::Raw => Self::Caseless,
            Case::None | Case::Mixed => Self::Caseless,
            Case::Small => Self::Small,
            _ if token.is_recased => Self::Raised,
            _ => Self::Capital,
        }
    }
}

impl QuoteStyle {
    /// The style of the pair that the token at `position` opens.
    pub fn of(sentence: &Sentence, position: usize) -> Option<Self> {
        let partner = sentence.tokens[position].partner.filter(|&partner| partner > position)?;
        Some(Self {
            open: format!("{}{}", sentence.text_of(position), sentence.space_before(position + 1)),
            close: format!("{}{}", sentence.space_before(partner), sentence.text_of(partner)),
        })
    }
}

impl Conventions {
    /// Whether the corpus gives a capital at this opening after such a source, if it shows that.
    pub fn raises(&self, opening: Opening, source: SourceOpening) -> Option<bool> {
        let by_source = self.capitals.get(&opening)?;
        let rate = by_source.get(&source)?;
        // A few lines that someone typed carelessly are no reason to go against the input.
        if source == SourceOpening::Small && rate.yes + rate.no < 20 { None } else { rate.is_usual() }
    }
}

/// Learns [`Conventions`] from one sentence pair after another.
pub(super) struct ConventionCounter<'a> {
    modes: Modes,
    layout: &'a Layout,
    truecaser: &'a Truecaser,
    conventions: Conventions,
    /// The source words with capitals that have been counted. Each counts once.
    counted_words: HashSet<String>,
    quotes: Vec<Example<QuoteStyle>>,
    apostrophes: Vec<Example<String>>,
    spaces_before: BTreeMap<String, Votes<char>>,
    numbers: NumberCounts,
}

impl<'a> ConventionCounter<'a> {
    pub fn new(modes: Modes, layout: &'a Layout, truecaser: &'a Truecaser) -> Self {
        Self {
            modes,
            layout,
            truecaser,
            conventions: Conventions::default(),
            counted_words: HashSet::new(),
            quotes: Vec::new(),
            apostrophes: Vec::new(),
            spaces_before: BTreeMap::new(),
            numbers: NumberCounts::default(),
        }
    }

    /// Counts a pair. Both sides are truecased.
    pub fn add(&mut self, source: &Sentence, target: &Sentence) {
        self.count_capitals(source, target);
        self.count_names(source, target);
        self.count_quotes(source, target);
        self.count_marks(source, target);
        self.count_numbers(source, target);
    }

    fn count_capitals(&mut self, source: &Sentence, target: &Sentence) {
        let alphabet = self.layout.script(Side::Target).alphabet;
        let shows_case = |token: &&Token| {
            token.case != Case::None && self.truecaser.target.is_usually_small(&alphabet.lower(&token.form))
        };
        for opening in [Opening::Line, Opening::Stop, Opening::Colon, Opening::Ellipsis] {
            let opens = |token: &&Token| token.opening == Some(opening);
            let translation = target.tokens.iter().find(opens).filter(shows_case);
            if let (Some(original), Some(translation)) = (source.tokens.iter().find(opens), translation) {
                let by_source = self.conventions.capitals.entry(opening).or_default();
                by_source
                    .entry(SourceOpening::of(original, self.modes))
                    .or_default()
                    .add(translation.case != Case::Small);
            }
        }
        let has_raised_word = source.tokens.iter().any(|token| token.is_recased && token.opening.is_none());
        let mut inner_words = target.tokens.iter().filter(|token| token.opening.is_none()).filter(shows_case);
        match (source.line_case, inner_words.next_back()) {
            (LineCase::Title, Some(word)) if has_raised_word => {
                self.conventions.keeps_titles.add(word.case != Case::Small)
            }
            (LineCase::Upper, Some(word)) if has_raised_word => {
                self.conventions.keeps_upper_case.add(word.case == Case::Upper)
            }
            _ => {}
        }
    }

    fn count_names(&mut self, source: &Sentence, target: &Sentence) {
        for token in source
            .tokens
            .iter()
            .filter(|token| token.opening.is_none() && source.line_case == LineCase::Plain)
        {
            let rate = match token.case {
                Case::Capitalized => &mut self.conventions.capitalized_words_are_names,
                Case::Upper => &mut self.conventions.upper_words_are_names,
                _ => continue,
            };
            if self.counted_words.insert(token.form.to_string()) {
                rate.add(target.line.contains(token.form.as_str()));
            }
        }
    }

    fn count_quotes(&mut self, source: &Sentence, target: &Sentence) {
        let openers = |sentence: &Sentence| {
            Vec::from_iter(
                (0..sentence.tokens.len())
                    .filter(|&at| without_joiners(&sentence.tokens[at].form) == OPEN_QUOTE),
            )
        };
        let (originals, translations) = (openers(source), openers(target));
        for (index, style) in
            translations.iter().filter_map(|&position| QuoteStyle::of(target, position)).enumerate()
        {
            let original = originals.get(index).filter(|_| originals.len() == translations.len());
            let source_mark = original.map(|&position| source.text_of(position)).unwrap_or_default();
            self.quotes.push(Example::new(source, &source_mark, style));
        }
    }

    fn count_marks(&mut self, source: &Sentence, target: &Sentence) {
        let is_apostrophe = |token: &Token| without_joiners(&token.form) == APOSTROPHES[0];
        if let Some(position) = target.tokens.iter().position(is_apostrophe) {
            self.apostrophes.push(Example::new(source, "", target.text_of(position).into()));
        }
        for (position, token) in
            target.tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Mark)
        {
            let mark = without_joiners(&token.form);
            if let Some(space) = target.space_before(position).chars().next().filter(|_| position > 0) {
                self.spaces_before.entry(mark.into()).or_default().add(space);
            }
        }
        for ((mark, inverted), rate) in INVERTED_MARKS.into_iter().zip(&mut self.conventions.inverted_marks) {
            if target.line.contains(mark) {
                rate.add(target.line.contains(inverted));
            }
        }
    }

    fn count_numbers(&mut self, source: &Sentence, target: &Sentence) {
        let is_number = |token: &Token| token.piece() == Some(PieceKind::Number);
        let numbers = target.tokens.iter().filter(|token| is_number(token));
        let target_numbers = Vec::from_iter(numbers.map(|token| &target.line[token.range.clone()]));
        for (position, token) in source.tokens.iter().enumerate().filter(|(_, token)| is_number(token)) {
            let next_form = source.tokens.get(position + 1).map_or("", |next| &next.form);
            self.numbers.add(&source.line[token.range.clone()], next_form, &target_numbers);
        }
    }

    pub fn finish(self) -> Conventions {
        let spaces =
            self.spaces_before.into_iter().filter_map(|(mark, votes)| Some((mark, votes.winner(1, 0.0)?)));
        Conventions {
            quotes: StyleChooser::learn(self.quotes),
            apostrophes: StyleChooser::learn(self.apostrophes),
            spaces_before: spaces.filter(|(_, space)| NO_BREAK_SPACES.contains(space)).collect(),
            numbers: self.numbers.finish(),
            ..self.conventions
        }
    }
}
