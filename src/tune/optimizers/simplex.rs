//! The downhill simplex (Nelder and Mead 1965; for translation, Zens, Hasan and Ney 2007). It only
//! compares the loss at points and needs no gradient, so it takes any loss without smoothing.
//!
//! Nelder and Mead run one simplex, which is the setting `restarts: 0`. By default a second starts from the
//! result of the first.

use std::cell::OnceCell;

use argmin::core::{CostFunction, Executor, State};
use argmin::solver::neldermead::NelderMead;
use rand::RngExt;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::tune::learning::MovePenalty;
use crate::tune::{Loss, Optimizer, Task};

/// A simplex has converged when the standard deviation of the losses at its corners is below this.
const TOLERANCE: f64 = 2e-3;

/// The downhill simplex (Nelder and Mead 1965).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Simplex {
    /// The most moves of one simplex.
    pub iterations: u16,
    /// How many times a new simplex is started around the best point, once one has converged.
    pub restarts: u16,
    /// The length of a new simplex's edges, relative to the size of the weights.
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
            let mut random = task.random(round.into());
            let mut corners = vec![best.clone(); best.len() + 1];
            for (axis, corner) in corners[1..].iter_mut().enumerate() {
                corner[axis] += self.size * task.scale() * if random.random() { 1.0 } else { -1.0 };
            }
            let problem = Problem { task, penalty: MovePenalty::new(task), cancellation: OnceCell::new() };
            let run = NelderMead::new(corners).with_sd_tolerance(TOLERANCE).and_then(|solver| {
                Executor::new(&problem, solver)
                    .configure(|state| state.max_iters(self.iterations.into()))
                    .run()
            });
            let state = run.map_err(|cause| Error::Refused(format!("simplex: {cause}")))?.state;
            if let Some(error) = problem.cancellation.into_inner() {
                return Err(error);
            }
            best = state.get_best_param().cloned().unwrap_or(best);
        }
        Ok(best)
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric, Loss::SentenceError, Loss::RankingError, Loss::Likelihood, Loss::Log]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        if !(1e-6..=1e3).contains(&self.size) {
            return Err("`size` must be from 0.000001 to 1000".into());
        }
        Ok(())
    }
}

/// The task in the form that the solver takes.
struct Problem<'a> {
    task: &'a Task<'a>,
    penalty: MovePenalty,
    cancellation: OnceCell<Error>,
}

impl CostFunction for &Problem<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    /// The penalised loss at these free weights, in points of the metric or in hundredths of another loss.
    fn cost(&self, free: &Vec<f64>) -> std::result::Result<f64, argmin::core::Error> {
        let Problem { task, penalty, cancellation } = self;
        // The solver panics if the cost of a first corner fails. A constant cost ends it at once instead.
        if let Err(error) = task.observer.check_cancelled() {
            cancellation.get_or_init(|| error);
            return Ok(0.0);
        }
        let pool = task.pool;
        let point = task.point_at(free);
        let loss = match task.loss {
            Loss::Metric | Loss::SentenceError => -pool.metric().sign() * pool.score_of(pool.lists(), &point),
            loss => {
                task.correct_entries().mean_losses(pool, &point, [loss]).map_or(0.0, |[mean]| 100.0 * mean)
            }
        };
        Ok(loss + penalty.of(free.iter().copied()))
    }
}
