//! Decodes on a Slurm cluster. The sentences are cut into shards, which run as a job array.
//!
//! The run and its jobs communicate only through files in one shared folder, and each file is either whole or
//! absent. So a shard is finished when its result is there, whichever job or earlier run wrote it.
//!
//! | File | Question |
//! |---|---|
//! | `shard` | What does one job read, do and write? |
//! | `command` | How is one of Slurm's commands run, and when is it tried again? |
//! | `slurm` | How are jobs submitted, listed and cancelled? |
//! | `scheduler` | How does a run wait for its shards, and what happens when a job fails? |

mod command;
mod scheduler;
mod shard;
mod slurm;

pub use scheduler::Cluster;
pub use shard::decode_shard;
pub use slurm::{cancel_jobs, check_settings, set_default_cluster_program};
