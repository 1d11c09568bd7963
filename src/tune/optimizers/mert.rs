//! Minimum error rate training (Och 2003), with random directions (Cer, Jurafsky and Manning 2008).
//!
//! A climb takes exact line searches in turn, along each axis and some random directions, until none
//! gains. Random restarts lie around the current weights, where the pool knows what decoding would find
//! (Moore and Quirk 2008).

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Deserialize;

use super::{Optimizer, Task, norm};
use crate::error::Result;
use crate::tune::{Lines, Step, first_best, line_search};

/// A pass over all directions that gains fewer points than this ends a climb.
const LEAST_GAIN: f64 = 0.01;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Mert {
    /// Climbs from random points, beside the one from the current weights.
    restarts: u16,
    /// Directions beside the axes.
    random_directions: u16,
    /// The longest move of one line search, relative to the size of the weights.
    reach: f64,
    spread: f64,
}

impl Default for Mert {
    fn default() -> Self {
        Self { restarts: 3, random_directions: 14, reach: 1.0, spread: 0.5 }
    }
}

/// A direction among the free weights, and the slope of every entry along it.
struct Direction {
    vector: Vec<f64>,
    slopes: Lines,
}

impl Optimizer for Mert {
    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let (start, width) = (task.start(), task.free.len());
        let axes = (0..width).map(|axis| (0..width).map(|i| f64::from(i == axis)).collect());
        let mut random = task.random(0);
        let mut vectors: Vec<Vec<f64>> = axes.collect();
        vectors.extend((0..self.random_directions).map(|_| random_vector(&mut random, width)));
        let directions: Vec<Direction> =
            vectors.into_par_iter().map(|vector| Direction::new(task, vector)).collect();

        let climb = |restart: usize| {
            let mut random = task.random(1 + restart);
            let distance = if restart == 0 { 0.0 } else { self.spread * task.scale() };
            let point =
                start.iter().zip(random_vector(&mut random, width)).map(|(w, offset)| w + distance * offset);
            self.climb(task, point.collect(), &directions, &mut random)
        };
        // The start comes first, so that only a real gain moves the weights.
        let mut points = vec![start.clone()];
        points.par_extend((0..usize::from(self.restarts) + 1).into_par_iter().map(climb));
        let gains =
            points.iter().map(|point| task.pool.metric().sign() * task.pool.score(&task.with_free(point)));
        Ok(points.swap_remove(first_best(gains)))
    }

    fn objection(&self) -> Option<String> {
        (!(1e-6..=1e3).contains(&self.reach)).then(|| "`reach` must be from 0.000001 to 1000".into())
    }
}

impl Mert {
    fn climb(
        &self,
        task: &Task,
        mut point: Vec<f64>,
        directions: &[Direction],
        random: &mut impl rand::Rng,
    ) -> Vec<f64> {
        let (pool, sign) = (task.pool, task.pool.metric().sign());
        let mut heights = Lines::new(pool, &task.with_free(&point).values);
        let mut order: Vec<&Direction> = directions.iter().collect();
        let mut best = f64::NEG_INFINITY;
        loop {
            let before = best;
            order.shuffle(random);
            for Direction { vector, slopes } in &order {
                let steps = line_search(pool, &heights, slopes, self.reach * task.scale());
                let Some(step) = highest(&steps, sign).filter(|step| sign * step.score > best) else {
                    continue;
                };
                best = sign * step.score;
                heights.shift(slopes, step.middle());
                point.iter_mut().zip(vector).for_each(|(weight, along)| *weight += step.middle() * along);
            }
            if best - before < LEAST_GAIN || best == before {
                return point;
            }
        }
    }
}

/// The best step; of equal ones, the nearest.
fn highest(steps: &[Step], sign: f64) -> Option<&Step> {
    let nearer = |a: &Step, b: &Step| b.middle().abs().total_cmp(&a.middle().abs());
    steps.iter().max_by(|a, b| (sign * a.score).total_cmp(&(sign * b.score)).then_with(|| nearer(a, b)))
}

impl Direction {
    fn new(task: &Task, vector: Vec<f64>) -> Self {
        let mut full = vec![0.0; task.weights.values.len()];
        task.free.iter().zip(&vector).for_each(|(&i, &along)| full[i] = along);
        Self { slopes: Lines::new(task.pool, &full), vector }
    }
}

/// A vector whose magnitudes sum to 1.
fn random_vector(random: &mut impl rand::Rng, width: usize) -> Vec<f64> {
    let vector: Vec<f64> = (0..width).map(|_| random.random_range(-1.0..1.0)).collect();
    let norm = norm(&vector).max(f64::MIN_POSITIVE);
    vector.into_iter().map(|along| along / norm).collect()
}
