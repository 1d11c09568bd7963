//! Decoding on a Slurm cluster: the sentences are cut into shards, which run as a job array.
//!
//! All that passes between the run and its jobs is files in one shared folder, each whole or absent. So a
//! shard is finished when its result is there, whichever job or earlier run wrote it.
//!
//! | File | Question |
//! |---|---|
//! | `settings` | What may the user ask for? |
//! | `shard` | What does one job read, do and write? |
//! | `slurm` | How are jobs submitted, watched and cancelled? |

mod settings;
mod shard;
mod slurm;

use std::path::Path;
use std::time::{Duration, Instant};

pub use settings::ClusterConfig;
use shard::Shard;
pub use shard::decode_shard;
use slurm::Slurm;
pub use slurm::cancel_jobs;

use crate::error::{Error, Result};
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::{Event, Observer};
use crate::tune::Decoding;

/// How often we look for results.
const GLANCE: Duration = Duration::from_millis(100);
/// Slurm is asked less often: after a tenth of the time waited so far, within these bounds.
const QUERY_GAP: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30)];
/// How long its controller may be out of reach.
const OUTAGE: Duration = Duration::from_secs(300);

pub(super) struct Cluster<'a> {
    settings: &'a ClusterConfig,
    slurm: Slurm,
}

/// A shard whose result has not come yet.
struct Pending<'a> {
    shard: Shard<'a>,
    submissions: u32,
    /// When its job was first seen to have ended without a fault.
    ended: Option<Instant>,
}

impl<'a> Cluster<'a> {
    /// The jobs belong to the run in the directory `owner`.
    pub fn new(settings: &'a ClusterConfig, owner: &Path) -> Self {
        Self { settings, slurm: Slurm::new(owner) }
    }

    /// The same lists as `search` gives here. `folder` must be one that no other search uses.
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
        let mut results: Vec<_> = shards.iter().map(|_| Vec::new()).collect();
        let mut pending: Vec<_> =
            shards.into_iter().map(|shard| Pending { shard, submissions: 0, ended: None }).collect();
        let (start, mut answered) = (Instant::now(), Instant::now());
        let mut next_query = start;
        loop {
            // Listing a folder makes NFS notice the files that other machines have put there.
            _ = folder.read_dir().map(Iterator::count);
            pending.retain(|Pending { shard, .. }| {
                let Some(lists) = shard.result() else { return true };
                lists.iter().for_each(|_| observer.notify(&Event::Stepped));
                results[shard.index] = lists;
                false
            });
            if pending.is_empty() {
                return Ok(results.into_iter().flatten().collect());
            }
            if Instant::now() >= next_query {
                match self.slurm.states(folder) {
                    Ok(states) => {
                        answered = Instant::now();
                        self.submit_missing(&mut pending, &states, folder, observer)
                            .inspect_err(|_| _ = self.slurm.cancel())?;
                    }
                    Err(error) if next_query == start || answered.elapsed() > OUTAGE => return Err(error),
                    Err(_) => {}
                }
                next_query = Instant::now() + (start.elapsed() / 10).clamp(QUERY_GAP[0], QUERY_GAP[1]);
            }
            std::thread::sleep(GLANCE);
        }
    }

    /// Submits the shards that have no job, or whose job has ended and left no result.
    fn submit_missing(
        &self,
        pending: &mut [Pending],
        states: &slurm::States,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut missing = Vec::new();
        for Pending { shard, submissions, ended } in pending {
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
                    return Err(Error::Refused(format!(
                        "{fault}, on try {submissions}; see {}",
                        shard.log().display()
                    )));
                }
                observer.notify(&Event::Notice(&format!("{fault}; submitting it again")));
            }
            (*submissions, *ended) = (*submissions + 1, None);
            missing.push(shard.index);
        }
        if missing.is_empty() { Ok(()) } else { self.slurm.submit(self.settings, folder, &missing) }
    }
}
