//! Is a difference in score more than chance?
//!
//! A system is given as the statistics of one or more runs of its optimizer, all on the same sentences.
//! Its score is the mean over those runs.

use std::fmt;

use ndarray::{Array1, Array2};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::metric::Metric;
use super::scorer::Statistics;

/// The number of bootstrap samples for a confidence interval. An interval needs fewer samples than a small
/// p-value does.
pub const BOOTSTRAP_SAMPLES: usize = 1000;
/// Two differences that are this close count as equal, so that the order of summation cannot decide a tie.
const TIE_TOLERANCE: f64 = 1e-9;

/// A test of the hypothesis that two systems are equally good.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Test {
    /// Deal each sentence's translations out anew among all runs of both systems (Clark et al. 2011)
    #[default]
    Randomization,
    /// Draw sentences with replacement, the same for both systems, with the p of sacreBLEU's --paired-bs
    Bootstrap,
    /// The same draws, counting chance in both directions (Noreen 1989), so that p is larger
    TwoSidedBootstrap,
}

/// Scores systems again and again on resampled data.
#[derive(Clone, Copy)]
pub struct Resampler<'a> {
    /// The metric that the statistics belong to.
    pub metric: &'a dyn Metric,
    /// The number of times to resample, which must be at least 1.
    pub samples: usize,
    /// The seed of all random draws.
    pub seed: u64,
}

/// A system's mean score over its runs.
struct MeanScore {
    mean: f64,
    /// The variance of that mean, which is taken to be 0 for a single run.
    variance: f64,
}

