//! Measures where the time of a run goes.

use std::sync::Mutex;

use indexmap::IndexMap;

use super::observer::{Event, Observer};

/// An observer that adds up the time of the stages by name, and passes all events on to another observer.
pub(crate) struct Stopwatch<'a> {
    inner: &'a dyn Observer,
    seconds: Mutex<IndexMap<String, f64>>,
}

impl<'a> Stopwatch<'a> {
    /// Wraps the observer that receives the events afterwards.
    pub fn new(inner: &'a dyn Observer) -> Self {
        Self { inner, seconds: Mutex::default() }
    }

    /// Returns the total seconds so far for each stage name.
    pub fn seconds(&self) -> IndexMap<String, f64> {
        self.seconds.lock().map(|seconds| seconds.clone()).unwrap_or_default()
    }
}

impl Observer for Stopwatch<'_> {
    fn notify(&self, event: &Event) {
        if let Event::Finished { stage, seconds } = event
            && let Ok(mut sums) = self.seconds.lock()
        {
            *sums.entry((*stage).into()).or_default() += seconds;
        }
        self.inner.notify(event);
    }

    fn check_cancelled(&self) -> crate::Result<()> {
        self.inner.check_cancelled()
    }
}
