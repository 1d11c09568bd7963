//! `beamtune shard`: the hidden command that a cluster job runs.

use std::path::PathBuf;

use crate::{Result, experiment};

/// Decode one shard of a run. A run's cluster jobs call this
#[derive(clap::Args)]
pub struct Shard {
    /// The job array's folder
    folder: PathBuf,
    /// The shard's index
    index: usize,
}

impl Shard {
    pub fn execute(self) -> Result<()> {
        experiment::decode_shard(&self.folder, self.index)
    }
}
