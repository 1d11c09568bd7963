//! The hashes under which a run's steps are kept in its journal.
//!
//! A changed input gives another hash, so nothing in the journal ever has to be invalidated.

use std::fs::File;
use std::mem;
use std::path::PathBuf;

use crate::experiment::config::{Config, TuningConfig};
use crate::experiment::data::{Dataset, Inputs};
use crate::model::{Description, Weights};
use crate::storage::{hash_file, hash_value};

/// Hashes of all that a run's results depend on. They cover the content of files, never their names or dates.
#[derive(Clone, Copy)]
pub struct Identity {
    /// Covers what the translation of a given text with given weights depends on.
    pub model: u64,
    /// Covers what each step of tuning depends on. That leaves out the number of steps.
    pub steps: u64,
    /// Covers what the outcome of tuning depends on.
    pub tuning: u64,
    /// Covers what any file of the run depends on.
    pub run: u64,
}

impl Identity {
    pub fn new(config: &Config, description: &Description, start: &Weights, inputs: &Inputs) -> Self {
        let model = model_digest(config, description, inputs);
        // The starting weights count by their values, and not by the name of their file.
        let settings = TuningConfig { start: PathBuf::new(), max_iterations: 0, ..config.tuning.clone() };
        let steps = hash_value(&(model, set_digest(&inputs.dev), start, settings, config.seed));
        let steps = config.hash_own_code(steps, description);
        let tuning = hash_value(&(steps, config.tuning.max_iterations));
        let export = config.model.train.as_ref().map(|settings| &settings.export_moses);
        let test = inputs.test.as_ref().map(set_digest);
        let run = hash_value(&(tuning, test, &config.mbr, &config.report, export));
        Self { model, steps, tuning, run }
    }
}

fn model_digest(config: &Config, description: &Description, inputs: &Inputs) -> u64 {
    // Each path is taken out of the description, and a hash of the file's content counts in its place.
    let mut description = description.clone();
    let mut tables = Vec::new();
    for path in description.paths_mut() {
        // A file that cannot be read is reported when the model is loaded.
        tables.push(File::open(mem::take(path)).and_then(|file| hash_file(&file)).ok());
    }
    let mut training = config.model.train.clone();
    if let Some(settings) = &mut training {
        settings.export_moses = None;
        for path in settings.paths_mut() {
            path.clear();
        }
    }
    let corpus = inputs.corpus.as_ref().map(|corpus| corpus.digest());
    hash_value(&(env!("CARGO_PKG_VERSION"), description, tables, training, corpus, config.beam()))
}

fn set_digest(set: &Dataset) -> u64 {
    hash_value(&(&set.source, &set.references))
}
