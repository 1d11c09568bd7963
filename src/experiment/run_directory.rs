//! The folder that holds a run's results. It is also a model directory, with the tuned weights.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::journal::Journal;
use super::recording::{PAGE, RECORDING};
use super::study::TABLES;
use super::{Config, Dataset};
use crate::error::{Place, Result};
use crate::io::{check_not_input, create_dir, write_whole};
use crate::io::{read_text, yaml};
use crate::model::Description;
use crate::records::{Event, Observer, Summary};
use crate::storage::{pack, unpack};

/// The configuration with every default and override. It is written first, and marks the folder as ours.
pub(super) const CONFIG: &str = "resolved.yaml";
/// Written last, so it marks the run as finished.
pub(super) const SUMMARY: &str = "summary.json";
/// The folder of sets that were held out or cut from a two-column file.
const SETS: &str = "sets";
const JOURNAL: &str = "journal";
/// In the journal: the identity of the experiment that the results belong to.
const IDENTITY: &str = "identity";
const LOCK: &str = ".lock";
const RESULTS: [&str; 6] =
    [SUMMARY, Description::FILE, Description::WEIGHTS_FILE, RunDirectory::DEV, RunDirectory::TEST, CONFIG];

fn results_in(path: &Path) -> impl Iterator<Item = &str> {
    TABLES
        .map(|(name, _)| name)
        .into_iter()
        .chain([PAGE, RECORDING])
        .chain(RESULTS)
        .filter(|name| path.join(name).exists())
}

/// Returns the new folder. The configuration is copied, since it marks the directory as ours.
fn move_results_aside(path: &Path) -> Result<PathBuf> {
    let mut folders = (1u64..).map(|number| path.join("earlier").join(number.to_string()));
    let folder = folders.find(|folder| !folder.exists()).unwrap_or_default();
    create_dir(&folder)?;
    // Training again deletes the tables, so the model keeps links to them.
    let mut model = Description::read(path).unwrap_or_default();
    let tables = model.paths_mut().map(|old| &*old).filter(|old| old.exists());
    for (old, inner) in tables.filter_map(|old| Some((old, old.strip_prefix(path).ok()?))) {
        let new = folder.join(inner);
        new.parent().map(create_dir).transpose()?;
        fs::hard_link(old, &new)
            .or_else(|_| fs::copy(old, &new).map(drop))
            .map_err(|e| Place::file(&new).io(e))?;
    }
    let sets = Some(SETS).filter(|name| path.join(name).exists());
    for (old, new) in results_in(path).chain(sets).map(|name| (path.join(name), folder.join(name))) {
        let moved = if old.ends_with(CONFIG) { fs::copy(&old, new).map(drop) } else { fs::rename(&old, new) };
        moved.map_err(|e| Place::file(&old).io(e))?;
    }
    Ok(folder)
}

/// Reads one of our JSON files, unless its format is newer than `version`.
pub(super) fn read_json<T: serde::de::DeserializeOwned>(path: &Path, version: u64) -> Result<T> {
    let (place, text) = (Place::file(path), read_text(path)?);
    let json: serde_json::Value = serde_json::from_str(&text).map_err(|e| place.error(e))?;
    if json["version"].as_u64() > Some(version) {
        return Err(place.error("this format version needs a newer beamtune"));
    }
    // From the text again, since a `Value` forgets the order of keys.
    serde_json::from_str(&text).map_err(|e| place.error(e))
}

pub(super) struct RunDirectory<'a> {
    pub path: &'a Path,
    pub journal: Journal,
    /// Keeps other runs out for as long as it is open. The system releases it however we end.
    _lock: File,
}

impl<'a> RunDirectory<'a> {
    pub const DEV: &'static str = "dev.out";
    pub const TEST: &'static str = "test.out";
    /// The folder of a model that the run trains. It stays in place, so that the next run can reuse it.
    pub const MODEL: &'static str = "model";

