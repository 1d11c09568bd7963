//! The YAML file of an experiment: first plain data, then the checked objects that it describes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{ClusterConfig, MbrConfig, ReportConfig, SetFiles};
use crate::error::{Place, Result};
use crate::features;
use crate::io::yaml::{self, Document, Value};
use crate::metrics::{self, Metric, Tokenizer};
use crate::model::{Assignment, Description, FeatureSpec, Weights};
use crate::search::{DEFAULT_BEAM, MAX_BEAM, MAX_K_BEST};
use crate::text::{Mode, Modes};
use crate::train;
use crate::tune::{Learner, optimizers};

pub(super) const VERSION: u64 = 1;

/// An experiment.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: u64,
    /// Where the model comes from.
    pub model: ModelSource,
    /// What the text is like. The default is `raw` for training, and else the model's own mode.
    pub text: Option<Modes>,
    /// The set to tune on.
    pub dev: Option<SetFiles>,
    /// The set to score at the end.
    pub test: Option<SetFiles>,
    /// Features beside the model's own.
    pub features: Vec<FeatureSpec>,
    /// Starting weights that replace those of `tuning.start`.
    pub weights: IndexMap<String, Value>,
    /// How to search.
    pub search: SearchConfig,
    /// How to tune.
    pub tuning: TuningConfig,
    /// Whether and how to choose the final translations by minimum Bayes risk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mbr: Option<MbrConfig>,
    /// By name, the keys that each variant changes. The first is the baseline.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub variants: IndexMap<String, Value>,
    /// How many seeds each variant is run with.
    pub repeats: u64,
    /// The metrics of the result table.
    #[serde(deserialize_with = "yaml::one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<String>,
    /// Which sentences the report shows.
    pub report: ReportConfig,
    /// How to decode on a Slurm cluster, if at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterConfig>,
    /// Whether to start anew, even if the run directory holds steps that could be reused.
    #[serde(skip)]
    pub fresh: bool,
    /// The seed of all random choices.
    pub seed: u64,
    #[serde(skip)]
    pub(super) document: Document,
}

/// One way to get a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSource {
    /// A `moses.ini`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moses: Option<PathBuf>,
    /// A model directory, or that of a finished run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// A corpus to train on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train: Option<train::Settings>,
}

/// The `search` section.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchConfig {
    /// The hypotheses kept per stack. The default is the model's.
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
    /// Its own settings.
    pub settings: IndexMap<String, Value>,
    /// The metric's name. The default is `bleu`, or `cer` for a target in `characters` mode.
    pub metric: Option<String>,
    /// The length of each sentence's list. The default is 100, or 20 for spelling.
    pub k_best: Option<usize>,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// `model`, `noisy-channel` or a weights file.
    pub start: PathBuf,
    /// Weights that tuning leaves alone.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub freeze: Vec<String>,
    /// Into how many parts the dev set is cut, each translated by a model trained without it.
    /// The default is 4 if most of the dev set stands in the training text, and else 0.
    pub folds: Option<usize>,
}

/// With more weights than this, MIRA does better than MERT on test text.
const FEW_WEIGHTS: usize = 20;

const MODEL_START: &str = "model";
const NOISY_CHANNEL_START: &str = "noisy-channel";

impl Default for Config {
    fn default() -> Self {
        Self {
            version: VERSION,
            model: ModelSource::default(),
            text: None,
            dev: None,
            test: None,
            features: Vec::new(),
            weights: IndexMap::new(),
            search: SearchConfig::default(),
            tuning: TuningConfig::default(),
            mbr: None,
            variants: IndexMap::new(),
            repeats: 1,
            metrics: Vec::new(),
            report: ReportConfig::default(),
            cluster: None,
            fresh: false,
            seed: 1,
            document: Document::default(),
        }
    }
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

impl Config {
    /// Reads a file. Its paths are relative to its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        yaml::check_version(&document, VERSION)?;
        let mut config = Self { document: document.clone(), ..document.parse()? };
        config.anchor(document.folder())?;
        Ok(config)
    }

