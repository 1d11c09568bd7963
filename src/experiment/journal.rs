//! What a run has finished, kept so that the same command goes on where it was stopped.
//!
//! Every long step is a function of its inputs, and its result is filed under a hash of them. A resumed run
//! starts from the beginning and finds the results, so it ends exactly as an unbroken one. A changed input gives
//! another hash, so there is nothing to invalidate.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Config, Dataset, Inputs};
use crate::error::{Place, Result};
use crate::model::{Description, Weights};
use crate::storage::{digest, digest_file, pack, unpack};

/// Hashes of all that a run's results depend on: the content of files, and never their names or dates.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    /// For translating any text with any weights.
    pub model: u64,
    /// For the steps of tuning, however many there will be.
    pub steps: u64,
    /// For the outcome of tuning.
    pub tuning: u64,
    /// For every file of the run.
    pub run: u64,
}

impl Identity {
    pub fn new(config: &Config, description: &Description, start: &Weights, inputs: &Inputs) -> Self {
        // A file that cannot be read is reported when the model is loaded.
        let content =
            |path: &mut PathBuf| File::open(std::mem::take(path)).and_then(|file| digest_file(&file)).ok();
        let (mut description, mut training) = (description.clone(), config.model.train.clone());
        let tables: Vec<_> = description.paths_mut().map(content).collect();
        training.iter_mut().for_each(|settings| settings.export_moses = None);
        training.iter_mut().flat_map(|settings| settings.paths_mut()).for_each(PathBuf::clear);
        let corpus = inputs.corpus.as_ref().map(|corpus| corpus.digest());
        let model =
            digest(&(env!("CARGO_PKG_VERSION"), description, tables, training, corpus, config.beam()));

        let text = |set: &Dataset| digest(&(&set.source, &set.references));
        let mut settings = config.tuning.clone();
        (settings.start, settings.max_iterations) = Default::default();
        let steps = digest(&(model, text(&inputs.dev), start, settings, config.seed));
        let tuning = digest(&(steps, config.tuning.max_iterations));
        let export = config.model.train.as_ref().map(|settings| &settings.export_moses);
        let run = digest(&(tuning, inputs.test.as_ref().map(text), &config.mbr, &config.report, export));
        Self { model, steps, tuning, run }
    }
}

/// The folder of finished steps.
pub(super) struct Journal(pub PathBuf);

impl Journal {
    /// Where the result of a step with these inputs belongs.
    pub fn path(&self, step: &str, inputs: &impl Serialize) -> PathBuf {
        self.0.join(format!("{step}-{:016x}", digest(inputs)))
    }

    /// The result at `path` if it is there and whole, or else that of `work`, which is then put there.
    pub fn recall<T: Serialize + DeserializeOwned>(
        path: &Path,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        unpack(path).or_else(|_| work().and_then(|result| pack(path, &result).map(|()| result)))
    }

    /// Removes all but some results.
    pub fn keep_only(&self, kept: &[PathBuf]) -> Result<()> {
        let entries = fs::read_dir(&self.0).map_err(|e| Place::file(&self.0).io(e))?;
        entries.flatten().map(|entry| entry.path()).filter(|path| !kept.contains(path)).try_for_each(|path| {
            if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) }
                .map_err(|e| Place::file(&path).io(e))
        })
    }
}
