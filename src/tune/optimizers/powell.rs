//! Powell's method (Powell 1964), with Och's exact line search.
//!
//! The first pass moves one weight at a time. The total move of each pass then becomes a new direction. It
//! replaces the direction that gained most, since that one makes up much of the new direction.
//!
//! Powell replaces a direction only if a test shows that the set does not become flatter. Here one is
//! replaced after every pass, and a line is searched only within `reach`.

use serde::Deserialize;

use super::shared::coordinate_ascent::{self, Direction, MIN_GAIN, SearchLine, normalized, unit_vector};
use super::shared::trace::ClimbTrace;
use crate::error::Result;
use crate::tune::{Lines, Optimizer, Task, argmax, line_search};

/// Powell's method with an exact line search (Powell 1964).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Powell {
    /// The longest move of one line search, relative to the size of the weights.
    pub reach: f64,
    /// The radius over which a line's scores are averaged, relative to the size of the weights.
    pub smoothing: f64,
}

impl Powell {
    pub(super) const NAME: &str = "powell";
}

impl Default for Powell {
    fn default() -> Self {
        Self { reach: 1.0, smoothing: 0.0 }
    }
}

impl Optimizer for Powell {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let pool = task.pool;
        let mut point = task.start();
        let axes = (0..point.len()).map(|axis| unit_vector(axis, point.len()));
        let mut directions: Vec<_> = axes.map(|axis| Direction::new(task, pool, axis)).collect();
        let mut heights = Lines::new(pool, &task.point);
        let mut objective = coordinate_ascent::objective(task, pool, &point);
        let mut trace = ClimbTrace::default();
        // Moves the point to the best place along a direction, and returns the gain.
        let mut search = |point: &mut [f64], Direction { vector, slopes }: &Direction| -> Result<f64> {
            task.observer.check_cancelled()?;
            let line = SearchLine { origin: point, vector };
            let steps = line_search(pool, &heights, slopes, self.reach * task.scale());
            let best = coordinate_ascent::best_move(task, &steps, line, self.smoothing);
            let Some(best) = best.filter(|best| best.objective > objective) else { return Ok(0.0) };
            trace.record(task, vector, &steps, best.distance);
            heights.shift(slopes, best.distance);
            coordinate_ascent::advance(point, vector, best.distance);
            let gain = best.objective - objective;
            objective = best.objective;
            Ok(gain)
        };
        loop {
            let before = point.clone();
            let mut gains = Vec::new();
            for direction in &directions {
                gains.push(search(&mut point, direction)?);
            }
            if gains.iter().sum::<f64>() < MIN_GAIN {
                trace.report(task, &point, &point);
                return Ok(point);
            }
            let total_move = point.iter().zip(before).map(|(new, old)| new - old).collect();
            let new_direction = Direction::new(task, pool, normalized(total_move));
            search(&mut point, &new_direction)?;
            directions.remove(argmax(gains));
            directions.push(new_direction);
        }
    }

    fn validate(&self) -> std::result::Result<(), String> {
        coordinate_ascent::validate(self.reach, self.smoothing)
    }
}
