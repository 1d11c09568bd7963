//! IBM model 2 with a diagonal prior and variational Bayes (Dyer, Chahuneau and Smith 2013).
//!
//! Each target word comes from one source word or from none. The posterior of a target word `e` needs
//! only t(e|·) and adds only to the counts c(e,·). So EM takes one `e` at a time and spreads its column
//! of the sparse table over a dense array: the inner loops look nothing up by hash.

use rayon::prelude::*;

use super::Choice;
use super::diagonal::Diagonal;
use crate::storage::Ragged;
use crate::text::WordId;
use crate::train::Sentences;
use crate::train::corpus::Occurrence;

const NULL_PROBABILITY: f32 = 0.08;
const FIRST_TENSION: f64 = 4.0;
/// The Dirichlet prior on translations. Being small, it keeps rare words from explaining everything.
const ALPHA: f32 = 0.01;
/// Keeps products of probabilities clear of denormal numbers, which are slow.
const FLOOR: f32 = 1e-28;

/// For one target word: the source words that it ever meets, each with its expected number of links.
type Column = Vec<(WordId, f32)>;

struct Model<'a> {
    source: &'a Ragged<WordId>,
    target: &'a Ragged<WordId>,
    /// The id after those of the source words.
    null: usize,
    diagonal: Diagonal,
    /// For each source word, the factor that makes probabilities of its counts.
    normalizers: Vec<f32>,
}

/// The column in hand, indexed by source word.
struct Dense {
    probabilities: Vec<f32>,
    /// The expected links, still to be multiplied by the probability.
    shares: Vec<f64>,
    /// The prior weight of each position of the sentence in hand.
    weights: Vec<f32>,
}

/// The source position of each word of `target`, sentence after sentence.
pub fn align(source: &Sentences, target: &Sentences, iterations: usize) -> Vec<Choice> {
    let occurrences = target.occurrences();
    let longest = source.rows.iter().chain(target.rows.iter()).map(<[_]>::len).max().unwrap_or(0);
    let mut model = Model {
        source: &source.rows,
        target: &target.rows,
        null: source.words.len(),
        diagonal: Diagonal::new(FIRST_TENSION, longest),
        normalizers: vec![1.0; source.words.len() + 1],
    };
    let mut columns = model.uniform_columns(&occurrences);
    for _ in 0..iterations {
        let distances = model.for_each_word(&mut columns, &occurrences, Model::expect);
        let [expected, observed] = [0, 1].map(|kind| distances.iter().map(|sums| sums[kind]).sum());
        model.diagonal = model.diagonal.refit(expected, observed);
        model.normalize(&columns);
    }

    let by_word = model.for_each_word(&mut columns, &occurrences, Model::choose);
    let mut choices = vec![None; target.rows.items().len()];
    for (&[sentence, at], choice) in occurrences.items().iter().zip(by_word.into_iter().flatten()) {
        choices[target.rows.range(sentence as usize).start + at as usize] = choice;
    }
    choices
}

