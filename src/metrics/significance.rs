//! Is a difference in score more than chance?
//!
//! A system is given as the statistics of one or more runs of its optimizer, all on the same sentences.
//! Its score is the mean over those runs.

use ndarray::{Array1, Array2};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::{Metric, Statistics};

/// The trials of a bootstrap. An interval settles with fewer than a small p-value does.
pub const BOOTSTRAP_SAMPLES: usize = 1000;
/// Differences this close are a tie, whatever order they were summed in.
const ROUNDING: f64 = 1e-9;

/// A two-sided test of the hypothesis that two systems are equally good.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Test {
    /// Deal each sentence's translations out anew among all runs of both systems (Clark et al. 2011)
    #[default]
    Randomization,
    /// Draw sentences with replacement, the same for both systems (Koehn 2004)
    Bootstrap,
}

/// Repeats an experiment on resampled data.
#[derive(Clone, Copy)]
pub struct Resampler<'a> {
    /// The metric that the statistics belong to.
    pub metric: &'a dyn Metric,
    /// How often to resample; at least 1.
    pub samples: usize,
    /// Decides every draw.
    pub seed: u64,
}

impl Resampler<'_> {
    /// Each system's scores on one series of test sets, drawn with replacement.
    pub fn bootstrap(self, systems: &[Vec<Statistics>]) -> Vec<Vec<f64>> {
        let sentences = systems.iter().flatten().next().map_or(0, |run| run.rows().len());
        let columns: Vec<Vec<_>> =
            systems.iter().map(|runs| runs.iter().map(|run| self.columns(run)).collect()).collect();
        let trials = self.repeat(|random| {
            let mut draws = Array1::zeros(sentences);
            (0..sentences).for_each(|_| draws[random.random_range(0..sentences)] += 1.0);
            let sums = |runs: &[Array2<f64>]| Vec::from_iter(runs.iter().flat_map(|run| run.dot(&draws)));
            columns.iter().map(|system| self.mean_score(&sums(system))).collect::<Vec<_>>()
        });
        (0..systems.len()).map(|system| trials.iter().map(|scores| scores[system]).collect()).collect()
    }

    /// How often chance alone would put two systems at least this far apart.
    pub fn p_value(self, test: Test, pair: &[Vec<Statistics>; 2]) -> f64 {
        let [(a, a_variance), (b, b_variance)] = pair.each_ref().map(|runs| {
            let scores: Vec<f64> = runs.iter().map(|run| self.metric.score(&run.sum())).collect();
            let (mean, variance) = mean_and_variance(&scores);
            (mean, variance.unwrap_or(0.0) / runs.len() as f64)
        });
        let observed = a - b;
        let by_chance = match test {
            Test::Randomization => match [&pair[0][..], &pair[1][..]] {
                [[a], [b]] => self.swapped_differences(a, b),
                [a, b] => self.shuffled_differences(a, b),
            },
            Test::Bootstrap => {
                let scores = self.bootstrap(pair);
                scores[0].iter().zip(&scores[1]).map(|(a, b)| a - b - observed).collect()
            }
        };
        // Resampling takes sentences as independent, but one run's weights move all its sentences together.
        // So chance is given at least the variance that the runs themselves show.
        let resampled = mean_and_variance(&by_chance).1.filter(|&variance| variance > 0.0);
        let stretch =
            resampled.map_or(1.0, |variance| ((a_variance + b_variance) / variance).max(1.0).sqrt());
        let as_large = by_chance.iter().filter(|chance| stretch * chance.abs() >= observed.abs() - ROUNDING);
        (as_large.count() + 1) as f64 / (self.samples + 1) as f64
    }

    /// With one run each, a deal is a choice of sentences to swap, which is many times quicker to add up.
    fn swapped_differences(self, a: &Statistics, b: &Statistics) -> Vec<f64> {
        let (gaps, [of_a, of_b]) =
            (self.columns(b) - self.columns(a), [a, b].map(|it| Array1::from(it.sum())));
        self.repeat(|random| {
            let coins: Vec<u64> = (0..gaps.ncols().div_ceil(64)).map(|_| random.random()).collect();
            let moved = gaps
                .dot(&Array1::from_shape_fn(gaps.ncols(), |i| f64::from(coins[i / 64] >> (i % 64) & 1 == 1)));
            self.metric.score(&(&of_a + &moved).to_vec()) - self.metric.score(&(&of_b - &moved).to_vec())
        })
    }

    /// A row for each statistic, and a column for each sentence.
    fn columns(self, run: &Statistics) -> Array2<f64> {
        Array2::from_shape_fn((self.metric.width(), run.rows().len()), |(i, sentence)| {
            run.row(sentence)[i].into()
        })
    }

    fn shuffled_differences(self, a: &[Statistics], b: &[Statistics]) -> Vec<f64> {
        let runs: Vec<_> = a.iter().chain(b).collect();
        // Shuffling changes nothing where all runs agree, so those sentences are summed once.
        let (mut agreed, mut disputed) = (vec![0.0; runs.len() * self.metric.width()], Vec::new());
        for sentence in 0..runs.first().map_or(0, |run| run.rows().len()) {
            let rows: Vec<_> = runs.iter().map(|run| run.row(sentence)).collect();
            match rows.iter().all(|row| *row == rows[0]) {
                true => self.add(&mut agreed, rows.into_iter()),
                false => disputed.extend(rows),
            }
        }
        self.repeat(|random| {
            let (mut sums, mut order) = (agreed.clone(), Vec::from_iter(0..runs.len()));
            for rows in disputed.chunks_exact(runs.len()) {
                order.shuffle(random);
                self.add(&mut sums, order.iter().map(|&run| rows[run]));
            }
            let (of_a, of_b) = sums.split_at(a.len() * self.metric.width());
            self.mean_score(of_a) - self.mean_score(of_b)
        })
    }

    /// Each trial has its own random stream, so the number of threads does not matter.
    fn repeat<T: Send>(self, trial: impl Fn(&mut Pcg64Mcg) -> T + Sync) -> Vec<T> {
        let mut seeds = Pcg64Mcg::seed_from_u64(self.seed);
        let streams: Vec<_> = (0..self.samples).map(|_| Pcg64Mcg::from_rng(&mut seeds)).collect();
        streams.into_par_iter().map(|mut random| trial(&mut random)).collect()
    }

    /// Adds one row to each run's sum. The sums lie end to end.
    #[inline]
    fn add<'r>(self, mut sums: &mut [f64], rows: impl Iterator<Item = &'r [f32]>) {
        for row in rows {
            let sum;
            (sum, sums) = sums.split_at_mut(row.len());
            sum.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
    }

    fn mean_score(self, sums: &[f64]) -> f64 {
        let runs = sums.chunks_exact(self.metric.width());
        runs.clone().map(|sum| self.metric.score(sum)).sum::<f64>() / runs.len() as f64
    }
}

/// The range of the middle 95% of some [`bootstrap`](Resampler::bootstrap) scores.
pub fn interval(mut scores: Vec<f64>) -> [f64; 2] {
    scores.sort_by(f64::total_cmp);
    let tail = scores.len() / 40;
    [scores[tail], scores[scores.len() - 1 - tail]]
}

/// The mean of some scores and, if there are several, their sample variance.
pub fn mean_and_variance(scores: &[f64]) -> (f64, Option<f64>) {
    let count = scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / count;
    (
        mean,
        (count > 1.0).then(|| scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / (count - 1.0)),
    )
}

impl std::fmt::Display for Test {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Randomization => "stratified approximate randomization",
            Self::Bootstrap => "paired bootstrap",
        })
    }
}
