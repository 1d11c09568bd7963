//! BLEU (Papineni et al. 2002): the geometric mean of the n-gram precisions, times a brevity penalty.

use std::array;

use super::metric::{Metric, PairScorer, References};
use super::ngram_sets::NgramSets;
use super::ngrams::{NgramTrie, intern, look_up, with_slice};
use super::options::{Options, Smoothing};
use super::references::non_blank;
use super::signature::{case_name, yes_no};
use super::tokenizer::{Preprocessing, Tokenizer, words};
use crate::text::Vocabulary;

/// The length of the longest n-grams.
const ORDER: usize = 4;
/// The statistics are the matches of each order, the totals of each order, and the reference length.
const WIDTH: usize = 2 * ORDER + 1;

pub(super) struct Bleu {
    preprocessing: Preprocessing,
    smoothing: Smoothing,
    smoothing_value: f64,
    effective_order: bool,
}

struct PreparedReferences {
    preprocessing: Preprocessing,
    vocabulary: Vocabulary,
    ngrams: NgramTrie,
    lengths: Vec<usize>,
}

/// The statistics of a sentence or a corpus, by name.
struct Counts {
    /// For each order, the n-grams of the hypothesis that a reference has too.
    matches: [f64; ORDER],
    /// For each order, all n-grams of the hypothesis. The first is therefore its length.
    totals: [f64; ORDER],
    reference_length: f64,
}

impl Counts {
    #[inline]
    fn from_statistics(statistics: &[f64]) -> Self {
        let statistics = &statistics[..WIDTH];
        Self {
            matches: array::from_fn(|n| statistics[n]),
            totals: array::from_fn(|n| statistics[ORDER + n]),
            reference_length: statistics[2 * ORDER],
        }
    }

    #[inline]
    fn brevity_penalty(&self) -> f64 {
        let length = self.totals[0];
        if length < self.reference_length { (1.0 - self.reference_length / length).exp() } else { 1.0 }
    }

    /// Computes BLEU without smoothing. Line searches call this at every breakpoint, so it takes no
    /// logarithms.
    #[inline]
    fn unsmoothed(&self) -> f64 {
        let product = |[a, b, c, d]: [f64; ORDER]| (a * b) * (c * d);
        100.0 * (product(self.matches) / product(self.totals)).sqrt().sqrt() * self.brevity_penalty()
    }

    fn add_above_unigrams(&mut self, constant: f64) {
        for n in 1..ORDER {
            self.matches[n] += constant;
            self.totals[n] += constant;
        }
    }
}

/// Computes BLEU+1 (Lin and Och 2004), which adds 1 to the matches and totals of every order above the first.
/// The matches may be expected counts, and so need not be whole numbers.
pub(crate) fn bleu_plus_one(matches: [f64; ORDER], length: usize, reference_length: f64) -> f64 {
    let totals = array::from_fn(|n| length.saturating_sub(n) as f64);
    let mut counts = Counts { matches, totals, reference_length };
    counts.add_above_unigrams(1.0);
    if matches[0] > 0.0 { counts.unsmoothed() } else { 0.0 }
}

impl Bleu {
    pub fn new(options: &Options) -> Self {
        let smoothing = options.smooth_method;
        Self {
            preprocessing: options.preprocessing(Tokenizer::V13a),
            smoothing,
            smoothing_value: options.smooth_value.unwrap_or(if smoothing == Smoothing::Floor {
                0.1
            } else {
                1.0
            }),
            effective_order: options.effective_order,
        }
    }

    fn word_ids<'a>(
        &self,
        lines: impl Iterator<Item = &'a str>,
        vocabulary: &mut Vocabulary,
    ) -> Vec<Vec<u32>> {
        lines.map(|line| self.preprocessing.apply(line, |line| intern(vocabulary, words(line)))).collect()
    }

    /// Returns the smoothed precision of each order, and stops before the first order that the output is too
    /// short to have.
    fn precisions(&self, mut counts: Counts) -> impl Iterator<Item = f64> {
        if self.smoothing == Smoothing::AddK {
            counts.add_above_unigrams(self.smoothing_value);
        }
        let mut pseudo_matches = 1.0;
        let orders = counts.matches.into_iter().zip(counts.totals).take_while(|&(_, total)| total > 0.0);
        orders.map(move |(matches, total)| match self.smoothing {
            _ if matches > 0.0 => matches / total,
            Smoothing::None | Smoothing::AddK => 0.0,
            Smoothing::Floor => self.smoothing_value / total,
            Smoothing::Exp => {
                pseudo_matches /= 2.0;
                pseudo_matches / total
            }
        })
    }

    #[inline]
    fn compute(&self, statistics: &[f64], effective_order: bool) -> f64 {
        let counts = Counts::from_statistics(statistics);
        if counts.matches.iter().all(|&matches| matches > 0.0)
            && counts.totals[ORDER - 1] > 0.0
            && self.smoothing != Smoothing::AddK
        {
            counts.unsmoothed()
        } else {
            self.smoothed(counts, effective_order)
        }
    }

    #[cold]
    fn smoothed(&self, counts: Counts, effective_order: bool) -> f64 {
        if counts.matches[0] <= 0.0 {
            return 0.0;
        }
        let penalty = counts.brevity_penalty();
        let mut orders = 0;
        let mut product = 1.0;
        for precision in self.precisions(counts) {
            orders += 1;
            product *= precision;
        }
        if orders < ORDER && !effective_order {
            return 0.0;
        }
        100.0 * penalty * product.powf(1.0 / orders as f64)
    }
}

