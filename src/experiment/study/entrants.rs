//! Finds the outputs behind the files and directories that a user wants compared.

use std::path::{Path, PathBuf};

use super::{Contender, TABLE, USUAL_METRICS};
use crate::error::{Place, Result};
use crate::experiment::Config;
use crate::experiment::run_directory::{CONFIG, RunDirectory, SUMMARY, read_json};
use crate::io::read_lines;
use crate::metrics::Tokenizer;
use crate::records::Comparison;

/// The systems of a comparison, and what their run directories tell about scoring them.
pub struct Entrants {
    /// The systems, in the user's order.
    pub contenders: Vec<Contender>,
    /// Each run's directory, its configuration, and its set's references.
    runs: Vec<(PathBuf, Config, Vec<PathBuf>)>,
    use_dev: bool,
}

impl Entrants {
    /// Each argument is a path or `[NAME=]PATH,PATH`. The directory of an experiment with variants stands
    /// for all of them. A run gives its test output, unless it has none or `use_dev` is set.
    pub fn find(arguments: &[String], use_dev: bool) -> Result<Self> {
        let mut entrants = Self { contenders: Vec::new(), runs: Vec::new(), use_dev };
        for argument in arguments {
            let whole = Path::new(argument);
            if whole.join(TABLE).exists() {
                for row in read_table(&whole.join(TABLE))?.rows {
                    let name =
                        if arguments.len() > 1 { format!("{argument}: {}", row.name) } else { row.name };
                    entrants
                        .add(name, row.outputs.iter().map(|output| whole.join(output).with_file_name("")))?;
                }
            } else if whole.exists() {
                entrants.add(argument.clone(), [whole.to_owned()])?;
            } else {
                let (name, paths) = argument.split_once('=').unwrap_or((argument, argument));
                entrants.add(name.into(), paths.split(',').map(PathBuf::from))?;
            }
        }
        Ok(entrants)
    }

    fn add(&mut self, name: String, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut outputs = Vec::new();
        for path in paths {
            if !path.is_dir() {
                outputs.push(path);
                continue;
            }
            for dir in finished_runs(&path)? {
                let config = Config::read(&dir.join(CONFIG))?;
                let (references, output) = RunDirectory::judged_files(&dir, &config, self.use_dev);
                outputs.push(output);
                self.runs.push((dir, config, references));
            }
        }
        self.contenders.push(Contender { name, outputs });
        Ok(())
    }

    /// The reference files of the runs, if there are any runs. All must have the same.
    pub fn references(&self) -> Result<Option<Vec<PathBuf>>> {
        let Some((first, _, wanted)) = self.runs.first() else { return Ok(None) };
        let contents =
            |paths: &[PathBuf]| paths.iter().map(|path| read_lines(path)).collect::<Result<Vec<_>>>();
        for (dir, _, references) in &self.runs {
            if references != wanted && contents(references)? != contents(wanted)? {
                let cause = format!("has other references than {}; choose with --ref", first.display());
                return Err(Place::file(dir).error(cause));
            }
        }
        Ok(Some(wanted.clone()))
    }

    /// The names of the metrics that suit the first run.
    pub fn metrics(&self) -> Vec<String> {
        self.runs
            .first()
            .map_or(USUAL_METRICS.map(String::from).into(), |(_, config, _)| config.table_metrics())
    }

    /// The tokeniser with which the first run was scored.
    pub fn tokenizer(&self) -> Option<Tokenizer> {
        self.runs.first().and_then(|(_, config, _)| config.metric_options().tokenize)
    }
}

/// The directory itself if it is a finished run's, or else the runs right inside it.
fn finished_runs(dir: &Path) -> Result<Vec<PathBuf>> {
    let (place, is_finished) = (Place::file(dir), |dir: &Path| dir.join(SUMMARY).exists());
    if is_finished(dir) {
        return Ok(vec![dir.to_owned()]);
    }
    let inside = dir.read_dir().map_err(|e| place.io(e))?.flatten().map(|entry| entry.path());
    let mut runs: Vec<PathBuf> = inside.filter(|dir| is_finished(dir)).collect();
    runs.sort();
    if runs.is_empty() {
        Err(place.error(format!("holds no finished run: there is no {SUMMARY}")))
    } else {
        Ok(runs)
    }
}

/// Reads the `table.json` of an experiment.
pub fn read_table(path: &Path) -> Result<Comparison> {
    read_json(path, Comparison::VERSION)
}
