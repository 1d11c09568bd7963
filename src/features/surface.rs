//! Sparse features of a finished translation. They need only its words and the source's, so they can rerank
//! any system's lists (Och et al. 2004).

use std::path::Path;

use hashbrown::HashSet;

use super::lexical::{SENTENCE_END, SENTENCE_START, bigram};
use super::{AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores};
use crate::error::{Place, Result};
use crate::io::{read_text, tokens};
use crate::model::{Description, FeatureSpec, Model, SparseCounter};

/// Two words make a pair if they are at most this far apart.
/// The limit keeps the cost linear in a line's length.
const WINDOW: usize = 50;
const WORD_LIST: &str = "word-list";

/// A family of features that look at a whole translation.
#[derive(
    Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum SurfaceFeature {
    /// The number of target words
    WordCount,
    /// Target words over source words, to one decimal
    LengthRatio,
    /// Two target words in a row
    TargetBigrams,
    /// Two target words anywhere, in their order
    TargetPairs,
    /// A source word and a target word anywhere
    CooccurringWords,
}

/// The surface features that are switched on.
#[derive(Default)]
pub struct SurfaceFeatures {
    /// The families that are switched on.
    pub families: Vec<SurfaceFeature>,
    word_lists: Vec<WordList>,
}

/// A feature that is 1 if a translation has any of the listed words.
struct WordList {
    name: String,
    words: HashSet<String>,
}

impl SurfaceFeature {
    /// The prefix of the names of this family's features.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::WordCount => "count:",
            Self::LengthRatio => "ratio:",
            Self::TargetBigrams => "bigram:",
            Self::TargetPairs => "targets:",
            Self::CooccurringWords => "cooccur:",
        }
    }

    /// Whether this family needs the source sentence.
    pub fn needs_source(self) -> bool {
        matches!(self, Self::LengthRatio | Self::CooccurringWords)
    }

    fn count(self, source: &[&str], target: &[&str], counter: &mut SparseCounter) {
        let mut pairs: Vec<[&str; 2]> = Vec::new();
        match self {
            Self::WordCount => counter.add("count:words", target.len() as f32),
            Self::LengthRatio => {
                counter.add(&format!("ratio:{:.1}", target.len() as f64 / source.len().max(1) as f64), 1.0)
            }
            Self::TargetBigrams => {
                let words = [&[SENTENCE_START], target, &[SENTENCE_END]].concat();
                for [first, second] in words.array_windows() {
                    counter.add(&bigram(first, second), 1.0);
                }
            }
            Self::TargetPairs => {
                for (position, &word) in target.iter().enumerate() {
                    pairs.extend(target[position + 1..].iter().take(WINDOW).map(|&later| [word, later]));
                }
            }
            Self::CooccurringWords => {
                for (position, &word) in target.iter().enumerate() {
                    // The window is centred on the source position that lies equally far into its sentence.
                    let centre = position * source.len() / target.len();
                    let near = source.iter().take(centre + WINDOW + 1).skip(centre.saturating_sub(WINDOW));
                    pairs.extend(near.map(|&other| [other, word]));
                }
            }
        }
        counter.add_once_each(pairs.into_iter().map(|[first, second]| [self.prefix(), first, "~", second]));
    }
}

impl SurfaceFeatures {
    /// The prefix of the names of word lists' features.
    pub const LIST_PREFIX: &str = "has:";

    /// The surface features that a model names. The search cannot score them, so they rerank its results.
    pub fn of(description: &Description) -> Result<Self> {
        let mut surfaces = Self::default();
        for spec in &description.features {
            match spec.kind.as_str() {
                "length-ratio" => surfaces.families.push(SurfaceFeature::LengthRatio),
                "target-pairs" => surfaces.families.push(SurfaceFeature::TargetPairs),
                "cooccurring-words" => surfaces.families.push(SurfaceFeature::CooccurringWords),
                WORD_LIST => surfaces.add_word_list(spec.required_path()?)?,
                _ => {}
            }
        }
        Ok(surfaces)
    }

    /// Adds the feature `has:NAME` for the file `NAME.txt`. Its value is 1 if a translation has any of its words.
    pub fn add_word_list(&mut self, path: &Path) -> Result<()> {
        let words: HashSet<String> = tokens(&read_text(path)?).map(String::from).collect();
        let stem = path.file_prefix().unwrap_or_default().to_string_lossy().replace(char::is_whitespace, "_");
        let name = [Self::LIST_PREFIX, &stem].concat();
        if words.is_empty() {
            return Err(Place::file(path).error("the word list is empty"));
        }
        if self.has_list(&name) {
            return Err(
                Place::file(path).error(format!("another word list already makes the feature `{name}`"))
            );
        }
        self.word_lists.push(WordList { name, words });
        Ok(())
    }

    /// Whether a word list makes the feature of this name.
    pub fn has_list(&self, name: &str) -> bool {
        self.word_lists.iter().any(|list| list.name == name)
    }

    /// Whether no surface feature is switched on.
    pub fn is_empty(&self) -> bool {
        self.families.is_empty() && self.word_lists.is_empty()
    }

    /// Adds the values of one translation to `counter`.
    pub fn count(&self, source: &[&str], target: &[&str], counter: &mut SparseCounter) {
        for family in &self.families {
            family.count(source, target, counter);
        }
        for list in &self.word_lists {
            if target.iter().any(|&word| list.words.contains(word)) {
                counter.add(&list.name, 1.0);
            }
        }
    }
}

/// Takes the place of a surface feature during the search, and scores nothing.
struct Placeholder;

impl PhraseFeature for Placeholder {
    fn score(&self, _: &Phrase, _: &mut Scores) {}
}

pub(super) fn build_placeholder(_: &FeatureSpec, _: &Model) -> Result<AnyFeature> {
    Ok(AnyFeature::new(Placeholder))
}

inventory::submit!(FeatureKind::sparse("length-ratio", build_placeholder));
inventory::submit!(FeatureKind::sparse("target-pairs", build_placeholder));
inventory::submit!(FeatureKind::sparse("cooccurring-words", build_placeholder));
inventory::submit!(FeatureKind {
    weights: |spec| {
        // Reading the list here reports a mistake in it before any table is loaded.
        SurfaceFeatures::default().add_word_list(spec.required_path()?)?;
        FeatureKind::without_weights(spec)
    },
    ..FeatureKind::sparse(WORD_LIST, build_placeholder)
});
