//! Calls Slurm's commands. Paths and names reach them as arguments, and never as shell text.
//!
//! All jobs of a run directory have one name, and their comment is a hash of their array's folder. So a
//! restarted run finds them without a record of its own, and nobody else's job is ever touched.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use hashbrown::HashMap;

use super::command::{self, Attempt, MAX_OUTAGE, retry, slurm_command};
use crate::error::{Error, Place, Result};
use crate::experiment::config::ClusterConfig;
use crate::io::write_text;
use crate::records::{Event, Observer, SILENT};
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
/// With these options, `sbatch` would not start our script in its folder and return.
const REFUSED_OPTIONS: [&str; 4] = ["--chdir", "--test-only", "--wait", "--wrap"];
/// How long we try to cancel jobs while the controller does not answer.
const CANCEL_ALLOWANCE: Duration = Duration::from_secs(60);

/// The state of a job that ended without a fault.
pub const COMPLETED: &str = "COMPLETED";
/// Our own name for the state of a job that Slurm does not know.
pub const UNLISTED: &str = "UNLISTED";
/// The states of a job that ended with a fault.
const FAILED_STATES: [&str; 8] =
    ["BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"];

/// Each shard's latest job, by the shard's index.
pub type ShardJobs = HashMap<usize, Job>;

/// Whether a job in this state is over. Any other state, known to us or not, may still lead to a result.
pub fn has_ended(state: &str) -> bool {
    state == COMPLETED || state == UNLISTED || FAILED_STATES.contains(&state)
}

/// Cancels the cluster jobs of the run in the directory `owner`.
pub fn cancel_jobs(settings: &ClusterConfig, owner: &Path, observer: &dyn Observer) {
    Slurm::new(settings, owner).cancel_all(observer);
}

/// Refuses settings that cannot work. It also asks Slurm whether it would take them, but submits nothing.
pub fn check_settings(settings: &ClusterConfig, place: &Place, observer: &dyn Observer) -> Result<()> {
    if !(1..=MAX_SHARDS).contains(&settings.shards) || settings.cpus == 0 {
        return Err(place.error(format!("`shards` must be from 1 to {MAX_SHARDS}, and `cpus` at least 1")));
    }
    if let Some(option) = settings.options.iter().find(|option| !option.starts_with("--")) {
        return Err(place.error(format!("`{option}` is no option of sbatch; write each as `--name=value`")));
    }
    let is_refused =
        |option: &&String| REFUSED_OPTIONS.contains(&option.split('=').next().unwrap_or_default());
    if let Some(option) = settings.options.iter().find(is_refused) {
        return Err(
            place.error(format!("`{option}` would keep the run from managing its jobs; leave it out"))
        );
    }
    if clusters(settings).iter().any(|cluster| cluster == "all") {
        return Err(place.error("name the clusters in place of `all`, as in `options: [--clusters=first]`"));
    }
    let array = format!("--array=0-{}", settings.shards - 1);
    let try_settings = || command::run(sbatch(settings).args(["--test-only", &array, "--wrap=true"]));
    match retry(MAX_OUTAGE, observer, try_settings) {
        Ok(_) => Ok(()),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => Err(place.error(error)),
    }
}

/// The jobs of one run directory.
pub struct Slurm {
    job_name: String,
    /// For each cluster that may have jobs, the option that addresses it. The local cluster needs none.
    cluster_options: Vec<Option<String>>,
}

/// One element of a job array.
pub struct Job {
    pub array_id: u64,
    pub state: String,
    index: usize,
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
    pub fn new(settings: &ClusterConfig, owner: &Path) -> Self {
        let mut cluster_options: Vec<_> =
            clusters(settings).iter().map(|cluster| Some(format!("--clusters={cluster}"))).collect();
        if cluster_options.is_empty() {
            cluster_options.push(None);
        }
        Self { job_name: format!("beamtune-{}", folder_hash(owner)), cluster_options }
    }

    /// Submits one job array for these shards of `folder`.
    pub fn submit(&self, settings: &ClusterConfig, folder: &Path, shards: &[usize]) -> Attempt<()> {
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
        command::run(&mut command)?;
        Ok(())
    }

