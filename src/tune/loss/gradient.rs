//! Sums a loss and its gradient over all sentences.

use rayon::prelude::*;

use crate::tune::Rows;

/// Sums are made in this many parts, whatever the number of threads, so that they always round alike.
const PARTS: usize = 16;

/// The value of a loss at a point, and its gradient there.
pub struct LossAndGradient {
    pub loss: f64,
    pub gradient: Vec<f64>,
}

/// The sum of a loss over the sentences, and its gradient.
///
/// `sentence_loss` is given a sentence's number and the model scores of its rows. It returns the sentence's
/// loss, and overwrites each score with the derivative of the loss with respect to that score.
pub fn total_loss<R: AsRef<Rows> + Sync>(
    sentences: &[R],
    point: &[f64],
    sentence_loss: impl Fn(usize, &mut [f64]) -> f64 + Sync,
) -> LossAndGradient {
    let zero = || LossAndGradient { loss: 0.0, gradient: vec![0.0; point.len()] };
    let part_size = sentences.len().div_ceil(PARTS).max(1);
    let sum_part = |(part, sentences): (usize, &[R])| {
        let mut sum = zero();
        for (rows, sentence) in sentences.iter().map(R::as_ref).zip(part * part_size..) {
            let mut scores = rows.scores(point);
            sum.loss += sentence_loss(sentence, &mut scores);
            rows.add_to(&mut sum.gradient, &scores);
        }
        sum
    };
    let parts: Vec<_> = sentences.par_chunks(part_size).enumerate().map(sum_part).collect();
    let mut total = zero();
    for part in parts {
        total.loss += part.loss;
        for (sum, derivative) in total.gradient.iter_mut().zip(part.gradient) {
            *sum += derivative;
        }
    }
    total
}
