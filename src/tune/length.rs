//! Sets the output's length after a learner that judges sentences one by one.
//!
//! A corpus score lets long sentences make up for short ones, and a sentence's loss cannot know of that, so such
//! learners miss the best length (Nakov, Guzmán and Vogel 2012). One exact line search, along the weight of the
//! feature that counts words, finds it.

use super::optimizers::shared::terrain::{self, Direction};
use super::task::norm;
use super::{Lines, Task, first_best, line_search};
use crate::io::tokens;

/// A feature counts words if its square correlation with their number is above this.
const LEAST_FIT: f64 = 0.8;
/// So many lists are enough to tell.
const SAMPLE: usize = 200;
/// The longest move, and the smoothing, relative to the size of the weights.
const REACH: f64 = 0.3;
const SMOOTHING: f64 = 0.002;

/// Moves one of the `free` weights, if one counts words and the metric gains by it.
pub(super) fn fit_length(task: &Task, free: &mut [f64]) {
    let Some(axis) = word_counter(task) else { return };
    let size = norm(&free[..task.free_dense()]).max(free[axis].abs());
    let direction = Direction::new(task, task.pool, (0..free.len()).map(|i| f64::from(i == axis)).collect());
    let heights = Lines::new(task.pool, &task.point_at(free));
    let steps = line_search(task.pool, &heights, &direction.slopes, REACH * size);
    let now = task.pool.metric().sign() * task.pool.score_of(task.pool.lists(), &task.point_at(free));
    let best = terrain::best_step(task, &steps, SMOOTHING * size, |_| 0.0);
    free[axis] += best.filter(|&(_, height)| height > now).map_or(0.0, |(distance, _)| distance);
}

/// Its place among the free weights.
fn word_counter(task: &Task) -> Option<usize> {
    let (mut sums, mut length_squares) = (vec![[0.0; 2]; task.point.len()], 0.0);
    for list in task.pool.lists().iter().take(SAMPLE) {
        let (length, first) = (|entry| tokens(list.text(entry)).count() as f64, list.values(0));
        let first_length = length(0);
        for entry in 1..list.len() {
            let longer = length(entry) - first_length;
            length_squares += longer * longer;
            for (i, more) in
                list.rows().values(entry).map(|(i, it)| (i, it - first.get(i).map_or(0.0, |&it| it.into())))
            {
                sums[i] = [sums[i][0] + more * longer, sums[i][1] + more * more];
            }
        }
    }
    let fit = |&i: &usize| sums[i][0].powi(2) / (sums[i][1] * length_squares);
    Some(first_best(task.free.iter().map(fit))).filter(|&axis| fit(&task.free[axis]) > LEAST_FIT)
}
