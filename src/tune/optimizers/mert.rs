//! Minimum error rate training (Och 2003), with random directions (Cer, Jurafsky and Manning 2008).
//!
//! A climb takes exact line searches in turn, along each axis and some random directions, until none
//! gains. Random restarts lie around the current weights, where the pool knows what decoding would find
//! (Moore and Quirk 2008). The first passes climb a smoothed surface, which carries them over small peaks.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Deserialize;

use super::exhibits::BestLineSearch;
use super::terrain::{self, Direction, LEAST_GAIN, random_vector};
use super::{Optimizer, Task};
use crate::error::Result;
use crate::tune::{Lines, first_best, line_search};

/// Unmoved weights end the loop, so other directions are tried before they are left so.
const ATTEMPTS: usize = 3;
/// The passes of a climb that are annealed. The smoothing halves from each to the next.
const HOT_PASSES: i32 = 3;

/// Minimum error rate training (Och 2003).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mert {
    /// Climbs from random points, beside the one from the current weights.
    pub restarts: Option<u16>,
    /// Directions beside the axes.
    pub random_directions: Option<u16>,
    /// The longest move of one line search, relative to the size of the weights.
    pub reach: f64,
    /// The distance over which a line's scores are averaged, in the same unit.
    pub smoothing: f64,
    /// How far from the current weights a restart begins, in the same unit.
    pub spread: f64,
    /// The smoothing of a climb's first pass, in the same unit.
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
        let mut attempts =
            (0..if task.is_final { 1 } else { ATTEMPTS }).map(|attempt| self.attempt(task, attempt));
        Ok(attempts.find(|point| *point != task.start()).unwrap_or_else(|| task.start()))
    }

    fn validate(&self) -> std::result::Result<(), String> {
        let is_sound = [self.spread, self.annealing].iter().all(|size| (0.0..=1e3).contains(size));
        terrain::objection(self.reach, self.smoothing)
            .or((!is_sound).then(|| "`spread` and `annealing` must be from 0 to 1000".into()))
            .map_or(Ok(()), Err)
    }
}

impl Mert {
    /// The highest point that any climb reaches along one draw of directions.
    fn attempt(&self, task: &Task, attempt: usize) -> Vec<f64> {
        let stream = |number: usize| task.random(attempt << 20 | number);
        let (start, width) = (task.start(), task.free.len());
        // Each iteration of the loop climbs on from the last, so only a single call needs to be thorough.
        let (restarts, random_directions) = if task.is_final { (5, 28) } else { (1, 14) };
        let restarts = self.restarts.unwrap_or(restarts);
        let vectors =
            terrain::vectors(task, self.random_directions.unwrap_or(random_directions), &mut stream(0));
        let directions: Vec<Direction> =
            vectors.into_par_iter().map(|vector| Direction::new(task, task.pool, vector)).collect();

        let climb = |restart: usize| {
            let mut random = stream(1 + restart);
            let distance = if restart == 0 { 0.0 } else { self.spread * task.scale() };
            let point =
                start.iter().zip(random_vector(&mut random, width)).map(|(w, offset)| w + distance * offset);
            let mut exhibit = BestLineSearch::default();
            let top = self.climb(task, point.collect(), &directions, &mut random, &mut exhibit);
            if restart == 0 {
                exhibit.show(task);
            }
            top
        };
        // The start comes first, so that only a real gain moves the weights.
        let mut points = vec![start.clone()];
        points.par_extend((0..usize::from(restarts) + 1).into_par_iter().map(climb));
        let gains = points.iter().map(|point| terrain::height(task, task.pool, point));
        points.swap_remove(first_best(gains))
    }

    fn climb(
        &self,
        task: &Task,
        mut point: Vec<f64>,
        directions: &[Direction],
        random: &mut impl rand::Rng,
        exhibit: &mut BestLineSearch,
    ) -> Vec<f64> {
        let mut heights = Lines::new(task.pool, &task.point_at(&point));
        let mut order: Vec<&Direction> = directions.iter().collect();
        let mut best = f64::NEG_INFINITY;
        for pass in 0.. {
            let (before, is_hot) = (best, pass < HOT_PASSES && self.annealing > self.smoothing);
            let smoothing =
                if is_hot { self.smoothing.max(self.annealing * 0.5f64.powi(pass)) } else { self.smoothing };
            order.shuffle(random);
            for Direction { vector, slopes } in &order {
                let steps = line_search(task.pool, &heights, slopes, self.reach * task.scale());
                let found = terrain::best_move(task, &steps, [&point, vector], smoothing);
                if let Some((distance, height)) = found.filter(|&(_, height)| is_hot || height > best) {
                    best = height;
                    exhibit.offer(task, [&point, vector], &steps, distance);
                    heights.shift(slopes, distance);
                    terrain::advance(&mut point, vector, distance);
                }
            }
            if !is_hot && (best - before < LEAST_GAIN || best == before) {
                break;
            }
        }
        point
    }
}
