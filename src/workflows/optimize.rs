//! Learns weights from k-best files.

use std::path::PathBuf;

use super::metric::{ListMetric, read_list_references};
use crate::error::{Error, Place, Result};
use crate::io::check_output;
use crate::lattice::k_best_file;
use crate::metrics::Scorer;
use crate::model::{NamedWeights, Weights};
use crate::records::{Losses, Monitor, Observer, SparseSummary, StopReason, stage};
use crate::tune::optimizers::Mert;
use crate::tune::{AddedFeatures, CandidateList, CorrectEntries, Learner, Pool, Task, weights_from_totals};

/// How to learn weights from lists.
#[derive(Clone, Debug)]
pub struct OptimizeOptions {
    /// The weights to start from. The default is those that reproduce the lists' totals.
    pub weights_file: Option<PathBuf>,
    /// The features or single weights to leave as they are.
    pub freeze: Vec<String>,
    /// The optimizer, with its settings. The default is MERT.
    pub optimizer: Learner,
    /// The metric to optimise.
    pub metric: ListMetric,
    /// Features to add to the lists.
    pub additions: AddedFeatures,
    /// The seed of all random choices.
    pub seed: u64,
    /// The weights file to write, if one is wanted.
    pub out: Option<PathBuf>,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self {
            weights_file: None,
            freeze: Vec::new(),
            optimizer: Learner::new(Mert::default()),
            metric: ListMetric::default(),
            additions: AddedFeatures::default(),
            seed: 1,
            out: None,
        }
    }
}

/// The learned weights, and how they do on the lists.
#[derive(Clone, Debug)]
pub struct Optimized {
    /// The weights.
    pub weights: Weights,
    /// The metric's name.
    pub metric: String,
    /// The settings behind the scores, as sacreBLEU writes them.
    pub signature: String,
    /// The scores of the sentences that were learned from.
    pub tuning: Improvement,
    /// The scores of the held-out sentences, if there are any.
    pub held_out: Option<Improvement>,
    /// The number of sentences that were learned from.
    pub sentences: usize,
    /// The number of sentences in which no candidate matches a reference.
    pub unreachable: usize,
    /// The losses under the learned weights.
    pub losses: Option<Losses>,
    /// The strongest sparse weights, if any were learned.
    pub sparse: Option<SparseSummary>,
}

/// The score of some sentences' lists before and after learning.
#[derive(Clone, Copy, Debug)]
pub struct Improvement {
    /// The number of entries in the lists.
    pub entries: usize,
    /// The score under the starting weights.
    pub before: f64,
    /// The score under the learned weights.
    pub after: f64,
}

/// Learns weights from k-best files that all translate the same sentences.
pub fn optimize(
    k_best_files: &[PathBuf],
    reference_files: &[PathBuf],
    options: &OptimizeOptions,
    monitor: &Monitor,
) -> Result<Optimized> {
    let ([first_lists, ..], [first_references, ..]) = (k_best_files, reference_files) else {
        return Err(Error::Refused("at least one k-best file and one reference file are needed".into()));
    };
    if let Some(out) = &options.out {
        let inputs = k_best_files.iter().chain(reference_files).chain(&options.weights_file);
        check_output(out, inputs.chain(options.additions.files()))?;
    }
    let metric = options.metric.build()?;
    let learner = &options.optimizer;
    let blame_optimizer = |cause| Place::named("--optimizer").error(cause);
    learner.validate().map_err(blame_optimizer)?;
    learner.validate_for_lists().map_err(blame_optimizer)?;
    let given = match &options.weights_file {
        Some(path) => NamedWeights::read(path)?,
        None => Vec::new(),
    };

    let mut lists = stage(monitor, "read lists", None, || k_best_file::read(k_best_files))?;
    monitor.check_cancelled()?;
    let references = read_list_references(reference_files, first_lists, &lists, monitor)?;
    if let Err(cause) = metric.validate(&references) {
        return Err(Place::file(first_references).error(cause));
    }
    options.additions.apply(&mut lists, first_lists, &given, monitor)?;
    let mut start = lists.weights(&given)?;
    if options.weights_file.is_none() {
        start = weights_from_totals(&lists, &start);
    }
    for name in &options.freeze {
        start.freeze(name, &Place::named("--freeze"))?;
    }

    metric.check_scale(&references)?;
    let scorer = Scorer::new(metric, &references);
    let mut pool =
        Pool::new(&scorer, references.len(), start.values.len()).holding_out(learner.settings.held_out);
    pool.merge(lists.sentences);
    pool.metric().take_failure()?;
    if pool.is_flat() {
        return Err(Error::Refused(StopReason::FlatMetric.to_string()));
    }
    let task = Task::new(&pool, &start, options.seed, 0, monitor);
    let weights = stage(monitor, "optimise", None, || task.solve(learner))?;
    if let Some(out) = &options.out {
        weights.write(out)?;
    }
    Ok(summarize(&pool, learner, &start, weights))
}

fn summarize(pool: &Pool, learner: &Learner, start: &Weights, weights: Weights) -> Optimized {
    let improvement = |lists: &[CandidateList]| Improvement {
        entries: lists.iter().map(CandidateList::len).sum(),
        before: pool.score_of(lists, &pool.point(start)),
        after: pool.score_of(lists, &pool.point(&weights)),
    };
    let answers = CorrectEntries::new(pool, learner.settings.unreachable);
    Optimized {
        metric: pool.metric().name(),
        signature: pool.scorer().signature().to_owned(),
        tuning: improvement(pool.lists()),
        held_out: (!pool.held_out().is_empty()).then(|| improvement(pool.held_out())),
        sentences: pool.lists().len(),
        unreachable: answers.unreachable,
        losses: answers.losses(pool, &weights),
        sparse: SparseSummary::new(&weights.sparse.by_magnitude()),
        weights,
    }
}
