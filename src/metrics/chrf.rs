//! chrF, the F-score of character n-grams, and chrF++, which adds word n-grams (Popović 2015, 2017).

use super::ngrams::{NgramSets, Ngrams, intern, look_up, with_slice};
use super::options::LONGEST_CHRF_ORDER;
use super::references::present;
use super::tokenizer::{Line, case_name, is_space, words};
use super::{Metric, Options, Pairs, References, yes_no};
use crate::text::Vocabulary;

/// Each order has three statistics: the n-grams of the hypothesis, of the reference, and of both.
const PER_ORDER: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Chrf {
    char_order: usize,
    word_order: usize,
    beta: f64,
    lowercase: bool,
    whitespace: bool,
    eps_smoothing: bool,
}

struct Prepared {
    metric: Chrf,
    vocabulary: Vocabulary,
    /// The characters and the words of each reference.
    references: Vec<[Sequence; 2]>,
}

struct Sequence {
    ngrams: Ngrams,
    length: usize,
}

impl Sequence {
    fn new(symbols: Vec<u32>, order: usize) -> Self {
        Self { length: symbols.len(), ngrams: Ngrams::new(&[symbols], order) }
    }

    fn compare(&self, hypothesis: impl Iterator<Item = u32>, out: &mut [f64]) {
        let mut matches = [0; LONGEST_CHRF_ORDER];
        let length = with_slice(hypothesis, |symbols| {
            self.ngrams.count_matches(symbols, &mut matches);
            symbols.len()
        });
        lay_out(matches.into_iter(), [length, self.length], out);
    }
}

fn lay_out(matches: impl Iterator<Item = u32>, [length, reference_length]: [usize; 2], out: &mut [f64]) {
    for (n, (out, matches)) in out.as_chunks_mut::<PER_ORDER>().0.iter_mut().zip(matches).enumerate() {
        // An order that the reference is too short to have does not count against precision.
        let own = if reference_length > n { length.saturating_sub(n) } else { 0 };
        *out = [own as f64, reference_length.saturating_sub(n) as f64, matches.into()];
    }
}

impl Chrf {
    pub fn new(options: &Options, word_order: usize) -> Self {
        Self {
            char_order: options.chrf_char_order.unwrap_or(6),
            word_order: options.chrf_word_order.unwrap_or(word_order),
            beta: options.chrf_beta.unwrap_or(2).into(),
            lowercase: options.lowercase,
            whitespace: options.chrf_whitespace,
            eps_smoothing: options.chrf_eps_smoothing,
        }
    }

    fn characters(self, line: &str) -> impl Iterator<Item = u32> {
        line.chars().filter(move |&c| self.whitespace || !is_space(c)).map(u32::from)
    }

    /// The words, each with one mark split off its end or else its start.
    fn words(self, line: &str) -> impl Iterator<Item = &str> {
        let is_mark = |c: char| c.is_ascii_punctuation();
        let parts = words(if self.word_order > 0 { line } else { "" }).flat_map(move |word| {
            let at = if word.ends_with(is_mark) { word.len() - 1 } else { word.starts_with(is_mark).into() };
            [&word[..at], &word[at..]]
        });
        parts.filter(|part| !part.is_empty())
    }

    /// The characters and the words of a line.
    fn number(self, line: &str, vocabulary: &mut Vocabulary) -> (Vec<u32>, Vec<u32>) {
        Line::edit(line, self.lowercase, |line| {
            (self.characters(&line.text).collect(), intern(vocabulary, self.words(&line.text)))
        })
    }

    fn f_score(&self, precision: f64, recall: f64) -> f64 {
        let factor = self.beta * self.beta;
        let weighted = factor * precision + recall;
        if weighted > 0.0 { 100.0 * ((1.0 + factor) * precision * recall / weighted) } else { 0.0 }
    }
}

impl Metric for Chrf {
    fn name(&self) -> String {
        format!("chrF{}{}", self.beta, "+".repeat(self.word_order))
    }

    fn settings(&self) -> String {
        let (case, effective, space) =
            (case_name(self.lowercase), yes_no(!self.eps_smoothing), yes_no(self.whitespace));
        format!("case:{case}|eff:{effective}|nc:{}|nw:{}|space:{space}", self.char_order, self.word_order)
    }

    fn width(&self) -> usize {
        PER_ORDER * (self.char_order + self.word_order)
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let mut vocabulary = Vocabulary::default();
        let references = present(references).map(|line| {
            let (characters, words) = self.number(line, &mut vocabulary);
            [Sequence::new(characters, self.char_order), Sequence::new(words, self.word_order)]
        });
        Box::new(Prepared { metric: *self, references: references.collect(), vocabulary })
    }

    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> Pairs<'a> {
        let mut vocabulary = Vocabulary::default();
        let (characters, words): (Vec<_>, Vec<_>) =
            texts.iter().map(|text| self.number(text, &mut vocabulary)).unzip();
        let parts = [(characters, self.char_order, 0), (words, self.word_order, PER_ORDER * self.char_order)]
            .map(|(texts, order, start)| (NgramSets::new(&texts, order), texts, start));
        let mut statistics = vec![0.0; self.width()];
        Box::new(move |hypothesis, reference| {
            for (sets, texts, start) in &parts {
                let lengths = [hypothesis, reference].map(|i| texts[i].len());
                lay_out(sets.matches(hypothesis, reference), lengths, &mut statistics[*start..]);
            }
            self.score(&statistics)
        })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        let orders = sum.as_chunks::<PER_ORDER>().0;
        let filled = orders.iter().filter(|[own, wanted, _]| *own > 0.0 && *wanted > 0.0);
        let rates = filled.map(|[own, wanted, shared]| (shared / own, shared / wanted));
        if self.eps_smoothing {
            return rates.fold(0.0, |sum, (p, r)| sum + self.f_score(p, r)) / orders.len() as f64;
        }
        let (n, p, r) = rates.fold((0.0, 0.0, 0.0), |sum, (p, r)| (sum.0 + 1.0, sum.1 + p, sum.2 + r));
        if n > 0.0 { self.f_score(p / n, r / n) } else { 0.0 }
    }
}

impl References for Prepared {
    /// The statistics against the first of the references that score best.
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let (metric, mut best) = (self.metric, f64::NEG_INFINITY);
        let statistics = &mut [0.0; 2 * PER_ORDER * LONGEST_CHRF_ORDER][..metric.width()];
        Line::edit(hypothesis, metric.lowercase, |line| {
            for [characters, words] in &self.references {
                let (of_characters, of_words) = statistics.split_at_mut(PER_ORDER * metric.char_order);
                characters.compare(metric.characters(&line.text), of_characters);
                words.compare(look_up(&self.vocabulary, metric.words(&line.text)), of_words);
                let score = metric.score(statistics);
                if score > best {
                    best = score;
                    out.iter_mut().zip(&*statistics).for_each(|(out, &count)| *out = count as f32);
                }
            }
        })
    }
}
