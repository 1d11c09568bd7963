//! Runs one of Slurm's commands, and tells a controller that does not answer from one that refuses.

use std::env;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, Place, Result};
use crate::records::Observer;

/// How long Slurm's controller may be out of reach before we give up.
pub const MAX_OUTAGE: Duration = Duration::from_secs(300);
/// The time between two tries of a command that got no answer.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// The commands all fail with one exit status, so only these parts of their messages show a passing fault.
const PASSING_FAULTS: [&str; 9] = [
    "timed out",
    "unable to contact",
    "standby mode",
    "zero bytes",
    "connection",
    "socket error",
    "unexpected message",
    "temporarily",
    "try again",
];

/// The result of something that may be worth trying again.
pub type Attempt<T> = std::result::Result<T, Failure>;

/// A command that failed.
pub struct Failure {
    pub error: Error,
    /// Whether the controller was slow or out of reach. It may still have done what was asked.
    pub is_passing: bool,
}

/// A failure on our own side does not pass.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_passing: false }
    }
}

/// A command without those of the user's variables that would hide our jobs, spare them from being cancelled,
/// or make `sbatch` wait for them. Other variables of `sbatch`, such as `SBATCH_ACCOUNT`, still apply.
pub fn slurm_command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_") || text == "SBATCH_WAIT" {
            command.env_remove(&name);
        }
    }
    command
}

/// Runs a command and returns its standard output. If it fails, its standard error becomes the message.
pub fn run(command: &mut Command) -> Attempt<String> {
    let place = Place::named(&command.get_program().to_string_lossy());
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|error| place.error(format!("cannot be run ({error}); is Slurm here?")))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        let is_passing = PASSING_FAULTS.iter().any(|fault| message.to_lowercase().contains(fault));
        return Err(Failure { error: place.error(message.trim()), is_passing });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Tries something that is safe to do twice, until the controller answers or the `allowance` is used up.
pub fn retry<T>(
    allowance: Duration,
    observer: &dyn Observer,
    mut attempt: impl FnMut() -> Attempt<T>,
) -> Result<T> {
    let start = Instant::now();
    loop {
        let result = attempt();
        observer.check_cancelled()?;
        match result {
            Err(failure) if failure.is_passing && start.elapsed() < allowance => {
                thread::sleep(RETRY_INTERVAL)
            }
            _ => return result.map_err(|failure| failure.error),
        }
    }
}
