//! Mini-batch gradient descent on any smooth loss. Each weight has its own rate, which falls with the
//! gradients that it has seen (AdaGrad: Duchi, Hazan and Singer 2011; for translation, Green et al. 2013).

use rayon::prelude::*;
use serde::Deserialize;

use super::{Capability, Optimizer, Task, online};
use crate::error::Result;
use crate::tune::Loss;
use crate::tune::restraint::{Keeper, Penalty};

/// An epoch has about this many steps at least, or a small set would end far from its minimum.
const LEAST_STEPS: usize = 10;

/// Mini-batch gradient descent with AdaGrad (Duchi, Hazan and Singer 2011).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GradientDescent {
    /// Passes over the sentences.
    pub epochs: u16,
    /// The most sentences per step.
    pub batch: std::num::NonZeroUsize,
    /// The length of each weight's first step.
    pub rate: f64,
}

impl GradientDescent {
    pub(super) const NAME: &str = "gradient-descent";
}

impl Default for GradientDescent {
    fn default() -> Self {
        Self { epochs: 20, batch: std::num::NonZeroUsize::MIN.saturating_add(19), rate: 0.05 }
    }
}

impl Optimizer for GradientDescent {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let (lists, correct, penalty) = (task.pool.lists(), &task.answers().correct, Penalty::new(task, 0.1));
        let gains: Vec<_> = lists.par_iter().map(|list| list.gains(task.pool.metric())).collect();
        let (mut point, mut keeper) = (task.point.clone(), Keeper::of_last(task));
        // The sum of each weight's squared gradients. An infinite one holds the weight still.
        let (mut squares, mut gradient) = (vec![f64::INFINITY; point.len()], vec![0.0; point.len()]);
        task.free.iter().for_each(|&i| squares[i] = 1e-4);

        let batch_size = self.batch.get().min(lists.len().div_ceil(LEAST_STEPS));
        for epoch in 0..self.epochs {
            for batch in online::shuffled(task, epoch).chunks(batch_size) {
                for &sentence in batch {
                    let mut scores = lists[sentence].rows().scores(&point);
                    task.loss.smooth(&mut scores, &correct[sentence], &gains[sentence]);
                    lists[sentence].rows().add_to(&mut gradient, &scores);
                }
                // Only the weights of this batch are visited, however many there are in all.
                let width = task.weights.values.len();
                let terms = batch.iter().flat_map(|&sentence| lists[sentence].rows().all_sparse());
                for i in (0..width).chain(terms.map(|term| width + term.id as usize)) {
                    let slope = std::mem::take(&mut gradient[i]);
                    if slope != 0.0 {
                        squares[i] += slope * slope;
                        point[i] -= self.rate * slope / squares[i].sqrt();
                    }
                }
            }
            task.free
                .iter()
                .for_each(|&i| point[i] = penalty.shrink(point[i], self.rate / squares[i].sqrt()));
            if !keeper.offer(&point) {
                break;
            }
        }
        Ok(keeper.finish())
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric, Loss::RankingError, Loss::Likelihood, Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        online::objection(self.epochs, "rate", self.rate).map_or(Ok(()), Err)
    }
}
