//! The folder that holds a run's results. It is also a model directory, with the tuned weights.

use std::fs;
use std::path::{Path, PathBuf};

use super::recording::{PAGE, RECORDING};
use super::study::{TABLE, TABLES};
use super::{Config, Dataset};
use crate::error::{Place, Result};
use crate::model::Description;
use crate::records::{Event, Observer, Summary};
use crate::storage::{create_dir, write_whole};
use crate::text::{read_text, yaml};

/// The configuration with every default and override. It is written first, and marks the folder as ours.
pub(super) const CONFIG: &str = "resolved.yaml";
/// Written last, so it marks the run as finished.
pub(super) const SUMMARY: &str = "summary.json";
/// The folder of sets that were held out or cut from a two-column file.
const SETS: &str = "sets";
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

pub(super) struct RunDirectory<'a>(&'a Path);

impl<'a> RunDirectory<'a> {
    pub const DEV: &'static str = "dev.out";
    pub const TEST: &'static str = "test.out";
    /// The folder of a model that the run trains. It stays in place, so that the next run can reuse it.
    pub const MODEL: &'static str = "model";

    /// Refuses a folder in which we would write over somebody else's file.
    pub fn check(path: &Path) -> Result<()> {
        match results_in(path)
            .chain([Self::MODEL, SETS].into_iter().filter(|name| path.join(name).exists()))
            .next()
        {
            Some(name) if !path.join(CONFIG).exists() => {
                Err(Place::file(path).error(format!("has a {name} that no run wrote; choose another folder")))
            }
            _ => Ok(()),
        }
    }

    /// Makes the folder ready. The results of a run that finished here before are moved to `earlier/`.
    pub fn open(path: &'a Path, config: &Config, observer: &dyn Observer) -> Result<Self> {
        create_dir(path)?;
        if path.join(SUMMARY).exists() || path.join(TABLE).exists() {
            let mut folders = (1u64..).map(|number| path.join("earlier").join(number.to_string()));
            let folder: PathBuf = folders.find(|folder| !folder.exists()).unwrap_or_default();
            create_dir(&folder)?;
            for name in results_in(path) {
                fs::rename(path.join(name), folder.join(name))
                    .map_err(|e| Place::file(&path.join(name)).io(e))?;
            }
            observer.notify(&Event::Notice(&format!(
                "the results that were here are now in {}",
                folder.display()
            )));
        }
        yaml::write(&path.join(CONFIG), config)?;
        Ok(Self(path))
    }

    pub fn write_lines(&self, name: &str, lines: &[String]) -> Result<()> {
        write_whole(&self.0.join(name), |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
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
            create_dir(&self.0.join(SETS))?;
            self.write_lines(&format!("{SETS}/{name}.source"), &set.source)?;
            self.write_lines(&format!("{SETS}/{name}.reference"), &set.references.concat())?;
        }
        Ok(())
    }

    pub fn write_summary(&self, summary: &Summary) -> Result<()> {
        write_whole(&self.0.join(SUMMARY), |out| {
            serde_json::to_writer_pretty(&mut *out, summary)?;
            writeln!(out)
        })
    }
}
