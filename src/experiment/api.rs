//! The type through which a program sets up an experiment and runs it.

use std::path::{Path, PathBuf};

use super::cluster::cancel_jobs;
use super::config::{ClusterConfig, Config, OwnCode};
use super::run::run_alone;
use super::study::run_study;
use crate::error::{Error, Result};
use crate::io::{FolderLock, check_output_folder};
use crate::records::{Comparison, Monitor, Observer, Summary};

/// The default output folders lie in this one.
const RUNS_FOLDER: &str = "runs";
/// The name of an experiment that was not read from a file.
const DEFAULT_NAME: &str = "experiment";

/// An experiment that is ready to be changed and run.
///
/// ```no_run
/// use beamtune::experiment::Experiment;
/// use beamtune::records::Monitor;
///
/// let mut experiment = Experiment::read("experiment.yaml")?;
/// experiment.set("tuning.optimizer=pro")?;
/// let outcome = experiment.run("runs/pro", &Monitor::default())?;
/// println!("The results are in {}.", outcome.folder.display());
/// # Ok::<(), beamtune::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Experiment {
    config: Config,
    default_out: PathBuf,
}

/// What a finished experiment found, and where its files are.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The folder that holds the results.
    pub folder: PathBuf,
    /// The scores.
    pub results: Results,
}

/// The scores of a finished experiment.
#[derive(Clone, Debug)]
pub enum Results {
    /// The summary of a single run.
    Run(Box<Summary>),
    /// The table of a study, which is an experiment with `variants`, `repeats` or `metrics`.
    Study(Comparison),
}

impl Experiment {
    /// Reads an experiment's YAML file. The paths in it are relative to its folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let default_out = Path::new(RUNS_FOLDER).join(path.file_stem().unwrap_or_default());
        Ok(Self { config: Config::read(path)?, default_out })
    }

    /// Reads an experiment from YAML or JSON text. The paths in it are relative to `folder`.
    pub fn from_text(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from_config(Config::from_text(text, folder.as_ref())?))
    }

    /// Takes a configuration that a program has built. Its paths are relative to the working directory.
    pub fn from_config(config: Config) -> Self {
        Self { config, default_out: Path::new(RUNS_FOLDER).join(DEFAULT_NAME) }
    }

    /// The experiment's settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The settings, to be changed. They are checked when the experiment runs.
    pub fn config_mut(&mut self) -> &mut Config {
        &mut self.config
    }

    /// Changes one setting, given as `key.path=value`. A path is relative to the working directory.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        self.config.set(assignment)
    }

    /// Supplies an optimizer, a metric or a scorer of the program's own, and returns the name by which the
    /// settings refer to it. They may do so for the whole experiment, or in one of its variants.
    ///
    /// Stored steps are reused only if they were made under the same `version`, so it must change whenever the
    /// code may give other results. Without a version, nothing that was stored before this call is reused.
    ///
    /// ```no_run
    /// # use beamtune::{Experiment, Learner, experiment::OwnCode};
    /// # fn example(mut experiment: Experiment, learner: Learner) {
    /// let name = experiment.supply(OwnCode::Optimizer(learner), Some("1.0"));
    /// experiment.config_mut().tuning.optimizer = Some(name);
    /// # }
    /// ```
    pub fn supply(&mut self, code: OwnCode, version: Option<&str>) -> String {
        self.config.own_code.add(code, version)
    }

    /// Sets the seed of all random choices.
    pub fn set_seed(&mut self, seed: u64) {
        self.config.seed = seed;
    }

    /// Sets whether to tune again even if the output folder holds steps that could be reused.
    pub fn set_fresh(&mut self, fresh: bool) {
        self.config.fresh = fresh;
    }

    /// Follows a line of the dev set, counted from 1. It comes first in the report, and each
    /// [`Event::Followed`] tells what a stage of tuning did to it.
    pub fn follow(&mut self, line: usize) {
        self.config.report.sentences.insert(0, line);
    }

    /// The usual output folder: `runs/NAME` for a file `NAME.yaml`, and `runs/experiment` without a file.
    pub fn default_out(&self) -> &Path {
        &self.default_out
    }

    /// Whether the experiment, or one of its variants, decodes on a cluster.
    pub fn uses_cluster(&self) -> bool {
        !self.cluster_settings().is_empty()
    }

    /// The `cluster` sections of the experiment and of its variants.
    fn cluster_settings(&self) -> Vec<ClusterConfig> {
        let variants = self.config.changed_variants().unwrap_or_default();
        let of_variants = variants.into_iter().filter_map(|variant| variant.config.cluster);
        self.config.cluster.iter().cloned().chain(of_variants).collect()
    }

    /// Runs the experiment, and writes its results to the folder `out`.
    ///
    /// Steps that an earlier run with the same inputs finished there are not done again. Cancelling through
    /// `monitor` also cancels the cluster jobs, and the same call later goes on from the last finished step.
    pub fn run(&self, out: impl AsRef<Path>, monitor: &Monitor) -> Result<Outcome> {
        let out = out.as_ref();
        check_output_folder(out)?;
        let mut config = self.config.clone();
        config.make_paths_absolute(Path::new(""))?;
        let results = if config.is_study() {
            run_study(&config, out, monitor).map(Results::Study)
        } else {
            run_alone(&config, out, monitor).map(|summary| Results::Run(Box::new(summary)))
        };
        if matches!(results, Err(Error::Cancelled)) && self.uses_cluster() {
            cancel_own_jobs(&self.cluster_settings(), out, monitor);
        }
        Ok(Outcome { folder: out.to_owned(), results: results? })
    }
}

/// Cancels the cluster jobs of the folder `out`, unless another run holds the folder and so owns the jobs.
fn cancel_own_jobs(sections: &[ClusterConfig], out: &Path, observer: &dyn Observer) {
    let Ok(_lock) = FolderLock::take(out) else { return };
    for settings in sections {
        cancel_jobs(settings, out, observer);
    }
}
