//! Reads a configuration, changes single keys of it, and makes its paths absolute.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::schema::Config;
use super::sections::{ModelSource, SetFiles};
use crate::error::{Place, Result};
use crate::io::check_not_pipe;
use crate::io::yaml::{self, Document};
use crate::model::FeatureSpec;
use crate::train;

impl Config {
    /// Reads a file. Its paths are relative to its folder.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_document(Document::read(path)?)
    }

    /// Reads YAML or JSON text. Its paths are relative to `folder`.
    pub fn from_text(text: &str, folder: &Path) -> Result<Self> {
        Self::from_document(Document::from_text(text.to_owned(), Place::named("experiment"), folder)?)
    }

    fn from_document(document: Document) -> Result<Self> {
        yaml::check_version(&document, Self::VERSION)?;
        let mut config: Self = document.parse()?;
        let folder = document.folder().to_owned();
        config.document = document;
        config.anchor(&folder)?;
        config.folder = folder;
        Ok(config)
    }

    /// Applies `key.path=value`. A path that is given in this way is relative to the working directory.
    /// After an error the configuration is unchanged.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let place = Place::named(&format!("--set {assignment}"));
        let (key, value) = yaml::parse_assignment(assignment, &place)?;
        // Naming one source of the model drops the others.
        let mut base = self.clone();
        if key.starts_with("model.train.") {
            base.model = ModelSource { train: base.model.train, ..ModelSource::default() };
        } else if key.starts_with("model.") {
            base.model = ModelSource::default();
        }
        let written = Document::from_text(assignment.into(), place.clone(), &self.folder)?;
        let mut changed = Self {
            document: self.document.with_override(key, &place),
            folder: self.folder.clone(),
            fresh: self.fresh,
            own_code: self.own_code.clone(),
            ..written.with_values(&base, [(key, value)], &place)?
        };
        changed.anchor(Path::new(""))?;
        *self = changed;
        Ok(())
    }

    /// Finishes reading: makes the paths absolute, and tells each feature where the user wrote it.
    pub(super) fn anchor(&mut self, folder: &Path) -> Result<()> {
        FeatureSpec::resolve_locations(&mut self.features, &self.document, &absolute(folder)?);
        self.make_paths_absolute(folder)
    }

    /// Resolves every relative path against `folder`, so that the configuration runs from anywhere.
    pub(crate) fn make_paths_absolute(&mut self, folder: &Path) -> Result<()> {
        let folder = absolute(folder)?;
        for path in self.features.iter_mut().flat_map(|feature| &mut feature.path) {
            *path = folder.join(&*path);
        }
        for path in self.paths_mut() {
            *path = folder.join(&*path);
        }
        Ok(())
    }

    /// Refuses a pipe in place of a file that will be read more than once.
    ///
    /// A single run reads its sets and its corpus once, unless it names a file twice. A study reads them for each
    /// of its runs. The model's description is always read more than once.
    pub(crate) fn check_no_pipe_is_reread(&self, is_in_study: bool) -> Result<()> {
        let mut copy = self.clone();
        let paths: Vec<&mut PathBuf> = copy.paths_mut().collect();
        let mut seen = HashSet::new();
        let reread = paths.iter().map(|path| &**path).filter(|path| is_in_study || !seen.insert(*path));
        reread.chain(&self.model.moses).chain(&self.model.path).try_for_each(|path| check_not_pipe(path))
    }

    /// Every path except those of the features.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let sets = self.dev.iter_mut().chain(&mut self.test).flat_map(SetFiles::paths_mut);
        sets.chain(&mut self.model.moses)
            .chain(&mut self.model.path)
            .chain(self.model.train.iter_mut().flat_map(train::Settings::paths_mut))
            .chain(self.tuning.start_file_mut())
            .chain(self.cluster.iter_mut().flat_map(|cluster| &mut cluster.program))
    }
}

/// The absolute path of a folder. The empty path stands for the working directory.
fn absolute(folder: &Path) -> Result<PathBuf> {
    std::path::absolute(folder.join(".")).map_err(|error| Place::file(folder).io(error))
}
