//! Links the words of sentence pairs, and scores the links against gold links.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::input::Input;
use crate::error::{Place, Result};
use crate::io::{check_same_length, make_parallel, regex};
use crate::model::{Description, Model};
use crate::records::{Event, Monitor, Observer, stage};
use crate::text::{Modes, Side, Token, TokenKind, Tokenizer, mode_mismatch};
use crate::train::{AlignmentScore, GoldLinks, Point, Sentences, Symmetrization, TableAligner, learn_links};

/// A pair with more words than this on a side gets no links. Its time would grow with the square of its length.
const MAX_WORDS: usize = 1000;
/// The same limit on the tokens of a model, which may read a word as several.
const MAX_TOKENS: usize = 4 * MAX_WORDS;

/// The text to align.
#[derive(Clone, Debug)]
pub enum SentencePairs {
    /// Two texts with the same number of lines.
    Sides {
        /// The source sentences.
        source: Input,
        /// Their translations.
        target: Input,
    },
    /// One text, with `|||` between the source and the target of each line.
    Joined(Input),
}

/// How to align.
#[derive(Clone, Debug, Default)]
pub struct AlignOptions {
    /// A model that says which words translate each other. Without one, that is learned from the pairs themselves.
    pub model: Option<PathBuf>,
    /// What positions count. The default is the model's text mode, or else the words between spaces.
    pub text: Option<Modes>,
    /// How the two directions are merged.
    pub symmetrization: Symmetrization,
    /// Links to score against. They do not change the result.
    pub gold: Option<Gold>,
}

/// Links that people made.
#[derive(Clone, Debug, Default)]
pub struct Gold {
    /// A line for each pair, with `2-1` for a sure link, and `2p1` or `2?1` for a possible one.
    pub links: Input,
    /// The number of a sentence's first word, 0 or 1. By default the links have to show it.
    pub base: Option<u8>,
    /// Whether the links cover only the first pairs.
    pub is_partial: bool,
}

/// The result of [`align`].
#[derive(Clone, Debug)]
pub struct Aligned {
    /// An entry for each pair of the input, in order.
    pub pairs: Vec<AlignedPair>,
    /// The score, if there were gold links.
    pub score: Option<AlignmentScore>,
}

/// One sentence pair with its links. It is displayed as a line such as `0-0 2-1`.
#[derive(Clone, Debug)]
pub struct AlignedPair {
    /// A source and a target position for each link, counted from 0 and in ascending order.
    pub links: Vec<Point>,
    sides: [SplitLine; 2],
}

/// A line, and the bytes of each word that positions count.
#[derive(Clone, Debug)]
struct SplitLine {
    line: String,
    words: Vec<Range<usize>>,
}

/// Aligns the words of sentence pairs. A pair that is empty on a side, or overlong, gets no links.
pub fn align(text: &SentencePairs, options: &AlignOptions, monitor: &Monitor) -> Result<Aligned> {
    let model = match &options.model {
        Some(path) => Some((path, Description::read(path)?)),
        None => None,
    };
    let modes = options.text.or(model.as_ref().map(|(_, description)| description.text)).unwrap_or_default();
    let lines = text.read()?;
    for (side, name) in Side::BOTH.into_iter().zip(["source", "target"]) {
        if let Some(notice) = mode_mismatch(
            name,
            &lines[side as usize],
            modes.of(side),
            model.is_some() && options.text.is_none(),
        ) {
            monitor.notify(&Event::Notice(&notice));
        }
    }
    let mut pairs = split_pairs(lines, modes);
    let gold = match &options.gold {
        Some(gold) => Some(gold.read(text.first(), &pairs)?),
        None => None,
    };
    if let Some(first) = pairs.iter().position(AlignedPair::is_overlong) {
        let count = pairs.iter().filter(|pair| pair.is_overlong()).count();
        monitor.notify(&Event::Notice(&format!(
            "pairs with more than {MAX_WORDS} words on a side get no links: {count} of {}, first in line {}",
            pairs.len(),
            first + 1
        )));
    }

    let mut usable = Vec::from_iter(pairs.iter_mut().filter(|pair| pair.can_be_aligned()));
    stage(monitor, "word alignment", None, || match &model {
        Some((path, description)) => {
            link_by_model(&mut usable, path, description, options.symmetrization, monitor)
        }
        None => link_by_corpus(&mut usable, options.symmetrization, monitor),
    })?;
    let score = gold.map(|gold| gold.score(pairs.iter().map(|pair| &*pair.links)));
    Ok(Aligned { pairs, score })
}

fn split_pairs([sources, targets]: [Vec<String>; 2], modes: Modes) -> Vec<AlignedPair> {
    let tokenizer = Tokenizer::plain(modes);
    let split = |side: Side, line: String| {
        let tokens = tokenizer.tokenize(side, &line).into_iter();
        let words = tokens.filter(|token| token.kind != TokenKind::Space);
        SplitLine { words: words.map(|token| token.range).collect(), line }
    };
    let pair = |(source, target)| AlignedPair {
        links: Vec::new(),
        sides: [split(Side::Source, source), split(Side::Target, target)],
    };
    sources.into_par_iter().zip(targets).map(pair).collect()
}

/// Gives the pairs their links, with nothing else to learn from.
fn link_by_corpus(pairs: &mut [&mut AlignedPair], method: Symmetrization, monitor: &Monitor) -> Result<()> {
    let number_words = |side: Side| {
        let mut sentences = Sentences::default();
        for pair in pairs.iter() {
            sentences
                .rows
                .push_with(|ids| ids.extend(pair.words(side).map(|word| sentences.words.intern(word))));
        }
        sentences
    };
    let sides = rayon::join(|| number_words(Side::Source), || number_words(Side::Target)).into();
    for (pair, links) in pairs.iter_mut().zip(learn_links(&sides, method, monitor)?) {
        pair.links = links;
    }
    Ok(())
}

