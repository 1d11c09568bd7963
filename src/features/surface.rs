//! Sparse features of a finished translation. They need only its words and the source's, so they can rerank
//! any system's lists (Och et al. 2004).

use std::path::Path;

use hashbrown::HashSet;

use super::lexical::{EDGES, bigram};
use super::{AnyFeature, Kind, Phrase, PhraseFeature, Scores};
use crate::error::{Place, Result};
use crate::io::{read_text, tokens};
use crate::model::{Description, FeatureSpec, Model, SparseCounter};

/// Two words this far apart or less make a pair. The limit keeps the cost linear in a line's length.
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
    /// The families.
    pub families: Vec<SurfaceFeature>,
    /// Each list's feature name and words.
    word_lists: Vec<(String, HashSet<String>)>,
}

impl SurfaceFeature {
    /// What its features' names begin with.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::WordCount => "count:",
            Self::LengthRatio => "ratio:",
            Self::TargetBigrams => "bigram:",
            Self::TargetPairs => "targets:",
            Self::CooccurringWords => "cooccur:",
        }
    }

    /// Whether it looks at the source.
    pub fn needs_source(self) -> bool {
        matches!(self, Self::LengthRatio | Self::CooccurringWords)
    }

    fn count(self, source: &[&str], target: &[&str], tally: &mut SparseCounter) {
        let mut pairs: Vec<[&str; 2]> = Vec::new();
        match self {
            Self::WordCount => tally.add("count:words", target.len() as f32),
            Self::LengthRatio => {
                tally.add(&format!("ratio:{:.1}", target.len() as f64 / source.len().max(1) as f64), 1.0)
            }
            Self::TargetBigrams => {
                let words = [&EDGES[..1], target, &EDGES[1..]].concat();
                words.windows(2).for_each(|two| tally.add(&bigram(two[0], two[1]), 1.0));
            }
            Self::TargetPairs => {
                for (at, &word) in target.iter().enumerate() {
                    pairs.extend(target[at + 1..].iter().take(WINDOW).map(|&later| [word, later]));
                }
            }
            Self::CooccurringWords => {
                for (at, &word) in target.iter().enumerate() {
                    let facing = at * source.len() / target.len();
                    let near = source.iter().take(facing + WINDOW + 1).skip(facing.saturating_sub(WINDOW));
                    pairs.extend(near.map(|&other| [other, word]));
                }
            }
        }
        tally.add_once_each(pairs.into_iter().map(|[a, b]| [self.prefix(), a, "~", b]));
    }
}

impl SurfaceFeatures {
    /// What the names of word lists' features begin with.
    pub const LIST_PREFIX: &str = "has:";

    /// The features of a model that its search cannot score.
    pub fn of(description: &Description) -> Result<Self> {
        let mut surfaces = Self::default();
        for spec in &description.features {
            match spec.kind.as_str() {
                "length-ratio" => surfaces.families.push(SurfaceFeature::LengthRatio),
                "target-pairs" => surfaces.families.push(SurfaceFeature::TargetPairs),
                "cooccurring-words" => surfaces.families.push(SurfaceFeature::CooccurringWords),
                WORD_LIST => surfaces.add_word_list(spec.file()?)?,
                _ => {}
            }
        }
        Ok(surfaces)
    }

    /// Adds the feature `has:NAME` for the file `NAME.txt`: 1 if a translation has any of its words.
    pub fn add_word_list(&mut self, path: &Path) -> Result<()> {
        let words: HashSet<String> = tokens(&read_text(path)?).map(String::from).collect();
        let stem = path.file_prefix().unwrap_or_default().to_string_lossy().replace(char::is_whitespace, "_");
        let name = [Self::LIST_PREFIX, &stem].concat();
        if words.is_empty() {
            return Err(Place::file(path).error("the word list is empty"));
        } else if self.has_list(&name) {
            return Err(
                Place::file(path).error(format!("another word list already makes the feature `{name}`"))
            );
        }
        self.word_lists.push((name, words));
        Ok(())
    }

    /// Whether a word list makes the feature of this name.
    pub fn has_list(&self, name: &str) -> bool {
        self.word_lists.iter().any(|(known, _)| known == name)
    }

    /// Whether none is on.
    pub fn is_empty(&self) -> bool {
        self.families.is_empty() && self.word_lists.is_empty()
    }

    /// Adds the values of one translation.
    pub fn count(&self, source: &[&str], target: &[&str], tally: &mut SparseCounter) {
        self.families.iter().for_each(|family| family.count(source, target, tally));
        let present =
            self.word_lists.iter().filter(|(_, words)| target.iter().any(|&word| words.contains(word)));
        present.for_each(|(name, _)| tally.add(name, 1.0));
    }
}

/// Stands in the search for a feature that is scored after it.
struct Later;

impl PhraseFeature for Later {
    fn score(&self, _: &Phrase, _: &mut Scores) {}
}

fn later(_: &FeatureSpec, _: &Model) -> Result<AnyFeature> {
    Ok(AnyFeature::new(Later))
}

inventory::submit!(Kind::sparse("length-ratio", later));
inventory::submit!(Kind::sparse("target-pairs", later));
inventory::submit!(Kind::sparse("cooccurring-words", later));
inventory::submit!(Kind {
    weights: |spec| SurfaceFeatures::default()
        .add_word_list(spec.file()?)
        .and_then(|()| Kind::without_weights(spec)),
    ..Kind::sparse(WORD_LIST, later)
});
