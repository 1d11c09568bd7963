//! The averaged structured perceptron (Collins 2002): where the winner is not correct, add the best correct
//! candidate's features to the weights, and subtract the winner's.
//!
//! With early update (Collins and Roark 2004) it learns from the search itself: from the two partial
//! translations at the point where the reference fell off the beam.

use serde::Deserialize;

use super::online::{self, Averaged};
use super::{Capability, Optimizer, Task};
use crate::error::Result;
use crate::tune::loss::best_of;
use crate::tune::restraint::{Keeper, Penalty};
use crate::tune::{Loss, Rows, Unreachable, first_best};

/// Sentences that are decoded side by side between early updates (Zhao and Huang 2013).
const BATCH: usize = 24;

/// The averaged structured perceptron (Collins 2002).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Perceptron {
    /// Passes over the sentences: by default 20, or 1 with early update, which decodes in each.
    pub epochs: Option<u16>,
    /// The size of an update, relative to that of the starting weights.
    pub rate: f64,
}

impl Perceptron {
    pub(super) const NAME: &str = "perceptron";
}

impl Default for Perceptron {
    fn default() -> Self {
        Self { epochs: None, rate: 0.01 }
    }
}

impl Optimizer for Perceptron {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let (mut weights, mut keeper) = (Averaged::new(task), Keeper::of_best(task));
        let (rate, is_early) = (self.rate * task.scale(), task.learning.unreachable == Unreachable::Early);
        for epoch in 0..self.epochs.unwrap_or(if is_early { 1 } else { 20 }) {
            let order = online::shuffled(task, epoch);
            if is_early {
                order.chunks(BATCH).try_for_each(|batch| update_early(task, &mut weights, batch, rate))?;
            } else {
                order.into_iter().for_each(|sentence| update(task, &mut weights, sentence, rate));
            }
            if !keeper.offer(&weights.end_epoch(Penalty::new(task, 1.0), rate)) {
                break;
            }
        }
        Ok(keeper.finish())
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::SentenceError]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights, Capability::UpdatesEarly]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        online::objection(self.epochs.unwrap_or(1), "rate", self.rate).map_or(Ok(()), Err)
    }
}

fn update(task: &Task, weights: &mut Averaged, sentence: usize, rate: f64) {
    let (rows, correct) = (task.pool.lists()[sentence].rows(), &task.answers().correct[sentence]);
    let scores = rows.scores(&weights.point);
    let winner = first_best(scores.iter().copied());
    if !correct.is_empty() && !correct.contains(&winner) {
        weights.add(&weights.difference(rows, [best_of(correct, &scores), winner]), rate);
    }
    weights.tick();
}

/// Where the model cannot produce a reference at all, the closest candidate is followed in its place.
fn update_early(task: &Task, weights: &mut Averaged, batch: &[usize], rate: f64) -> Result<()> {
    let decoders = task.decoders(&task.with_free(&task.free_of(&weights.point)), "early update")?;
    let lost = decoders.each(batch.to_vec(), |sentence, decoder, line| {
        task.targets(sentence, true)
            .find_map(|text| decoder.lost_prefix(line, &decoder.prepare_target(text)).ok())?
    });
    for prefixes in lost.into_iter().flatten() {
        let mut rows = Rows::new(task.weights.values.len());
        for prefix in prefixes {
            let dense: Vec<f32> = prefix.values.iter().map(|&value| value as f32).collect();
            rows.push(&dense, &task.terms(prefix.sparse.iter()));
        }
        // The future cost can rank a prefix too low that the weights do not. That is no fault of theirs.
        if rows.scores(&weights.point).is_sorted() {
            weights.add(&weights.difference(&rows, [0, 1]), rate / (BATCH as f64).sqrt());
        }
    }
    weights.tick();
    Ok(())
}