/// Aligns the tokens that the model reads, such as the parts of a compound, and links the words that they lie in.
fn link_by_model(
    pairs: &mut [&mut AlignedPair],
    path: &Path,
    description: &Description,
    method: Symmetrization,
    monitor: &Monitor,
) -> Result<()> {
    let model = Model::load(description)?;
    let Some(aligner) = TableAligner::new(&model.table) else {
        return Err(Place::file(path).error(
            "its phrase table has no word links; train the model again, or leave out --model and align the new \
             pairs together with its corpus",
        ));
    };
    pairs.par_iter_mut().try_for_each(|pair| {
        let [source, target] = &pair.sides;
        let sentences = [model.text.read(&source.line), model.text.read_side(Side::Target, &target.line)];
        let tokens = sentences.each_ref().map(|sentence| sentence.tokens());
        if tokens.iter().any(|side| !(1..=MAX_TOKENS).contains(&side.len())) {
            return Ok(());
        }
        let forms = sentences.each_ref().map(|sentence| sentence.forms());
        for [s, t] in aligner.align([&forms[0], &forms[1]], method, monitor)? {
            for source_position in source.positions_of(&tokens[0][usize::from(s)]) {
                let target_positions = target.positions_of(&tokens[1][usize::from(t)]);
                pair.links.extend(target_positions.map(|position| [source_position, position]));
            }
        }
        pair.links.sort_unstable();
        pair.links.dedup();
        Ok(())
    })
}

impl SplitLine {
    /// The positions of the words that a token of the same line overlaps.
    fn positions_of(&self, token: &Token) -> Range<u16> {
        let start = self.words.partition_point(|word| word.end <= token.range.start);
        let end = self.words.partition_point(|word| word.start < token.range.end);
        start as u16..end as u16
    }
}

impl SentencePairs {
    /// The text that has the source sentences.
    fn first(&self) -> &Input {
        match self {
            Self::Sides { source, .. } => source,
            Self::Joined(text) => text,
        }
    }

    /// The source lines and the target lines.
    fn read(&self) -> Result<[Vec<String>; 2]> {
        let mut sources = self.first().read()?;
        let targets = match self {
            Self::Sides { source, target } => {
                let mut targets = target.read()?;
                make_parallel((source.name(), &mut sources), (target.name(), &mut targets))?;
                targets
            }
            Self::Joined(text) => split_off_targets(&mut sources, &text.place())?,
        };
        Ok([sources, targets])
    }
}

/// Cuts each line at the first `|||` that stands alone, and returns what follows. A blank line is an empty pair.
fn split_off_targets(lines: &mut [String], place: &Place) -> Result<Vec<String>> {
    let separator = regex(r"(^|[ \t])\|\|\|([ \t]|$)");
    let mut targets = Vec::new();
    for (line, number) in lines.iter_mut().zip(1..) {
        let between = match separator.find(line) {
            Some(found) => found.range(),
            None if line.trim().is_empty() => 0..0,
            None => return Err(place.line(number).error("expected ` ||| ` between source and target")),
        };
        targets.push(line.split_off(between.end));
        line.truncate(between.start);
    }
    Ok(targets)
}

impl Gold {
    fn read(&self, text: &Input, pairs: &[AlignedPair]) -> Result<GoldLinks> {
        if self.base.is_some_and(|base| base > 1) {
            return Err(Place::named("--gold-base").error("must be 0 or 1"));
        }
        let mut lines = self.links.read()?;
        while lines.len() > pairs.len() && lines.pop_if(|line| line.trim().is_empty()).is_some() {}
        if lines.len() < pairs.len() && !self.is_partial {
            return Err(self.links.place().error(format!(
                "has {} lines for {} pairs; if they belong to the first pairs, add --partial-gold",
                lines.len(),
                pairs.len()
            )));
        }
        if lines.len() > pairs.len() {
            check_same_length((text.name(), pairs.len()), (self.links.name(), lines.len()))?;
        }
        let lengths = Vec::from_iter(pairs.iter().map(AlignedPair::lengths));
        GoldLinks::parse(&lines, &self.links.place(), &lengths, self.base.map(usize::from))
    }
}

impl AlignedPair {
    /// The words that the positions of one side count, as they were written.
    pub fn words(&self, side: Side) -> impl Iterator<Item = &str> {
        let SplitLine { line, words } = &self.sides[side as usize];
        words.iter().map(|bytes| &line[bytes.clone()])
    }

    fn lengths(&self) -> [usize; 2] {
        self.sides.each_ref().map(|side| side.words.len())
    }

    fn is_overlong(&self) -> bool {
        self.lengths().iter().any(|&length| length > MAX_WORDS)
    }

    fn can_be_aligned(&self) -> bool {
        !self.lengths().contains(&0) && !self.is_overlong()
    }
}

impl fmt::Display for AlignedPair {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, [s, t]) in self.links.iter().enumerate() {
            write!(f, "{}{s}-{t}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

impl serde::Serialize for AlignedPair {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("AlignedPair", 3)?;
        fields.serialize_field("source", &Vec::from_iter(self.words(Side::Source)))?;
        fields.serialize_field("target", &Vec::from_iter(self.words(Side::Target)))?;
        fields.serialize_field("links", &self.links)?;
        fields.end()
    }
}
