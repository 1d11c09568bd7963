//! The best that any weights could pick from the pool.

use rayon::prelude::*;

use super::{List, Pool, first_best};
use crate::metrics::Metric;

impl Pool<'_> {
    /// Each sentence's best entry under the metric.
    pub fn oracle(&self) -> Vec<usize> {
        self.lists().par_iter().map(|list| list.oracle(self.metric())).collect()
    }
}

impl List {
    /// The first entry with the best smoothed score.
    pub fn oracle(&self, metric: &dyn Metric) -> usize {
        first_best(self.metric_scores(|statistics| metric.sign() * metric.tuning_score(statistics)))
    }
}
