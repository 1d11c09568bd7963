//! A whole experiment from one YAML file: train or load the model, tune on dev, score the test set.
//!
//! | Files | Question |
//! |---|---|
//! | `config`, `plan`, `inputs`, `dataset` | What is asked for, and is it sound? |
//! | `run`, `tuning`, `folds`, `mbr` | Which stages does one run go through? |
//! | `run_directory`, `journal` | Where do results go, and how does a stopped run go on? |
//! | `cluster` | How does decoding run on Slurm? |
//! | `study` | How are many runs compared? |
//! | `recording` | What is shown of a run? |

mod cluster;
mod config;
mod dataset;
mod folds;
mod inputs;
mod journal;
mod mbr;
mod plan;
mod recording;
mod run;
mod run_directory;
mod study;
mod tuning;

pub use cluster::{ClusterConfig, cancel_jobs, decode_shard};
pub use config::{Config, ModelSource, SearchConfig, TuningConfig};
use dataset::Dataset;
pub use dataset::SetFiles;
use inputs::Inputs;
pub use mbr::MbrConfig;
use plan::{ModelCache, Plan};
pub use recording::{ReportConfig, rebuild_report};
pub use run::run;
use run::{Folders, Run, run_sharing};
use study::read_table;
pub use study::{Contender, Entrants, Format, Judge, run_study};
