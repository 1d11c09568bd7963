//! IBM model 2 with a diagonal prior and variational Bayes (Dyer, Chahuneau and Smith 2013).
//!
//! Each target word comes from one source word or from none. The posterior of a target word `e` needs
//! only t(e|·) and adds only to the counts c(e,·). So EM takes one `e` at a time and spreads its column
//! of the sparse table over a dense array: the inner loops look nothing up by hash.

use rayon::prelude::*;

use super::diagonal::{Diagonal, LinkPrior};
use super::links::Origin;
use crate::error::Result;
use crate::records::Observer;
use crate::storage::Ragged;
use crate::text::WordId;
use crate::train::corpus::{Occurrence, Sentences};

const NULL_PROBABILITY: f32 = 0.08;
const INITIAL_TENSION: f64 = 4.0;
/// The Dirichlet prior on translations. It is small, which keeps a rare word from attracting many links.
const ALPHA: f32 = 0.01;
/// Keeps products of probabilities clear of denormal numbers, which are slow.
const MIN_PROBABILITY: f32 = 1e-28;

/// For one target word, a cell for each source word that ever shares a sentence pair with it.
type Column = Vec<Cell>;

struct Cell {
    source_word: WordId,
    /// The expected number of links between the two words.
    count: f32,
}

/// The summed distance of some links from the diagonal.
#[derive(Default)]
struct Distances {
    /// Under the prior.
    expected: f64,
    /// Under the posterior.
    observed: f64,
}

struct Model<'a> {
    source: &'a Ragged<WordId>,
    target: &'a Ragged<WordId>,
    observer: &'a dyn Observer,
    /// The id of the null word, which comes after those of the source words.
    null: usize,
    diagonal: Diagonal,
    /// For each source word, the factor that makes probabilities of its counts.
    normalizers: Vec<f32>,
}

/// The column of the current target word, indexed by source word.
struct DenseColumn {
    probabilities: Vec<f32>,
    /// The expected links, still to be multiplied by the probability.
    shares: Vec<f64>,
    /// The prior weight of each position of the current sentence.
    weights: Vec<f32>,
}

/// For each side, the origin of each of its words, sentence after sentence.
pub fn align_both_ways(
    [source, target]: &[Sentences; 2],
    iterations: usize,
    observer: &dyn Observer,
) -> Result<[Vec<Origin>; 2]> {
    let (source_origins, target_origins) = rayon::join(
        || align(target, source, iterations, observer),
        || align(source, target, iterations, observer),
    );
    Ok([source_origins?, target_origins?])
}

/// The source position of each word of `target`, sentence after sentence.
fn align(
    source: &Sentences,
    target: &Sentences,
    iterations: usize,
    observer: &dyn Observer,
) -> Result<Vec<Origin>> {
    let occurrences = target.occurrences();
    let max_length = source.rows.iter().chain(target.rows.iter()).map(<[_]>::len).max().unwrap_or(0);
    let mut model = Model {
        source: &source.rows,
        target: &target.rows,
        observer,
        null: source.words.len(),
        diagonal: Diagonal::new(INITIAL_TENSION, max_length),
        normalizers: vec![1.0; source.words.len() + 1],
    };
    let mut columns = model.uniform_columns(&occurrences);
    for _ in 0..iterations {
        let distances = model.for_each_word(&mut columns, &occurrences, Model::expectation)?;
        let expected = distances.iter().map(|sums| sums.expected).sum();
        let observed = distances.iter().map(|sums| sums.observed).sum();
        model.diagonal = model.diagonal.refit(expected, observed);
        model.maximization(&columns);
    }

    let by_word = model.for_each_word(&mut columns, &occurrences, Model::best_origins)?;
    let mut origins = vec![None; target.rows.items().len()];
    for (&Occurrence { sentence, position }, origin) in
        occurrences.items().iter().zip(by_word.into_iter().flatten())
    {
        origins[target.rows.range(sentence as usize).start + position as usize] = origin;
    }
    Ok(origins)
}

