//! The `cluster` section of an experiment's YAML file, as plain data.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

use crate::io::yaml;

/// The `cluster` section. Slurm's defaults apply to what is left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClusterConfig {
    /// The number of jobs into which a set is cut.
    pub shards: usize,
    /// The number of cores for each job.
    pub cpus: u16,
    /// The value of `sbatch --partition`. A list of partitions is joined with commas.
    #[serde(deserialize_with = "comma_separated")]
    pub partition: Option<String>,
    /// The value of `sbatch --account`.
    pub account: Option<String>,
    /// The value of `sbatch --time`, for each job.
    pub time: Option<String>,
    /// The value of `sbatch --mem`, for each job.
    pub memory: Option<String>,
    /// Further options of `sbatch`. Each is passed as one argument.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub options: Vec<String>,
    /// How often a shard whose job failed is submitted again.
    pub retries: u32,
    /// The seconds that a finished job's file may take to appear on this machine.
    pub file_delay: u64,
    /// The `beamtune` program that the nodes run. The default is this program.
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

fn comma_separated<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Names(#[serde(deserialize_with = "yaml::one_or_many")] Vec<String>);

    let names = Option::<Names>::deserialize(input)?;
    Ok(names.map(|Names(names)| names.join(",")).filter(|joined| !joined.is_empty()))
}
