//! Slurm's commands. Paths and names reach them as arguments, and never as shell text.
//!
//! All jobs of a run directory have one name, and carry their array's folder as a hash in their comment. So
//! a restarted run finds them with no record of its own, and nobody else's job is ever touched.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;

use super::ClusterConfig;
use crate::error::{Error, Place, Result};
use crate::io::write_text;
use crate::storage::digest;

/// Every job runs this, in its array's folder.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\" \"$SLURM_ARRAY_TASK_ID\" >>\"$SLURM_ARRAY_TASK_ID.log\" 2>&1\n";

pub(super) const COMPLETED: &str = "COMPLETED";
/// Our own word for a job that Slurm does not know.
pub(super) const UNLISTED: &str = "UNLISTED";

/// Whether the process is on its way out. Held while submitting, so that no job slips past the last cancellation.
static IS_LEAVING: Mutex<bool> = Mutex::new(false);

/// The state of each shard's latest job.
pub(super) type States = HashMap<usize, String>;

/// Any other state, known to us or not, may still lead to a result.
pub(super) fn has_ended(state: &str) -> bool {
    let failures = [
        "BOOT_FAIL",
        "CANCELLED",
        "DEADLINE",
        "FAILED",
        "NODE_FAIL",
        "OUT_OF_MEMORY",
        "PREEMPTED",
        "TIMEOUT",
    ];
    [COMPLETED, UNLISTED].contains(&state) || failures.contains(&state)
}

/// Cancels the cluster jobs of the run in the directory `owner`, and lets this process submit no more.
pub fn cancel_jobs(owner: &Path) -> Result<()> {
    *IS_LEAVING.lock().unwrap_or_else(PoisonError::into_inner) = true;
    Slurm::new(owner).cancel()
}

/// Asks whether Slurm would take such a job array, and submits nothing.
pub(super) fn try_out(settings: &ClusterConfig) -> Result<()> {
    let array = format!("--array=0-{}", settings.shards - 1);
    output(Command::new("sbatch").args(settings.arguments()).args(["--test-only", &array, "--wrap=true"]))
        .map(drop)
}

pub(super) struct Slurm {
    job_name: String,
}

struct Job {
    array: u64,
    index: usize,
    state: String,
    comment: String,
}

impl Slurm {
    pub fn new(owner: &Path) -> Self {
        Self { job_name: format!("beamtune-{}", tag(owner)) }
    }

    pub fn submit(&self, settings: &ClusterConfig, folder: &Path, shards: &[usize]) -> Result<()> {
        let folder = folder.canonicalize().map_err(|e| Place::file(folder).io(e))?;
        let program = settings.program.clone().map_or_else(std::env::current_exe, Ok);
        let program = program.map_err(|e| Place::named("cluster.program").io(e))?;
        write_text(&folder.join("job.sh"), SCRIPT)?;
        let indices: Vec<String> = shards.iter().map(usize::to_string).collect();

        let mut sbatch = Command::new("sbatch");
        sbatch.current_dir(&folder).args(settings.arguments()).args(["--no-requeue", "--output=/dev/null"]);
        sbatch.args([
            "--job-name",
            &self.job_name,
            "--comment",
            &tag(&folder),
            "--array",
            &indices.join(","),
        ]);
        sbatch.arg("job.sh").arg(program).args(["--threads", &settings.cpus.to_string(), "shard", "."]);
        match *IS_LEAVING.lock().unwrap_or_else(PoisonError::into_inner) {
            true => Err(Error::Refused("interrupted".into())),
            false => output(&mut sbatch).map(drop),
        }
    }

    /// The states of the array in `folder`. Any other array of ours was left by a killed run of another
    /// experiment, and is cancelled.
    pub fn states(&self, folder: &Path) -> Result<States> {
        let comment = tag(folder);
        let (mut jobs, stale): (Vec<_>, _) = self.jobs()?.into_iter().partition(|job| job.comment == comment);
        _ = cancel(&stale);
        jobs.sort_by_key(|job| (!has_ended(&job.state), job.array));
        Ok(jobs.into_iter().map(|job| (job.index, job.state)).collect())
    }

    pub fn cancel(&self) -> Result<()> {
        cancel(&self.jobs()?)
    }

    fn jobs(&self) -> Result<Vec<Job>> {
        let options =
            ["--me", "--all", "--noheader", "--array", "--states=all", "--format=%F %K %T %k", "--name"];
        let job = |line: &str| {
            let [array, index, state, comment] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(Job {
                array: array.parse().ok()?,
                index: index.parse().ok()?,
                state: state.into(),
                comment: comment.into(),
            })
        };
        Ok(output(Command::new("squeue").args(options).arg(&self.job_name))?
            .lines()
            .filter_map(job)
            .collect())
    }
}

fn cancel(jobs: &[Job]) -> Result<()> {
    let arrays: BTreeSet<u64> =
        jobs.iter().filter(|job| !has_ended(&job.state)).map(|job| job.array).collect();
    if arrays.is_empty() {
        return Ok(());
    }
    output(Command::new("scancel").args(arrays.iter().map(u64::to_string))).map(drop)
}

fn tag(folder: &Path) -> String {
    format!("{:016x}", digest(&folder.canonicalize().unwrap_or(folder.into()).to_string_lossy()))
}

fn output(command: &mut Command) -> Result<String> {
    let place = Place::named(&command.get_program().to_string_lossy());
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|e| place.error(format!("cannot be run ({e}); is Slurm here?")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(place.error(String::from_utf8_lossy(&output.stderr).trim())),
    }
}
