//! What all requests share.

use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::queue::Queue;
use super::served::Served;
use super::visitors::Visitors;
use crate::error::{Error, Result};
use crate::translator::Translator;

/// Batches and tuning steps use all threads themselves. More than one runs, so that a short one can overtake.
const PARALLEL_JOBS: usize = 4;

/// How a route asks for the state.
pub type Shared = axum::extract::State<Arc<State>>;

/// Each kind of work has its own queue, so that a single sentence never waits behind a whole dev set.
pub struct State {
    pub served: Served,
    pub visitors: Visitors,
    pub sentence_queue: Queue,
    pub batch_queue: Queue,
    pub tuning_queue: Queue,
    /// Rayon's threads finish one job before they take the next, so tuning has threads of its own.
    pub tuning_threads: ThreadPool,
    by_distortion_limit: Mutex<HashMap<i64, Translator>>,
}

impl State {
    pub fn new(served: Served) -> Result<Self> {
        let threads = rayon::current_num_threads();
        let tuning_threads = ThreadPoolBuilder::new().num_threads(threads).build();
        let own_limit = served.translator.description().distortion_limit;
        Ok(Self {
            by_distortion_limit: Mutex::new(HashMap::from([(own_limit, served.translator.clone())])),
            served,
            visitors: Visitors::default(),
            sentence_queue: Queue::new(2 * threads),
            batch_queue: Queue::new(PARALLEL_JOBS),
            tuning_queue: Queue::new(PARALLEL_JOBS),
            tuning_threads: tuning_threads
                .map_err(|error| Error::Refused(format!("cannot start threads: {error}")))?,
        })
    }

    /// The served translator with this distortion limit. It is kept, since its features are set up anew.
    pub fn with_distortion_limit(&self, limit: i64) -> Result<Translator> {
        let mut made = self.by_distortion_limit.lock().unwrap_or_else(PoisonError::into_inner);
        if !made.contains_key(&limit) {
            made.insert(limit, self.served.translator.with_distortion_limit(limit)?);
        }
        Ok(made[&limit].clone())
    }
}
