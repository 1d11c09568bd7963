use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Place, Result};
use crate::io::yaml::{self, Value};

/// Slurm's default `MaxArraySize` allows the indices 0 to 1000.
const MOST_SHARDS: usize = 1000;

/// The `cluster` section. What is left out is left to Slurm's defaults.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClusterConfig {
    /// The number of jobs into which a set is cut.
    pub shards: usize,
    /// The cores of each job.
    pub cpus: u16,
    /// `sbatch --partition`.
    pub partition: Option<Value>,
    /// `sbatch --account`.
    pub account: Option<Value>,
    /// `sbatch --time`, for each job.
    pub time: Option<Value>,
    /// `sbatch --mem`, for each job.
    pub memory: Option<Value>,
    /// Further options of `sbatch`, each one argument.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub options: Vec<String>,
    /// How often a shard is submitted again.
    pub retries: u32,
    /// The seconds that a finished job's file may take to appear on this machine.
    pub file_delay: u64,
    /// The `beamtune` that the nodes run. The default is this program.
    pub program: Option<PathBuf>,
}

impl Default for ClusterConfig {
    fn default() -> Self {
        Self {
            shards: 8,
            cpus: 1,
            partition: None,
            account: None,
            time: None,
            memory: None,
            options: Vec::new(),
            retries: 2,
            file_delay: 90,
            program: None,
        }
    }
}

impl ClusterConfig {
    /// Refuses settings that cannot work, Slurm's own objections included.
    pub(in crate::experiment) fn check(&self, place: &Place) -> Result<()> {
        if !(1..=MOST_SHARDS).contains(&self.shards) || self.cpus == 0 {
            return Err(
                place.error(format!("`shards` must be from 1 to {MOST_SHARDS}, and `cpus` at least 1"))
            );
        }
        if let Some(option) = self.options.iter().find(|option| !option.starts_with("--")) {
            return Err(
                place.error(format!("`{option}` is no option of sbatch; write each as `--name=value`"))
            );
        }
        super::slurm::try_out(self).map_err(|error| place.error(error))
    }

    /// The user's options of `sbatch`.
    pub(super) fn arguments(&self) -> Vec<String> {
        let named = [
            ("partition", &self.partition),
            ("account", &self.account),
            ("time", &self.time),
            ("mem", &self.memory),
        ];
        let given = named
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", yaml::scalar(value.as_ref()?)?)));
        given.chain([format!("--cpus-per-task={}", self.cpus)]).chain(self.options.iter().cloned()).collect()
    }
}