impl Model<'_> {
    /// Starts every pair of words that share a sentence pair with the same count.
    fn uniform_columns(&self, occurrences: &Ragged<Occurrence>) -> Vec<Column> {
        let column = |last_met: &mut Vec<usize>, word| {
            let mut column = vec![Cell { source_word: self.null as WordId, count: 1.0 }];
            for &Occurrence { sentence, .. } in &occurrences[word] {
                for &source_word in &self.source[sentence as usize] {
                    if std::mem::replace(&mut last_met[source_word as usize], word) != word {
                        column.push(Cell { source_word, count: 1.0 });
                    }
                }
            }
            column.shrink_to_fit();
            column
        };
        (0..occurrences.len()).into_par_iter().map_init(|| vec![usize::MAX; self.null], column).collect()
    }

    /// Calls `work` on each target word, with its probabilities spread over a dense column.
    fn for_each_word<T: Send>(
        &self,
        columns: &mut [Column],
        occurrences: &Ragged<Occurrence>,
        work: impl Fn(&Self, &mut DenseColumn, &mut Column, &[Occurrence]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let size = self.null + 1;
        let blank =
            || DenseColumn { probabilities: vec![0.0; size], shares: vec![0.0; size], weights: Vec::new() };
        let spread_and_work = |dense: &mut DenseColumn, (word, column): (usize, &mut Column)| {
            self.observer.check_cancelled()?;
            for &Cell { source_word, count } in column.iter() {
                let probability = exp_digamma(count + ALPHA) * self.normalizers[source_word as usize];
                dense.probabilities[source_word as usize] = probability.max(MIN_PROBABILITY);
            }
            Ok(work(self, dense, column, &occurrences[word]))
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

    /// The E step for one target word, which replaces the counts of its column.
    fn expectation(
        &self,
        dense: &mut DenseColumn,
        column: &mut Column,
        occurrences: &[Occurrence],
    ) -> Distances {
        let DenseColumn { probabilities, shares, weights } = dense;
        let mut distances = Distances::default();
        for &occurrence in occurrences {
            let (words, links) = self.links(occurrence);
            weights.resize(weights.len().max(words.len()), 0.0);
            let mut prior = 0.0;
            let mut prior_distance = 0.0;
            let mut joint = 0.0;
            let mut joint_distance = 0.0;
            for ((&word, LinkPrior { weight, distance }), kept) in
                words.iter().zip(links).zip(weights.iter_mut())
            {
                let link_joint = weight * probabilities[word as usize];
                *kept = weight;
                prior += weight;
                prior_distance += weight * distance;
                joint += link_joint;
                joint_distance += link_joint * distance;
            }
            let null_weight = null_weight(prior);
            let scale = 1.0 / f64::from(joint + null_weight * probabilities[self.null]);
            for (&word, &weight) in words.iter().zip(weights.iter()) {
                shares[word as usize] += f64::from(weight) * scale;
            }
            shares[self.null] += f64::from(null_weight) * scale;
            distances.expected += f64::from(prior_distance / prior * joint) * scale;
            distances.observed += f64::from(joint_distance) * scale;
        }
        for cell in column {
            let share = std::mem::take(&mut shares[cell.source_word as usize]);
            cell.count = (share * f64::from(probabilities[cell.source_word as usize])) as f32;
        }
        distances
    }

    /// The M step, which only has to renew the normalizers.
    fn maximization(&mut self, columns: &[Column]) {
        let mut totals = vec![0.0; self.null + 1];
        for column in columns {
            for cell in column {
                totals[cell.source_word as usize] += f64::from(cell.count + ALPHA);
            }
        }
        self.normalizers =
            totals.iter().map(|&total| 1.0 / exp_digamma(total as f32).max(MIN_PROBABILITY)).collect();
    }

    /// The likeliest source position of each occurrence. Ties go to the null word, and then to the leftmost.
    fn best_origins(
        &self,
        dense: &mut DenseColumn,
        _: &mut Column,
        occurrences: &[Occurrence],
    ) -> Vec<Origin> {
        let best_origin = |&occurrence: &Occurrence| {
            let (words, links) = self.links(occurrence);
            let mut prior = 0.0;
            let mut best_joint = 0.0;
            let mut best_position = 0;
            for ((&word, link), position) in words.iter().zip(links).zip(0..) {
                let joint = link.weight * dense.probabilities[word as usize];
                prior += link.weight;
                if joint > best_joint {
                    best_joint = joint;
                    best_position = position;
                }
            }
            (best_joint > null_weight(prior) * dense.probabilities[self.null]).then_some(best_position)
        };
        occurrences.iter().map(best_origin).collect()
    }

    /// The source words that a target word may come from, and the prior of each link.
    #[inline]
    fn links(
        &self,
        Occurrence { sentence, position }: Occurrence,
    ) -> (&[WordId], impl Iterator<Item = LinkPrior>) {
        let words = &self.source[sentence as usize];
        let here = self.diagonal.positions(self.target.range(sentence as usize).len())[position as usize];
        (words, self.diagonal.positions(words.len()).iter().map(move |&there| Diagonal::link(there, here)))
    }
}

/// The prior weight of no link, beside links whose weights sum to `total`.
fn null_weight(total: f32) -> f32 {
    total * (NULL_PROBABILITY / (1.0 - NULL_PROBABILITY))
}

/// exp(ψ(x)), by two steps of ψ(x) = ψ(x + 1) - 1/x and then an asymptotic series.
#[inline]
fn exp_digamma(x: f32) -> f32 {
    let z = x + 1.5;
    let steps = (2.0 * x + 1.0) / (x * (x + 1.0));
    let r = 1.0 / z;
    (z + r * (1.0 / 24.0 - r * r * (37.0 / 5760.0))) * (-steps.min(70.0)).exp()
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_digamma_has_the_known_values() {
        let euler = std::f32::consts::EULER_GAMMA;
        for (x, digamma) in [(0.5, -euler - 4f32.ln()), (1.0, -euler), (2.0, 1.0 - euler), (100.0, 4.600_162)]
        {
            assert!((super::exp_digamma(x).ln() - digamma).abs() < 1e-4, "{x}");
        }
    }
}
