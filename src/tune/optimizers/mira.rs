//! Batch MIRA (Cherry and Foster 2012): for each sentence in turn, move the weights as little as will put
//! the *hope* ahead of the *fear* by the difference of their gains.
//!
//! Hope is the entry with the most score plus gain, and fear that with the most score less gain (Chiang 2012),
//! so the derivation to learn from is latent. An entry's gain is what it adds to the corpus score of recent
//! winners, which keeps the output's length right.

use rayon::prelude::*;
use serde::Deserialize;

use super::online::{self, Averaged};
use super::{Capability, Optimizer, Task};
use crate::error::Result;
use crate::tune::restraint::{Keeper, Penalty};
use crate::tune::{List, first_best};

/// About this many recent winners make up the background.
const MEMORY: usize = 1000;
/// It is renewed in so many blocks. While one is learned from, other threads work out the gains of the next.
const BLOCKS: f64 = 16.0;
/// The margin that is asked for one point of a sentence's gain.
const MARGIN_PER_POINT: f64 = 0.15;

/// Batch MIRA (Cherry and Foster 2012).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mira {
    /// Passes over the sentences.
    pub epochs: u16,
    /// The longest step, which the paper calls C.
    pub max_step: f64,
}

impl Mira {
    pub(super) const NAME: &str = "mira";
}

impl Default for Mira {
    fn default() -> Self {
        Self { epochs: 30, max_step: 0.01 }
    }
}

impl Optimizer for Mira {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let lists = task.pool.lists();
        let memory = lists.len().min(MEMORY) as f64;
        let mut background = task.pool.sum(&task.pool.winners(task.weights));
        background.iter_mut().for_each(|sum| *sum *= memory / lists.len() as f64);
        let gains_of = |block: &[usize], background: &[f64]| -> Vec<_> {
            block.par_iter().map(|&sentence| gains(task, &lists[sentence], background, memory)).collect()
        };

        let (mut weights, mut keeper) = (Averaged::new(task), Keeper::of_best(task));
        for epoch in 0..self.epochs {
            let order = online::shuffled(task, epoch);
            let mut blocks = order.chunks((memory / BLOCKS).ceil() as usize);
            let mut block = blocks.next().unwrap_or_default();
            let mut ready = gains_of(block, &background);
            while !block.is_empty() {
                let (next, lagging) = (blocks.next().unwrap_or_default(), background.clone());
                let learn = || {
                    for (&sentence, gains) in block.iter().zip(&ready) {
                        let winner = self.update(&mut weights, &lists[sentence], gains);
                        background.iter_mut().for_each(|sum| *sum *= 1.0 - 1.0 / memory);
                        lists[sentence].add_statistics(&mut background, winner, 1.0);
                    }
                };
                (ready, block) = (rayon::join(learn, || gains_of(next, &lagging)).1, next);
            }
            if !keeper.offer(&weights.end_epoch(Penalty::new(task, 1.0), self.max_step)) {
                break;
            }
        }
        Ok(keeper.finish())
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::TakesManyWeights]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        online::objection(self.epochs, "max_step", self.max_step).map_or(Ok(()), Err)
    }
}

impl Mira {
    /// Learns from one sentence, and returns the entry that was its winner.
    fn update(&self, weights: &mut Averaged, list: &List, gains: &[f64]) -> usize {
        let scores = list.rows().scores(&weights.point);
        let [hope, fear] =
            [1.0, -1.0].map(|sign| first_best(scores.iter().zip(gains).map(|(s, gain)| s + sign * gain)));
        let shortfall = (gains[hope] - gains[fear]) - (scores[hope] - scores[fear]);
        if shortfall > 0.0 {
            let change = weights.difference(list.rows(), [hope, fear]);
            let square: f64 = change.iter().map(|(_, value)| value * value).sum();
            weights.add(&change, self.max_step.min(shortfall / square));
        }
        weights.tick();
        first_best(scores)
    }
}

fn gains(task: &Task, list: &List, background: &[f64], memory: f64) -> Vec<f64> {
    let background = Vec::from_iter(background.iter().map(|sum| sum * (1.0 - 1.0 / memory)));
    let (metric, mut sum) = (task.pool.metric(), background.clone());
    let factor = metric.sign() * memory * MARGIN_PER_POINT;
    let gain = |entry| {
        let parts = background.iter().zip(list.statistics(entry));
        sum.iter_mut().zip(parts).for_each(|(sum, (rest, &own))| *sum = rest + f64::from(own));
        factor * metric.score(&sum)
    };
    (0..list.len()).map(gain).collect()
}
