//! The list of commands, and the entry points that run one of them.

use std::error::Error as _;
use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::terminal::say;
use super::{
    align, combine, compare, compile, completions, decode, explain, init, learn, optimize, report, rerank,
    score, shard, train,
};
use crate::io::standard_output;
use crate::{Error, Result};

/// A phrase-based translation decoder with its tuning loop built in.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
pub(super) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Run(super::run::Run),
    Init(init::Init),
    Train(train::Train),
    Align(align::Align),
    Compile(compile::Compile),
    Decode(decode::Decode),
    Learn(learn::Learn),
    Optimize(optimize::Optimize),
    Rerank(rerank::Rerank),
    Score(score::Score),
    Compare(compare::Compare),
    Combine(combine::Combine),
    Explain(explain::Explain),
    Report(report::Report),
    #[cfg(feature = "server")]
    Serve(super::serve::Serve),
    Completions(completions::Completions),
    #[command(hide = true)]
    Shard(shard::Shard),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    ExitCode::from(run(std::env::args_os()))
}

/// Runs a command line, whose first argument is the program's name, and returns its exit status.
///
/// The status is 0 for success, 1 for a failure, and 2 for a command line that cannot be parsed.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        // The help and the version also arrive here.
        Err(message) => {
            _ = message.print();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    match execute(cli) {
        Ok(()) => 0,
        // The program that read our output has all that it wanted.
        Err(Error::Io { place, source })
            if place == standard_output() && source.kind() == io::ErrorKind::BrokenPipe =>
        {
            0
        }
        Err(error) => {
            say(&format!("error: {error}"));
            1
        }
    }
}

/// Starts rayon's threads. A process can do so only once, so a later command uses those that are running.
fn start_threads(count: Option<usize>) -> Result<()> {
    let Err(error) = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).build_global() else {
        return Ok(());
    };
    // Only a failure of the operating system has a source.
    let are_running = error.source().is_none();
    if are_running && count.is_none_or(|count| count == rayon::current_num_threads()) {
        return Ok(());
    }
    Err(Error::Refused(format!("cannot start threads: {error}")))
}

fn execute(cli: Cli) -> Result<()> {
    start_threads(cli.threads.map(usize::from))?;
    match cli.command {
        Command::Run(command) => command.execute(),
        Command::Init(command) => command.execute(),
        Command::Train(command) => command.execute(),
        Command::Align(command) => command.execute(),
        Command::Compile(command) => command.execute(),
        Command::Decode(command) => command.execute(),
        Command::Learn(command) => command.execute(),
        Command::Optimize(command) => command.execute(),
        Command::Rerank(command) => command.execute(),
        Command::Score(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Combine(command) => command.execute(),
        Command::Explain(command) => command.execute(),
        Command::Report(command) => command.execute(),
        #[cfg(feature = "server")]
        Command::Serve(command) => command.execute(),
        Command::Completions(command) => command.execute(Cli::command()),
        Command::Shard(command) => command.execute(),
    }
}
