//! One file per command. This is the only code that prints: results to standard output, all else to standard error.

mod combine;
mod compare;
mod compile;
mod completions;
mod decode;
mod explain;
mod init;
#[cfg(test)]
mod manual;
mod optimize;
mod options;
mod report;
mod rerank;
mod run;
mod score;
mod shard;
mod terminal;
mod train;

use std::io;
use std::process::ExitCode;

use crate::{Error, Result};
use clap::{Parser, Subcommand};
pub use options::MetricSettingsArgs;

/// A phrase-based translation decoder with its tuning loop built in.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Init(init::Init),
    Train(train::Train),
    Compile(compile::Compile),
    Decode(decode::Decode),
    Optimize(optimize::Optimize),
    Rerank(rerank::Rerank),
    Score(score::Score),
    Compare(compare::Compare),
    Combine(combine::Combine),
    Explain(explain::Explain),
    Report(report::Report),
    Completions(completions::Completions),
    #[command(hide = true)]
    Shard(shard::Shard),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    match execute(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read our output has all that they wanted.
        Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn execute(cli: Cli) -> Result<()> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    threads.build_global().map_err(|e| Error::Refused(format!("cannot start threads: {e}")))?;
    match cli.command {
        Command::Run(command) => command.execute(),
        Command::Init(command) => command.execute(),
        Command::Train(command) => command.execute(),
        Command::Compile(command) => command.execute(),
        Command::Decode(command) => command.execute(),
        Command::Optimize(command) => command.execute(),
        Command::Rerank(command) => command.execute(),
        Command::Score(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Combine(command) => command.execute(),
        Command::Explain(command) => command.execute(),
        Command::Report(command) => command.execute(),
        Command::Completions(command) => command.execute(),
        Command::Shard(command) => command.execute(),
    }
}
