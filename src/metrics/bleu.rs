//! BLEU (Papineni et al. 2002).

use super::ngrams::{NgramSets, Ngrams, intern, look_up, with_slice};
use super::references::present;
use super::tokenizer::{Preparation, case_name, words};
use super::{Metric, Options, Pairs, References, Smoothing, Tokenizer, yes_no};
use crate::text::Vocabulary;

const ORDER: usize = 4;
/// The statistics are the matches of each order, the totals of each order, and the reference length.
const WIDTH: usize = 2 * ORDER + 1;

pub(super) struct Bleu {
    preparation: Preparation,
    smoothing: Smoothing,
    constant: f64,
    effective_order: bool,
}

struct Prepared {
    preparation: Preparation,
    vocabulary: Vocabulary,
    ngrams: Ngrams,
    lengths: Vec<usize>,
}

struct Counts {
    matches: [f64; ORDER],
    totals: [f64; ORDER],
    reference_length: f64,
}

impl Counts {
    #[inline]
    fn of(statistics: &[f64]) -> Self {
        let statistics = &statistics[..WIDTH];
        Self {
            matches: std::array::from_fn(|n| statistics[n]),
            totals: std::array::from_fn(|n| statistics[ORDER + n]),
            reference_length: statistics[2 * ORDER],
        }
    }

    #[inline]
    fn brevity_penalty(&self) -> f64 {
        let length = self.totals[0];
        if length < self.reference_length { (1.0 - self.reference_length / length).exp() } else { 1.0 }
    }

    /// Line searches call this at every breakpoint, so it takes no logarithm.
    #[inline]
    fn unsmoothed(&self) -> f64 {
        let product = |[a, b, c, d]: [f64; ORDER]| (a * b) * (c * d);
        100.0 * (product(self.matches) / product(self.totals)).sqrt().sqrt() * self.brevity_penalty()
    }

    fn add_above_unigrams(&mut self, constant: f64) {
        self.matches[1..].iter_mut().chain(&mut self.totals[1..]).for_each(|count| *count += constant);
    }
}

/// BLEU+1 (Lin and Och 2004), from counts that need not be whole.
pub(crate) fn bleu_plus_one(matches: [f64; ORDER], length: usize, reference_length: f64) -> f64 {
    let totals = std::array::from_fn(|n| length.saturating_sub(n) as f64);
    let mut counts = Counts { matches, totals, reference_length };
    counts.add_above_unigrams(1.0);
    if matches[0] > 0.0 { counts.unsmoothed() } else { 0.0 }
}

impl Bleu {
    pub fn new(options: &Options) -> Self {
        let smoothing = options.smooth_method;
        Self {
            preparation: options.preparation(Tokenizer::V13a),
            smoothing,
            constant: options.smooth_value.unwrap_or(if smoothing == Smoothing::Floor { 0.1 } else { 1.0 }),
            effective_order: options.effective_order,
        }
    }