impl Resampler<'_> {
    /// Draws a series of test sets with replacement, and returns `scores[system][sample]`. All systems are
    /// scored on the same sets.
    pub fn bootstrap(self, systems: &[Vec<Statistics>]) -> Vec<Vec<f64>> {
        let sentences = systems.iter().flatten().next().map_or(0, |run| run.rows().len());
        let columns: Vec<Vec<_>> =
            systems.iter().map(|runs| runs.iter().map(|run| self.columns(run)).collect()).collect();
        let trials = self.repeat(|random| {
            let mut draws = Array1::zeros(sentences);
            for _ in 0..sentences {
                draws[random.random_range(0..sentences)] += 1.0;
            }
            let sums = |runs: &[Array2<f64>]| Vec::from_iter(runs.iter().flat_map(|run| run.dot(&draws)));
            columns.iter().map(|system| self.mean_score(&sums(system))).collect::<Vec<_>>()
        });
        (0..systems.len()).map(|system| trials.iter().map(|scores| scores[system]).collect()).collect()
    }

    /// Estimates how often chance alone would put the scores of two systems at least this far apart.
    ///
    /// Unlike in sacreBLEU, a trial that ties with the observed difference counts, so a system against itself
    /// has p = 1. Unlike in Clark et al., the trials of several runs are stretched to vary enough.
    pub fn p_value(self, test: Test, first: &[Statistics], second: &[Statistics]) -> f64 {
        let first = one_if_all_equal(first);
        let second = one_if_all_equal(second);
        let first_score = self.mean_of_runs(first);
        let second_score = self.mean_of_runs(second);
        let observed = first_score.mean - second_score.mean;
        // Resampling treats the sentences as independent, but one run's weights move all its sentences together.
        // So the trials must vary at least as much as the runs do.
        let mut least_variance = first_score.variance + second_score.variance;
        let mut by_chance = match test {
            Test::Randomization if first.len() == 1 && second.len() == 1 => {
                self.swapped_differences(&first[0], &second[0])
            }
            Test::Randomization => {
                // Shuffling takes runs that nearly agree for independent evidence, although they share the luck
                // of one test set. The bootstrap measures that luck.
                let resampler = Resampler { samples: BOOTSTRAP_SAMPLES, ..self };
                let deviations = resampler.bootstrap_deviations(first, second, observed);
                least_variance = least_variance.max(mean_and_variance(&deviations).1.unwrap_or(0.0));
                self.shuffled_differences(first, second)
            }
            Test::Bootstrap | Test::TwoSidedBootstrap => self.bootstrap_deviations(first, second, observed),
        };
        stretch(&mut by_chance, least_variance);

        let distances: Vec<f64> = if test == Test::Bootstrap {
            // sacreBLEU takes the sizes of the resampled differences, and centres those on their mean.
            let sizes: Vec<f64> = by_chance.iter().map(|deviation| (observed + deviation).abs()).collect();
            let (mean, _) = mean_and_variance(&sizes);
            sizes.iter().map(|size| size - mean).collect()
        } else {
            by_chance.iter().map(|difference| difference.abs()).collect()
        };
        let as_large = distances.iter().filter(|&&distance| distance >= observed.abs() - TIE_TOLERANCE);
        (as_large.count() + 1) as f64 / (self.samples + 1) as f64
    }

    /// How far the difference between two systems lies from the `observed` one, on each resampled test set.
    fn bootstrap_deviations(self, first: &[Statistics], second: &[Statistics], observed: f64) -> Vec<f64> {
        let scores = self.bootstrap(&[first.to_vec(), second.to_vec()]);
        scores[0].iter().zip(&scores[1]).map(|(first, second)| first - second - observed).collect()
    }

    fn mean_of_runs(self, runs: &[Statistics]) -> MeanScore {
        let scores: Vec<f64> = runs.iter().map(|run| self.metric.score(&run.sum())).collect();
        let (mean, variance) = mean_and_variance(&scores);
        MeanScore { mean, variance: variance.unwrap_or(0.0) / runs.len() as f64 }
    }

    /// Approximate randomization for one run of each system. A trial then only chooses the sentences whose
    /// translations swap sides, which is many times quicker to add up than a shuffle.
    fn swapped_differences(self, first: &Statistics, second: &Statistics) -> Vec<f64> {
        let differences = self.columns(second) - self.columns(first);
        let sentences = differences.ncols();
        let first_sum = Array1::from(first.sum());
        let second_sum = Array1::from(second.sum());
        self.repeat(|random| {
            let bits: Vec<u64> = (0..sentences.div_ceil(64)).map(|_| random.random()).collect();
            let is_swapped =
                Array1::from_shape_fn(sentences, |i| f64::from(bits[i / 64] >> (i % 64) & 1 == 1));
            let moved = differences.dot(&is_swapped);
            self.metric.score(&(&first_sum + &moved).to_vec())
                - self.metric.score(&(&second_sum - &moved).to_vec())
        })
    }

    /// Turns a run's statistics into a matrix with a row for each statistic and a column for each sentence.
    fn columns(self, run: &Statistics) -> Array2<f64> {
        Array2::from_shape_fn((self.metric.width(), run.rows().len()), |(i, sentence)| {
            run.row(sentence)[i].into()
        })
    }

    /// Approximate randomization for several runs. A trial shuffles each sentence's translations among all runs.
    fn shuffled_differences(self, first: &[Statistics], second: &[Statistics]) -> Vec<f64> {
        let runs: Vec<_> = first.iter().chain(second).collect();
        // Shuffling changes nothing where all runs agree, so those sentences are summed once.
        let mut agreed = vec![0.0; runs.len() * self.metric.width()];
        let mut disputed = Vec::new();
        for sentence in 0..runs.first().map_or(0, |run| run.rows().len()) {
            let rows: Vec<_> = runs.iter().map(|run| run.row(sentence)).collect();
            if rows.iter().all(|row| *row == rows[0]) {
                self.add(&mut agreed, rows.into_iter());
            } else {
                disputed.extend(rows);
            }
        }
        self.repeat(|random| {
            let mut sums = agreed.clone();
            let mut order = Vec::from_iter(0..runs.len());
            for rows in disputed.chunks_exact(runs.len()) {
                order.shuffle(random);
                self.add(&mut sums, order.iter().map(|&run| rows[run]));
            }
            let (first_sums, second_sums) = sums.split_at(first.len() * self.metric.width());
            self.mean_score(first_sums) - self.mean_score(second_sums)
        })
    }

    /// Runs the trials in parallel. Each has its own random stream, so the number of threads changes no
    /// result.
    fn repeat<T: Send>(self, trial: impl Fn(&mut Pcg64Mcg) -> T + Sync) -> Vec<T> {
        let mut seeds = Pcg64Mcg::seed_from_u64(self.seed);
        let streams: Vec<_> = (0..self.samples).map(|_| Pcg64Mcg::from_rng(&mut seeds)).collect();
        streams.into_par_iter().map(|mut random| trial(&mut random)).collect()
    }

    /// Adds one row to each run's sum. The sums lie end to end.
    #[inline]
    fn add<'r>(self, mut sums: &mut [f64], rows: impl Iterator<Item = &'r [f32]>) {
        for row in rows {
            let (sum, rest) = sums.split_at_mut(row.len());
            for (total, &value) in sum.iter_mut().zip(row) {
                *total += f64::from(value);
            }
            sums = rest;
        }
    }

    /// Returns the mean score of runs whose sums lie end to end.
    fn mean_score(self, sums: &[f64]) -> f64 {
        let runs = sums.chunks_exact(self.metric.width());
        runs.clone().map(|sum| self.metric.score(sum)).sum::<f64>() / runs.len() as f64
    }
}

/// Runs that all came out the same are no more evidence than one of them.
fn one_if_all_equal(runs: &[Statistics]) -> &[Statistics] {
    match runs {
        [first, rest @ ..] if rest.iter().all(|run| run == first) => &runs[..1],
        _ => runs,
    }
}

/// Scales differences up, if that is needed to give them this variance.
fn stretch(differences: &mut [f64], least_variance: f64) {
    if let (_, Some(variance)) = mean_and_variance(differences)
        && variance > 0.0
    {
        let scale = (least_variance / variance).max(1.0).sqrt();
        for difference in differences {
            *difference *= scale;
        }
    }
}

/// Returns the lower and the upper end of the middle 95% of some [`bootstrap`](Resampler::bootstrap) scores.
pub fn confidence_interval(mut scores: Vec<f64>) -> [f64; 2] {
    scores.sort_by(f64::total_cmp);
    let tail = scores.len() / 40;
    [scores[tail], scores[scores.len() - 1 - tail]]
}

/// Returns the mean of some scores and, if there are several, their sample variance.
pub fn mean_and_variance(scores: &[f64]) -> (f64, Option<f64>) {
    let count = scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / count;
    let squared_deviations: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
    let variance = (count > 1.0).then(|| squared_deviations / (count - 1.0));
    (mean, variance)
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Randomization => "stratified approximate randomization",
            Self::Bootstrap => "paired bootstrap",
            Self::TwoSidedBootstrap => "two-sided bootstrap",
        })
    }
}
