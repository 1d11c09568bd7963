//! The folder that holds a run's results. It is also a model directory, with the tuned weights.
//!
//! Its journal keeps the result of every long step under a hash of the step's inputs. A resumed run starts
//! from the beginning and finds those results, so it ends exactly as an unbroken run does.

use std::fs::{self};
use std::path::{Path, PathBuf};

use super::config::Config;
use super::data::Dataset;
use super::files::{self, read_json};
use crate::error::{Place, Result};
use crate::io::yaml::{self, Document};
use crate::io::{FolderLock, check_not_input, create_dir, write_atomically};
use crate::model::Description;
use crate::records::{Event, Observer, Summary};
use crate::storage::{Slot, Store, load_value, save_value};

/// A folder that one experiment has taken for its results.
pub struct RunDirectory {
    pub path: PathBuf,
    /// The results of the finished steps.
    pub journal: Store,
    /// Keeps other runs out for as long as it is open. The system releases it however the process ends.
    _lock: FolderLock,
}

impl RunDirectory {
    /// Refuses a folder in which we would replace somebody else's file, or one of our own inputs.
    pub fn check(path: &Path, config: &Config) -> Result<()> {
        let mut our_names = files::RESULTS.into_iter().chain([files::MODEL, files::SETS, files::JOURNAL]);
        if !path.join(files::CONFIG).exists()
            && let Some(name) = our_names.find(|name| path.join(name).exists())
        {
            let cause = format!("has a {name} that no run wrote; choose another folder");
            return Err(Place::file(path).error(cause));
        }
        let mut config = config.clone();
        if let Some(model) = &mut config.model.path
            && model.is_dir()
        {
            model.push(Description::FILE);
        }
        let inputs: Vec<PathBuf> = config.paths_mut().map(|input| input.clone()).collect();
        for name in results_in(path) {
            check_not_input(&path.join(name), &inputs)?;
        }
        Ok(())
    }

    /// The summary of the experiment with this identity, if it has finished here and its results are whole.
    pub fn finished_summary(path: &Path, config: &Config, identity: u64) -> Option<Summary> {
        let exists = |name: &str| path.join(name).exists();
        let needed =
            [Description::FILE, Description::WEIGHTS_FILE, files::DEV_OUTPUT, files::CONFIG, files::PAGE];
        let has_files = needed.into_iter().all(exists) && (!config.has_test() || exists(files::TEST_OUTPUT));
        if !has_files || !can_resume(path, config, identity) {
            return None;
        }
        let mut model = Description::read(path).ok()?;
        if !model.paths_mut().all(|table| table.exists()) {
            return None;
        }
        read_json(&path.join(files::SUMMARY), Summary::VERSION).ok()
    }

    /// Takes the folder for an experiment. The results of another experiment are moved to `earlier/`.
    pub fn open(path: &Path, config: &Config, identity: u64, observer: &dyn Observer) -> Result<Self> {
        let lock = FolderLock::take(path)?;
        let config_path = path.join(files::CONFIG);
        if config_path.exists() {
            yaml::check_version(&Document::read(&config_path)?, Config::VERSION)?;
        }
        if !can_resume(path, config, identity) && results_in(path).any(|name| name != files::CONFIG) {
            let folder = move_results_aside(path)?;
            let notice = format!("the results that were here are now in {}", folder.display());
            observer.notify(&Event::Notice(&notice));
        }
        yaml::write(&config_path, config)?;
        let journal = Store::open(&path.join(files::JOURNAL))?;
        if config.fresh {
            journal.retain(|_| false)?;
        }
        save_value(&identity_path(path), &identity)?;
        Ok(Self { path: path.to_owned(), journal, _lock: lock })
    }

    /// Removes every step from the journal except the one in `kept`.
    pub fn clear_journal_except(&self, kept: &Slot) -> Result<()> {
        let identity = identity_path(&self.path);
        self.journal.retain(|path| path == kept.path || path == identity)
    }

