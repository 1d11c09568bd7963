//! The sections of an experiment's YAML file, as plain data.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::consensus::{Mbr, MbrSpace};
use crate::io::yaml::{self, Value};
use crate::train;

/// The value of `tuning.start` that stands for the model's own weights.
pub const MODEL_START: &str = "model";
/// The value of `tuning.start` that stands for the weights of the noisy-channel model.
pub const NOISY_CHANNEL_START: &str = "noisy-channel";

/// The `model` section. Exactly one of its fields must be set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSource {
    /// A `moses.ini` file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moses: Option<PathBuf>,
    /// A model directory, or the directory of a finished run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// A corpus to train on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train: Option<train::Settings>,
}

/// The `dev` or `test` section, which names the files of a set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetFiles {
    /// The sentences to translate.
    pub source: Option<PathBuf>,
    /// The reference translations. Each file holds one reference for every sentence.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub references: Vec<PathBuf>,
    /// In place of those two, one file with both, of any kind that a training corpus can be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tsv: Option<PathBuf>,
    /// That file's source and reference column, each by its heading or by its number, counted from 1.
    #[serde(deserialize_with = "crate::train::names_or_numbers", skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// That file's source and target language.
    #[serde(deserialize_with = "crate::train::names_or_numbers", skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
}

impl SetFiles {
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.references.iter_mut().chain(&mut self.source).chain(&mut self.tsv)
    }
}

/// The `search` section.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchConfig {
    /// How many hypotheses each stack keeps. The default is the model's.
    pub beam: Option<usize>,
    /// Replaces the model's distortion limit.
    pub distortion_limit: Option<i64>,
    /// Replaces the model's number of translations per source phrase.
    pub table_limit: Option<usize>,
}

/// The `tuning` section.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TuningConfig {
    /// The optimizer's name. The default is `mert`, or `mira` for many weights.
    pub optimizer: Option<String>,
    /// The optimizer's own settings.
    pub settings: IndexMap<String, Value>,
    /// The metric's name. The default is `bleu`, or `cer` for a target in `characters` mode.
    pub metric: Option<String>,
    /// The length of each sentence's k-best list. The default is 100, or 20 for spelling.
    pub k_best: Option<usize>,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// The weights to start from: `model`, `noisy-channel` or a weights file.
    pub start: PathBuf,
    /// The names of the weights that tuning leaves alone.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub freeze: Vec<String>,
    /// The number of parts into which the dev set is cut. Each is translated by a model trained without it.
    /// The default is 4 if most of the dev set stands in the training text, and otherwise 0.
    pub folds: Option<usize>,
}

impl Default for TuningConfig {
    fn default() -> Self {
        Self {
            optimizer: None,
            settings: IndexMap::new(),
            metric: None,
            k_best: None,
            max_iterations: 25,
            start: MODEL_START.into(),
            freeze: Vec::new(),
            folds: None,
        }
    }
}

impl TuningConfig {
    /// The file of starting weights, if `start` names a file.
    pub(super) fn start_file_mut(&mut self) -> Option<&mut PathBuf> {
        let is_keyword = matches!(self.start.to_str(), Some(MODEL_START | NOISY_CHANNEL_START));
        if is_keyword { None } else { Some(&mut self.start) }
    }
}

/// The `mbr` section, which has the final translations chosen by minimum Bayes risk.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MbrConfig {
    /// The translations that risk is measured against.
    pub space: MbrSpace,
    /// The metric whose expected score counts. The default is the tuning metric, or BLEU for a lattice.
    pub metric: Option<String>,
    /// The number of candidates.
    pub size: usize,
    /// The factor by which model scores are multiplied. By default it is tuned on the dev set.
    pub scale: Option<f64>,
}

impl Default for MbrConfig {
    fn default() -> Self {
        Self { space: MbrSpace::default(), metric: None, size: Mbr::DEFAULT_SIZE, scale: None }
    }
}

/// The `report` section.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReportConfig {
    /// Lines of the dev set to show, counted from 1.
    pub sentences: Vec<usize>,
    /// How many sentences to show, including those in `sentences`.
    pub sample: usize,
}

impl Default for ReportConfig {
    fn default() -> Self {
        Self { sentences: Vec::new(), sample: 10 }
    }
}
