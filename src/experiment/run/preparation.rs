//! Trains or loads a run's model, and gives the run directory its own copy of the model and the inputs.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folds::{Fold, train_folds};
use super::model_cache::ModelCache;
use crate::error::Result;
use crate::experiment::config::Config;
use crate::experiment::data::Dataset;
use crate::experiment::directory::RunDirectory;
use crate::experiment::own_inputs::{copy_inputs, use_model_of_run, write_run_config};
use crate::experiment::own_model::{ModelFolder, starting_model};
use crate::model::Description;
use crate::records::{Observer, stage};
use crate::search::System;
use crate::train::{Settings, TrainingText, train};

/// What it takes to make a run's model ready.
pub struct Preparation<'a> {
    pub config: &'a Config,
    /// The identity of the whole run.
    pub identity: u64,
    /// The files that `config` reads.
    pub input_files: &'a [PathBuf],
    pub out: &'a Path,
    /// The folder that the user named.
    pub root: &'a Path,
    pub model_folder: ModelFolder,
    pub observer: &'a dyn Observer,
}

/// A model that is ready to be tuned, and the directory that holds it.
pub struct Prepared {
    pub directory: RunDirectory,
    pub system: Arc<System>,
    /// The same model as `system`, with the files that the directory holds.
    pub own_model: Description,
    pub folds: Vec<Fold>,
}

impl Preparation<'_> {
    /// Takes the directory, and trains the model there. `fold_lines` are the lines of `dev` in each fold.
    pub fn train(
        &self,
        corpus: TrainingText,
        settings: &Settings,
        dev: &Dataset,
        fold_lines: Vec<Range<usize>>,
        cache: &mut ModelCache,
    ) -> Result<Prepared> {
        let Self { config, out, observer, .. } = *self;
        let directory = RunDirectory::open(out, config, self.identity, observer)?;
        let own_config = copy_inputs(config, out, self.root)?;
        write_run_config(&own_config, out, self.input_files)?;
        self.model_folder.prepare_training(self.input_files)?;
        let folds = train_folds(config, &corpus, dev, fold_lines, &self.model_folder, observer)?;
        let trained = train(corpus, settings, &self.model_folder.path, observer)?;
        let system = cache.load(config.adapt(trained.clone()), observer)?;
        Ok(Prepared { directory, system, own_model: own_config.adapt(trained), folds })
    }

    /// Loads the model, and only then takes the directory. So a model that fails to load leaves it alone.
    pub fn load(&self, description: Description, cache: &mut ModelCache) -> Result<Prepared> {
        let Self { config, out, observer, .. } = *self;
        let source = starting_model(&description, config);
        let system = cache.load(description, observer)?;
        let directory = RunDirectory::open(out, config, self.identity, observer)?;
        let mut own_config = copy_inputs(config, out, self.root)?;
        let import = || self.model_folder.import(&source, &system.model, self.input_files);
        let imported = stage(observer, "store model", None, import)?;
        use_model_of_run(&mut own_config, out);
        write_run_config(&own_config, out, self.input_files)?;
        Ok(Prepared { directory, system, own_model: own_config.adapt(imported), folds: Vec::new() })
    }
}
