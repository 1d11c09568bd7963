//! Calls Slurm's commands. Paths and names reach them as arguments, and never as shell text.
//!
//! All jobs of a run directory have one name, and their comment is a hash of their array's folder. So a
//! restarted run finds them without a record of its own, and nobody else's job is ever touched.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use hashbrown::HashMap;

use crate::error::{Place, Result};
use crate::experiment::config::ClusterConfig;
use crate::io::{write_text, yaml};
use crate::storage::hash_value;

/// The program that the nodes run, unless the settings name one or this process is that program.
static DEFAULT_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Names the `beamtune` command that cluster jobs run by default. A process that is not that command, such as
/// an interpreter that has loaded this library, calls this once.
pub fn set_default_cluster_program(program: PathBuf) {
    DEFAULT_PROGRAM.get_or_init(|| program);
}

/// Every job runs this script in its array's folder.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\" \"$SLURM_ARRAY_TASK_ID\" >>\"$SLURM_ARRAY_TASK_ID.log\" 2>&1\n";
/// Slurm's default `MaxArraySize` allows the indices 0 to 1000.
const MAX_SHARDS: usize = 1000;

/// The state of a job that ended without a fault.
pub const COMPLETED: &str = "COMPLETED";
/// Our own name for the state of a job that Slurm does not know.
pub const UNLISTED: &str = "UNLISTED";
/// The states of a job that ended with a fault.
const FAILED_STATES: [&str; 8] =
    ["BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"];

/// The state of each shard's latest job, by the shard's index.
pub type JobStates = HashMap<usize, String>;

/// Whether a job in this state is over. Any other state, known to us or not, may still lead to a result.
pub fn has_ended(state: &str) -> bool {
    state == COMPLETED || state == UNLISTED || FAILED_STATES.contains(&state)
}

/// Cancels the cluster jobs of the run in the directory `owner`.
pub fn cancel_jobs(owner: &Path) -> Result<()> {
    Slurm::new(owner).cancel_all()
}

/// Refuses settings that cannot work. It also asks Slurm whether it would take them, but submits nothing.
pub fn check_settings(settings: &ClusterConfig, place: &Place) -> Result<()> {
    if !(1..=MAX_SHARDS).contains(&settings.shards) || settings.cpus == 0 {
        return Err(place.error(format!("`shards` must be from 1 to {MAX_SHARDS}, and `cpus` at least 1")));
    }
    if let Some(option) = settings.options.iter().find(|option| !option.starts_with("--")) {
        return Err(place.error(format!("`{option}` is no option of sbatch; write each as `--name=value`")));
    }
    let array = format!("--array=0-{}", settings.shards - 1);
    run_command(sbatch(settings).args(["--test-only", &array, "--wrap=true"]))
        .map_err(|error| place.error(error))?;
    Ok(())
}

/// The jobs of one run directory.
pub struct Slurm {
    job_name: String,
}

/// One element of a job array.
struct Job {
    array_id: u64,
    index: usize,
    state: String,
    comment: String,
}

impl Job {
    /// Makes `squeue` print the lines that [`Job::parse`] reads.
    const FORMAT: &str = "--format=%F %K %T %k";

    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.split(' ').collect();
        let [array_id, index, state, comment] = fields[..] else { return None };
        Some(Self {
            array_id: array_id.parse().ok()?,
            index: index.parse().ok()?,
            state: state.into(),
            comment: comment.into(),
        })
    }
}

impl Slurm {
    pub fn new(owner: &Path) -> Self {
        Self { job_name: format!("beamtune-{}", folder_hash(owner)) }
    }

    /// Submits one job array for these shards of `folder`.
    pub fn submit(&self, settings: &ClusterConfig, folder: &Path, shards: &[usize]) -> Result<()> {
        let folder = folder.canonicalize().map_err(|error| Place::file(folder).io(error))?;
        let program = match settings.program.as_ref().or(DEFAULT_PROGRAM.get()) {
            Some(program) => program.clone(),
            None => env::current_exe().map_err(|error| Place::named("cluster.program").io(error))?,
        };
        write_text(&folder.join("job.sh"), SCRIPT)?;
        let indices: Vec<String> = shards.iter().map(usize::to_string).collect();

        let mut command = sbatch(settings);
        command.current_dir(&folder).args(["--no-requeue", "--output=/dev/null"]);
        command.args(["--job-name", &self.job_name]);
        command.args(["--comment", &folder_hash(&folder)]);
        command.args(["--array", &indices.join(",")]);
        command.arg("job.sh").arg(program).args(["--threads", &settings.cpus.to_string(), "shard", "."]);
        run_command(&mut command)?;
        Ok(())
    }

    /// The states of the jobs that work in `folder`. Any other job of this run directory was left by a killed
    /// run of another experiment, and is cancelled.
    pub fn states(&self, folder: &Path) -> Result<JobStates> {
        let comment = folder_hash(folder);
        let (mut jobs, stale): (Vec<_>, _) = self.jobs()?.into_iter().partition(|job| job.comment == comment);
        _ = cancel(&stale);
        // A shard may have several jobs. The last in this order counts: a live one, or else the newest.
        jobs.sort_by_key(|job| (!has_ended(&job.state), job.array_id));
        Ok(jobs.into_iter().map(|job| (job.index, job.state)).collect())
    }

    pub fn cancel_all(&self) -> Result<()> {
        cancel(&self.jobs()?)
    }

    fn jobs(&self) -> Result<Vec<Job>> {
        let mut command = Command::new("squeue");
        command.args(["--me", "--all", "--noheader", "--array", "--states=all", Job::FORMAT]);
        command.args(["--name", &self.job_name]);
        Ok(run_command(&mut command)?.lines().filter_map(Job::parse).collect())
    }
}

/// An `sbatch` command with the user's options.
fn sbatch(settings: &ClusterConfig) -> Command {
    let mut command = Command::new("sbatch");
    let named = [
        ("partition", &settings.partition),
        ("account", &settings.account),
        ("time", &settings.time),
        ("mem", &settings.memory),
    ];
    for (name, value) in named {
        if let Some(value) = value.as_ref().and_then(yaml::scalar_text) {
            command.arg(format!("--{name}={value}"));
        }
    }
    command.arg(format!("--cpus-per-task={}", settings.cpus)).args(&settings.options);
    command
}

/// Cancels the arrays of those jobs that have not ended.
fn cancel(jobs: &[Job]) -> Result<()> {
    let arrays: BTreeSet<u64> =
        jobs.iter().filter(|job| !has_ended(&job.state)).map(|job| job.array_id).collect();
    if !arrays.is_empty() {
        run_command(Command::new("scancel").args(arrays.iter().map(u64::to_string)))?;
    }
    Ok(())
}

/// A hash of the folder's real path.
fn folder_hash(folder: &Path) -> String {
    format!("{:016x}", hash_value(&folder.canonicalize().unwrap_or(folder.into()).to_string_lossy()))
}

/// Runs a command and returns its standard output. If it fails, its standard error becomes the message.
fn run_command(command: &mut Command) -> Result<String> {
    let place = Place::named(&command.get_program().to_string_lossy());
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|error| place.error(format!("cannot be run ({error}); is Slurm here?")))?;
    if !output.status.success() {
        return Err(place.error(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
