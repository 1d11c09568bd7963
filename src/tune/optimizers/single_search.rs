//! One of MERT's line searches (Och, 2003), along a direction that the caller chooses.

use super::shared::coordinate_ascent::{Direction, SearchLine, advance, best_move, normalized};
use super::shared::trace::ClimbTrace;
use crate::error::{Error, Result};
use crate::model::Weights;
use crate::records::{Climb, SILENT};
use crate::tune::{Lines, Pool, Task, line_search};

/// The outcome of [`search_along`].
pub struct SingleSearch {
    /// The error surface and the move. There is no move if no sentence's winner changes along the line.
    pub climb: Climb,
    /// The best weights on the line.
    pub weights: Weights,
}

/// Finds the best weights on the line through `origin`, as far to either side as the weights are large.
///
/// `direction` has a number for each dense weight. Frozen weights do not move.
pub fn search_along(pool: &Pool, origin: &Weights, direction: &[f64]) -> Result<SingleSearch> {
    let refuse = |cause: &str| Err(Error::Refused(cause.into()));
    if pool.size() == 0 {
        return refuse("the pool is empty; decode and merge first");
    }
    if origin.has_sparse_features() {
        return refuse("a line search can be shown only for a model without sparse features");
    }
    if direction.len() != origin.values.len() {
        return refuse("a direction needs one number for each weight");
    }
    if !direction.iter().chain(&origin.values).all(|value| value.abs() <= Weights::MAX_MAGNITUDE) {
        return refuse("weights and directions may not exceed 10¹⁵");
    }
    let task = Task::new(pool, origin, 0, 0, SILENT);
    let Direction { vector, slopes } = Direction::new(&task, pool, normalized(task.free_of(direction)));
    if vector.iter().all(|&component| component == 0.0) {
        return refuse("this direction changes no weight that can be tuned; choose another");
    }

    let steps = line_search(pool, &Lines::new(pool, &task.point), &slopes, task.scale());
    let mut point = task.start();
    let mut trace = ClimbTrace::default();
    if let Some(best) = best_move(&task, &steps, SearchLine { origin: &point, vector: &vector }, 0.0) {
        trace.record(&task, &vector, &steps, best.distance);
        advance(&mut point, &vector, best.distance);
    }
    Ok(SingleSearch { climb: trace.finish(&task, &point, &point), weights: task.weights_at(&point) })
}
