//! The command line. Each command has a file, which parses its options, calls the library and shows the result.
//!
//! This is the only code that prints: results go to standard output, and all else to standard error.
//! `commands` lists the commands, `options` has the options that they share, and `terminal` draws.

mod align;
mod combine;
mod commands;
mod compare;
mod compile;
mod completions;
mod decode;
mod explain;
mod init;
mod learn;
#[cfg(test)]
mod manual;
mod optimize;
mod options;
mod report;
mod rerank;
mod run;
mod score;
#[cfg(feature = "server")]
mod serve;
mod shard;
mod terminal;
mod train;

#[cfg(test)]
use commands::Cli;
pub use commands::{main, run};
pub use options::MetricSettingsArgs;
pub use terminal::{describe_explanation, progress_text};
