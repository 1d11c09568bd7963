//! The downhill simplex (Nelder and Mead 1965; for translation, Zens, Hasan and Ney 2007). It only ever
//! compares the loss at points, so it takes any loss as it is.

use argmin::core::{CostFunction, Error, Executor, State};
use argmin::solver::neldermead::NelderMead;
use rand::RngExt;
use serde::Deserialize;

use super::{Optimizer, Task};
use crate::error::Result;
use crate::tune::Loss;
use crate::tune::restraint::Penalty;

/// A simplex whose corners' losses deviate less than this has come to rest.
const LEAST_DEVIATION: f64 = 2e-3;

/// The downhill simplex (Nelder and Mead 1965).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Simplex {
    /// The most moves of one simplex.
    pub iterations: u16,
    /// New simplexes around the best point, once one has come to rest.
    pub restarts: u16,
    /// A new simplex's edge, relative to the size of the weights.
    pub size: f64,
}

impl Simplex {
    pub(super) const NAME: &str = "simplex";
}

impl Default for Simplex {
    fn default() -> Self {
        Self { iterations: 150, restarts: 1, size: 0.1 }
    }
}

impl Optimizer for Simplex {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let mut best = task.start();
        for round in 0..=self.restarts {
            let (mut random, mut corners) = (task.random(round.into()), vec![best.clone(); best.len() + 1]);
            for (axis, corner) in corners[1..].iter_mut().enumerate() {
                corner[axis] += self.size * task.scale() * if random.random() { 1.0 } else { -1.0 };
            }
            let run = NelderMead::new(corners).with_sd_tolerance(LEAST_DEVIATION).and_then(|solver| {
                Executor::new(task, solver).configure(|it| it.max_iters(self.iterations.into())).run()
            });
            let state = run.map_err(|cause| crate::Error::Refused(format!("simplex: {cause}")))?.state;
            best = state.get_best_param().cloned().unwrap_or(best);
        }
        Ok(best)
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric, Loss::SentenceError, Loss::RankingError, Loss::Likelihood, Loss::Log]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        (!(1e-6..=1e3).contains(&self.size))
            .then(|| "`size` must be from 0.000001 to 1000".into())
            .map_or(Ok(()), Err)
    }
}

impl CostFunction for &Task<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    /// In points, or hundredths of a loss.
    fn cost(&self, free: &Vec<f64>) -> std::result::Result<f64, Error> {
        let (pool, point) = (self.pool, self.point_at(free));
        let loss = match self.loss {
            Loss::Metric | Loss::SentenceError => -pool.metric().sign() * pool.score_of(pool.lists(), &point),
            loss => self.answers().means(pool, &point, [loss]).map_or(0.0, |[mean]| 100.0 * mean),
        };
        Ok(loss + Penalty::on_move(self)(&mut free.iter().copied()))
    }
}