impl Metric for Bleu {
    fn name(&self) -> String {
        "BLEU".into()
    }

    fn settings(&self) -> String {
        let smoothing = match self.smoothing {
            Smoothing::None => "none".into(),
            Smoothing::Exp => "exp".into(),
            Smoothing::Floor => format!("floor[{:.2}]", self.smoothing_value),
            Smoothing::AddK => format!("add-k[{:.2}]", self.smoothing_value),
        };
        let Preprocessing { lowercase, tokenizer } = self.preprocessing;
        let case = case_name(lowercase);
        let effective = yes_no(self.effective_order);
        format!("case:{case}|eff:{effective}|tok:{tokenizer}|smooth:{smoothing}")
    }

    fn width(&self) -> usize {
        WIDTH
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let preprocessing = self.preprocessing;
        let mut vocabulary = Vocabulary::default();
        let references = self.word_ids(non_blank(references), &mut vocabulary);
        let lengths = references.iter().map(Vec::len).collect();
        Box::new(PreparedReferences {
            preprocessing,
            vocabulary,
            ngrams: NgramTrie::new(&references, ORDER),
            lengths,
        })
    }

    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> PairScorer<'a> {
        let texts = self.word_ids(texts.iter().copied(), &mut Vocabulary::default());
        let sets = NgramSets::new(&texts, ORDER);
        Box::new(move |hypothesis, reference| {
            let matches = sets.matches(hypothesis, reference);
            self.sentence_score(&to_statistics(matches, texts[hypothesis].len(), texts[reference].len()))
        })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        self.compute(sum, self.effective_order)
    }

    fn sentence_score(&self, statistics: &[f64]) -> f64 {
        self.compute(statistics, true)
    }

    /// This is BLEU+1 with a reference that is one word longer. Without that, the smoothing would favour
    /// short candidates (Nakov et al. 2012).
    fn tuning_score(&self, statistics: &[f64]) -> f64 {
        let Counts { matches, totals, reference_length } = Counts::from_statistics(statistics);
        bleu_plus_one(matches, totals[0] as usize, reference_length + 1.0)
    }

    fn uncorrected_tuning_score(&self, statistics: &[f64]) -> f64 {
        let Counts { matches, totals, reference_length } = Counts::from_statistics(statistics);
        bleu_plus_one(matches, totals[0] as usize, reference_length)
    }

    fn details(&self, sum: &[f64]) -> Option<String> {
        let counts = Counts::from_statistics(sum);
        let length = counts.totals[0];
        let reference_length = counts.reference_length;
        let penalty = counts.brevity_penalty();
        let ratio = if reference_length > 0.0 { length / reference_length } else { 0.0 };
        // When not even a word matches, nothing is smoothed and all precisions are shown as 0.
        let mut precisions = [0.0; ORDER];
        if counts.matches[0] > 0.0 {
            for (shown, precision) in precisions.iter_mut().zip(self.precisions(counts)) {
                *shown = precision;
            }
        }
        let precisions = precisions.map(|precision| format!("{:.1}", 100.0 * precision)).join("/");
        Some(format!(
            "{precisions} (BP = {penalty:.3} ratio = {ratio:.3} hyp_len = {length} ref_len = {reference_length})"
        ))
    }

    fn validate(&self, references: &[Vec<String>]) -> Result<(), String> {
        let is_short = |line: &String| self.preprocessing.apply(line, |line| words(line).count() < ORDER);
        let needs_every_order = !self.effective_order && self.smoothing != Smoothing::AddK;
        if needs_every_order && references.iter().flatten().all(is_short) {
            let advice = "use the metric chrf, cer or exact-match";
            return Err(format!("no reference has four tokens, so BLEU is 0 by definition; {advice}"));
        }
        Ok(())
    }
}

impl References for PreparedReferences {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let mut matches = [0; ORDER];
        let length = self.preprocessing.apply(hypothesis, |line| {
            with_slice(look_up(&self.vocabulary, words(line)), |words| {
                self.ngrams.count_matches(words, &mut matches);
                words.len()
            })
        });
        // The reference whose length is closest counts. Of two that are equally close, the shorter counts.
        let closest = self.lengths.iter().copied().min_by_key(|&other| (other.abs_diff(length), other));
        let statistics = to_statistics(matches.into_iter(), length, closest.unwrap_or(0));
        out.copy_from_slice(&statistics.map(|count| count as f32));
    }
}

/// Lays out one sentence's statistics, given its matches for each order.
#[inline]
fn to_statistics(matches: impl Iterator<Item = u32>, length: usize, reference_length: usize) -> [f64; WIDTH] {
    let mut statistics = [reference_length as f64; WIDTH];
    for (n, matches) in (0..ORDER).zip(matches) {
        statistics[n] = matches.into();
        statistics[ORDER + n] = length.saturating_sub(n) as f64;
    }
    statistics
}
