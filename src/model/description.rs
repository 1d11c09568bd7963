//! `model.yaml`: the features of a model and the files behind them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Assignment, Weights, moses_ini};
use crate::error::{Place, Result};
use crate::io::yaml::{self, Document, Value};
use crate::text::Modes;

const VERSION: u64 = 1;
const MAX_SCORES: usize = 1000;

/// A model before its tables are loaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Description {
    version: u64,
    /// The form of the text that it takes and gives.
    pub text: Modes,
    /// What it learned about capital letters, if a side of its text is raw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truecaser: Option<PathBuf>,
    /// How it reads compounds and unseen source words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word_forms: Option<PathBuf>,
    /// The longest jump between phrases: 0 is monotone, and a negative number sets no limit.
    pub distortion_limit: i64,
    /// The beam that suits it, if not the usual one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beam: Option<usize>,
    /// The features, in the order of their weights.
    pub features: Vec<FeatureSpec>,
    /// The weights that come with the model. A feature without any has its default.
    #[serde(skip)]
    pub weights: Vec<Assignment>,
}

/// One feature of a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeatureSpec {
    /// Which feature this is, such as `language-model`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The name of its weights. The default is Moses', such as `LM0`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its table, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// Whether tuning may change its weights. The default depends on the kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuned: Option<bool>,
    /// Its weights until others are given. The default depends on the kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Vec<f64>>,
    /// The keys that only this kind knows.
    #[serde(flatten)]
    pub settings: IndexMap<String, Value>,
    /// Where the user wrote it.
    #[serde(skip)]
    pub place: Place,
}

/// The settings of the `phrase-table` feature.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableSettings {
    /// The number of scores of each phrase pair.
    pub scores: usize,
    /// How many translations of a source phrase the search sees; 0 is all.
    pub limit: usize,
    /// Source phrases of more words than this are not used.
    pub max_phrase_length: usize,
    /// Whether the text file holds base-10 logarithms in place of probabilities.
    pub log10: bool,
}

impl Default for TableSettings {
    fn default() -> Self {
        Self { scores: 4, limit: 20, max_phrase_length: 20, log10: false }
    }
}

impl Default for Description {
    fn default() -> Self {
        Self {
            version: VERSION,
            text: Modes::default(),
            truecaser: None,
            word_forms: None,
            distortion_limit: 6,
            beam: None,
            features: Vec::new(),
            weights: Vec::new(),
        }
    }
}

impl Description {
    /// The file that makes a directory a model.
    pub const FILE: &str = "model.yaml";
    /// The file beside it that holds the weights.
    pub const WEIGHTS_FILE: &str = "weights.yaml";

