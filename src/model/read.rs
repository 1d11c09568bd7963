//! Finds the file that describes a model, and chooses the reader for it.

use std::path::Path;

use super::{Description, model_yaml, moses_ini};
use crate::error::{Place, Result};

impl Description {
    /// Reads a `model.yaml`, a `moses.ini`, a model directory or the directory of a finished run.
    pub fn read(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let file = path.join(Self::FILE);
            if !file.exists() {
                let cause =
                    format!("no {} here; name a moses.ini, a model directory or a finished run", Self::FILE);
                return Err(Place::file(path).error(cause));
            }
            model_yaml::read(&file)
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            model_yaml::read(path)
        } else {
            moses_ini::read(path)
        }
    }
}
