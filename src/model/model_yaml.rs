//! Reads and writes a model directory's `model.yaml`, and the `weights.yaml` beside it.

use std::path::Path;

use super::description::VERSION;
use super::{Description, FeatureSpec, NamedWeights, Weights};
use crate::error::{Place, Result};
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
    let weights_path = path.with_file_name(Description::WEIGHTS_FILE);
    if weights_path.exists() {
        description.weights = NamedWeights::read(&weights_path)?;
    }
    Ok(description)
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
            let absolute_path = absolute(path)?;
            *path = absolute_path.strip_prefix(&absolute_dir).unwrap_or(&absolute_path).to_owned();
        }
        yaml::write(&dir.join(Self::FILE), &portable)
    }
}
