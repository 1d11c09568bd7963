//! chrF, the F-score of character n-grams, and chrF++, which adds word n-grams (Popović 2015, 2017).

use super::metric::{Metric, PairScorer, References};
use super::ngram_sets::NgramSets;
use super::ngrams::{NgramTrie, intern, look_up, with_slice};
use super::options::{MAX_CHRF_ORDER, Options};
use super::references::non_blank;
use super::signature::{case_name, yes_no};
use super::tokenizer::{LineBuffer, is_space, words};
use crate::text::Vocabulary;

/// Each order has three statistics: the n-grams in the hypothesis, those in the reference, and the matches.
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

struct PreparedReferences {
    metric: Chrf,
    vocabulary: Vocabulary,
    references: Vec<Reference>,
}

struct Reference {
    characters: Sequence,
    words: Sequence,
}

/// A line as the two kinds of symbols that chrF++ compares.
struct Symbols {
    characters: Vec<u32>,
    words: Vec<u32>,
}

/// The n-grams of one reference's characters, or of its words.
struct Sequence {
    ngrams: NgramTrie,
    length: usize,
}

impl Sequence {
    fn new(symbols: Vec<u32>, order: usize) -> Self {
        Self { length: symbols.len(), ngrams: NgramTrie::new(&[symbols], order) }
    }

    /// Writes the statistics of each order for a hypothesis with symbols of the same kind.
    fn compare(&self, hypothesis: impl Iterator<Item = u32>, out: &mut [f64]) {
        let mut matches = [0; MAX_CHRF_ORDER];
        let length = with_slice(hypothesis, |symbols| {
            self.ngrams.count_matches(symbols, &mut matches);
            symbols.len()
        });
        write_statistics(matches.into_iter(), length, self.length, out);
    }
}

/// Lays out one sentence's statistics, given its matches for each order.
fn write_statistics(
    matches: impl Iterator<Item = u32>,
    length: usize,
    reference_length: usize,
    out: &mut [f64],
) {
    for (n, (out, matches)) in out.as_chunks_mut::<PER_ORDER>().0.iter_mut().zip(matches).enumerate() {
        // An order that the reference is too short to have does not count against precision.
        let in_hypothesis = if reference_length > n { length.saturating_sub(n) } else { 0 };
        *out = [in_hypothesis as f64, reference_length.saturating_sub(n) as f64, matches.into()];
    }
}

impl Chrf {
    pub fn new(options: &Options, default_word_order: usize) -> Self {
        Self {
            char_order: options.chrf_char_order.unwrap_or(6),
            word_order: options.chrf_word_order.unwrap_or(default_word_order),
            beta: options.chrf_beta.unwrap_or(2).into(),
            lowercase: options.chrf_lowercase,
            whitespace: options.chrf_whitespace,
            eps_smoothing: options.chrf_eps_smoothing,
        }
    }

    fn characters(self, line: &str) -> impl Iterator<Item = u32> {
        line.chars().filter(move |&c| self.whitespace || !is_space(c)).map(u32::from)
    }

    /// Splits a line into words. One punctuation mark is split off the end of a word, or else off its start.
    fn words(self, line: &str) -> impl Iterator<Item = &str> {
        let is_punctuation = |c: char| c.is_ascii_punctuation();
        let parts = words(if self.word_order > 0 { line } else { "" }).flat_map(move |word| {
            let at = if word.ends_with(is_punctuation) {
                word.len() - 1
            } else {
                word.starts_with(is_punctuation).into()
            };
            [&word[..at], &word[at..]]
        });
        parts.filter(|part| !part.is_empty())
    }

    fn symbols(self, line: &str, vocabulary: &mut Vocabulary) -> Symbols {
        LineBuffer::edit(line, self.lowercase, |line| Symbols {
            characters: self.characters(&line.text).collect(),
            words: intern(vocabulary, self.words(&line.text)),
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
        let case = case_name(self.lowercase);
        let effective = yes_no(!self.eps_smoothing);
        let space = yes_no(self.whitespace);
        format!("case:{case}|eff:{effective}|nc:{}|nw:{}|space:{space}", self.char_order, self.word_order)
    }

    fn width(&self) -> usize {
        PER_ORDER * (self.char_order + self.word_order)
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let mut vocabulary = Vocabulary::default();
        let references = non_blank(references).map(|line| {
            let Symbols { characters, words } = self.symbols(line, &mut vocabulary);
            Reference {
                characters: Sequence::new(characters, self.char_order),
                words: Sequence::new(words, self.word_order),
            }
        });
        Box::new(PreparedReferences { metric: *self, references: references.collect(), vocabulary })
    }

    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> PairScorer<'a> {
        let mut vocabulary = Vocabulary::default();
        let mut characters = Vec::with_capacity(texts.len());
        let mut words = Vec::with_capacity(texts.len());
        for text in texts {
            let symbols = self.symbols(text, &mut vocabulary);
            characters.push(symbols.characters);
            words.push(symbols.words);
        }
        let character_sets = NgramSets::new(&characters, self.char_order);
        let word_sets = NgramSets::new(&words, self.word_order);
        let mut statistics = vec![0.0; self.width()];
        Box::new(move |hypothesis, reference| {
            let compare = |sets: &NgramSets, texts: &[Vec<u32>], out: &mut [f64]| {
                let matches = sets.matches(hypothesis, reference);
                write_statistics(matches, texts[hypothesis].len(), texts[reference].len(), out);
            };
            let (of_characters, of_words) = statistics.split_at_mut(PER_ORDER * self.char_order);
            compare(&character_sets, &characters, of_characters);
            compare(&word_sets, &words, of_words);
            self.score(&statistics)
        })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        let orders = sum.as_chunks::<PER_ORDER>().0;
        let mut effective_orders = 0.0;
        let mut precision_sum = 0.0;
        let mut recall_sum = 0.0;
        let mut f_score_sum = 0.0;
        for &[in_hypothesis, in_reference, matches] in orders {
            if in_hypothesis > 0.0 && in_reference > 0.0 {
                let precision = matches / in_hypothesis;
                let recall = matches / in_reference;
                effective_orders += 1.0;
                precision_sum += precision;
                recall_sum += recall;
                if self.eps_smoothing {
                    f_score_sum += self.f_score(precision, recall);
                }
            }
        }
        if self.eps_smoothing {
            f_score_sum / orders.len() as f64
        } else if effective_orders > 0.0 {
            self.f_score(precision_sum / effective_orders, recall_sum / effective_orders)
        } else {
            0.0
        }
    }
}

impl References for PreparedReferences {
    /// Uses the reference that gives the best score. Of equally good ones, it uses the first.
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let metric = self.metric;
        let mut best = f64::NEG_INFINITY;
        let statistics = &mut [0.0; 2 * PER_ORDER * MAX_CHRF_ORDER][..metric.width()];
        LineBuffer::edit(hypothesis, metric.lowercase, |line| {
            for Reference { characters, words } in &self.references {
                let (of_characters, of_words) = statistics.split_at_mut(PER_ORDER * metric.char_order);
                characters.compare(metric.characters(&line.text), of_characters);
                words.compare(look_up(&self.vocabulary, metric.words(&line.text)), of_words);
                let score = metric.score(statistics);
                if score > best {
                    best = score;
                    for (out, &count) in out.iter_mut().zip(&*statistics) {
                        *out = count as f32;
                    }
                }
            }
        })
    }
}
