//! What a run reports, as plain data. The library prints nothing: it tells an [`Observer`].

mod comparison;
mod explanation;
mod followed;
mod learning;
mod monitor;
mod recording;

use std::fmt;
use std::sync::Mutex;
use std::time::Instant;

pub use comparison::{Comparison, Estimate, MetricHeading, Row};
pub use explanation::{Derivation, Explanation, Forced, Verdict, Weighed};
pub use followed::{Followed, Ranked};
use indexmap::IndexMap;
pub use learning::{Losses, SparseSummary};
pub use monitor::Monitor;
pub use recording::{
    Attempt, Fate, Frame, Hypothesis, LineSearch, Pair, Pairs, PhrasePair, RecordedCandidate,
    RecordedSentence, Recording, Stack,
};
use serde::{Deserialize, Serialize};

/// Something that has just happened.
#[non_exhaustive]
pub enum Event<'a> {
    /// A stage begins. Stages may lie inside each other.
    Started {
        /// What it does, such as `decode dev`.
        stage: &'a str,
        /// How many steps it will take, if that is known.
        steps: Option<usize>,
    },
    /// The innermost stage has taken a step.
    Stepped,
    /// The innermost stage is over.
    Finished {
        /// What it did.
        stage: &'a str,
        /// How long it took.
        seconds: f64,
    },
    /// The user should know this.
    Notice(&'a str),
    /// The tuning loop has gone round once.
    Iterated(&'a Iteration),
    /// The optimizer shows one of its line searches.
    LineSearched(&'a LineSearch),
    /// The optimizer shows some of its pairs.
    PairsFitted(&'a Pairs),
    /// A stage of the loop is over, and did this to the sentence that a run follows.
    Followed(&'a Followed<'a>),
}

/// Listens to events, from any thread. Every closure that takes an event is one.
pub trait Observer: Sync {
    /// Takes an event.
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

/// Does `work` between the events that start and finish a stage.
pub fn stage<T>(observer: &dyn Observer, stage: &str, steps: Option<usize>, work: impl FnOnce() -> T) -> T {
    observer.notify(&Event::Started { stage, steps });
    let start = Instant::now();
    let result = work();
    observer.notify(&Event::Finished { stage, seconds: start.elapsed().as_secs_f64() });
    result
}

/// Passes events on, and adds up the time of each kind of stage.
pub(crate) struct Stopwatch<'a> {
    next: &'a dyn Observer,
    seconds: Mutex<IndexMap<String, f64>>,
}

impl<'a> Stopwatch<'a> {
    /// Stands in front of another observer.
    pub fn new(next: &'a dyn Observer) -> Self {
        Self { next, seconds: Mutex::default() }
    }

    /// The seconds of each stage so far.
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
        self.next.notify(event);
    }

    fn check_cancelled(&self) -> crate::Result<()> {
        self.next.check_cancelled()
    }
}

/// One round of decoding, merging and optimising.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Iteration {
    /// Counted from 1.
    pub number: usize,
    /// The weights with which the dev set was decoded.
    pub weights: Vec<f64>,
    /// How many sparse weights beside them were not 0.
    #[serde(default)]
    pub sparse_weights: usize,
    /// The score of that translation.
    pub decoded_score: f64,
    /// If sentences are held out, the score of the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning_score: Option<f64>,
    /// The score of the held-out ones, by which the loop then judges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out_score: Option<f64>,
    /// Whether that was so much worse than the best so far that the loop went back to the best.
    pub taken_back: bool,
    /// The entries that the pool did not have yet.
    pub new_entries: usize,
    /// All its entries.
    pub pool_size: usize,
    /// What the next weights score on the pool.
    pub pool_score: f64,
    /// Their other losses there, unless every sentence was discarded.
    #[serde(default)]
    pub losses: Option<Losses>,
    /// The sentences in which no entry matches a reference.
    #[serde(default)]
    pub unreachable: usize,
    /// How far they moved: the sum of the changes' magnitudes, over that of the weights'.
    pub weight_change: f64,
    /// How long all this took.
    pub seconds: f64,
}

/// Why the tuning loop ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// The optimizer hardly moved the weights.
    Converged,
    /// Decoding found nothing new.
    PoolStoppedGrowing,
    /// The decoded score did not rise for several iterations.
    Stalled,
    /// The allowed iterations were used up.
    IterationLimit,
    /// The metric gives all candidates the same score.
    FlatMetric,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "the weights converged",
            Self::PoolStoppedGrowing => "the pool stopped growing",
            Self::Stalled => "the decoded dev score stalled",
            Self::IterationLimit => "the iteration limit was reached",
            Self::FlatMetric => {
                "the metric is flat: every candidate scores the same, so nothing could be learned"
            }
        })
    }
}

/// The score of a translated set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetScore {
    /// With the tuned weights.
    pub score: f64,
    /// The settings with which `beamtune score` gives the same figure.
    pub signature: String,
    /// The number of sentences.
    pub sentences: usize,
}

/// The scale at which minimum Bayes risk chose a run's translations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MbrScale {
    /// What model scores were multiplied by.
    pub scale: f64,
    /// Each scale that was tried, with its dev score.
    pub tried: Vec<[f64; 2]>,
    /// The options with which `beamtune decode` chooses the same.
    pub options: String,
}

/// The outcome of a run: its `summary.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// Of this format.
    pub version: u64,
    /// The metric's name.
    pub metric: String,
    /// The optimizer's name.
    pub optimizer: String,
    /// The seed of all random choices.
    pub seed: u64,
    /// The name of each weight.
    pub labels: Vec<String>,
    /// The tuned weights.
    pub weights: Vec<f64>,
    /// The tuned sparse weights, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparse: Option<SparseSummary>,
    /// The rounds of the loop.
    pub iterations: Vec<Iteration>,
    /// Why there were no more.
    pub stop_reason: StopReason,
    /// How many optimizer steps led to the tuned weights; 0 if the starting ones were best.
    pub best_after: usize,
    /// How minimum Bayes risk was applied, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mbr: Option<MbrScale>,
    /// The dev set's score.
    pub dev: SetScore,
    /// The test set's, if there is one.
    pub test: Option<SetScore>,
    /// The wall time of each stage, and the `total`.
    pub seconds: IndexMap<String, f64>,
}

impl Summary {
    /// The current format.
    pub const VERSION: u64 = 1;
}
