//! Progress events, and the trait through which they are received.

use std::time::Instant;

use super::climb::Climb;
use super::followed::Followed;
use super::recording::RankingPairs;
use super::summary::Iteration;

/// A progress event.
#[non_exhaustive]
pub enum Event<'a> {
    /// A stage of the work begins. Stages may be nested.
    Started {
        /// The name of the stage, such as `decode dev`.
        stage: &'a str,
        /// The number of steps that the stage will take, if it is known.
        steps: Option<usize>,
    },
    /// The innermost stage has taken a step.
    Stepped,
    /// The innermost stage is over.
    Finished {
        /// The name of the stage.
        stage: &'a str,
        /// The wall time that the stage took.
        seconds: f64,
    },
    /// A message that should be shown to the user.
    Notice(&'a str),
    /// The tuning loop has finished an iteration.
    Iterated(&'a Iteration),
    /// The optimizer reports the line searches that it made from the weights that it was given.
    Climbed(&'a Climb),
    /// A ranking optimizer reports a sample of the pairs that it learned from.
    PairsFitted(&'a RankingPairs),
    /// A stage of the tuning loop is over, and had this effect on the sentence that the user follows.
    Followed(&'a Followed<'a>),
}

/// Receives progress events, from any thread. Any closure that takes an event is an observer.
pub trait Observer: Sync {
    /// Receives one event.
    fn notify(&self, event: &Event);

    /// Fails with [`Error::Cancelled`](crate::Error::Cancelled) if the work should stop. Long loops call this often.
    fn check_cancelled(&self) -> crate::Result<()> {
        Ok(())
    }
}

impl<F: Fn(&Event) + Sync> Observer for F {
    fn notify(&self, event: &Event) {
        self(event);
    }
}

/// An observer that ignores everything.
pub const SILENT: &dyn Observer = &|_: &Event| {};

/// Runs `work` as a stage: it sends [`Event::Started`] before it and [`Event::Finished`] after it.
pub fn stage<T>(observer: &dyn Observer, stage: &str, steps: Option<usize>, work: impl FnOnce() -> T) -> T {
    observer.notify(&Event::Started { stage, steps });
    let start = Instant::now();
    let result = work();
    observer.notify(&Event::Finished { stage, seconds: start.elapsed().as_secs_f64() });
    result
}