    fn number<'a>(&self, lines: impl Iterator<Item = &'a str>, vocabulary: &mut Vocabulary) -> Vec<Vec<u32>> {
        lines.map(|line| self.preparation.apply(line, |line| intern(vocabulary, words(line)))).collect()
    }

    /// The precisions, up to the first order that the output is too short to have.
    fn precisions(&self, mut counts: Counts) -> impl Iterator<Item = f64> {
        if self.smoothing == Smoothing::AddK {
            counts.add_above_unigrams(self.constant);
        }
        let mut halved = 1.0;
        let orders = counts.matches.into_iter().zip(counts.totals).take_while(|&(_, total)| total > 0.0);
        orders.map(move |(matches, total)| match self.smoothing {
            _ if matches > 0.0 => matches / total,
            Smoothing::None | Smoothing::AddK => 0.0,
            Smoothing::Floor => self.constant / total,
            Smoothing::Exp => {
                halved /= 2.0;
                halved / total
            }
        })
    }

    #[inline]
    fn compute(&self, statistics: &[f64], effective_order: bool) -> f64 {
        let counts = Counts::of(statistics);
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
        let (orders, product) =
            self.precisions(counts).fold((0, 1.0), |(n, product), p| (n + 1, product * p));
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
            Smoothing::Floor => format!("floor[{:.2}]", self.constant),
            Smoothing::AddK => format!("add-k[{:.2}]", self.constant),
        };
        let Preparation { lowercase, tokenizer } = self.preparation;
        let (case, effective) = (case_name(lowercase), yes_no(self.effective_order));
        format!("case:{case}|eff:{effective}|tok:{tokenizer}|smooth:{smoothing}")
    }

    fn width(&self) -> usize {
        WIDTH
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let (preparation, mut vocabulary) = (self.preparation, Vocabulary::default());
        let references = self.number(present(references), &mut vocabulary);
        let lengths = references.iter().map(Vec::len).collect();
        Box::new(Prepared { preparation, vocabulary, ngrams: Ngrams::new(&references, ORDER), lengths })
    }

    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> Pairs<'a> {
        let texts = self.number(texts.iter().copied(), &mut Vocabulary::default());
        let sets = NgramSets::new(&texts, ORDER);
        Box::new(move |hypothesis, reference| {
            let lengths = [hypothesis, reference].map(|i| texts[i].len());
            self.sentence_score(&lay_out(sets.matches(hypothesis, reference), lengths))
        })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        self.compute(sum, self.effective_order)
    }

    fn sentence_score(&self, statistics: &[f64]) -> f64 {
        self.compute(statistics, true)
    }

    /// The reference grows by a word too, or short candidates would be favoured (Nakov et al. 2012).
    fn tuning_score(&self, statistics: &[f64]) -> f64 {
        let Counts { matches, totals, reference_length } = Counts::of(statistics);
        bleu_plus_one(matches, totals[0] as usize, reference_length + 1.0)
    }

    fn details(&self, sum: &[f64]) -> Option<String> {
        let counts = Counts::of(sum);
        let (length, wanted, penalty) = (counts.totals[0], counts.reference_length, counts.brevity_penalty());
        let ratio = if wanted > 0.0 { length / wanted } else { 0.0 };
        let known = if counts.matches[0] > 0.0 { ORDER } else { 0 };
        let precisions = self.precisions(counts).take(known).chain([0.0; ORDER]).take(ORDER);
        let precisions = precisions.map(|p| format!("{:.1}", 100.0 * p)).collect::<Vec<_>>().join("/");
        Some(format!(
            "{precisions} (BP = {penalty:.3} ratio = {ratio:.3} hyp_len = {length} ref_len = {wanted})"
        ))
    }

    fn objection(&self, references: &[Vec<String>]) -> Option<String> {
        let is_short = |line: &String| self.preparation.apply(line, |line| words(line).count() < ORDER);
        let needs_every_order = !self.effective_order && self.smoothing != Smoothing::AddK;
        (needs_every_order && references.iter().flatten().all(is_short)).then(|| {
            "no reference has four tokens, so BLEU is 0 by definition; use the metric chrf, cer or exact-match".into()
        })
    }
}

impl References for Prepared {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let mut matches = [0; ORDER];
        let length = self.preparation.apply(hypothesis, |line| {
            with_slice(look_up(&self.vocabulary, words(line)), |words| {
                self.ngrams.count_matches(words, &mut matches);
                words.len()
            })
        });
        let closest = self.lengths.iter().copied().min_by_key(|&other| (other.abs_diff(length), other));
        out.copy_from_slice(
            &lay_out(matches.into_iter(), [length, closest.unwrap_or(0)]).map(|it| it as f32),
        );
    }
}

#[inline]
fn lay_out(matches: impl Iterator<Item = u32>, [length, reference_length]: [usize; 2]) -> [f64; WIDTH] {
    let mut statistics = [reference_length as f64; WIDTH];
    for (n, matches) in (0..ORDER).zip(matches) {
        (statistics[n], statistics[ORDER + n]) = (matches.into(), length.saturating_sub(n) as f64);
    }
    statistics
}
