//! Runs a learner on a task, and turns the optimizer's result into weights.

use super::Learner;
use super::length::fit_length;
use crate::error::{Error, Result};
use crate::metrics::{self, Scorer};
use crate::model::Weights;
use crate::tune::learning::l1_norm;
use crate::tune::{Capability, Loss, Optimizer, Task, Unreachable};

/// Optimizers that search one direction at a time are of no use with more sparse weights than this.
const MAX_SPARSE_WEIGHTS: usize = 200;

impl Task<'_> {
    /// Runs a learner, and returns the weights that it has learned.
    pub fn solve(&self, learner: &Learner) -> Result<Weights> {
        learner.validate().map_err(Error::Refused)?;
        let task = self.configured(learner.loss(), learner.settings);
        validate(&task, learner).map_err(Error::Refused)?;
        if task.free.is_empty() {
            return Ok(self.weights.clone());
        }
        let mut learned = mean_of_runs(&task, &*learner.optimizer)?;
        self.pool.metric().take_failure()?;
        if !l1_norm(&learned).is_normal() {
            return Ok(self.weights.clone());
        }
        if task.settings.fit_length.unwrap_or(learner.has(Capability::MissesLength)) {
            fit_length(&task, &mut learned);
        }
        if learner.has(Capability::ModelsProbability) {
            return Ok(task.weights_at(&learned));
        }
        Ok(rescaled(&task, &learned))
    }
}

/// Checks that the learner can learn from this task.
fn validate(task: &Task, learner: &Learner) -> std::result::Result<(), String> {
    let sparse = task.free.len() - task.free_dense_count();
    if sparse > MAX_SPARSE_WEIGHTS && !learner.has(Capability::TakesManyWeights) {
        let name = learner.name();
        return Err(format!(
            "{name} cannot learn {sparse} sparse weights; use mira, pro or expected-bleu, or raise `min_count`"
        ));
    }
    if task.searches.is_empty() {
        learner.validate_for_lists()?;
    }
    if task.loss != Loss::Metric
        && task.settings.unreachable == Unreachable::Discard
        && task.correct_entries().by_sentence[..task.pool.lists().len()].iter().all(Vec::is_empty)
    {
        return Err(
            "no candidate matches a reference, so `unreachable: discard` leaves nothing to learn from".into(),
        );
    }
    Ok(())
}

/// Averages the results of several runs, each scaled to the size of the first (Cettolo, Bertoldi and
/// Federico 2011).
fn mean_of_runs(task: &Task, optimizer: &dyn Optimizer) -> Result<Vec<f64>> {
    let runs: u64 = task.settings.runs.map_or(1, |runs| runs.get().into());
    let mut sums = run_once(task, optimizer)?;
    let size = l1_norm(&sums);
    for run in 1..runs {
        let result = run_once(&task.for_run(run), optimizer)?;
        let factor = size / l1_norm(&result).max(f64::MIN_POSITIVE);
        for (sum, weight) in sums.iter_mut().zip(result) {
            *sum += factor * weight;
        }
    }
    Ok(sums.into_iter().map(|sum| sum / runs as f64).collect())
}

fn run_once(task: &Task, optimizer: &dyn Optimizer) -> Result<Vec<f64>> {
    task.observer.check_cancelled()?;
    if task.loss != Loss::SentenceError {
        return optimizer.optimize(task);
    }
    // Sentence error is the metric `exact-match`, with the correct entries in place of the references.
    let exact_match = metrics::by_name("exact-match", &Default::default()).map_err(Error::Refused)?;
    let scorer = Scorer::new(exact_match, &[]);
    let correct_entries = task.correct_entries();
    let pool = task.pool.rescored(&scorer, |sentence, entry, statistics| {
        let correct = &correct_entries.by_sentence[sentence];
        let is_match = correct.contains(&entry);
        let is_counted = !correct.is_empty();
        statistics.copy_from_slice(&[is_match, is_counted].map(f32::from));
    });
    optimizer.optimize(&task.with_pool(&pool))
}

/// Brings learned weights back to the [scale](Task::scale) of the starting ones.
///
/// Weights that were not learned keep their size, so scaling can change a winner. Then it is not done.
fn rescaled(task: &Task, learned: &[f64]) -> Weights {
    let factor = task.scale() / l1_norm(&learned[..task.free_dense_count()]);
    let unscaled = task.weights_at(learned);
    let scaled = task.weights_at(&learned.iter().map(|weight| weight * factor).collect::<Vec<_>>());
    if factor.is_normal() && task.pool.winners(&scaled) == task.pool.winners(&unscaled) {
        scaled
    } else {
        unscaled
    }
}