    /// Applies `key.path=value`. A path given so is relative to the working directory.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let place = Place::named(&format!("--set {assignment}"));
        let (key, value) = yaml::parse_assignment(assignment, &place)?;
        if key.starts_with("model.") && !key.starts_with("model.train.") {
            self.model = ModelSource::default();
        }
        if key.starts_with("model.train.") {
            self.model = ModelSource { train: self.model.train.take(), ..ModelSource::default() };
        }
        let document = self.document.overridden(key, &place);
        *self = Self { document, ..yaml::with_value(self, key, value, &place)? };
        self.anchor(Path::new(""))
    }

    /// Makes every path absolute, so that the resolved configuration runs from anywhere.
    pub(super) fn anchor(&mut self, folder: &Path) -> Result<()> {
        let folder = std::path::absolute(folder.join(".")).map_err(|e| Place::file(folder).io(e))?;
        FeatureSpec::anchor(&mut self.features, &self.document, &folder);
        self.paths_mut().for_each(|path| *path = folder.join(&*path));
        Ok(())
    }

    /// Every path but those of features.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let is_file = |start: &&mut PathBuf| {
            ![MODEL_START, NOISY_CHANNEL_START].iter().any(|name| start.as_os_str() == *name)
        };
        let sets = [&mut self.dev, &mut self.test].into_iter().flatten().flat_map(SetFiles::paths_mut);
        sets.chain(&mut self.model.moses)
            .chain(&mut self.model.path)
            .chain(self.model.train.iter_mut().flat_map(train::Settings::paths_mut))
            .chain(Some(&mut self.tuning.start).filter(is_file))
            .chain(self.cluster.iter_mut().flat_map(|cluster| &mut cluster.program))
    }

    /// Where the user wrote a key.
    pub(super) fn place_of(&self, key: &str) -> Place {
        self.document.place_of(key)
    }

    /// The model, with this experiment's features and limits. One that is to be trained has no files yet.
    pub fn description(&self) -> Result<Description> {
        for (key, value, most) in [("beam", self.beam(), MAX_BEAM), ("k_best", self.k_best(), MAX_K_BEST)] {
            if !(1..=most).contains(&value) {
                return Err(self.place_of(key).error(format!("`{key}` must be from 1 to {most}")));
            }
        }
        let model = match (&self.model.moses, &self.model.path, &self.model.train) {
            (Some(path), None, None) | (None, Some(path), None) => Description::read(path)?,
            (None, None, Some(settings)) => {
                let modes = self.text.unwrap_or(Modes::both(Mode::Raw));
                settings.check(modes, |key| self.place_of(key))?;
                train::outline(settings, modes)
            }
            _ => {
                return Err(self
                    .place_of("model")
                    .error("`model` needs exactly one of `moses`, `path` and `train`"));
            }
        };
        if let Some(asked) = self.text.filter(|&asked| asked != model.text) {
            let cause = format!(
                "the model takes `{}` text, not `{asked}`; a text mode is chosen in training",
                model.text
            );
            return Err(self.place_of("text").error(cause));
        }
        Ok(self.adapt(model))
    }

    /// Adds this experiment's features and limits to a model.
    pub(super) fn adapt(&self, mut model: Description) -> Description {
        model.features.extend(self.features.iter().cloned());
        model.set_limits(self.search.distortion_limit, self.search.table_limit);
        model
    }

    /// The weights to start from.
    pub fn weights(&self, description: &Description) -> Result<Weights> {
        let mut weights = features::weights(description)?;
        match self.tuning.start.to_str() {
            Some(MODEL_START) => {}
            Some(NOISY_CHANNEL_START) => weights = features::noisy_channel(description, &weights)?,
            _ if self.tuning.start.exists() => weights.assign(&Assignment::read(&self.tuning.start)?)?,
            _ => {
                let file = self.tuning.start.display();
                let cause = format!(
                    "`start` is `{MODEL_START}`, `{NOISY_CHANNEL_START}` or a weights file, and there is no {file}"
                );
                return Err(self.place_of("start").error(cause));
            }
        }
        weights.assign(&Assignment::all(&self.weights, &self.document)?)?;
        self.tuning.freeze.iter().try_for_each(|name| weights.freeze(name, &self.place_of("freeze")))?;
        Ok(weights)
    }

    /// The same experiment with the defaults spelled out that depend on the model.
    pub(super) fn resolved(&self) -> Result<Self> {
        let (model, mut config) = (self.description()?, self.clone());
        let weights = features::weights(&model)?;
        if weights.values.len() > FEW_WEIGHTS || weights.has_sparse_features() {
            config.tuning.optimizer.get_or_insert("mira".into());
        }
        config.tuning.optimizer = Some(config.optimizer_name().into());
        config.search.beam = self.search.beam.or(model.beam).or(Some(DEFAULT_BEAM));
        Ok(Self { text: Some(model.text), ..config })
    }

    pub(super) fn beam(&self) -> usize {
        self.search.beam.unwrap_or(DEFAULT_BEAM)
    }

    pub(super) fn optimizer_name(&self) -> &str {
        self.tuning.optimizer.as_deref().unwrap_or("mert")
    }

    /// Every metric takes tokenised text as it is, raw text as sacreBLEU does, and a script without
    /// spaces by characters.
    pub(super) fn metric_options(&self) -> metrics::Options {
        let modes = self.text.unwrap_or_default();
        let tokenize = match modes.target {
            Mode::Tokenized => Some(Tokenizer::None),
            Mode::Characters if !modes.is_spelling() => Some(Tokenizer::Char),
            _ => None,
        };
        metrics::Options { tokenize, ..Default::default() }
    }

    pub(super) fn k_best(&self) -> usize {
        self.tuning.k_best.unwrap_or(if self.text.is_some_and(Modes::is_spelling) { 20 } else { 100 })
    }

    pub(super) fn metric_name(&self) -> &str {
        let by_characters = self.text.is_some_and(|modes| modes.target == Mode::Characters);
        self.tuning.metric.as_deref().unwrap_or(if by_characters { "cer" } else { "bleu" })
    }

    pub(super) fn metric(&self) -> Result<Arc<dyn Metric>> {
        metrics::by_name(self.metric_name(), &self.metric_options())
            .map_err(|cause| self.place_of("metric").error(cause))
    }

    /// The optimizer.
    pub fn optimizer(&self) -> Result<Learner> {
        let place = self.place_of(if self.tuning.settings.is_empty() { "optimizer" } else { "settings" });
        optimizers::by_name(self.optimizer_name(), yaml::mapping(&self.tuning.settings), &place)
    }
}
