//! Minimises a smooth loss plus its penalty with L-BFGS, or under L1 with OWL-QN (Andrew and Gao 2007).

use std::cell::RefCell;

use argmin::core::{CostFunction, Error as SolverError, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use crate::error::{Error, Result};
use crate::tune::Task;
use crate::tune::learning::{EarlyStopping, Penalty};
use crate::tune::loss::LossAndGradient;

/// The number of past steps from which L-BFGS estimates the curvature.
const HISTORY: usize = 10;
/// The solver stops when a step lowers the loss per sentence by less than this.
const TOLERANCE: f64 = 1e-7;
/// Evaluations are limited too, because a line search on a loss with a kink may never end.
const EVALUATIONS_PER_ITERATION: u64 = 3;

/// Gives the loss at a point, summed over the sentences, and its gradient.
pub type Objective<'a> = &'a dyn Fn(&[f64]) -> LossAndGradient;

/// The objective in the form that the solver takes.
struct Problem<'a> {
    task: &'a Task<'a>,
    objective: Objective<'a>,
    penalty: Penalty,
    /// The solver's variables are the free weights times these factors.
    scales: Vec<f64>,
    state: RefCell<SearchState<'a>>,
}

/// What is remembered from one evaluation to the next.
struct SearchState<'a> {
    /// The solver asks for a cost and its gradient separately, but they are cheaper to compute together.
    latest: Option<Evaluation>,
    lowest_loss: f64,
    evaluations_left: u64,
    early_stopping: EarlyStopping<'a>,
    cancellation: Option<Error>,
}

struct Evaluation {
    variables: Vec<f64>,
    cost: f64,
    gradient: Vec<f64>,
}

/// The free weights at the lowest point that is found from `start` within `iterations`.
pub fn minimize(
    task: &Task,
    start: &[f64],
    iterations: u16,
    penalty: Penalty,
    objective: Objective,
) -> Result<Vec<f64>> {
    let problem = Problem {
        task,
        objective,
        penalty,
        // OWL-QN has one L1 strength for all variables, so its variables must be the weights themselves.
        scales: if penalty.l1 > 0.0 { vec![1.0; start.len()] } else { preconditioner(task, penalty) },
        state: RefCell::new(SearchState {
            latest: None,
            lowest_loss: f64::INFINITY,
            evaluations_left: 20 + EVALUATIONS_PER_ITERATION * u64::from(iterations),
            early_stopping: EarlyStopping::or_last_point(task),
            cancellation: None,
        }),
    };
    // The solver fails where it can make no more progress. The lowest point so far is the answer then, too.
    _ = problem.solve(start, iterations);
    let state = problem.state.into_inner();
    match state.cancellation {
        Some(error) => Err(error),
        None => Ok(state.early_stopping.finish()),
    }
}

/// Roughly the square root of the loss's curvature along each free weight. With the weights scaled by this,
/// a rare feature is learned as quickly as one that every sentence has.
fn preconditioner(task: &Task, penalty: Penalty) -> Vec<f64> {
    let mut squares = vec![penalty.l2 + 1e-9; task.point.len()];
    for list in task.pool.lists() {
        let share = 1.0 / list.len() as f64;
        for (i, difference) in (1..list.len()).flat_map(|entry| list.differences_from_first(entry)) {
            squares[i] += share * difference.powi(2);
        }
    }
    task.free.iter().map(|&i| (squares[i] / task.pool.lists().len() as f64).sqrt()).collect()
}

type SolverResult<T> = std::result::Result<T, SolverError>;

impl Problem<'_> {
    fn solve(&self, start: &[f64], iterations: u16) -> SolverResult<()> {
        let variables: Vec<f64> =
            start.iter().zip(&self.scales).map(|(weight, scale)| weight * scale).collect();
        let mut solver = LBFGS::new(MoreThuenteLineSearch::new(), HISTORY).with_tolerance_cost(TOLERANCE)?;
        let l1 = self.penalty.l1 / self.sentences();
        if l1 != 0.0 {
            solver = solver.with_l1_regularization(l1)?;
        }
        Executor::new(self, solver)
            .configure(|state| state.param(variables).max_iters(iterations.into()))
            .run()?;
        Ok(())
    }

    fn sentences(&self) -> f64 {
        self.task.pool.lists().len() as f64
    }

    /// Reads from the evaluation at `variables`, which is computed unless it is the latest one.
    fn read_at<T>(&self, variables: &[f64], read: impl Fn(&Evaluation) -> T) -> SolverResult<T> {
        let mut state = self.state.borrow_mut();
        let evaluation = match state.latest.take() {
            Some(latest) if latest.variables == variables => latest,
            _ => self.evaluate(variables, &mut state)?,
        };
        Ok(read(state.latest.insert(evaluation)))
    }

    /// An error from here is the only way to stop the solver early.
    fn evaluate(&self, variables: &[f64], state: &mut SearchState) -> SolverResult<Evaluation> {
        if let Err(error) = self.task.observer.check_cancelled() {
            state.cancellation = Some(error);
            return Err(SolverError::msg("cancelled"));
        }
        let weights: Vec<f64> =
            variables.iter().zip(&self.scales).map(|(value, scale)| value / scale).collect();
        let point = self.task.point_at(&weights);
        let LossAndGradient { loss, gradient } = (self.objective)(&point);
        let penalised_loss = loss + self.penalty.of(weights.iter().copied());
        let is_lowest = penalised_loss < state.lowest_loss;
        if is_lowest {
            state.lowest_loss = penalised_loss;
            state.early_stopping.record(&point);
        }
        let stops_early = is_lowest && state.early_stopping.should_stop();
        if stops_early || !penalised_loss.is_finite() || state.evaluations_left == 0 {
            return Err(SolverError::msg("stopped"));
        }
        state.evaluations_left -= 1;

        // The solver adds the L1 penalty itself.
        let smooth_loss = loss + Penalty { l1: 0.0, ..self.penalty }.of(weights);
        let derivative = |(&i, scale): (&usize, &f64)| {
            (gradient[i] + self.penalty.l2 * point[i]) / scale / self.sentences()
        };
        Ok(Evaluation {
            variables: variables.to_vec(),
            cost: smooth_loss / self.sentences(),
            gradient: self.task.free.iter().zip(&self.scales).map(derivative).collect(),
        })
    }
}

impl CostFunction for &Problem<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, variables: &Vec<f64>) -> SolverResult<f64> {
        self.read_at(variables, |evaluation| evaluation.cost)
    }
}

impl Gradient for &Problem<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, variables: &Vec<f64>) -> SolverResult<Vec<f64>> {
        self.read_at(variables, |evaluation| evaluation.gradient.clone())
    }
}
