//! What a translator knows: a phrase table, language models and weights, with their file formats.
//!
//! A [`Description`] names the files and features, and is quick to read and check. [`Model::load`]
//! then does the slow part: it parses text tables, or maps compiled ones.

pub mod arpa;
mod description;
mod language_model;
mod moses_ini;
pub(crate) mod moses_table;
mod phrase_table;
mod sparse;
mod weights;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use description::{Description, FeatureSpec, TableSettings};
pub use language_model::{LanguageModel, LmState, NGram, NGrams};
pub(crate) use phrase_table::TableRows;
pub use phrase_table::{Entry, Link, PhraseTable};
use rayon::prelude::*;
pub(crate) use sparse::Common;
pub use sparse::{SparseCounter, SparseValues, SparseWeights, Term};
pub use weights::{Assignment, Weights};

use crate::error::{Place, Result};
use crate::storage;
use crate::text::Pipeline;

/// A file with this extension is compiled, and any other is text.
const COMPILED: &str = "bin";

/// The tables of a model, ready for look-up.
pub struct Model {
    /// The translations of source phrases.
    pub table: PhraseTable,
    /// How lines become its tokens, and its tokens text.
    pub text: Pipeline,
    language_models: Vec<(PathBuf, Arc<LanguageModel>)>,
}

impl Model {
    /// Loads every table that `description` names, in parallel.
    pub fn load(description: &Description) -> Result<Self> {
        let mut lm_paths = Vec::new();
        for spec in &description.features {
            if let Some(path) = &spec.path {
                File::open(path).map_err(|e| spec.place.error(format!("{}: {e}", path.display())))?;
            }
            if spec.kind == FeatureSpec::LANGUAGE_MODEL && !lm_paths.contains(&spec.file()?) {
                lm_paths.push(spec.file()?);
            }
        }
        let load_lm = |&path: &&Path| Ok((path.to_owned(), Arc::new(load_language_model(path)?)));
        let (table, language_models) =
            rayon::join(|| load_table(description), || lm_paths.par_iter().map(load_lm).collect::<Vec<_>>());
        let truecaser = description.truecaser.as_deref().map(storage::open).transpose()?;
        let word_forms = description.word_forms.as_deref().map(storage::open).transpose()?;
        let text = Pipeline::new(description.text, truecaser.unwrap_or_default()).with_word_forms(word_forms);
        Ok(Self { table: table?, text, language_models: language_models.into_iter().collect::<Result<_>>()? })
    }

    /// The language model that a feature names.
    pub fn language_model(&self, spec: &FeatureSpec) -> Result<&Arc<LanguageModel>> {
        let found = self.language_models.iter().find(|(path, _)| Some(path) == spec.path.as_ref());
        found.map(|(_, lm)| lm).ok_or_else(|| spec.place.error("this language model was not loaded"))
    }

    /// Writes the tables to `dir` in binary form, and returns the description of the copy.
    pub fn compile(&self, description: &Description, dir: &Path) -> Result<Description> {
        let mut compiled = description.clone();
        let file = |name: &str| dir.join(name).with_extension(COMPILED);
        let copy =
            |path: &mut PathBuf, name: &str| crate::io::copy(&std::mem::replace(path, file(name)), path);
        compiled.truecaser.iter_mut().try_for_each(|path| copy(path, "truecaser"))?;
        compiled.word_forms.iter_mut().try_for_each(|path| copy(path, "word-forms"))?;
        let mut lm_count = 0;
        for (i, spec) in compiled.features.iter_mut().enumerate() {
            match spec.kind.as_str() {
                FeatureSpec::PHRASE_TABLE => {
                    storage::save(spec.path.insert(file("phrase-table")), &self.table)?
                }
                FeatureSpec::REORDERING => spec.path = None,
                FeatureSpec::LANGUAGE_MODEL => {
                    let lm = self.language_model(spec)?;
                    storage::save(spec.path.insert(file(&format!("lm{lm_count}"))), &**lm)?;
                    lm_count += 1;
                }
                kind => {
                    let mut table = spec.path.iter_mut().filter(|path| is_compiled(path));
                    table.try_for_each(|path| copy(path, &format!("{kind}{i}")))?
                }
            }
        }
        Ok(compiled)
    }
}

fn is_compiled(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == COMPILED)
}

/// Reads an ARPA file, or maps a compiled one.
pub fn load_language_model(path: &Path) -> Result<LanguageModel> {
    if is_compiled(path) { storage::open(path) } else { Ok(LanguageModel::new(&arpa::read(path)?)) }
}

fn load_table(description: &Description) -> Result<PhraseTable> {
    let (spec, settings) = description.phrase_table()?;
    let reordering = description.feature(FeatureSpec::REORDERING)?;
    let path = spec.file()?;
    if !is_compiled(path) {
        return moses_table::read(path, &settings, reordering.map(FeatureSpec::file).transpose()?);
    }
    let table: PhraseTable = storage::open(path)?;
    if table.scores_per_entry() != settings.scores {
        return Err(Place::file(path).error(format!(
            "has {} scores, not {}",
            table.scores_per_entry(),
            settings.scores
        )));
    }
    match reordering {
        Some(spec) if spec.path.is_some() || !table.has_reordering() => {
            Err(spec.place.error("reordering scores must be compiled together with the phrase table"))
        }
        _ => Ok(table),
    }
}
