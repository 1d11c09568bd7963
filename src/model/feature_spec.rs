//! One entry in a model's list of features, as the user wrote it.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::rescorer::Rescorer;
use crate::error::{Place, Result};
use crate::io::yaml::{self, Document, Value};

/// The most scores that a phrase pair may have.
const MAX_SCORES: usize = 1000;

/// The kind, name and settings of one feature of a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeatureSpec {
    /// Which kind of feature this is, such as `language-model`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The name of the feature's weights. The default is the name that Moses uses, such as `LM0`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The file that holds the feature's table, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// Whether tuning may change the feature's weights. The default depends on the kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuned: Option<bool>,
    /// The weights that the feature has until others are given. The default depends on the kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Vec<f64>>,
    /// The remaining keys, which only this kind of feature understands.
    #[serde(flatten)]
    pub settings: IndexMap<String, Value>,
    /// Where the user wrote this entry.
    #[serde(skip)]
    pub place: Place,
    /// The code of a feature of the type `scorer`, which only a program can supply.
    #[serde(skip)]
    pub rescorer: Option<Rescorer>,
    /// Where the user wrote each of its keys, as far as that is known.
    #[serde(skip)]
    pub key_places: IndexMap<String, Place>,
}

impl FeatureSpec {
    /// The kind whose `path` is the phrase table.
    pub const PHRASE_TABLE: &str = "phrase-table";
    /// The kind whose `path` is a reordering table, which is loaded into the phrase table.
    pub const REORDERING: &str = "reordering";
    /// The kind whose `path` is a language model.
    pub const LANGUAGE_MODEL: &str = "language-model";
    /// The kind whose values come from a program's [`Rescorer`].
    pub const SCORER: &str = "scorer";

    /// Describes the feature that a program's scorer computes.
    pub fn of_scorer(rescorer: &Rescorer) -> Self {
        let mut spec = Self::new(Self::SCORER, None);
        spec.name = Some(rescorer.name.clone());
        spec.start = Some(rescorer.start.clone());
        spec.settings.insert("depth".into(), rescorer.depth.into());
        spec.rescorer = Some(rescorer.clone());
        spec
    }

    /// Gives a scorer's code to the feature of its name. Returns false if there is no such feature.
    pub fn attach_scorer(specs: &mut [Self], rescorer: &Rescorer) -> bool {
        let is_its_feature =
            |spec: &&mut Self| spec.kind == Self::SCORER && spec.name.as_ref() == Some(&rescorer.name);
        let Some(spec) = specs.iter_mut().find(is_its_feature) else { return false };
        // The feature says how many values there are.
        let mut rescorer = rescorer.clone();
        rescorer.start = spec.start.clone().unwrap_or(vec![0.0]);
        spec.rescorer = Some(rescorer);
        true
    }

    /// Refuses a scorer that no program has given its code to.
    pub fn check_has_code(&self) -> Result<()> {
        if self.kind == Self::SCORER && self.rescorer.is_none() {
            let name = self.name.as_deref().unwrap_or_default();
            return Err(self.place.error(format!(
                "the scorer `{name}` is a program's own code, and a file never runs code; \
             use that program, which must pass a scorer of this name"
            )));
        }
        Ok(())
    }

    /// Describes a feature with default settings.
    pub fn new(kind: &str, path: Option<PathBuf>) -> Self {
        Self { kind: kind.into(), path, ..Self::default() }
    }

    /// Parses the settings that are particular to this kind as a `T`.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        yaml::from_entries(&self.settings, |key| self.key_places.get(key).unwrap_or(&self.place).clone())
    }

    /// Returns the path of a feature that needs one, or an error if none was given.
    pub fn required_path(&self) -> Result<&Path> {
        let missing = || self.place.error(format!("the {} feature needs a `path`", self.kind));
        self.path.as_deref().ok_or_else(missing)
    }

    /// Completes features that were just parsed from `document`. Each learns the line that it stands on, and
    /// its path is resolved against `folder`.
    pub fn resolve_locations(specs: &mut [Self], document: &Document, folder: &Path) {
        let mut entries = document.places_in_list("features").into_iter();
        let list_place = document.place_of("features");
        for spec in specs {
            spec.key_places = entries.next().unwrap_or_default();
            let own_place = spec.key_places.get("path").or(spec.key_places.get("type"));
            spec.place = own_place.unwrap_or(&list_place).clone();
            if let Some(path) = &mut spec.path {
                *path = folder.join(&*path);
            }
        }
    }
}

/// The settings of the `phrase-table` feature.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableSettings {
    /// The number of scores of each phrase pair.
    pub scores: usize,
    /// How many translations of a source phrase the search considers. With 0 it considers all.
    pub limit: usize,
    /// The most words in a source phrase that is used.
    pub max_phrase_length: usize,
    /// Whether the text file holds base-10 logarithms in place of probabilities.
    pub log10: bool,
}

impl Default for TableSettings {
    fn default() -> Self {
        Self { scores: 4, limit: 20, max_phrase_length: 20, log10: false }
    }
}

impl TableSettings {
    /// Parses and checks the settings of a `phrase-table` feature.
    pub fn from_spec(spec: &FeatureSpec) -> Result<Self> {
        let settings: Self = spec.settings()?;
        if !(1..=MAX_SCORES).contains(&settings.scores) || settings.max_phrase_length == 0 {
            let cause =
                format!("a phrase table has 1 to {MAX_SCORES} scores, and phrases of at least one word");
            return Err(spec.place.error(cause));
        }
        Ok(settings)
    }
}