    pub fn write_lines(&self, name: &str, lines: &[String]) -> Result<()> {
        write_atomically(&self.path.join(name), |out| {
            lines.iter().try_for_each(|line| writeln!(out, "{line}"))
        })
    }

    /// Writes a set into the folder, unless it has files of its own.
    pub fn write_set(&self, name: &str, set: &Dataset) -> Result<()> {
        if set.has_files {
            return Ok(());
        }
        create_dir(&self.path.join(files::SETS))?;
        self.write_lines(&format!("{}/{name}.source", files::SETS), &set.source)?;
        self.write_lines(&format!("{}/{name}.reference", files::SETS), &set.references.concat())
    }

    pub fn write_summary(&self, summary: &Summary) -> Result<()> {
        write_atomically(&self.path.join(files::SUMMARY), |out| {
            serde_json::to_writer_pretty(&mut *out, summary)?;
            writeln!(out)
        })
    }
}

/// The files of the set on which a finished run is compared with others.
pub struct ScoredFiles {
    /// The run's translation of the set.
    pub output: PathBuf,
    pub references: Vec<PathBuf>,
}

impl ScoredFiles {
    /// The files of the test set, or those of the dev set if there is no test set or `use_dev` is true.
    pub fn of_run(dir: &Path, config: &Config, use_dev: bool) -> Self {
        let (name, set, output) = if config.has_test() && !use_dev {
            ("test", &config.test, files::TEST_OUTPUT)
        } else {
            ("dev", &config.dev, files::DEV_OUTPUT)
        };
        let references = match set {
            Some(set) if !set.references.is_empty() => set.references.clone(),
            _ => vec![dir.join(files::SETS).join(format!("{name}.reference"))],
        };
        Self { output: dir.join(output), references }
    }
}

fn identity_path(path: &Path) -> PathBuf {
    path.join(files::JOURNAL).join("identity")
}

/// Whether the folder holds the experiment with this identity, and the user lets it be reused.
fn can_resume(path: &Path, config: &Config, identity: u64) -> bool {
    !config.fresh && load_value(&identity_path(path)).is_ok_and(|stored: u64| stored == identity)
}

/// The names of the result files that the folder holds.
fn results_in(path: &Path) -> impl Iterator<Item = &str> {
    files::RESULTS.into_iter().filter(|name| path.join(name).exists())
}

/// Moves the results into a new numbered folder, and returns that folder.
fn move_results_aside(path: &Path) -> Result<PathBuf> {
    let mut numbered = (1u64..).map(|number| path.join(files::EARLIER).join(number.to_string()));
    let folder = numbered.find(|folder| !folder.exists()).unwrap_or_default();
    create_dir(&folder)?;
    link_tables(path, &folder)?;
    let sets = path.join(files::SETS).exists().then_some(files::SETS);
    for name in results_in(path).chain(sets) {
        let old = path.join(name);
        let new = folder.join(name);
        // The configuration is copied, because it marks the directory as ours.
        let moved = if name == files::CONFIG { fs::copy(&old, new).map(drop) } else { fs::rename(&old, new) };
        moved.map_err(|error| Place::file(&old).io(error))?;
    }
    Ok(folder)
}

/// Gives `folder` its own links to the model's tables inside `path`, because training again deletes them.
fn link_tables(path: &Path, folder: &Path) -> Result<()> {
    let mut model = Description::read(path).unwrap_or_default();
    for old in model.paths_mut().filter(|table| table.exists()) {
        let Ok(relative) = old.strip_prefix(path) else { continue };
        let new = folder.join(relative);
        if let Some(parent) = new.parent() {
            create_dir(parent)?;
        }
        if fs::hard_link(&*old, &new).is_err() {
            fs::copy(&*old, &new).map_err(|error| Place::file(&new).io(error))?;
        }
    }
    Ok(())
}
