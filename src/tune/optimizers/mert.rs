//! Minimum error rate training (Och 2003), with random directions (Cer, Jurafsky and Manning 2008).
//!
//! An ascent does exact line searches along each axis and some random directions in turn, until none gains.
//! Random restarts begin near the current weights, where the pool predicts what decoding would find. The
//! first passes of an ascent work on smoothed scores, which carries it over small peaks.
//!
//! Och's search has the settings `random_directions: 0`, `annealing: 0` and a `reach` of 1000. Moore and
//! Quirk (2008) also restart near the current weights, but by a random walk, where this takes one random
//! step.

use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Deserialize;

use super::shared::coordinate_ascent::{self, Direction, MIN_GAIN, SearchLine, random_vector};
use super::shared::trace::ClimbTrace;
use crate::error::Result;
use crate::tune::{Lines, Optimizer, Task, argmax, line_search};

/// The loop stops if the weights do not move, so this many sets of directions are tried before giving up.
const ATTEMPTS: usize = 3;
/// The number of passes of an ascent that are annealed. The smoothing halves from each to the next.
const ANNEALED_PASSES: i32 = 3;

/// Minimum error rate training (Och 2003).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mert {
    /// The number of ascents from random points, besides the one from the current weights.
    /// The default is 1 in the tuning loop, and 5 on fixed lists.
    pub restarts: Option<u16>,
    /// The number of directions besides the axes. The default is 14 in the tuning loop, and 28 on fixed
    /// lists.
    pub random_directions: Option<u16>,
    /// The longest move of one line search, relative to the size of the weights.
    pub reach: f64,
    /// The radius over which a line's scores are averaged, relative to the size of the weights.
    pub smoothing: f64,
    /// How far from the current weights a restart begins, relative to their size.
    pub spread: f64,
    /// The smoothing of an ascent's first pass, relative to the size of the weights.
    pub annealing: f64,
}

impl Mert {
    pub(super) const NAME: &str = "mert";
}

impl Default for Mert {
    fn default() -> Self {
        Self {
            restarts: None,
            random_directions: None,
            reach: 0.3,
            annealing: 0.02,
            smoothing: 0.0,
            spread: 1.0,
        }
    }
}

impl Optimizer for Mert {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let start = task.start();
        let attempts = if task.is_final { 1 } else { ATTEMPTS };
        for attempt in 0..attempts {
            let point = self.attempt(task, attempt)?;
            if point != start {
                return Ok(point);
            }
        }
        Ok(start)
    }

    fn validate(&self) -> std::result::Result<(), String> {
        coordinate_ascent::validate(self.reach, self.smoothing)?;
        if ![self.spread, self.annealing].iter().all(|size| (0.0..=1e3).contains(size)) {
            return Err("`spread` and `annealing` must be from 0 to 1000".into());
        }
        Ok(())
    }
}

impl Mert {
    /// Draws one set of directions, and returns the best point that any ascent along them reaches.
    fn attempt(&self, task: &Task, attempt: usize) -> Result<Vec<f64>> {
        let stream = |number: usize| task.random(attempt << 20 | number);
        let start = task.start();
        // Each iteration of the loop goes on from the last, so only a call on its own needs to be thorough.
        let restarts = self.restarts.unwrap_or(if task.is_final { 5 } else { 1 });
        let random_directions = self.random_directions.unwrap_or(if task.is_final { 28 } else { 14 });
        let directions: Vec<Direction> =
            coordinate_ascent::search_vectors(task, random_directions, &mut stream(0))
                .into_par_iter()
                .map(|vector| {
                    task.observer.check_cancelled()?;
                    Ok(Direction::new(task, task.pool, vector))
                })
                .collect::<Result<_>>()?;

        // Restart 0 is the ascent from the current weights.
        let ascend_from = |restart: usize| {
            let mut random = stream(1 + restart);
            let distance = if restart == 0 { 0.0 } else { self.spread * task.scale() };
            let mut point = start.clone();
            coordinate_ascent::advance(&mut point, &random_vector(&mut random, start.len()), distance);
            let mut trace = (restart == 0).then(ClimbTrace::default);
            self.ascend(task, &mut point, &directions, &mut random, trace.as_mut())?;
            Ok((point, trace))
        };
        let (mut points, traces): (Vec<Vec<f64>>, Vec<Option<ClimbTrace>>) =
            (0..usize::from(restarts) + 1).into_par_iter().map(ascend_from).collect::<Result<_>>()?;
        // The start comes first and so wins a tie. Only a real gain moves the weights.
        points.insert(0, start);
        let best = argmax(points.iter().map(|point| coordinate_ascent::objective(task, task.pool, point)));
        if let Some(trace) = traces.into_iter().flatten().next() {
            trace.report(task, &points[1], &points[best]);
        }
        Ok(points.swap_remove(best))
    }

    /// Moves `point` by line searches along the directions, in random order, until a whole pass gains too
    /// little.
    fn ascend(
        &self,
        task: &Task,
        point: &mut [f64],
        directions: &[Direction],
        random: &mut impl Rng,
        mut trace: Option<&mut ClimbTrace>,
    ) -> Result<()> {
        let mut heights = Lines::new(task.pool, &task.point_at(point));
        let mut order: Vec<&Direction> = directions.iter().collect();
        let mut objective = f64::NEG_INFINITY;
        for pass in 0.. {
            let before = objective;
            let is_annealed = pass < ANNEALED_PASSES && self.annealing > self.smoothing;
            let smoothing = if is_annealed {
                self.smoothing.max(self.annealing * 0.5f64.powi(pass))
            } else {
                self.smoothing
            };
            order.shuffle(random);
            for Direction { vector, slopes } in &order {
                task.observer.check_cancelled()?;
                let line = SearchLine { origin: point, vector };
                let steps = line_search(task.pool, &heights, slopes, self.reach * task.scale());
                if let Some(best) = coordinate_ascent::best_move(task, &steps, line, smoothing)
                    && (is_annealed || best.objective > objective)
                {
                    objective = best.objective;
                    if let Some(trace) = &mut trace {
                        trace.record(task, vector, &steps, best.distance);
                    }
                    heights.shift(slopes, best.distance);
                    coordinate_ascent::advance(point, vector, best.distance);
                }
            }
            // The second test is for an objective that is still infinite, whose difference is not a number.
            if !is_annealed && (objective - before < MIN_GAIN || objective == before) {
                break;
            }
        }
        Ok(())
    }
}
