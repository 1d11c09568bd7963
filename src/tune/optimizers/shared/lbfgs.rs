//! Minimises a smooth loss and its penalty with L-BFGS, or under L1 with OWL-QN (Andrew and Gao 2007).

use std::cell::{Cell, RefCell};

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use crate::tune::Task;
use crate::tune::restraint::{Keeper, Penalty};

const HISTORY: usize = 10;
/// A fall of the loss per sentence that is too small to go on for.
const LEAST_FALL: f64 = 1e-7;
/// A line search on a loss with a kink may never be content.
const EVALUATIONS_PER_ITERATION: u64 = 3;

/// The loss at a point, summed over the sentences, and its gradient.
pub type Objective<'a> = &'a dyn Fn(&[f64]) -> (f64, Vec<f64>);

/// The solver's variables, with its cost and gradient there.
type Evaluation = (Vec<f64>, f64, Vec<f64>);

struct Problem<'a> {
    task: &'a Task<'a>,
    objective: Objective<'a>,
    penalty: Penalty,
    /// The solver's variables are the free weights times these.
    units: Vec<f64>,
    /// The solver asks for a cost and its gradient separately, but they are cheaper together.
    latest: RefCell<Option<Evaluation>>,
    lowest: Cell<f64>,
    evaluations_left: Cell<u64>,
    keeper: RefCell<Keeper<'a>>,
}

/// The free weights at the lowest point that is found from `start` within `iterations`.
pub fn minimize(
    task: &Task,
    start: &[f64],
    iterations: u16,
    penalty: Penalty,
    objective: Objective,
) -> Vec<f64> {
    let problem = Problem {
        task,
        objective,
        penalty,
        // OWL-QN has one strength for all variables, so there they must be the weights themselves.
        units: if penalty.l1 > 0.0 { vec![1.0; start.len()] } else { units(task, penalty) },
        latest: RefCell::new(None),
        lowest: Cell::new(f64::INFINITY),
        evaluations_left: Cell::new(20 + EVALUATIONS_PER_ITERATION * u64::from(iterations)),
        keeper: RefCell::new(Keeper::of_last(task)),
    };
    let start: Vec<f64> = start.iter().zip(&problem.units).map(|(weight, unit)| weight * unit).collect();
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), HISTORY).with_tolerance_cost(LEAST_FALL);
    let solver = match penalty.l1 / problem.sentences() {
        0.0 => solver,
        l1 => solver.and_then(|solver| solver.with_l1_regularization(l1)),
    };
    // The solver fails where it can make no more progress. The lowest point so far is the answer then, too.
    _ = solver.and_then(|solver| {
        Executor::new(&problem, solver).configure(|it| it.param(start).max_iters(iterations.into())).run()
    });
    problem.keeper.into_inner().finish()
}

/// Roughly the root of the loss's curvature along each free weight. In these units a rare feature is learned
/// as quickly as one that every sentence has.
fn units(task: &Task, penalty: Penalty) -> Vec<f64> {
    let mut squares = vec![penalty.l2 + 1e-9; task.point.len()];
    for list in task.pool.lists() {
        let (first, share) = (list.values(0), 1.0 / list.len() as f64);
        for (i, value) in (1..list.len()).flat_map(|entry| list.rows().values(entry)) {
            squares[i] += share * (value - first.get(i).map_or(0.0, |&first| first.into())).powi(2);
        }
    }
    task.free.iter().map(|&i| (squares[i] / task.pool.lists().len() as f64).sqrt()).collect()
}

impl Problem<'_> {
    fn sentences(&self) -> f64 {
        self.task.pool.lists().len() as f64
    }

    fn at<T>(&self, variables: &[f64], read: impl Fn(&Evaluation) -> T) -> Result<T, Error> {
        let known = self.latest.take().filter(|latest| latest.0 == variables);
        let here = known.map_or_else(|| self.evaluate(variables), Ok)?;
        Ok(read(self.latest.borrow_mut().insert(here)))
    }

    fn evaluate(&self, variables: &[f64]) -> Result<Evaluation, Error> {
        let weights: Vec<f64> = variables.iter().zip(&self.units).map(|(value, unit)| value / unit).collect();
        let point = self.task.point_at(&weights);
        let (loss, slopes) = (self.objective)(&point);
        let whole = loss + self.penalty.of(weights.iter().copied());
        let is_content = whole < self.lowest.get() && {
            self.lowest.set(whole);
            !self.keeper.borrow_mut().offer(&point)
        };
        if is_content || !whole.is_finite() || self.evaluations_left.get() == 0 {
            return Err(Error::msg("enough"));
        }
        self.evaluations_left.update(|left| left - 1);

        // The solver adds the L1 penalty itself.
        let smooth = loss + Penalty { l1: 0.0, ..self.penalty }.of(weights);
        let slope =
            |(&i, unit): (&usize, &f64)| (slopes[i] + self.penalty.l2 * point[i]) / unit / self.sentences();
        Ok((
            variables.to_vec(),
            smooth / self.sentences(),
            self.task.free.iter().zip(&self.units).map(slope).collect(),
        ))
    }
}

impl CostFunction for &Problem<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, variables: &Vec<f64>) -> Result<f64, Error> {
        self.at(variables, |(_, cost, _)| *cost)
    }
}

impl Gradient for &Problem<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, variables: &Vec<f64>) -> Result<Vec<f64>, Error> {
        self.at(variables, |(_, _, gradient)| gradient.clone())
    }
}
