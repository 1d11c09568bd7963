use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Place, Result};
use crate::model::Grams;
use crate::text::{Mode, Modes, yaml};

/// What to train on, and how: the `model.train` section of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Source sentences, one per line.
    pub source: Option<PathBuf>,
    /// Their translations.
    pub target: Option<PathBuf>,
    /// In place of those two, one file with a tab between source and target.
    pub tsv: Option<PathBuf>,
    /// More target text for the language model.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub monolingual: Vec<PathBuf>,
    /// A line of `source-target` positions for each pair, in place of our own word alignment.
    pub alignment: Option<PathBuf>,
    /// The rounds of EM in each direction.
    pub alignment_iterations: usize,
    /// The most tokens on either side of a phrase pair.
    pub max_phrase_length: usize,
    /// The longest n-gram of the language model. The default depends on the text mode.
    pub lm_order: Option<usize>,
    /// Pairs with more tokens on a side are skipped. The default depends on the text mode.
    pub max_sentence_length: Option<usize>,
    /// Pairs are skipped if one side is this many times longer than the other side suggests.
    pub max_length_ratio: f64,
    /// How many pairs to hold out for a missing dev or test set. The default depends on the corpus.
    pub hold_out: Option<usize>,
    /// The seed that picks them. The default is the experiment's.
    pub hold_out_seed: Option<u64>,
    /// A directory that also gets the model in Moses' text formats.
    pub export_moses: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            source: None,
            target: None,
            tsv: None,
            monolingual: Vec::new(),
            alignment: None,
            alignment_iterations: 4,
            max_phrase_length: 7,
            lm_order: None,
            max_sentence_length: None,
            max_length_ratio: 9.0,
            hold_out: None,
            hold_out_seed: None,
            export_moses: None,
        }
    }
}

impl Settings {
    /// Every path, so that it can be made relative to a configuration's folder.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let single =
            [&mut self.source, &mut self.target, &mut self.tsv, &mut self.alignment, &mut self.export_moses];
        single.into_iter().flatten().chain(&mut self.monolingual)
    }

    /// Refuses what cannot work. `place_of` says where the user set a key.
    pub fn check(&self, modes: Modes, place_of: impl Fn(&str) -> Place) -> Result<()> {
        let limits: [(_, _, RangeInclusive<usize>); 4] = [
            ("alignment_iterations", Some(self.alignment_iterations), 1..=100),
            ("max_phrase_length", Some(self.max_phrase_length), 1..=20),
            ("lm_order", self.lm_order, 1..=Grams::MAX_ORDER),
            ("max_sentence_length", self.max_sentence_length, 1..=1000),
        ];
        for (key, value, range) in limits {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (least, most) = range.into_inner();
                return Err(place_of(key).error(format!("{key} must be from {least} to {most}, not {value}")));
            }
        }
        if !matches!(
            (&self.source, &self.target, &self.tsv),
            (Some(_), Some(_), None) | (None, None, Some(_))
        ) {
            return Err(place_of("train").error(super::files::TWO_FORMS));
        }
        if !(1.0..).contains(&self.max_length_ratio) {
            return Err(place_of("max_length_ratio").error("max_length_ratio must be at least 1"));
        }
        if self.alignment.is_some() && modes.uses(Mode::Raw) {
            let cause =
                "an alignment counts tokens, so it cannot go with raw text; use the text mode `tokenized`";
            return Err(place_of("alignment").error(cause));
        }
        Ok(())
    }

    pub(super) fn lm_order(&self, modes: Modes) -> usize {
        self.lm_order.unwrap_or(if modes.target == Mode::Characters { 8 } else { 5 })
    }

    pub(super) fn max_sentence_length(&self, mode: Mode) -> usize {
        self.max_sentence_length.unwrap_or(if mode == Mode::Characters { 300 } else { 100 })
    }
}
