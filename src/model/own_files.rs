//! Gives a model's folder its own files, so that the model needs nothing outside it.

use std::path::{Path, PathBuf};

use super::description::is_compiled;
use super::{Description, FeatureSpec, Model};
use crate::error::{Place, Result};
use crate::io::{self, create_dir, have_same_bytes, is_same_path, parent_folder};
use crate::storage;

impl Description {
    /// The paths of all the model's files.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.clone().paths_mut().map(|path| path.clone()).collect()
    }

    /// Checks that every file of the model is there, and that no table is damaged.
    pub(crate) fn verify_files(&self) -> Result<()> {
        self.paths().iter().try_for_each(|path| verify_file(path))
    }

    /// Whether the phrase table or a language model is in a text format.
    pub(crate) fn has_text_tables(&self) -> bool {
        let kinds = [FeatureSpec::PHRASE_TABLE, FeatureSpec::LANGUAGE_MODEL];
        let tables = self.features.iter().filter(|spec| kinds.contains(&spec.kind.as_str()));
        !tables.filter_map(|spec| spec.path.as_deref()).all(is_compiled)
    }

    /// Brings each file that lies elsewhere into `dir`, and returns the description of the result.
    ///
    /// Compiled tables are linked, and a user's files are copied. A file keeps its name, since the name of a word
    /// list is also that of its feature.
    pub(crate) fn gather_files(&self, dir: &Path) -> Result<Self> {
        let lies_inside = |path: &Path| is_same_path(parent_folder(path), dir);
        let in_dir = |path: &Path| dir.join(path.file_name().unwrap_or_default());
        let mut taken = vec![dir.join(Self::FILE), dir.join(Self::WEIGHTS_FILE)];
        taken.extend(self.paths().iter().filter(|path| lies_inside(path)).map(|path| in_dir(path)));

        let mut gathered = self.clone();
        for (index, path) in gathered.paths_mut().enumerate() {
            let mut destination = in_dir(path);
            if !lies_inside(path) {
                if taken.contains(&destination) {
                    destination = dir.join(index.to_string()).join(path.file_name().unwrap_or_default());
                }
                create_dir(parent_folder(&destination))?;
                if is_compiled(path) {
                    io::link(path, &destination)?;
                } else {
                    io::copy(path, &destination)?;
                }
                taken.push(destination.clone());
            }
            *path = destination;
        }
        Ok(gathered)
    }

    /// Replaces each table by a link to the first of `others` that has the same bytes, if any has.
    pub(crate) fn share_tables(&self, others: &[PathBuf]) -> Result<()> {
        for table in self.paths().iter().filter(|path| is_compiled(path)) {
            if let Some(twin) =
                others.iter().find(|other| is_compiled(other) && have_same_bytes(other, table))
            {
                io::link(twin, table)?;
            }
        }
        Ok(())
    }
}

impl Model {
    /// Like [`compile`](Self::compile), and `dir` also gets the files that are not tables.
    pub(crate) fn compile_whole(&self, description: &Description, dir: &Path) -> Result<Description> {
        create_dir(dir)?;
        self.compile(description, dir)?.gather_files(dir)
    }
}

/// Checks that one of a model's files is there, and that it is undamaged if it is a compiled table.
pub(crate) fn verify_file(path: &Path) -> Result<()> {
    if is_compiled(path) {
        return storage::verify(path);
    }
    path.metadata().map(drop).map_err(|error| Place::file(path).io(error))
}
