//! Powell's method (Powell 1964), with Och's exact line search. A pass moves one weight at a time. Its whole
//! move then becomes a direction, in place of the one that gained most, which that move already holds.

use serde::Deserialize;

use super::exhibits::BestLineSearch;
use super::terrain::{self, Direction, LEAST_GAIN};
use super::{Optimizer, Task};
use crate::error::Result;
use crate::tune::task::norm;
use crate::tune::{Lines, first_best, line_search};

/// Powell's method with an exact line search (Powell 1964).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Powell {
    /// The longest move of one line search, relative to the size of the weights.
    pub reach: f64,
    /// The distance over which a line's scores are averaged, in the same unit.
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
        let (pool, mut point) = (task.pool, task.start());
        let axes = terrain::vectors(task, 0, &mut task.random(0));
        let mut directions: Vec<_> = axes.into_iter().map(|axis| Direction::new(task, pool, axis)).collect();
        let (mut heights, mut best) = (Lines::new(pool, &task.point), terrain::height(task, pool, &point));
        let mut exhibit = BestLineSearch::default();
        let mut climb = |point: &mut Vec<f64>, Direction { vector, slopes }: &Direction| {
            let steps = line_search(pool, &heights, slopes, self.reach * task.scale());
            let found = terrain::best_move(task, &steps, [point, vector], self.smoothing);
            found.filter(|&(_, height)| height > best).map_or(0.0, |(distance, height)| {
                exhibit.offer(task, [point, vector], &steps, distance);
                heights.shift(slopes, distance);
                terrain::advance(point, vector, distance);
                height - std::mem::replace(&mut best, height)
            })
        };
        loop {
            let before = point.clone();
            let gains: Vec<f64> = directions.iter().map(|direction| climb(&mut point, direction)).collect();
            if gains.iter().sum::<f64>() < LEAST_GAIN {
                exhibit.show(task);
                return Ok(point);
            }
            let moved: Vec<f64> = point.iter().zip(before).map(|(new, old)| new - old).collect();
            let length = norm(&moved).max(f64::MIN_POSITIVE);
            let whole = Direction::new(task, pool, moved.iter().map(|along| along / length).collect());
            climb(&mut point, &whole);
            directions.remove(first_best(gains));
            directions.push(whole);
        }
    }

    fn validate(&self) -> std::result::Result<(), String> {
        terrain::objection(self.reach, self.smoothing).map_or(Ok(()), Err)
    }
}