    /// Reads a `moses.ini`, a model directory or the directory of a finished run.
    pub fn read(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(Self::FILE) } else { path.to_owned() };
        if path.is_dir() && !file.exists() {
            let cause =
                format!("no {} here; name a moses.ini, a model directory or a finished run", Self::FILE);
            return Err(Place::file(path).error(cause));
        }
        if file.extension().is_none_or(|extension| extension != "yaml") {
            return moses_ini::read(&file);
        }
        let document = Document::read(&file)?;
        yaml::check_version(&document, VERSION)?;
        let mut description: Self = document.parse()?;
        let folder = file.parent().unwrap_or(path);
        FeatureSpec::anchor(&mut description.features, &document, folder);
        let of_text = description.truecaser.iter_mut().chain(&mut description.word_forms);
        of_text.for_each(|path| *path = folder.join(&*path));
        let weights = file.with_file_name(Self::WEIGHTS_FILE);
        if weights.exists() {
            description.weights = Assignment::read(&weights)?;
        }
        Ok(description)
    }

    /// Makes `dir` a model directory. Files inside it get relative paths, so that it can be moved.
    pub fn write(&self, dir: &Path, weights: &Weights) -> Result<()> {
        weights.write(&dir.join(Self::WEIGHTS_FILE))?;
        self.write_without_weights(dir)
    }

    /// Like [`write`](Self::write), for a model whose features keep their default weights.
    pub fn write_without_weights(&self, dir: &Path) -> Result<()> {
        let absolute = |path: &Path| path.canonicalize().map_err(|e| Place::file(path).io(e));
        let (mut portable, home) = (self.clone(), absolute(dir)?);
        for path in portable.paths_mut() {
            let full = absolute(path)?;
            *path = full.strip_prefix(&home).unwrap_or(&full).to_owned();
        }
        yaml::write(&dir.join(Self::FILE), &portable)
    }

    /// Every file that it names.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let tables = self.features.iter_mut().filter_map(|spec| spec.path.as_mut());
        tables.chain(&mut self.truecaser).chain(&mut self.word_forms)
    }

    /// Replaces the distortion limit and the table limit, where one is given.
    pub fn set_limits(&mut self, distortion: Option<i64>, table: Option<usize>) {
        self.distortion_limit = distortion.unwrap_or(self.distortion_limit);
        for spec in self.features.iter_mut().filter(|spec| spec.kind == FeatureSpec::PHRASE_TABLE) {
            spec.settings.extend(table.map(|limit| ("limit".into(), limit.into())));
        }
    }

    /// Whether all its tables are in binary form.
    pub fn is_compiled(&self) -> bool {
        self.features.iter().filter_map(|spec| spec.path.as_deref()).all(super::is_compiled)
    }

    /// The only feature of a kind, if there is one.
    pub fn feature(&self, kind: &str) -> Result<Option<&FeatureSpec>> {
        let mut all = self.features.iter().filter(|spec| spec.kind == kind);
        match (all.next(), all.next()) {
            (_, Some(second)) => Err(second.place.error(format!("a model can have only one {kind} feature"))),
            (first, None) => Ok(first),
        }
    }

    /// The phrase table's feature and settings.
    pub fn phrase_table(&self) -> Result<(&FeatureSpec, TableSettings)> {
        let missing = || crate::Error::Refused("the model has no phrase table".into());
        let spec = self.feature(FeatureSpec::PHRASE_TABLE)?.ok_or_else(missing)?;
        Ok((spec, TableSettings::of(spec)?))
    }
}

impl TableSettings {
    /// The checked settings of a `phrase-table` feature.
    pub fn of(spec: &FeatureSpec) -> Result<Self> {
        let settings: Self = spec.settings()?;
        if !(1..=MAX_SCORES).contains(&settings.scores) || settings.max_phrase_length == 0 {
            let cause =
                format!("a phrase table has 1 to {MAX_SCORES} scores, and phrases of at least one word");
            return Err(spec.place.error(cause));
        }
        Ok(settings)
    }
}

impl FeatureSpec {
    /// The kind whose `path` is the phrase table.
    pub const PHRASE_TABLE: &str = "phrase-table";
    /// The kind whose `path` is a reordering table, which is loaded into the phrase table.
    pub const REORDERING: &str = "reordering";
    /// The kind whose `path` is a language model.
    pub const LANGUAGE_MODEL: &str = "language-model";

    /// A feature with default settings.
    pub fn new(kind: &str, path: Option<PathBuf>) -> Self {
        Self { kind: kind.into(), path, ..Self::default() }
    }

    /// The kind's own settings as a `T`.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        yaml::from_value(yaml::mapping(&self.settings), &self.place)
    }

    /// The path, for a kind that needs one.
    pub fn file(&self) -> Result<&Path> {
        self.path
            .as_deref()
            .ok_or_else(|| self.place.error(format!("the {} feature needs a `path`", self.kind)))
    }

    /// Ties freshly parsed features to their lines in `document`, and their paths to its folder.
    pub fn anchor(specs: &mut [Self], document: &Document, folder: &Path) {
        for spec in specs {
            let path = spec.path.as_ref().map(|path| path.to_string_lossy());
            spec.place = document.place_of(path.as_deref().unwrap_or(&spec.kind));
            spec.path = spec.path.take().map(|path| folder.join(path));
        }
    }
}
