//! The folder that holds a run's results. It is also a model directory, with the tuned weights.
//!
//! Its journal keeps the result of every long step under a hash of the step's inputs. A resumed run starts
//! from the beginning and finds those results, so it ends exactly as an unbroken run does.

use std::fs::File;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::config::Config;
use super::earlier::move_aside;
use super::files::{self, read_json};
use super::own_inputs::{input_files, model_source};
use super::sets::{ScoredFiles, write_lines};
use super::upgrade::{needs_upgrade, upgrade};
use crate::error::{Place, Result};
use crate::io::yaml::{self, Document};
use crate::io::{self, FolderLock, check_not_input, write_atomically};
use crate::model::Description;
use crate::records::{Event, Observer, Summary};
use crate::storage::{Slot, Store, hash_file, load_value, save_value};

/// The file in the journal that holds the identity of the experiment that the results belong to.
const IDENTITY: &str = "identity";
/// The file in the journal that holds the [`Checksums`] of a finished run.
const CHECKSUMS: &str = "checksums";
/// The files that a user may edit, and that a run's scores rest on.
const EDITABLE: [&str; 4] = [files::WEIGHTS, files::DESCRIPTION, files::DEV_OUTPUT, files::TEST_OUTPUT];

/// The name and the hash of each editable file that a run wrote.
type Checksums = IndexMap<String, u64>;

/// A folder that one experiment has taken for its results.
pub struct RunDirectory {
    pub path: PathBuf,
    /// The results of the finished steps.
    pub journal: Store,
    _lock: FolderLock,
}

impl RunDirectory {
    /// Refuses a folder in which we would replace somebody else's file, or one of our own inputs.
    pub fn check(path: &Path, config: &Config) -> Result<()> {
        let mut our_names = files::RESULTS.into_iter().chain(files::FOLDERS);
        if !path.join(files::CONFIG).exists()
            && let Some(name) = our_names.find(|name| path.join(name).exists())
        {
            let cause = format!("has a {name} that no run wrote; choose another folder");
            return Err(Place::file(path).error(cause));
        }
        let mut inputs = input_files(config);
        if let Some(model) = model_source(config) {
            inputs.extend([model.clone(), model.join(files::DESCRIPTION)]);
        }
        for name in files::RESULTS {
            check_not_input(&path.join(name), &inputs)?;
        }
        check_not_input(&path.join(files::MODEL).join(files::WEIGHTS), &inputs)
    }

    /// The summary of the experiment with this identity, if it has finished here and its results are whole.
    /// It is an error if they have been edited since, because the summary would then be untrue.
    pub fn finished_summary(path: &Path, config: &Config, identity: u64) -> Result<Option<Summary>> {
        if !can_resume(path, config, identity) {
            return Ok(None);
        }
        let Ok(written) = load_value::<Checksums>(&journal_file(path, CHECKSUMS)) else { return Ok(None) };
        let present = checksums(path);
        for (name, hash) in &written {
            if present.get(name).is_some_and(|present_hash| present_hash != hash) {
                let cause = "was edited after the run, so the run's scores do not hold for it. Delete it to have it \
                    written again, or use --fresh, which keeps it in `earlier`";
                return Err(Place::file(&path.join(name)).error(cause));
            }
        }
        if present != written || !has_all_files(path).unwrap_or(false) {
            return Ok(None);
        }
        Ok(read_json(&path.join(files::SUMMARY), Summary::VERSION).ok())
    }

    /// Takes the folder for an experiment. The results of another experiment are moved to `earlier/`.
    pub fn open(path: &Path, config: &Config, identity: u64, observer: &dyn Observer) -> Result<Self> {
        let lock = FolderLock::take(path)?;
        let config_path = path.join(files::CONFIG);
        if config_path.exists() {
            yaml::check_version(&Document::read(&config_path)?, Config::VERSION)?;
        } else {
            // This marks the folder as ours. The caller replaces it once the folder holds the inputs.
            yaml::write(&config_path, config)?;
        }
        if !can_resume(path, config, identity) {
            keep_results(path, config, observer)?;
            io::remove(&journal_file(path, CHECKSUMS))?;
        }
        let journal = Store::open(&path.join(files::JOURNAL))?;
        if config.fresh {
            journal.retain(|_| false)?;
        }
        save_value(&journal_file(path, IDENTITY), &identity)?;
        Ok(Self { path: path.to_owned(), journal, _lock: lock })
    }

    pub fn write_lines(&self, name: &str, lines: &[String]) -> Result<()> {
        write_lines(&self.path.join(name), lines)
    }

    /// Marks the run as finished. Of the journal's steps, only the one in `kept` stays.
    pub fn finish(&self, summary: &Summary, kept: &Slot) -> Result<()> {
        let own_files = [IDENTITY, CHECKSUMS].map(|name| journal_file(&self.path, name));
        save_value(&journal_file(&self.path, CHECKSUMS), &checksums(&self.path))?;
        self.journal.retain(|path| path == kept.path || own_files.iter().any(|file| file == path))?;
        write_atomically(&self.path.join(files::SUMMARY), |out| {
            serde_json::to_writer_pretty(&mut *out, summary)?;
            writeln!(out)
        })
    }
}

fn journal_file(path: &Path, name: &str) -> PathBuf {
    path.join(files::JOURNAL).join(name)
}

/// Whether the folder holds the experiment with this identity, and the user lets it be reused.
/// A finished run without its checksums may have been edited, and so is not reused.
fn can_resume(path: &Path, config: &Config, identity: u64) -> bool {
    let has_checksums = || load_value::<Checksums>(&journal_file(path, CHECKSUMS)).is_ok();
    !config.fresh
        && load_value(&journal_file(path, IDENTITY)).is_ok_and(|stored: u64| stored == identity)
        && (!path.join(files::SUMMARY).exists() || has_checksums())
}

fn checksums(path: &Path) -> Checksums {
    let hash = |name: &str| File::open(path.join(name)).and_then(|file| hash_file(&file)).ok();
    EDITABLE.into_iter().filter_map(|name| Some((name.to_owned(), hash(name)?))).collect()
}

/// Whether a finished run has its report, its inputs and its model. A damaged table is an error.
fn has_all_files(path: &Path) -> Result<bool> {
    Description::read(path)?.verify_files()?;
    let config = Config::read(&path.join(files::CONFIG))?;
    let mut needed = ScoredFiles::of_run(path, &config, false).references;
    needed.extend(input_files(&config).into_iter().filter(|input| !input.starts_with("/dev")));
    needed.extend([files::PAGE, files::RECORDING].map(|name| path.join(name)));
    needed.push(path.join(files::MODEL).join(files::DESCRIPTION));
    Ok(needed.iter().all(|file| file.exists()))
}

/// Moves the results that the folder holds, if it holds any, to `earlier/`.
fn keep_results(path: &Path, next: &Config, observer: &dyn Observer) -> Result<()> {
    if !files::RESULTS.into_iter().any(|name| name != files::CONFIG && path.join(name).exists()) {
        return Ok(());
    }
    if needs_upgrade(path)
        && let Err(error) = upgrade(path)
    {
        observer.notify(&Event::Notice(&format!("the results that are here lack a file: {error}")));
    }
    let folder = move_aside(path, &input_files(next))?;
    observer.notify(&Event::Notice(&format!("the results that were here are now in {}", folder.display())));
    Ok(())
}
