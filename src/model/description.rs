//! The features of a model and the files behind them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FeatureSpec, NamedWeights, TableSettings};
use crate::error::{Error, Result};
use crate::io::result_files;
use crate::text::Modes;

/// The version of the format of `model.yaml`.
pub(super) const VERSION: u64 = 2;
/// A table with this extension is compiled, and any other is text.
pub(super) const COMPILED_EXTENSION: &str = result_files::TABLE_EXTENSION;

/// A model before its tables are loaded. Its fields are the keys of `model.yaml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Description {
    version: u64,
    /// The form of the model's input and output text.
    pub text: Modes,
    /// The file of the truecaser, which a model has if its input or its output is raw text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truecaser: Option<PathBuf>,
    /// The file of what the corpus does with capitals, marks and numbers, unless both sides are tokenised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conventions: Option<PathBuf>,
    /// Regular expressions whose matches come out unchanged, as placeholders and addresses do anyway.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protect: Vec<String>,
    /// The file that tells the model how to read compounds and unseen source words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word_forms: Option<PathBuf>,
    /// The longest jump between phrases: 0 is monotone, and a negative number sets no limit.
    pub distortion_limit: i64,
    /// The beam size that suits the model, if it differs from the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beam: Option<usize>,
    /// The features, in the order of their weights.
    pub features: Vec<FeatureSpec>,
    /// The weights that come with the model. A feature without any has its default.
    #[serde(skip)]
    pub weights: Vec<NamedWeights>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            version: VERSION,
            text: Modes::default(),
            truecaser: None,
            conventions: None,
            protect: Vec::new(),
            word_forms: None,
            distortion_limit: 6,
            beam: None,
            features: Vec::new(),
            weights: Vec::new(),
        }
    }
}

impl Description {
    /// The name of the file that makes a directory a model.
    pub const FILE: &str = result_files::DESCRIPTION;
    /// The name of the file in a model directory that holds the weights.
    pub const WEIGHTS_FILE: &str = result_files::WEIGHTS;

    /// Iterates over the paths of all the model's files, so that they can be changed.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let tables = self.features.iter_mut().filter_map(|spec| spec.path.as_mut());
        tables.chain(&mut self.truecaser).chain(&mut self.conventions).chain(&mut self.word_forms)
    }

    /// Replaces the distortion limit and the table limit, each only if it is given.
    pub fn set_limits(&mut self, distortion_limit: Option<i64>, table_limit: Option<usize>) {
        if let Some(limit) = distortion_limit {
            self.distortion_limit = limit;
        }
        if let Some(limit) = table_limit {
            for spec in self.features.iter_mut().filter(|spec| spec.kind == FeatureSpec::PHRASE_TABLE) {
                spec.settings.insert("limit".into(), limit.into());
            }
        }
    }

    /// Whether the tables of all features are in binary form.
    pub fn is_compiled(&self) -> bool {
        self.features.iter().filter_map(|spec| spec.path.as_deref()).all(is_compiled)
    }

    /// Returns the feature of a kind, if the model has one. It is an error if the model has several.
    pub fn feature(&self, kind: &str) -> Result<Option<&FeatureSpec>> {
        let mut of_kind = self.features.iter().filter(|spec| spec.kind == kind);
        let first = of_kind.next();
        if let Some(second) = of_kind.next() {
            return Err(second.place.error(format!("a model can have only one {kind} feature")));
        }
        Ok(first)
    }

    /// Returns the phrase table's feature and its checked settings.
    pub fn phrase_table(&self) -> Result<(&FeatureSpec, TableSettings)> {
        let missing = || Error::Refused("the model has no phrase table".into());
        let spec = self.feature(FeatureSpec::PHRASE_TABLE)?.ok_or_else(missing)?;
        Ok((spec, TableSettings::from_spec(spec)?))
    }
}

/// Whether a table is in binary form, going by its extension.
pub(super) fn is_compiled(path: &Path) -> bool {
    result_files::is_table(path)
}
