//! Keeps each stage's result under a name made from its inputs, so that a later run finds it again.

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Place, Result};
use crate::io::regex;
use crate::storage::{self, Stored};

/// Raise this when a stage comes to give another result for the same inputs.
const RECIPE_VERSION: u64 = 4;

/// The stage files of a model directory.
pub struct Store<'a> {
    dir: &'a Path,
    in_use: Vec<PathBuf>,
}

/// The file of one stage's result.
pub struct Slot(pub PathBuf);

impl<'a> Store<'a> {
    pub fn open(dir: &'a Path) -> Result<Self> {
        crate::io::create_dir(dir).map(|()| Self { dir, in_use: Vec::new() })
    }

    /// The place for what a stage makes of these inputs, which are fingerprints and settings.
    pub fn slot(&mut self, stage: &str, inputs: &[u64]) -> Slot {
        let key = xxh3_64(bytemuck::cast_slice(&[&[RECIPE_VERSION], inputs].concat()));
        let path = self.dir.join(format!("{stage}.stage-{key:016x}.bin"));
        self.in_use.push(path.clone());
        Slot(path)
    }

    /// Removes the results of earlier inputs.
    pub fn sweep(self) -> Result<()> {
        let stage_file = regex(r"^[a-z-]+\.stage-[0-9a-f]{16}\.bin(\.partial)?$");
        for entry in fs::read_dir(self.dir).map_err(|e| Place::file(self.dir).io(e))?.flatten() {
            let path = entry.path();
            if stage_file.is_match(&entry.file_name().to_string_lossy()) && !self.in_use.contains(&path) {
                fs::remove_file(&path).map_err(|e| Place::file(&path).io(e))?;
            }
        }
        Ok(())
    }
}

impl Slot {
    /// The result of an earlier run, if it is there and whole.
    pub fn load<T: Stored>(&self) -> Option<T> {
        storage::open(&self.0).ok()
    }

    pub fn save(&self, value: &impl Stored) -> Result<()> {
        storage::save(&self.0, value)
    }
}
