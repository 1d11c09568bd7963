//! Keeps the results of long steps, each under a name made from the step's inputs.
//!
//! A repeated or resumed job finds its results there. A changed input gives another name, so nothing ever has
//! to be invalidated. Training keeps its tables in a store, and a run keeps its journal in one.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::file;
use super::serialized::{hash_value, load_value, save_value};
use super::stored::Stored;
use crate::error::{Place, Result};
use crate::io::create_dir;

/// A folder of results that are named by their inputs.
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

/// The file in a [`Store`] that holds, or will hold, one result.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// Where the file is.
    pub path: PathBuf,
}

impl Store {
    /// Opens the store in `folder`, which is made if it is missing.
    pub fn open(folder: &Path) -> Result<Self> {
        create_dir(folder)?;
        Ok(Self { folder: folder.to_owned() })
    }

    /// The slot for the table that a training stage makes. `key` is a hash of the stage's inputs.
    pub fn table_slot(&self, stage: &str, key: u64) -> Slot {
        Slot { path: self.folder.join(format!("{stage}.stage-{key:016x}.bin")) }
    }

    /// The slot for the value that a step makes from `inputs`.
    pub fn value_slot(&self, step: &str, inputs: &impl Serialize) -> Slot {
        Slot { path: self.folder.join(format!("{step}-{:016x}", hash_value(inputs))) }
    }

    /// Removes every file and folder in the store for which `keep` is false.
    pub fn retain(&self, keep: impl Fn(&Path) -> bool) -> Result<()> {
        let entries = fs::read_dir(&self.folder).map_err(|error| Place::file(&self.folder).io(error))?;
        for path in entries.flatten().map(|entry| entry.path()).filter(|path| !keep(path)) {
            let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(|error| Place::file(&path).io(error))?;
        }
        Ok(())
    }
}

impl Slot {
    /// The table in this slot, if it is there and undamaged.
    pub fn load_table<T: Stored>(&self) -> Option<T> {
        file::open(&self.path).ok()
    }

    /// Puts a table into this slot.
    pub fn save_table(&self, table: &impl Stored) -> Result<()> {
        file::save(&self.path, table)
    }

    /// The value in this slot if it is there and undamaged. Otherwise `work` makes it, and it is put there.
    pub fn load_or_make<T: Serialize + DeserializeOwned>(
        &self,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Ok(value) = load_value(&self.path) {
            return Ok(value);
        }
        let value = work()?;
        save_value(&self.path, &value)?;
        Ok(value)
    }
}
