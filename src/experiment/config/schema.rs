//! The top-level keys of an experiment's YAML file.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::cluster::ClusterConfig;
use super::own_code::OwnCodeRegistry;
use super::sections::{MbrConfig, ModelSource, ReportConfig, SearchConfig, SetFiles, TuningConfig};
use crate::error::Place;
use crate::io::yaml::{self, Document, Value};
use crate::model::FeatureSpec;
use crate::text::Modes;

/// The settings of an experiment. Each public field but `fresh` is a key of the YAML file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(super) version: u64,
    /// Where the model comes from.
    pub model: ModelSource,
    /// The text mode of each side. The default is `raw` for training, and otherwise the model's own mode.
    pub text: Option<Modes>,
    /// The set to tune on.
    pub dev: Option<SetFiles>,
    /// The set to score at the end.
    pub test: Option<SetFiles>,
    /// Features that are added to the model's own.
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
    /// The name of each variant, with the keys that it changes. The first variant is the baseline.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub variants: IndexMap<String, Value>,
    /// How many seeds each variant is run with. The default is 3 if there are variants, and otherwise 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<u64>,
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
    /// The file that this was read from, which lets a message name a line.
    #[serde(skip)]
    pub(super) document: Document,
    /// The folder that the paths in `variants` are relative to.
    #[serde(skip)]
    pub(super) folder: PathBuf,
    /// The optimizers, metrics and scorers that a program has supplied.
    #[serde(skip)]
    pub(in crate::experiment) own_code: OwnCodeRegistry,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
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
            repeats: None,
            metrics: Vec::new(),
            report: ReportConfig::default(),
            cluster: None,
            fresh: false,
            seed: 1,
            document: Document::default(),
            folder: PathBuf::new(),
            own_code: OwnCodeRegistry::default(),
        }
    }
}

impl Config {
    /// The current version of the file format.
    pub(crate) const VERSION: u64 = 1;

    /// Whether this asks for more than one run, or for a table.
    pub fn is_study(&self) -> bool {
        !self.variants.is_empty() || self.repeat_count() != 1 || !self.metrics.is_empty()
    }

    /// How many seeds each variant is run with. One run of each could not show which variant is better.
    pub(crate) fn repeat_count(&self) -> u64 {
        self.repeats.unwrap_or(if self.variants.is_empty() { 1 } else { 3 })
    }

    /// Whether a test set is given or will be held out.
    pub(crate) fn has_test(&self) -> bool {
        self.test.is_some() || self.model.train.as_ref().is_some_and(|settings| settings.hold_out != Some(0))
    }

    /// Where the user wrote a key. Without a file, the key itself names the place.
    pub(crate) fn place_of(&self, key: &str) -> Place {
        or_named(self.document.place_of(key), key)
    }

    /// Where the user wrote the last of some nested keys.
    pub(crate) fn place_within(&self, keys: &[&str]) -> Place {
        or_named(self.document.place_within(keys), &keys.join("."))
    }
}

fn or_named(place: Place, name: &str) -> Place {
    if place == Place::default() { Place::named(name) } else { place }
}
