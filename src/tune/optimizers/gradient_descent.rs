//! Mini-batch gradient descent on any smooth loss. Each weight has its own learning rate, which falls as its
//! gradients add up (AdaGrad: Duchi, Hazan and Singer 2011; for translation, Green et al. 2013).
//!
//! Green et al. minimise PRO's loss on sampled pairs, and regularise after every step. Here the default loss
//! is each sentence's expected score, and the penalty is applied once in each epoch.

use std::num::NonZeroUsize;

use rayon::prelude::*;
use serde::Deserialize;

use super::shared::online;
use crate::error::Result;
use crate::tune::learning::{EarlyStopping, Penalty};
use crate::tune::{Capability, Loss, Optimizer, Task};

/// Batches are cut down so that an epoch has at least about this many steps. Otherwise learning from a small
/// set would end far from the minimum.
const MIN_STEPS: usize = 10;
const DEFAULT_BATCH: NonZeroUsize = NonZeroUsize::new(20).unwrap();

/// Mini-batch gradient descent with AdaGrad (Duchi, Hazan and Singer 2011).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GradientDescent {
    /// The number of passes over the sentences.
    pub epochs: u16,
    /// The most sentences per step.
    pub batch: NonZeroUsize,
    /// The length of each weight's first step.
    pub rate: f64,
}

impl GradientDescent {
    pub(super) const NAME: &str = "gradient-descent";
}

impl Default for GradientDescent {
    fn default() -> Self {
        Self { epochs: 20, batch: DEFAULT_BATCH, rate: 0.05 }
    }
}

impl Optimizer for GradientDescent {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let lists = task.pool.lists();
        let correct = &task.correct_entries().by_sentence;
        let penalty = Penalty::new(task, 0.1);
        let gains: Vec<_> = lists.par_iter().map(|list| list.gains(task.pool.metric())).collect();
        let mut point = task.point.clone();
        let mut gradient = vec![0.0; point.len()];
        let mut early_stopping = EarlyStopping::or_last_point(task);
        // The sum of each weight's squared gradients. An infinite sum keeps a weight that is not free from
        // moving.
        let mut squares = vec![f64::INFINITY; point.len()];
        for &i in &task.free {
            squares[i] = 1e-4;
        }

        let batch_size = self.batch.get().min(lists.len().div_ceil(MIN_STEPS));
        for epoch in 0..self.epochs {
            for batch in online::shuffled(task, epoch).chunks(batch_size) {
                task.observer.check_cancelled()?;
                for &sentence in batch {
                    let mut scores = lists[sentence].rows().scores(&point);
                    task.loss.smooth(&mut scores, &correct[sentence], &gains[sentence]);
                    lists[sentence].rows().add_to(&mut gradient, &scores);
                }
                // Only the weights that occur in this batch are visited, since there may be very many in all.
                let width = task.dense_count();
                let terms = batch.iter().flat_map(|&sentence| lists[sentence].rows().all_sparse());
                for i in (0..width).chain(terms.map(|term| width + term.id as usize)) {
                    let derivative = std::mem::take(&mut gradient[i]);
                    if derivative != 0.0 {
                        squares[i] += derivative * derivative;
                        point[i] -= self.rate * derivative / squares[i].sqrt();
                    }
                }
            }
            for &i in &task.free {
                point[i] = penalty.shrink(point[i], self.rate / squares[i].sqrt());
            }
            early_stopping.record(&point);
            if early_stopping.should_stop() {
                break;
            }
        }
        Ok(early_stopping.finish())
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric, Loss::RankingError, Loss::Likelihood, Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        online::validate(self.epochs, "rate", self.rate)
    }
}
