//! Minimises a smooth loss with L-BFGS.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

const HISTORY: usize = 10;

/// A point, with the loss and its gradient there.
#[derive(Clone)]
struct Evaluation {
    point: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
}

/// The solver asks for a loss and its gradient separately, but they are cheaper together.
struct Problem<'a, F> {
    loss: F,
    latest: RefCell<Option<Evaluation>>,
    lowest: &'a RefCell<(f64, Vec<f64>)>,
}

/// The lowest point that is found within `iterations`. `loss` gives the loss at a point and its gradient.
pub(super) fn minimize(
    start: Vec<f64>,
    iterations: u64,
    loss: impl Fn(&[f64]) -> (f64, Vec<f64>),
) -> Vec<f64> {
    let lowest = RefCell::new((f64::INFINITY, start.clone()));
    let problem = Problem { loss, latest: RefCell::new(None), lowest: &lowest };
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), HISTORY).with_tolerance_cost(1e-9);
    // The solver fails where it can make no more progress. The lowest point so far is the answer then, too.
    _ = solver.and_then(|solver| {
        Executor::new(problem, solver).configure(|it| it.param(start).max_iters(iterations)).run()
    });
    lowest.into_inner().1
}

impl<F: Fn(&[f64]) -> (f64, Vec<f64>)> Problem<'_, F> {
    fn at(&self, point: &[f64]) -> Result<Evaluation, Error> {
        let known = self.latest.take().filter(|latest| latest.point == point);
        let here = known.unwrap_or_else(|| {
            let (loss, gradient) = (self.loss)(point);
            Evaluation { point: point.to_vec(), loss, gradient }
        });
        if !here.loss.is_finite() {
            return Err(Error::msg("the loss is not finite"));
        }
        if here.loss < self.lowest.borrow().0 {
            self.lowest.replace((here.loss, here.point.clone()));
        }
        self.latest.replace(Some(here.clone()));
        Ok(here)
    }
}

impl<F: Fn(&[f64]) -> (f64, Vec<f64>)> CostFunction for Problem<'_, F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(point)?.loss)
    }
}

impl<F: Fn(&[f64]) -> (f64, Vec<f64>)> Gradient for Problem<'_, F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(point)?.gradient)
    }
}
