//! Submits the shards of a search, waits for their results, and submits those again whose jobs failed.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::command::{Attempt, Failure, MAX_OUTAGE};
use super::shard::Shard;
use super::slurm::{self, Job, ShardJobs, Slurm};
use crate::error::{Error, Result};
use crate::experiment::config::ClusterConfig;
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::{Event, Observer};
use crate::tune::Decoding;

/// The time between two looks for result files.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Slurm is asked again after a tenth of the time waited so far, but no sooner than this.
const MIN_QUERY_INTERVAL: Duration = Duration::from_secs(1);
/// Slurm is asked again no later than this.
const MAX_QUERY_INTERVAL: Duration = Duration::from_secs(30);
/// How long a job may take to be listed, if the controller accepted it after `sbatch` had timed out.
const LATE_JOB_DELAY: Duration = Duration::from_secs(5);

/// The cluster on which one run decodes.
pub struct Cluster<'a> {
    settings: &'a ClusterConfig,
    slurm: Slurm,
}

/// A shard whose result has not come yet.
struct PendingShard<'a> {
    shard: Shard<'a>,
    submissions: u32,
    /// When its latest job was first seen to have ended.
    ended: Option<Instant>,
    /// Its latest submission, for as long as it is unknown whether that made a job.
    unconfirmed: Option<Submission>,
}

/// A call of `sbatch` that failed, but may have made a job all the same.
struct Submission {
    time: Instant,
    /// The array of the job that the shard had before. Any other job comes from this submission.
    earlier_array: Option<u64>,
}

/// One pass over a set: the shards that it waits for, and how Slurm has behaved so far.
struct Pass<'a> {
    folder: &'a Path,
    pending: Vec<PendingShard<'a>>,
    /// When the controller stopped answering, if it has.
    outage: Option<Instant>,
    /// Whether a shard may have had two jobs, so that one can outlive the pass.
    may_have_spare_jobs: bool,
}

impl<'a> Cluster<'a> {
    /// The jobs belong to the run in the directory `owner`.
    pub fn new(settings: &'a ClusterConfig, owner: &Path) -> Self {
        Self { settings, slurm: Slurm::new(settings, owner) }
    }

