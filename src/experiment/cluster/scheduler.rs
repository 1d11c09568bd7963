//! Submits the shards of a search, waits for their results, and submits those again whose jobs failed.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::shard::Shard;
use super::slurm::{self, JobStates, Slurm};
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
/// How long Slurm's controller may be out of reach before the run fails.
const MAX_OUTAGE: Duration = Duration::from_secs(300);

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
}

impl<'a> Cluster<'a> {
    /// The jobs belong to the run in the directory `owner`.
    pub fn new(settings: &'a ClusterConfig, owner: &Path) -> Self {
        Self { settings, slurm: Slurm::new(owner) }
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
        let lists = self.run_shards(shards, folder, observer);
        if lists.is_err() {
            // Ctrl-C also ends a Slurm command that is under way. That is a cancellation, and no failure.
            observer.check_cancelled()?;
        }
        lists
    }

    /// Keeps a job going for every shard until all results are there, and returns the lists in order.
    fn run_shards(
        &self,
        shards: Vec<Shard>,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Candidate>>> {
        let mut results = vec![Vec::new(); shards.len()];
        let mut pending: Vec<_> =
            shards.into_iter().map(|shard| PendingShard { shard, submissions: 0, ended: None }).collect();
        let start = Instant::now();
        let mut last_answer: Option<Instant> = None;
        let mut next_query = start;
        loop {
            observer.check_cancelled()?;
            // Listing a folder makes NFS notice the files that other machines have put there.
            _ = folder.read_dir().map(Iterator::count);
            pending.retain(|PendingShard { shard, .. }| {
                let Some(lists) = shard.result() else { return true };
                for _ in &lists {
                    observer.notify(&Event::Stepped);
                }
                results[shard.index] = lists;
                false
            });
            if pending.is_empty() {
                return Ok(results.into_iter().flatten().collect());
            }
            if Instant::now() >= next_query {
                match self.slurm.states(folder) {
                    Ok(states) => {
                        last_answer = Some(Instant::now());
                        if let Err(error) = self.submit_missing(&mut pending, &states, folder, observer) {
                            _ = self.slurm.cancel_all();
                            return Err(error);
                        }
                    }
                    Err(_) if last_answer.is_some_and(|answer| answer.elapsed() <= MAX_OUTAGE) => {}
                    Err(error) => return Err(error),
                }
                let interval = (start.elapsed() / 10).clamp(MIN_QUERY_INTERVAL, MAX_QUERY_INTERVAL);
                next_query = Instant::now() + interval;
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Submits the shards that have no job, or whose job has ended and left no result.
    fn submit_missing(
        &self,
        pending: &mut [PendingShard],
        states: &JobStates,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut missing = Vec::new();
        for PendingShard { shard, submissions, ended } in pending {
            // Slurm forgets a job some minutes after its end, and at once if it is cancelled while it waits.
            let state = states.get(&shard.index).map_or(slurm::UNLISTED, String::as_str);
            if !slurm::has_ended(state) || shard.result().is_some() {
                continue;
            }
            if *submissions > 0 {
                let waited = ended.get_or_insert_with(Instant::now).elapsed();
                if state == slurm::COMPLETED && waited.as_secs() < self.settings.file_delay {
                    continue;
                }
                let fault = format!("shard {} ended as {state} and left no result", shard.index);
                if *submissions > self.settings.retries {
                    let log = shard.log();
                    return Err(Error::Refused(format!(
                        "{fault}, on try {submissions}; see {}",
                        log.display()
                    )));
                }
                observer.notify(&Event::Notice(&format!("{fault}; submitting it again")));
            }
            *submissions += 1;
            *ended = None;
            missing.push(shard.index);
        }
        if missing.is_empty() { Ok(()) } else { self.slurm.submit(self.settings, folder, &missing) }
    }
}
