//! Fits the output's length after an optimizer that scores sentences one by one.
//!
//! In a corpus score, long sentences make up for short ones. The loss of a single sentence cannot reflect
//! that, so such optimizers miss the best length (Nakov, Guzmán and Vogel 2012). One exact line search,
//! along the weight of the feature that counts words, finds it.

use crate::io::tokens;
use crate::tune::learning::l1_norm;
use crate::tune::optimizers::shared::coordinate_ascent::{self, Direction};
use crate::tune::{Lines, Task, argmax, line_search};

/// A feature counts words if its squared correlation with the number of words is above this.
const MIN_CORRELATION: f64 = 0.8;
/// The correlation is measured on this many lists.
const SAMPLE_SIZE: usize = 200;
/// The longest move, relative to the size of the weights.
const REACH: f64 = 0.3;
/// The radius over which scores are averaged, relative to the size of the weights.
const SMOOTHING: f64 = 0.002;

/// Moves the one of the `free` weights whose feature counts words, if there is one and the metric improves.
pub(super) fn fit_length(task: &Task, free: &mut [f64]) {
    let Some(axis) = word_count_axis(task) else { return };
    let pool = task.pool;
    let size = l1_norm(&free[..task.free_dense_count()]).max(free[axis].abs());
    let point = task.point_at(free);
    let direction = Direction::new(task, pool, coordinate_ascent::unit_vector(axis, free.len()));
    let steps = line_search(pool, &Lines::new(pool, &point), &direction.slopes, REACH * size);
    let current = pool.metric().sign() * pool.score_of(pool.lists(), &point);
    let best = coordinate_ascent::best_step(task, &steps, SMOOTHING * size, |_| 0.0);
    free[axis] += best.filter(|best| best.objective > current).map_or(0.0, |best| best.distance);
}

/// The position among the free weights of the feature that counts words, if there is one.
fn word_count_axis(task: &Task) -> Option<usize> {
    // The sums are over the differences between each entry and the first of its list.
    let mut products = vec![0.0; task.point.len()];
    let mut value_squares = vec![0.0; task.point.len()];
    let mut length_squares = 0.0;
    for list in task.pool.lists().iter().take(SAMPLE_SIZE) {
        let length = |entry| tokens(list.text(entry)).count() as f64;
        let first_length = length(0);
        for entry in 1..list.len() {
            let extra_words = length(entry) - first_length;
            length_squares += extra_words * extra_words;
            for (i, difference) in list.differences_from_first(entry) {
                products[i] += difference * extra_words;
                value_squares[i] += difference * difference;
            }
        }
    }
    let squared_correlation = |&i: &usize| products[i].powi(2) / (value_squares[i] * length_squares);
    let axis = argmax(task.free.iter().map(squared_correlation));
    (squared_correlation(&task.free[axis]) > MIN_CORRELATION).then_some(axis)
}
