//! Runs a whole experiment from one YAML file: trains or loads the model, tunes it on the dev set, and scores
//! the test set.
//!
//! Start at [`Experiment`]. [`compare`] puts finished results into one table, and [`report`] writes a result's
//! page again. Each row of this table imports only from the rows above it.
//!
//! | File or folder | Question |
//! |---|---|
//! | `files` | What are the files of a result called? |
//! | `config` | What does the YAML file ask for, and which defaults apply? |
//! | `data` | Which text is trained on, tuned on and tested on? |
//! | `directory` | Where do results go, and what happens to earlier ones? |
//! | `cluster` | How does decoding run on Slurm? |
//! | `recording` | What is kept of a run for its report? |
//! | `page` | How is the report written, and written again? |
//! | `run` | Which stages does one run go through, and how does a stopped run go on? |
//! | `comparison` | How are the outputs of several systems compared? |
//! | `study` | How are variants and repeats run? |
//! | `api` | What does a program call? |

mod api;
mod cluster;
mod comparison;
mod config;
mod data;
mod directory;
mod files;
mod page;
mod recording;
mod run;
mod study;

pub use api::{Experiment, Outcome, Results};
pub use cluster::{decode_shard, set_default_cluster_program};
pub use comparison::{CompareOptions, ComparedSystem, TableFormat, compare};
pub use config::{
    ClusterConfig, Config, MbrConfig, ModelSource, OwnCode, ReportConfig, SearchConfig, SetFiles,
    TuningConfig,
};
pub use page::{ReportOptions, report};
