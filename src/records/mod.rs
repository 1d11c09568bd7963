//! What a run reports, as plain data. The library prints nothing, but sends events to an [`Observer`].

mod climb;
mod comparison;
mod explanation;
mod followed;
mod inspection;
mod learning;
mod monitor;
mod observer;
mod origin;
mod recording;
mod stopwatch;
mod summary;

pub use climb::{Climb, ClimbMove, ClimbOutcome};
pub use comparison::{Comparison, Estimate, MetricHeading, Row, ScoredSet};
pub use explanation::{Derivation, Explanation, ForcedDerivations, Verdict, WeightedFeature};
pub use followed::{Followed, RankedCandidate};
pub use inspection::{Inspection, ShownArc, ShownLattice, ShownOption, SpanOptions};
pub use learning::{Losses, SparseSummary};
pub use monitor::Monitor;
pub use observer::{Event, Observer, SILENT, stage};
pub use origin::Origin;
pub use recording::{
    Fate, Hypothesis, LineSearch, PhrasePair, RankingPair, RankingPairs, RecordedCandidate,
    RecordedIteration, RecordedSearch, RecordedSentence, Recording, Stack,
};
pub(crate) use stopwatch::Stopwatch;
pub use summary::{Iteration, MbrScale, SetScore, StopReason, Summary};