    /// The jobs that work in `folder`. Any other job of this run directory was left by an earlier pass or by a
    /// killed run of another experiment, and is cancelled.
    pub fn jobs_in(&self, folder: &Path) -> Attempt<ShardJobs> {
        let comment = folder_hash(folder);
        let mut jobs = Vec::new();
        for cluster in &self.cluster_options {
            let (current, stale): (Vec<_>, _) =
                self.list(cluster.as_deref())?.into_iter().partition(|job| job.comment == comment);
            // If this fails, the next look finds those jobs again.
            _ = cancel(cluster.as_deref(), &stale);
            jobs.extend(current);
        }
        // A shard may have several jobs. The last in this order counts: a live one, or else the newest.
        jobs.sort_by_key(|job| (!has_ended(&job.state), job.array_id));
        Ok(jobs.into_iter().map(|job| (job.index, job)).collect())
    }

    /// Cancels the jobs on every cluster. If one cannot be reached, a notice tells how to do it by hand.
    pub fn cancel_all(&self, observer: &dyn Observer) {
        for cluster in self.cluster_options.iter().map(Option::as_deref) {
            if let Err(error) = retry(CANCEL_ALLOWANCE, SILENT, || cancel(cluster, &self.list(cluster)?)) {
                let option = cluster.map_or(String::new(), |option| format!(" {option}"));
                let by_hand = format!("scancel --name={}{option}", self.job_name);
                let notice = format!("the cluster jobs could not be cancelled ({error}); run `{by_hand}`");
                observer.notify(&Event::Notice(&notice));
            }
        }
    }

    fn list(&self, cluster: Option<&str>) -> Attempt<Vec<Job>> {
        let mut command = slurm_command("squeue");
        command.args(["--me", "--all", "--noheader", "--array", "--states=all", Job::FORMAT]);
        command.args(["--name", &self.job_name]).args(cluster);
        Ok(command::run(&mut command)?.lines().filter_map(Job::parse).collect())
    }
}

/// The clusters among which `sbatch` chooses, as the options or else the environment name them. If there are
/// none, it takes the local one.
fn clusters(settings: &ClusterConfig) -> Vec<String> {
    let in_options = settings.options.iter().rev().find_map(|option| {
        option.strip_prefix("--clusters=").or(option.strip_prefix("--cluster=")).map(String::from)
    });
    let names = in_options.or(env::var("SBATCH_CLUSTERS").ok()).or(env::var("SLURM_CLUSTERS").ok());
    names.unwrap_or_default().split(',').filter(|name| !name.is_empty()).map(String::from).collect()
}

/// An `sbatch` command with the user's options.
fn sbatch(settings: &ClusterConfig) -> Command {
    let mut command = slurm_command("sbatch");
    let named = [
        ("partition", &settings.partition),
        ("account", &settings.account),
        ("time", &settings.time),
        ("mem", &settings.memory),
    ];
    for (name, value) in named {
        if let Some(value) = value {
            command.arg(format!("--{name}={value}"));
        }
    }
    command.arg(format!("--cpus-per-task={}", settings.cpus)).args(&settings.options);
    // With the clusters named here, the jobs go where we look for them, whichever variables are set.
    let clusters = clusters(settings);
    if !clusters.is_empty() {
        command.arg(format!("--clusters={}", clusters.join(",")));
    }
    command
}

/// Cancels the arrays of those jobs that have not ended.
fn cancel(cluster: Option<&str>, jobs: &[Job]) -> Attempt<()> {
    let arrays: BTreeSet<u64> =
        jobs.iter().filter(|job| !has_ended(&job.state)).map(|job| job.array_id).collect();
    if !arrays.is_empty() {
        command::run(slurm_command("scancel").args(cluster).args(arrays.iter().map(u64::to_string)))?;
    }
    Ok(())
}

/// A hash of the folder's real path.
fn folder_hash(folder: &Path) -> String {
    format!("{:016x}", hash_value(&folder.canonicalize().unwrap_or(folder.into()).to_string_lossy()))
}
