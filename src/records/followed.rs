//! What each stage of the tuning loop does to one sentence.

/// The effect of one stage of the tuning loop on the sentence that the user follows.
#[derive(Clone, Debug)]
pub enum Followed<'a> {
    /// The dev set has been decoded.
    Decoded {
        /// The number of the iteration, counted from 1. The final decoding, which follows the last iteration
        /// that is allowed, has none.
        iteration: Option<usize>,
        /// The score of the whole set.
        score: f64,
        /// The sentence's line, counted from 1.
        line: usize,
        /// The source sentence.
        source: &'a str,
        /// Its references.
        references: &'a [String],
        /// The best candidates of its k-best list.
        best: Vec<RankedCandidate<'a>>,
    },
    /// The k-best lists have been merged into the pool.
    Merged {
        /// The number of the sentence's candidates in the pool, before and after merging.
        entries: [usize; 2],
        /// The number of candidates in the whole pool.
        pool_size: usize,
        /// The sentence's best candidate under the metric.
        oracle: RankedCandidate<'a>,
    },
    /// The optimizer has chosen the next weights.
    Optimised {
        /// Each weight that moved, with its value before and after.
        changes: Vec<(&'a str, [f64; 2])>,
        /// The score on the pool under the old weights and under the new ones.
        scores: [f64; 2],
        /// The sentence's best candidate under the old weights and under the new ones.
        winners: [RankedCandidate<'a>; 2],
    },
}

/// A candidate with its rank and model score under some weights.
#[derive(Clone, Debug)]
pub struct RankedCandidate<'a> {
    /// The rank among the sentence's candidates, counted from 1.
    pub rank: usize,
    /// The translation.
    pub text: &'a str,
    /// The weighted sum of the feature values.
    pub model_score: f64,
    /// Its score under the metric.
    pub metric_score: f64,
}
