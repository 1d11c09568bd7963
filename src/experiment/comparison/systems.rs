//! Finds the outputs behind the files and directories that a user wants compared.

use std::path::{Path, PathBuf};

use super::scoring::{RunOutput, SystemOutputs};
use crate::error::{Error, Place, Result};
use crate::experiment::config::{Config, USUAL_METRICS};
use crate::experiment::files::{self, read_json};
use crate::experiment::sets::ScoredFiles;
use crate::io::read_lines;
use crate::metrics::Tokenizer;
use crate::records::{Comparison, ScoredSet};

/// A system that is to be compared with others.
#[derive(Clone, Debug, PartialEq)]
pub enum ComparedSystem {
    /// An output file, a run directory, or a folder of run directories. The path is also the system's name.
    /// The directory of a study stands for all of its variants.
    Path(PathBuf),
    /// Several runs of one system.
    Named {
        /// The system's name in the table.
        name: String,
        /// The output file or the directory of each run.
        runs: Vec<PathBuf>,
    },
}

impl ComparedSystem {
    /// Reads the path of a file or folder that exists, or else `[NAME=]PATH,PATH`.
    pub fn parse(argument: &str) -> Self {
        if Path::new(argument).exists() {
            return Self::Path(argument.into());
        }
        let (name, paths) = argument.split_once('=').unwrap_or((argument, argument));
        Self::Named { name: name.into(), runs: paths.split(',').map(PathBuf::from).collect() }
    }
}

/// The systems of a comparison, and what their run directories tell about scoring them.
pub struct FoundSystems {
    /// The systems, in the user's order.
    pub systems: Vec<SystemOutputs>,
    runs: Vec<FinishedRun>,
    use_dev: bool,
}

struct FinishedRun {
    dir: PathBuf,
    config: Config,
    /// The reference files of the set that is compared.
    references: Vec<PathBuf>,
}

impl FoundSystems {
    /// A run directory gives its test output, unless it has none or `use_dev` is true.
    pub fn find(systems: &[ComparedSystem], use_dev: bool) -> Result<Self> {
        let mut found = Self { systems: Vec::new(), runs: Vec::new(), use_dev };
        for system in systems {
            match system {
                ComparedSystem::Path(path) if path.join(files::TABLE_JSON).exists() => {
                    found.add_study(path, systems.len() == 1)?;
                }
                ComparedSystem::Path(path) => found.add(path.display().to_string(), [path.clone()])?,
                ComparedSystem::Named { name, runs } => found.add(name.clone(), runs.clone())?,
            }
        }
        Ok(found)
    }

    /// Adds each variant of a study. Unless the study is compared alone, its path is put before their names.
    fn add_study(&mut self, dir: &Path, is_alone: bool) -> Result<()> {
        let table: Comparison = read_json(&dir.join(files::TABLE_JSON), Comparison::VERSION)?;
        for row in table.rows {
            let name = if is_alone { row.name } else { format!("{}: {}", dir.display(), row.name) };
            self.add(name, row.outputs.iter().map(|output| dir.join(output).with_file_name("")))?;
        }
        Ok(())
    }

    fn add(&mut self, name: String, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut outputs = Vec::new();
        for path in paths {
            if !path.is_dir() {
                outputs.push(RunOutput { path, seed: None });
                continue;
            }
            for dir in finished_runs(&path)? {
                let config = Config::read(&dir.join(files::CONFIG))?;
                let ScoredFiles { output, references } = ScoredFiles::of_run(&dir, &config, self.use_dev);
                outputs.push(RunOutput { path: output, seed: Some(config.seed) });
                self.runs.push(FinishedRun { dir, config, references });
            }
        }
        self.systems.push(SystemOutputs { name, outputs });
        Ok(())
    }

    /// The reference files of the run directories. There must be at least one run, and all must agree.
    pub fn references(&self) -> Result<Vec<PathBuf>> {
        let Some(first) = self.runs.first() else {
            let cause = "give the references with --ref; only a run directory knows its own";
            return Err(Error::Refused(cause.into()));
        };
        for run in &self.runs {
            if run.references != first.references && run.read_references()? != first.read_references()? {
                let cause = format!("has other references than {}; choose with --ref", first.dir.display());
                return Err(Place::file(&run.dir).error(cause));
            }
        }
        Ok(first.references.clone())
    }

    /// The set that the run directories gave. If any gave its dev set, the whole table must say so.
    pub fn set(&self) -> Option<ScoredSet> {
        let is_dev = self.use_dev || self.runs.iter().any(|run| !run.config.has_test());
        (!self.runs.is_empty()).then_some(if is_dev { ScoredSet::Dev } else { ScoredSet::Test })
    }

    /// The names of the metrics that suit the first run.
    pub fn metrics(&self) -> Vec<String> {
        match self.runs.first() {
            Some(run) => run.config.table_metrics(),
            None => USUAL_METRICS.map(String::from).into(),
        }
    }

    /// The tokenizer with which the first run was scored.
    pub fn tokenizer(&self) -> Option<Tokenizer> {
        self.runs.first()?.config.metric_options().tokenize
    }
}

impl FinishedRun {
    fn read_references(&self) -> Result<Vec<Vec<String>>> {
        self.references.iter().map(|path| read_lines(path)).collect()
    }
}

/// The directory itself if it holds a finished run, or else the finished runs directly inside it.
fn finished_runs(dir: &Path) -> Result<Vec<PathBuf>> {
    let is_finished = |dir: &Path| dir.join(files::SUMMARY).exists();
    if is_finished(dir) {
        return Ok(vec![dir.to_owned()]);
    }
    let place = Place::file(dir);
    let entries = dir.read_dir().map_err(|error| place.io(error))?.flatten();
    let mut runs: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| is_finished(path)).collect();
    if runs.is_empty() {
        return Err(place.error(format!("holds no finished run: there is no {}", files::SUMMARY)));
    }
    runs.sort();
    Ok(runs)
}
