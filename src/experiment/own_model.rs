//! Fills a run's `model/` folder. Tables are shared by hard link, so a table that did not change is stored once.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::config::Config;
use super::files::{is_stage_file, is_table};
use crate::error::Result;
use crate::features;
use crate::io::{self, create_dir, is_same_path, list_folder};
use crate::model::{Description, FeatureSpec, Model, verify_file};

/// The folder of the model that a run starts from.
pub struct ModelFolder {
    pub path: PathBuf,
    /// The model folders of other runs, in the same study or under `earlier/`, whose tables this one may share.
    pub neighbours: Vec<PathBuf>,
}

impl ModelFolder {
    /// The folder with this name inside this one. Its neighbours are those of the same name.
    pub fn subfolder(&self, name: &str) -> Self {
        let neighbours = self.neighbours.iter().map(|folder| folder.join(name)).collect();
        Self { path: self.path.join(name), neighbours }
    }

    /// Clears the folder of a model that was brought in, and links in the stages that the neighbours have trained.
    /// Training reuses those that are sound and whose inputs are its own, and replaces or removes the rest.
    pub fn prepare_training(&self, inputs: &[PathBuf]) -> Result<()> {
        create_dir(&self.path)?;
        io::remove(&self.path.join(Description::WEIGHTS_FILE))?;
        self.remove_tables(|table| is_stage_file(table) || is_among(table, inputs))?;
        // Of several files with one name, that of the last neighbour counts.
        let mut stages = IndexMap::new();
        for file in self.files_of_neighbours().into_iter().filter(|file| is_stage_file(file)) {
            stages.insert(self.path.join(file.file_name().unwrap_or_default()), file);
        }
        for (own, theirs) in stages {
            if verify_file(&own).is_err() {
                io::link(&theirs, &own)?;
            }
        }
        Ok(())
    }

    /// Brings in the model that `source` describes and `loaded` holds. Text tables are compiled.
    /// Returns the description of the copy.
    pub fn import(&self, source: &Description, loaded: &Model, inputs: &[PathBuf]) -> Result<Description> {
        create_dir(&self.path)?;
        let own = if source.has_text_tables() {
            let compiled = loaded.compile_whole(source, &self.path)?;
            compiled.share_tables(&[source.paths(), self.files_of_neighbours()].concat())?;
            compiled
        } else {
            source.gather_files(&self.path)?
        };
        own.write(&self.path, &features::weights(source)?)?;
        let tables = own.paths();
        self.remove_tables(|table| is_among(table, &tables) || is_among(table, inputs))?;
        Ok(own)
    }

    fn files_of_neighbours(&self) -> Vec<PathBuf> {
        let others = self.neighbours.iter().filter(|&folder| *folder != self.path);
        others.flat_map(|folder| list_folder(folder)).collect()
    }

    fn remove_tables(&self, keep: impl Fn(&Path) -> bool) -> Result<()> {
        let tables = list_folder(&self.path).into_iter().filter(|file| is_table(file));
        tables.filter(|table| !keep(table)).try_for_each(|table| io::remove(&table))
    }
}

/// The model that an experiment starts from, which is `model` without the features that `config` added.
pub fn starting_model(model: &Description, config: &Config) -> Description {
    // A scorer that the model names itself was not added again, and so has kept its place in the model's file.
    let was_added = |feature: &&FeatureSpec| {
        feature.kind != FeatureSpec::SCORER
            || model.features.iter().any(|own| own.name == feature.name && own.place == feature.place)
    };
    let added = config.features.iter().filter(was_added).count();
    let mut start = model.clone();
    start.features.truncate(model.features.len().saturating_sub(added));
    start
}

/// Whether one of `paths` leads to `file`.
pub fn is_among(file: &Path, paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| is_same_path(path, file))
}
