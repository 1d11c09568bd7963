//! Batch MIRA (Cherry and Foster 2012): for each sentence in turn, move the weights as little as will put
//! the *hope* ahead of the *fear* by the difference of their gains.
//!
//! The hope is the entry with the highest model score plus gain, and the fear is the one with the highest
//! model score minus gain (Chiang 2012), so the derivation to learn from is latent. An entry's gain is the
//! corpus score that it has together with a *background* of other sentences' entries.
//!
//! In the paper the background is made of recent hopes, which is the setting `background: hope`. By default
//! it is made of recent winners, whose length is that of the real output. With either setting, three details
//! differ: the background decays by 1 - 1/n on a set of n < 1,000 sentences, and not by 0.999; a block of
//! sentences shares one state of it; and gains are scaled as if every reference had 15 words.

use rayon::prelude::*;
use serde::Deserialize;

use super::shared::online::{self, AveragedWeights};
use crate::error::Result;
use crate::tune::learning::{EarlyStopping, Penalty};
use crate::tune::{CandidateList, Capability, Optimizer, Task, argmax};

/// About this many recent entries make up the background.
const MAX_BACKGROUND_SIZE: usize = 1000;
/// Sentences are taken in blocks, this many to a background. While the weights learn from one block, other
/// threads compute the gains of the next.
const BLOCKS: f64 = 16.0;
/// The margin in model score that is required for each point of a sentence's gain.
const MARGIN_PER_POINT: f64 = 0.15;

/// Batch MIRA (Cherry and Foster 2012).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mira {
    /// The number of passes over the sentences.
    pub epochs: u16,
    /// The longest step, which the paper calls C.
    pub max_step: f64,
    /// Which of a sentence's entries joins the background.
    pub background: Background,
}

/// The entries that make up the background of [`Mira`].
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Background {
    /// Those with the highest model score.
    Winner,
    /// The hopes, as in Cherry and Foster's paper.
    Hope,
}

impl Mira {
    pub(super) const NAME: &str = "mira";
}

impl Default for Mira {
    fn default() -> Self {
        Self { epochs: 30, max_step: 0.01, background: Background::Winner }
    }
}

impl Optimizer for Mira {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let lists = task.pool.lists();
        let background_size = lists.len().min(MAX_BACKGROUND_SIZE) as f64;
        let mut background = task.pool.sum_statistics(&task.pool.winners(task.weights));
        for sum in &mut background {
            *sum *= background_size / lists.len() as f64;
        }
        let gains_of = |block: &[usize], background: &[f64]| -> Vec<_> {
            block
                .par_iter()
                .map(|&sentence| gains(task, &lists[sentence], background, background_size))
                .collect()
        };

        let mut weights = AveragedWeights::new(task);
        let mut early_stopping = EarlyStopping::or_best_on_pool(task);
        for epoch in 0..self.epochs {
            let order = online::shuffled(task, epoch);
            let mut blocks = order.chunks((background_size / BLOCKS).ceil() as usize);
            let mut block = blocks.next().unwrap_or_default();
            let mut block_gains = gains_of(block, &background);
            while !block.is_empty() {
                task.observer.check_cancelled()?;
                let next_block = blocks.next().unwrap_or_default();
                let background_before = background.clone();
                let learn = || {
                    for (&sentence, gains) in block.iter().zip(&block_gains) {
                        let entry = self.update(&mut weights, &lists[sentence], gains);
                        for sum in &mut background {
                            *sum *= 1.0 - 1.0 / background_size;
                        }
                        lists[sentence].add_statistics(&mut background, entry, 1.0);
                    }
                };
                let ((), next_gains) = rayon::join(learn, || gains_of(next_block, &background_before));
                block = next_block;
                block_gains = next_gains;
            }
            early_stopping.record(&weights.end_epoch(Penalty::new(task, 1.0), self.max_step));
            if early_stopping.should_stop() {
                break;
            }
        }
        Ok(early_stopping.finish())
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::TakesManyWeights]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        online::validate(self.epochs, "max_step", self.max_step)
    }
}

impl Mira {
    /// Learns from one sentence, and returns the entry that joins the background.
    pub(super) fn update(&self, weights: &mut AveragedWeights, list: &CandidateList, gains: &[f64]) -> usize {
        let scores = list.rows().scores(&weights.point);
        let hope = argmax(scores.iter().zip(gains).map(|(score, gain)| score + gain));
        let fear = argmax(scores.iter().zip(gains).map(|(score, gain)| score - gain));
        let hinge_loss = (gains[hope] - gains[fear]) - (scores[hope] - scores[fear]);
        if hinge_loss > 0.0 {
            let change = weights.difference(list.rows(), hope, fear);
            let squared_norm: f64 = change.iter().map(|(_, value)| value * value).sum();
            weights.add(&change, self.max_step.min(hinge_loss / squared_norm));
        }
        weights.tick();
        match self.background {
            Background::Winner => argmax(scores),
            Background::Hope => hope,
        }
    }
}

/// The gain of each entry, in units of model score, when it takes one sentence's place in the background.
fn gains(task: &Task, list: &CandidateList, background: &[f64], background_size: f64) -> Vec<f64> {
    let background = Vec::from_iter(background.iter().map(|sum| sum * (1.0 - 1.0 / background_size)));
    let metric = task.pool.metric();
    let mut sum = background.clone();
    let factor = metric.sign() * background_size * MARGIN_PER_POINT;
    let gain = |entry| {
        for ((sum, others), &own) in sum.iter_mut().zip(&background).zip(list.statistics(entry)) {
            *sum = others + f64::from(own);
        }
        factor * metric.score(&sum)
    };
    (0..list.len()).map(gain).collect()
}