impl Model<'_> {
    fn uniform_columns(&self, occurrences: &Ragged<Occurrence>) -> Vec<Column> {
        let column = |last_met: &mut Vec<usize>, word| {
            let mut column = vec![(self.null as WordId, 1.0)];
            for &[sentence, _] in &occurrences[word] {
                for &other in &self.source[sentence as usize] {
                    if std::mem::replace(&mut last_met[other as usize], word) != word {
                        column.push((other, 1.0));
                    }
                }
            }
            column.shrink_to_fit();
            column
        };
        (0..occurrences.len()).into_par_iter().map_init(|| vec![usize::MAX; self.null], column).collect()
    }

    /// Calls `work` on each target word, with its probabilities spread out.
    fn for_each_word<T: Send>(
        &self,
        columns: &mut [Column],
        occurrences: &Ragged<Occurrence>,
        work: impl Fn(&Self, &mut Dense, &mut Column, &[Occurrence]) -> T + Sync,
    ) -> Vec<T> {
        let size = self.null + 1;
        let blank = || Dense { probabilities: vec![0.0; size], shares: vec![0.0; size], weights: Vec::new() };
        let spread_and_work = |dense: &mut Dense, (word, column): (usize, &mut Column)| {
            for &(other, count) in column.iter() {
                let probability = exp_digamma(count + ALPHA) * self.normalizers[other as usize];
                dense.probabilities[other as usize] = probability.max(FLOOR);
            }
            work(self, dense, column, &occurrences[word])
        };
        // The first words are the frequent ones, so an even split of the words is far from an even load.
        let words_per_task = columns.len().div_ceil(256).max(1);
        columns
            .par_iter_mut()
            .enumerate()
            .with_max_len(words_per_task)
            .map_init(blank, spread_and_work)
            .collect()
    }

    /// The E step for one word. Returns its links' distance from the diagonal by prior and by posterior.
    fn expect(&self, dense: &mut Dense, column: &mut Column, occurrences: &[Occurrence]) -> [f64; 2] {
        let Dense { probabilities, shares, weights } = dense;
        let mut distances = [0.0; 2];
        for &occurrence in occurrences {
            let (words, links) = self.links(occurrence);
            weights.resize(weights.len().max(words.len()), 0.0);
            let [mut prior, mut prior_distance, mut joint, mut joint_distance] = [0.0; 4];
            for ((&word, (weight, distance)), kept) in words.iter().zip(links).zip(weights.iter_mut()) {
                let both = weight * probabilities[word as usize];
                *kept = weight;
                prior += weight;
                prior_distance += weight * distance;
                joint += both;
                joint_distance += both * distance;
            }
            let null_weight = null_weight(prior);
            let scale = 1.0 / f64::from(joint + null_weight * probabilities[self.null]);
            for (&word, &weight) in words.iter().zip(weights.iter()) {
                shares[word as usize] += f64::from(weight) * scale;
            }
            shares[self.null] += f64::from(null_weight) * scale;
            distances[0] += f64::from(prior_distance / prior * joint) * scale;
            distances[1] += f64::from(joint_distance) * scale;
        }
        for (word, count) in column {
            let share = std::mem::take(&mut shares[*word as usize]);
            *count = (share * f64::from(probabilities[*word as usize])) as f32;
        }
        distances
    }

    /// The M step.
    fn normalize(&mut self, columns: &[Column]) {
        let mut totals = vec![0.0; self.null + 1];
        columns.iter().flatten().for_each(|&(word, count)| totals[word as usize] += f64::from(count + ALPHA));
        self.normalizers = totals.iter().map(|&total| 1.0 / exp_digamma(total as f32).max(FLOOR)).collect();
    }

    /// The likeliest source position of each occurrence. Ties go to none, and then to the leftmost.
    fn choose(&self, dense: &mut Dense, _: &mut Column, occurrences: &[Occurrence]) -> Vec<Choice> {
        let choose = |&occurrence: &Occurrence| {
            let (words, links) = self.links(occurrence);
            let (mut prior, mut best) = (0.0, (0.0, 0));
            for ((&word, (weight, _)), at) in words.iter().zip(links).zip(0..) {
                let joint = weight * dense.probabilities[word as usize];
                prior += weight;
                best = if joint > best.0 { (joint, at) } else { best };
            }
            (best.0 > null_weight(prior) * dense.probabilities[self.null]).then_some(best.1)
        };
        occurrences.iter().map(choose).collect()
    }

    /// The source words that a target word may come from, and the weight and distance of each link.
    #[inline]
    fn links(&self, [sentence, at]: Occurrence) -> (&[WordId], impl Iterator<Item = (f32, f32)>) {
        let words = &self.source[sentence as usize];
        let here = self.diagonal.spots(self.target.range(sentence as usize).len())[at as usize];
        (words, self.diagonal.spots(words.len()).iter().map(move |&there| Diagonal::link(there, here)))
    }
}

/// The prior weight of no link, beside links whose weights sum to `total`.
fn null_weight(total: f32) -> f32 {
    total * (NULL_PROBABILITY / (1.0 - NULL_PROBABILITY))
}

/// exp(ψ(x)), by two steps of ψ(x) = ψ(x + 1) - 1/x and then an asymptotic series.
#[inline]
fn exp_digamma(x: f32) -> f32 {
    let (z, steps) = (x + 1.5, (2.0 * x + 1.0) / (x * (x + 1.0)));
    let r = 1.0 / z;
    (z + r * (1.0 / 24.0 - r * r * (37.0 / 5760.0))) * (-steps.min(70.0)).exp()
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_digamma_has_the_known_values() {
        let euler = 0.577_215_7;
        for (x, digamma) in [(0.5, -euler - 4f32.ln()), (1.0, -euler), (2.0, 1.0 - euler), (100.0, 4.600_162)]
        {
            assert!((super::exp_digamma(x).ln() - digamma).abs() < 1e-4, "{x}");
        }
    }
}