    /// Refuses a folder in which we would replace somebody else's file, or one of our own inputs.
    pub fn check(path: &Path, config: &Config) -> Result<()> {
        let folders = [Self::MODEL, SETS, JOURNAL].into_iter().filter(|name| path.join(name).exists());
        if let Some(name) = results_in(path).chain(folders).next().filter(|_| !path.join(CONFIG).exists()) {
            return Err(
                Place::file(path).error(format!("has a {name} that no run wrote; choose another folder"))
            );
        }
        let mut config = config.clone();
        config
            .model
            .path
            .iter_mut()
            .filter(|model| model.is_dir())
            .for_each(|model| model.push(Description::FILE));
        let inputs: Vec<PathBuf> = config.paths_mut().map(|input| input.clone()).collect();
        results_in(path).try_for_each(|name| check_not_input(&path.join(name), &inputs))
    }

    /// The summary of this very experiment, if it has finished here and its results are whole.
    pub fn finished(path: &Path, config: &Config, identity: u64) -> Option<Summary> {
        let mut needed =
            RESULTS.into_iter().chain([PAGE]).filter(|&name| name != Self::TEST || config.has_test());
        let is_whole = Self::holds(path, config, identity) && needed.all(|name| path.join(name).exists());
        let has_model =
            || Description::read(path).is_ok_and(|mut model| model.paths_mut().all(|file| file.exists()));
        (is_whole && has_model()).then(|| read_json(&path.join(SUMMARY), Summary::VERSION).ok())?
    }

    fn holds(path: &Path, config: &Config, identity: u64) -> bool {
        !config.fresh
            && unpack(&path.join(JOURNAL).join(IDENTITY)).is_ok_and(|stored: u64| stored == identity)
    }

    /// Takes the folder for an experiment. What another one left here is moved to `earlier/`.
    pub fn open(path: &'a Path, config: &Config, identity: u64, observer: &dyn Observer) -> Result<Self> {
        create_dir(path)?;
        let lock = File::create(path.join(LOCK)).map_err(|e| Place::file(path).io(e))?;
        // Some network file systems have no locks, and a run there is better than none.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(
                Place::file(path).error("another run is using this folder; wait for it, or choose another")
            );
        }
        if path.join(CONFIG).exists() {
            yaml::check_version(&yaml::Document::read(&path.join(CONFIG))?, super::config::VERSION)?;
        }
        if !Self::holds(path, config, identity) && results_in(path).any(|name| name != CONFIG) {
            let folder = move_results_aside(path)?;
            observer.notify(&Event::Notice(&format!(
                "the results that were here are now in {}",
                folder.display()
            )));
        }
        yaml::write(&path.join(CONFIG), config)?;
        let journal = Journal(path.join(JOURNAL));
        create_dir(&journal.0)?;
        if config.fresh {
            journal.keep_only(&[])?;
        }
        pack(&journal.0.join(IDENTITY), &identity)?;
        Ok(Self { path, journal, _lock: lock })
    }

    /// Clears the journal of the steps that led to this result.
    pub fn tidy(&self, result: PathBuf) -> Result<()> {
        self.journal.keep_only(&[result, self.journal.0.join(IDENTITY)])
    }

    pub fn write_lines(&self, name: &str, lines: &[String]) -> Result<()> {
        write_whole(&self.path.join(name), |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
    }

    /// The references of the set on which a run is judged, and its translation of that set.
    /// That is the test set, unless there is none or `use_dev` is set.
    pub fn judged_files(dir: &Path, config: &Config, use_dev: bool) -> (Vec<PathBuf>, PathBuf) {
        let (name, files, output) = match config.has_test() && !use_dev {
            true => ("test", &config.test, Self::TEST),
            false => ("dev", &config.dev, Self::DEV),
        };
        let given = files.as_ref().map(|files| files.references.clone()).filter(|paths| !paths.is_empty());
        (given.unwrap_or_else(|| vec![dir.join(SETS).join(format!("{name}.reference"))]), dir.join(output))
    }

    /// Keeps a set that has no files of its own.
    pub fn write_set(&self, name: &str, set: &Dataset) -> Result<()> {
        if !set.has_files {
            create_dir(&self.path.join(SETS))?;
            self.write_lines(&format!("{SETS}/{name}.source"), &set.source)?;
            self.write_lines(&format!("{SETS}/{name}.reference"), &set.references.concat())?;
        }
        Ok(())
    }

    pub fn write_summary(&self, summary: &Summary) -> Result<()> {
        write_whole(&self.path.join(SUMMARY), |out| {
            serde_json::to_writer_pretty(&mut *out, summary)?;
            writeln!(out)
        })
    }
}