    /// Returns the same k-best lists as `search` gives on this machine. No other search may use `folder`.
    pub fn k_best(
        &self,
        search: &Decoding,
        weights: &Weights,
        k: usize,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Candidate>>> {
        let folder = &folder.with_added_extension(self.settings.shards.to_string());
        let shards = Shard::cut(search, weights, k, self.settings.shards, folder)?;
        let pending = shards
            .into_iter()
            .map(|shard| PendingShard { shard, submissions: 0, ended: None, unconfirmed: None })
            .collect();
        let mut pass = Pass { folder, pending, outage: None, may_have_spare_jobs: false };
        let lists = self.run_shards(&mut pass, observer);
        if pass.has_unconfirmed() {
            // A job cannot be cancelled before it is listed.
            thread::sleep(LATE_JOB_DELAY);
        }
        if lists.is_err() {
            // Ctrl-C also ends a Slurm command that is under way. That is a cancellation, and no failure, and
            // the experiment then cancels the jobs.
            observer.check_cancelled()?;
        }
        if lists.is_err() || pass.may_have_spare_jobs {
            self.slurm.cancel_all(observer);
        }
        lists
    }

    /// Keeps a job going for every shard until all results are there, and returns the lists in order.
    fn run_shards(&self, pass: &mut Pass, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let mut results = vec![Vec::new(); pass.pending.len()];
        let start = Instant::now();
        let mut next_query = start;
        loop {
            observer.check_cancelled()?;
            // Listing a folder makes NFS notice the files that other machines have put there.
            _ = pass.folder.read_dir().map(Iterator::count);
            pass.pending.retain(|PendingShard { shard, .. }| {
                let Some(lists) = shard.result() else { return true };
                for _ in &lists {
                    observer.notify(&Event::Stepped);
                }
                results[shard.index] = lists;
                false
            });
            if pass.pending.is_empty() {
                return Ok(results.into_iter().flatten().collect());
            }
            if Instant::now() >= next_query {
                match self.query_and_submit(pass, observer) {
                    Ok(()) if pass.has_unconfirmed() => {}
                    Ok(()) => pass.outage = None,
                    Err(failure) => pass.tolerate(failure, observer)?,
                }
                let interval = (start.elapsed() / 10).clamp(MIN_QUERY_INTERVAL, MAX_QUERY_INTERVAL);
                next_query = Instant::now() + interval;
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Looks at the queue, and only then submits the shards that need a job.
    fn query_and_submit(&self, pass: &mut Pass, observer: &dyn Observer) -> Attempt<()> {
        // Once jobs are under way, no failure of `squeue` is reason enough to give them up at once.
        let is_under_way = pass.pending.iter().any(|pending| pending.submissions > 0);
        let jobs = self
            .slurm
            .jobs_in(pass.folder)
            .map_err(|failure| Failure { is_passing: failure.is_passing || is_under_way, ..failure })?;
        let mut missing = Vec::new();
        for pending in &mut pass.pending {
            if pending.needs_job(jobs.get(&pending.shard.index), self.settings, observer)? {
                pass.may_have_spare_jobs |= pending.submissions > 1;
                missing.push(pending);
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let indices: Vec<usize> = missing.iter().map(|pending| pending.shard.index).collect();
        let result = self.slurm.submit(self.settings, pass.folder, &indices);
        pass.may_have_spare_jobs |= result.is_err();
        for pending in missing {
            pending.unconfirmed = result.is_err().then(|| Submission::now(&jobs, pending.shard.index));
        }
        result
    }
}

impl Submission {
    fn now(jobs: &ShardJobs, shard: usize) -> Self {
        Self { time: Instant::now(), earlier_array: jobs.get(&shard).map(|job| job.array_id) }
    }
}

impl Pass<'_> {
    fn has_unconfirmed(&self) -> bool {
        self.pending.iter().any(|pending| pending.unconfirmed.is_some())
    }

    /// Lets a failure go by if the controller may yet come back, and otherwise returns it.
    fn tolerate(&mut self, failure: Failure, observer: &dyn Observer) -> Result<()> {
        if !failure.is_passing || self.outage.is_some_and(|start| start.elapsed() > MAX_OUTAGE) {
            return Err(failure.error);
        }
        if self.outage.is_none() {
            self.outage = Some(Instant::now());
            let minutes = MAX_OUTAGE.as_secs() / 60;
            observer
                .notify(&Event::Notice(&format!("{}; trying again for {minutes} minutes", failure.error)));
        }
        Ok(())
    }
}

impl PendingShard<'_> {
    /// Whether to submit the shard, given its latest job. That counts as one of its tries, unless it only
    /// repeats a submission that made no job.
    fn needs_job(
        &mut self,
        job: Option<&Job>,
        settings: &ClusterConfig,
        observer: &dyn Observer,
    ) -> Result<bool> {
        if let Some(Submission { time, earlier_array }) = self.unconfirmed {
            if job.is_none_or(|job| Some(job.array_id) == earlier_array) {
                return Ok(time.elapsed() >= LATE_JOB_DELAY && self.shard.result().is_none());
            }
            self.unconfirmed = None;
        }
        // Slurm forgets a job some minutes after its end, and at once if it is cancelled while it waits.
        let state = job.map_or(slurm::UNLISTED, |job| &job.state);
        if !slurm::has_ended(state) || self.shard.result().is_some() {
            return Ok(false);
        }
        if self.submissions > 0 {
            let waited = self.ended.get_or_insert_with(Instant::now).elapsed();
            if state == slurm::COMPLETED && waited.as_secs() < settings.file_delay {
                return Ok(false);
            }
            let fault = format!("shard {} ended as {state} and left no result", self.shard.index);
            if self.submissions > settings.retries {
                let log = self.shard.log();
                return Err(Error::Refused(format!(
                    "{fault}, on try {}; see {}",
                    self.submissions,
                    log.display()
                )));
            }
            observer.notify(&Event::Notice(&format!("{fault}; submitting it again")));
        }
        self.submissions += 1;
        self.ended = None;
        Ok(true)
    }
}
