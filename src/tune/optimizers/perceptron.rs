//! The averaged structured perceptron (Collins 2002): where the winner is not correct, add the best correct
//! candidate's features to the weights, and subtract the winner's.
//!
//! With early update (Collins and Roark 2004) it learns from the search itself: from the two partial
//! translations at the point where the reference fell off the beam.
//!
//! Collins starts from weights of 0, and returns the mean after the last epoch. This starts from the current
//! weights, shuffles the sentences, and returns the mean after the epoch that scores best.

use serde::Deserialize;

use super::shared::online::{self, AveragedWeights};
use crate::error::Result;
use crate::tune::learning::{EarlyStopping, Penalty};
use crate::tune::pool::argmax_among;
use crate::tune::{Capability, Loss, Optimizer, Rows, Task, Unreachable, argmax};

/// With early update, this many sentences are decoded in parallel between updates (Zhao and Huang 2013).
const BATCH_SIZE: usize = 24;

/// The averaged structured perceptron (Collins 2002).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Perceptron {
    /// The number of passes over the sentences. The default is 20, or 1 with early update, since that
    /// decodes the sentences in each pass.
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
        let mut weights = AveragedWeights::new(task);
        let mut early_stopping = EarlyStopping::or_best_on_pool(task);
        let rate = self.rate * task.scale();
        let is_early = task.settings.unreachable == Unreachable::Early;
        for epoch in 0..self.epochs.unwrap_or(if is_early { 1 } else { 20 }) {
            task.observer.check_cancelled()?;
            let order = online::shuffled(task, epoch);
            if is_early {
                for batch in order.chunks(BATCH_SIZE) {
                    update_early(task, &mut weights, batch, rate)?;
                }
            } else {
                for sentence in order {
                    update(task, &mut weights, sentence, rate);
                }
            }
            early_stopping.record(&weights.end_epoch(Penalty::new(task, 1.0), rate));
            if early_stopping.should_stop() {
                break;
            }
        }
        Ok(early_stopping.finish())
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::SentenceError]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights, Capability::UpdatesEarly]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        online::validate(self.epochs.unwrap_or(1), "rate", self.rate)
    }
}

/// Learns from one sentence's list.
fn update(task: &Task, weights: &mut AveragedWeights, sentence: usize, rate: f64) {
    let rows = task.pool.lists()[sentence].rows();
    let correct = &task.correct_entries().by_sentence[sentence];
    let scores = rows.scores(&weights.point);
    let winner = argmax(scores.iter().copied());
    if !correct.is_empty() && !correct.contains(&winner) {
        weights.add(&weights.difference(rows, argmax_among(correct, &scores), winner), rate);
    }
    weights.tick();
}

/// Decodes a batch, and learns from each point at which the search lost a reference.
///
/// Where the model cannot produce a reference at all, the closest candidate is followed in its place.
fn update_early(task: &Task, weights: &mut AveragedWeights, batch: &[usize], rate: f64) -> Result<()> {
    let decoders = task.decoders(&task.weights_at(&task.free_of(&weights.point)), "early update")?;
    let lost = decoders.map_until_cancelled(batch.to_vec(), task.observer, |sentence, decoder, line| {
        task.targets(sentence, true)
            .find_map(|text| decoder.lost_prefix(line, &decoder.read_target(line, text)).ok())?
    })?;
    for prefixes in lost.into_iter().flatten() {
        // Row 0 is the reference's prefix, and row 1 is the prefix that beat it.
        let mut rows = Rows::new(task.dense_count());
        for prefix in prefixes {
            let dense: Vec<f32> = prefix.values.iter().map(|&value| value as f32).collect();
            rows.push(&dense, &task.terms(prefix.sparse.iter()));
        }
        // If the weights prefer the reference's prefix, the future cost estimate lost it, and they need no
        // update.
        if rows.scores(&weights.point).is_sorted() {
            weights.add(&weights.difference(&rows, 0, 1), rate / (BATCH_SIZE as f64).sqrt());
        }
    }
    weights.tick();
    Ok(())
}
