//! Loads the tables that a [`Description`] names, and writes them in compiled form.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::description::{COMPILED_EXTENSION, is_compiled};
use super::{Description, FeatureSpec, LanguageModel, PhraseTable, arpa, moses_table};
use crate::error::{Error, Place, Result};
use crate::records::{Event, Observer};
use crate::storage::{self, Checking, Stored};
use crate::text::{Pipeline, PipelineTables};

/// The tables of a model, ready for look-up.
pub struct Model {
    /// The translations of source phrases.
    pub table: PhraseTable,
    /// Turns input lines into the model's tokens, and its output tokens into text.
    pub text: Pipeline,
    language_models: Vec<LoadedLanguageModel>,
    checking: Checking,
}

/// A language model and the file that it came from. Features that name the same file share it.
struct LoadedLanguageModel {
    path: PathBuf,
    model: Arc<LanguageModel>,
    notes: Vec<String>,
}

impl Model {
    /// Loads the phrase table and the language models in parallel. Compiled tables are checked whole.
    pub fn load(description: &Description) -> Result<Self> {
        Self::load_with(description, Checking::Whole)
    }

    /// Does the same, with a choice of when compiled tables are checked.
    pub(crate) fn load_with(description: &Description, checking: Checking) -> Result<Self> {
        let mut language_model_paths = Vec::new();
        for spec in &description.features {
            // A missing file is reported before any slow step, at the line that names it.
            if let Some(path) = &spec.path {
                // The file is not opened, since that would use up a named pipe.
                path.metadata().map_err(|error| spec.place.error(format!("{}: {error}", path.display())))?;
            }
            if spec.kind == FeatureSpec::LANGUAGE_MODEL
                && !language_model_paths.contains(&spec.required_path()?)
            {
                language_model_paths.push(spec.required_path()?);
            }
        }
        let load_one = |&path: &&Path| {
            let mut notes = Vec::new();
            let model = Arc::new(load_language_model_with(path, checking, &mut notes)?);
            Ok(LoadedLanguageModel { path: path.to_owned(), model, notes })
        };
        let (table, language_models) = rayon::join(
            || load_phrase_table(description, checking),
            || language_model_paths.par_iter().map(load_one).collect::<Vec<_>>(),
        );
        let table = table?;
        let tables = PipelineTables {
            truecaser: open_if_named(description.truecaser.as_deref(), checking)?,
            conventions: open_if_named(description.conventions.as_deref(), checking)?,
            word_forms: open_if_named(description.word_forms.as_deref(), checking)?,
            source_words: table.source_words().clone(),
            target_words: table.target_words().clone(),
        };
        let text = Pipeline::open(description.text, tables, &description.protect).map_err(Error::Refused)?;
        let language_models = language_models.into_iter().collect::<Result<_>>()?;
        Ok(Self { table, text, language_models, checking })
    }

    /// Maps the table that a feature names. It is checked in the same way as the model's own tables.
    pub(crate) fn open_table<T: Stored>(&self, spec: &FeatureSpec) -> Result<T> {
        storage::open_with(spec.required_path()?, self.checking)
    }

    /// Tells the observer what was irregular in the model's files, and how that was read.
    pub fn send_notes(&self, observer: &dyn Observer) {
        for note in self.language_models.iter().flat_map(|loaded| &loaded.notes) {
            observer.notify(&Event::Notice(note));
        }
    }

    /// Returns the language model that a feature names.
    pub fn language_model(&self, spec: &FeatureSpec) -> Result<&Arc<LanguageModel>> {
        match self.language_models.iter().find(|loaded| Some(&loaded.path) == spec.path.as_ref()) {
            Some(loaded) => Ok(&loaded.model),
            None => Err(spec.place.error("this language model was not loaded")),
        }
    }

    /// Writes the tables to `dir` in binary form, and returns the description of the copy.
    pub fn compile(&self, description: &Description, dir: &Path) -> Result<Description> {
        let mut compiled = description.clone();
        let file_named = |name: &str| dir.join(name).with_extension(COMPILED_EXTENSION);
        if let Some(path) = &mut compiled.truecaser {
            copy_and_redirect(path, file_named("truecaser"))?;
        }
        if let Some(path) = &mut compiled.conventions {
            copy_and_redirect(path, file_named("conventions"))?;
        }
        if let Some(path) = &mut compiled.word_forms {
            copy_and_redirect(path, file_named("word-forms"))?;
        }
        let mut language_model_count = 0;
        for (index, spec) in compiled.features.iter_mut().enumerate() {
            match spec.kind.as_str() {
                FeatureSpec::PHRASE_TABLE => {
                    let path = file_named("phrase-table");
                    storage::save(&path, &self.table)?;
                    spec.path = Some(path);
                }
                // The reordering scores are part of the compiled phrase table.
                FeatureSpec::REORDERING => spec.path = None,
                FeatureSpec::LANGUAGE_MODEL => {
                    let path = file_named(&format!("lm{language_model_count}"));
                    storage::save(&path, self.language_model(spec)?)?;
                    spec.path = Some(path);
                    language_model_count += 1;
                }
                kind => {
                    if let Some(path) = &mut spec.path
                        && is_compiled(path)
                    {
                        copy_and_redirect(path, file_named(&format!("{kind}{index}")))?;
                    }
                }
            }
        }
        Ok(compiled)
    }
}

/// Copies the table at `path` to `destination`, and makes `path` point to the copy.
fn copy_and_redirect(path: &mut PathBuf, destination: PathBuf) -> Result<()> {
    storage::copy(path, &destination)?;
    *path = destination;
    Ok(())
}

fn open_if_named<T: Stored>(path: Option<&Path>, checking: Checking) -> Result<Option<T>> {
    match path {
        Some(path) => Ok(Some(storage::open_with(path, checking)?)),
        None => Ok(None),
    }
}

/// Reads a language model from an ARPA file, or maps a compiled one.
pub fn load_language_model(path: &Path, observer: &dyn Observer) -> Result<LanguageModel> {
    let mut notes = Vec::new();
    let model = load_language_model_with(path, Checking::Whole, &mut notes)?;
    for note in &notes {
        observer.notify(&Event::Notice(note));
    }
    Ok(model)
}

fn load_language_model_with(
    path: &Path,
    checking: Checking,
    notes: &mut Vec<String>,
) -> Result<LanguageModel> {
    arpa::check_not_kenlm_binary(path)?;
    if is_compiled(path) {
        return storage::open_with(path, checking);
    }
    let file = arpa::read(path)?;
    notes.extend(file.notes);
    Ok(LanguageModel::new(&file.ngrams))
}

/// Reads the phrase table and its reordering scores from text files, or maps a compiled table.
fn load_phrase_table(description: &Description, checking: Checking) -> Result<PhraseTable> {
    let (spec, settings) = description.phrase_table()?;
    let reordering = description.feature(FeatureSpec::REORDERING)?;
    let path = spec.required_path()?;
    if !is_compiled(path) {
        let reordering_path = match reordering {
            Some(reordering) => Some(reordering.required_path()?),
            None => None,
        };
        return moses_table::read(path, &settings, reordering_path);
    }
    let table: PhraseTable = storage::open_with(path, checking)?;
    if table.scores_per_entry() != settings.scores {
        let cause = format!("has {} scores, not {}", table.scores_per_entry(), settings.scores);
        return Err(Place::file(path).error(cause));
    }
    if let Some(reordering) = reordering
        && (reordering.path.is_some() || !table.has_reordering())
    {
        let cause = "reordering scores must be compiled together with the phrase table";
        return Err(reordering.place.error(cause));
    }
    Ok(table)
}
