//! Runs a whole experiment from one YAML file: trains or loads the model, tunes it on the dev set, and scores
//! the test set.
//!
//! Start at [`Experiment`]. [`compare`] puts finished results into one table, and [`report`] writes a result's
//! page again. Each row of this table imports only from the rows above it.
//!
//! | File or folder | Question |
//! |---|---|
//! | `files` | What are the files of a result called, and how are they read? |
//! | `config` | What does the YAML file ask for, and which defaults apply? |
//! | `data` | Which text is trained on, tuned on and tested on? |
//! | `sets` | Where are the dev and test sets of a finished run? |
//! | `own_inputs` | How does a result hold the files that it was made from? |
//! | `own_model` | How does a run hold its model, and share its tables with others? |
//! | `earlier` | What happens to a result when another experiment takes its folder? |
//! | `upgrade` | How does a result of version 0.2.0 come to hold its own files? |
//! | `directory` | Where do results go, and when are they reused? |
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
mod earlier;
mod files;
mod own_inputs;
mod own_model;
mod page;
mod recording;
mod run;
mod sets;
mod study;
mod upgrade;

pub use api::{Experiment, Outcome, Results};
pub use cluster::{decode_shard, set_default_cluster_program};
pub use comparison::{CompareOptions, ComparedSystem, TableFormat, compare};
pub use config::{
    ClusterConfig, Config, MbrConfig, ModelSource, OwnCode, ReportConfig, SearchConfig, SetFiles,
    TuningConfig,
};
pub use page::{ReportOptions, report};
#[cfg(feature = "server")]
pub(crate) use sets::stored_set;
