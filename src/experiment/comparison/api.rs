//! The function through which a program compares systems, and its options.

use std::path::PathBuf;
use std::sync::Arc;

use super::scoring::ComparisonMethod;
use super::systems::{ComparedSystem, FoundSystems};
use crate::error::{Error, Place, Result};
use crate::metrics::significance::Test;
use crate::metrics::{self, Metric};
use crate::records::{Comparison, Monitor};

/// The options of [`compare`].
#[derive(Clone, Debug)]
pub struct CompareOptions {
    /// The reference files. If there are none, those of the run directories are used.
    pub references: Vec<PathBuf>,
    /// The names of the metrics. If there are none, those of the first run directory are used, or else BLEU,
    /// chrF and TER.
    pub metrics: Vec<String>,
    /// A program's own metrics, which `metrics` refers to by their [`own_name`](metrics::own_name).
    pub own_metrics: Vec<Arc<dyn Metric>>,
    /// The metrics' settings. The default tokenizer is that of the first run directory.
    pub metric_options: metrics::Options,
    /// Whether to compare the run directories' dev sets, even if they have test sets.
    pub use_dev: bool,
    /// The significance test that gives the p-values.
    pub test: Test,
    /// The test's number of trials. The default is 10,000, or 1,000 for the bootstrap.
    pub samples: Option<usize>,
    /// The seed of all resampling.
    pub seed: u64,
}

impl CompareOptions {
    /// The default of `seed`.
    pub const DEFAULT_SEED: u64 = 1;
    /// The limit of `samples`.
    pub const MAX_SAMPLES: usize = 1_000_000;
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            references: Vec::new(),
            metrics: Vec::new(),
            own_metrics: Vec::new(),
            metric_options: metrics::Options::default(),
            use_dev: false,
            test: Test::default(),
            samples: None,
            seed: Self::DEFAULT_SEED,
        }
    }
}

/// Scores every system, and tests each against the first.
pub fn compare(
    systems: &[ComparedSystem],
    options: &CompareOptions,
    monitor: &Monitor,
) -> Result<Comparison> {
    let max_samples = CompareOptions::MAX_SAMPLES;
    if options.samples.is_some_and(|samples| !(1..=max_samples).contains(&samples)) {
        return Err(Error::Refused(format!("`samples` must be from 1 to {max_samples}")));
    }
    let found = FoundSystems::find(systems, options.use_dev)?;
    let references =
        if options.references.is_empty() { found.references()? } else { options.references.clone() };
    let names = if options.metrics.is_empty() { found.metrics() } else { options.metrics.clone() };
    let mut metric_options = options.metric_options.clone();
    metric_options.tokenize = metric_options.tokenize.or(found.tokenizer());
    let mut metrics = Vec::new();
    for name in &names {
        let metric = metrics::by_name_among(&options.own_metrics, name, &metric_options);
        metrics.push(metric.map_err(|cause| Place::named("--metric").error(cause))?);
    }
    let method = ComparisonMethod {
        metrics,
        references,
        set: found.set(),
        test: options.test,
        samples: options.samples,
        seed: options.seed,
    };
    method.compare(&found.systems, monitor)
}
