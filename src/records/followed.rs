//! What each stage of the tuning loop does to one sentence.

/// The effect of a stage on the followed sentence.
#[derive(Clone, Debug)]
pub enum Followed<'a> {
    /// The dev set has been decoded.
    Decoded {
        /// For which time, counted from 1.
        iteration: usize,
        /// The score of the whole set.
        score: f64,
        /// The sentence's line, counted from 1.
        line: usize,
        /// The sentence.
        source: &'a str,
        /// Its references.
        references: &'a [String],
        /// The top of its list.
        best: Vec<Ranked<'a>>,
    },
    /// The lists have been merged into the pool.
    Merged {
        /// The sentence's entries before and after.
        entries: [usize; 2],
        /// All sentences' entries.
        pool_size: usize,
        /// The sentence's best entry under the metric.
        oracle: Ranked<'a>,
    },
    /// The optimizer has chosen the next weights.
    Optimised {
        /// Each weight that moved, with its value before and after.
        changes: Vec<(&'a str, [f64; 2])>,
        /// The pool's score before and after.
        scores: [f64; 2],
        /// The sentence's winner before and after.
        winners: [Ranked<'a>; 2],
    },
}

/// A candidate as some weights see it.
#[derive(Clone, Debug)]
pub struct Ranked<'a> {
    /// Its place among the sentence's candidates, from 1.
    pub rank: usize,
    /// The translation.
    pub text: &'a str,
    /// Weights times feature values.
    pub model_score: f64,
    /// Its score under the metric.
    pub metric_score: f64,
}
