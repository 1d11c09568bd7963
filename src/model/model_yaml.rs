//! Reads and writes a model directory's `model.yaml`, and the `weights.yaml` beside it.

use std::path::{Component, Path, PathBuf};

use super::description::VERSION;
use super::{Description, FeatureSpec, NamedWeights, Weights};
use crate::error::{Place, Result};
use crate::io::result_files::{MODEL, is_stage_file};
use crate::io::yaml::{self, Document};

/// Reads a `model.yaml`. The paths in it are relative to its folder.
pub(super) fn read(path: &Path) -> Result<Description> {
    let document = Document::read(path)?;
    yaml::check_version(&document, VERSION)?;
    let mut description: Description = document.parse()?;
    let folder = document.folder();
    FeatureSpec::resolve_locations(&mut description.features, &document, folder);
    for table in [&mut description.truecaser, &mut description.conventions, &mut description.word_forms]
        .into_iter()
        .flatten()
    {
        *table = folder.join(&*table);
    }
    for table in description.paths_mut() {
        if let Some(own_table) = table_in_same_study(table, folder) {
            *table = own_table;
        }
    }
    let weights_path = path.with_file_name(Description::WEIGHTS_FILE);
    if weights_path.exists() {
        description.weights = NamedWeights::read(&weights_path)?;
    }
    Ok(description)
}

/// A run in a study of version 0.2.0 names its tables by absolute path, in the form `STUDY/VARIANT/model/NAME`.
/// This finds such a table in the study around `folder`, wherever that is. The name tells what a stage file holds.
fn table_in_same_study(table: &Path, folder: &Path) -> Option<PathBuf> {
    if table.is_relative()
        || table.starts_with(folder) && folder.is_absolute()
        || !is_stage_file(table)
        || !table.parent()?.ends_with(MODEL)
    {
        return None;
    }
    let old_study = table.ancestors().nth(3)?;
    let inner = table.strip_prefix(old_study).ok()?;
    let folder = folder.join(".").canonicalize().ok()?;
    folder.ancestors().map(|study| study.join(inner)).find(|path| path.exists())
}

impl Description {
    /// Makes `dir` a model directory. Files inside it get relative paths, so that it can be moved.
    pub fn write(&self, dir: &Path, weights: &Weights) -> Result<()> {
        weights.write(&dir.join(Self::WEIGHTS_FILE))?;
        self.write_without_weights(dir)
    }

    /// Like [`write`](Self::write), for a model whose features keep their default weights.
    pub fn write_without_weights(&self, dir: &Path) -> Result<()> {
        let absolute = |path: &Path| path.canonicalize().map_err(|error| Place::file(path).io(error));
        let absolute_dir = absolute(dir)?;
        let mut portable = self.clone();
        for path in portable.paths_mut() {
            if let Ok(inner) = path.strip_prefix(dir)
                && inner.components().all(|part| matches!(part, Component::Normal(_)))
            {
                *path = inner.to_owned();
                continue;
            }
            let absolute_path = absolute(path)?;
            *path = absolute_path.strip_prefix(&absolute_dir).unwrap_or(&absolute_path).to_owned();
        }
        yaml::write(&dir.join(Self::FILE), &portable)
    }
}
