//! Writes a model in binary form, which opens at once.

use std::path::{Path, PathBuf};

use crate::error::{Error, Place, Result};
use crate::io::yaml::{self, Value};
use crate::io::{self, FolderLock, check_output_folder, have_same_bytes, result_files};
use crate::model::{Description, Model, Weights, verify_file};
use crate::records::{Monitor, Observer, stage};
use crate::translator::{Plan, TranslatorOptions};
use crate::{features, storage};

/// The folder inside the output in which a model is compiled, to be compared with the one that is there.
const TRIAL_FOLDER: &str = "compiled.partial";

/// What a compiled model holds.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The number of phrase pairs.
    pub phrase_pairs: usize,
}

/// Compiles a model into the directory `out`. The weights, limits and beam of `options` become its own.
///
/// A model that is already in `out` must be the same one. Its damaged tables are then made again.
pub fn compile(
    model: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &TranslatorOptions,
    monitor: &Monitor,
) -> Result<Compiled> {
    let out = out.as_ref();
    if options.mbr.is_some() {
        return Err(Error::Refused("a model cannot store MBR; ask for it when the model is opened".into()));
    }
    let Plan { mut description, weights, beam, .. } = Plan::read(model.as_ref(), options)?;
    description.beam = beam.or(description.beam);
    check_output_folder(out)?;
    model_in(out, &weights)?;

    let model = stage(monitor, "load model", None, || Model::load(&description))?;
    model.send_notes(monitor);
    monitor.check_cancelled()?;
    let _lock = FolderLock::take(out)?;
    stage(monitor, "write", None, || {
        if let Some(old) = model_in(out, &weights)? {
            check_same_model(&old, &model, &description, out)?;
        }
        let compiled = model.compile_whole(&description, out)?;
        compiled.share_tables(&description.paths())?;
        compiled.write(out, &weights)
    })?;
    Ok(Compiled { phrase_pairs: model.table.pair_count() })
}

/// The model that `out` holds, if any. Only a compiled model with these weights is accepted.
fn model_in(out: &Path, weights: &Weights) -> Result<Option<Description>> {
    if out.join(result_files::CONFIG).exists() {
        return Err(Place::file(out).error("holds a run or a study; choose another folder"));
    }
    if ![Description::FILE, Description::WEIGHTS_FILE].iter().any(|name| out.join(name).exists()) {
        return Ok(None);
    }
    let has_same_weights = |old: &Description| features::weights(old).is_ok_and(|old| old == *weights);
    match Description::read(out) {
        Ok(old) if !old.has_text_tables() && has_same_weights(&old) => Ok(Some(old)),
        _ => Err(another_model(out)),
    }
}

/// Refuses to replace `old` unless it has the settings of the new model, and every sound file of it is the same.
fn check_same_model(old: &Description, model: &Model, description: &Description, out: &Path) -> Result<()> {
    let trial = out.join(TRIAL_FOLDER);
    let compare = || {
        let new = model.compile_whole(description, &trial)?;
        let can_replace = |(old, new): (PathBuf, PathBuf)| {
            verify_file(&old).is_err() || have_same_bytes(&old, &new) || is_older_form(&old, &new)
        };
        Ok(settings(old)? == settings(&new)? && old.paths().into_iter().zip(new.paths()).all(can_replace))
    };
    let is_same: Result<bool> = compare();
    io::remove(&trial)?;
    if is_same? { Ok(()) } else { Err(another_model(out)) }
}

/// Whether `old` holds the same table as `new`, in an earlier version of the file format.
fn is_older_form(old: &Path, new: &Path) -> bool {
    let rewritten = new.with_added_extension("old");
    storage::copy(old, &rewritten).is_ok() && have_same_bytes(&rewritten, new)
}

/// All that a description says, apart from its format's version and where its files are.
fn settings(description: &Description) -> Result<Value> {
    let mut description = description.clone();
    for path in description.paths_mut() {
        path.clear();
    }
    let mut value = yaml::to_value(&description, &Place::default())?;
    value["version"] = Value::Null;
    Ok(value)
}

fn another_model(out: &Path) -> Error {
    Place::file(out).error("holds another model or other weights; delete it or choose another folder")
}
