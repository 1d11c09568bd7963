//! Scores translations of a whole set of sentences.

use std::slice::ChunksExact;
use std::sync::Arc;

use rayon::prelude::*;

use super::metric::{Metric, References, ScoreRequest};
use super::references::is_blank;
use super::signature::signature;

/// A metric with the prepared references of a whole set. Clones share them, so cloning is cheap.
#[derive(Clone)]
pub struct Scorer {
    metric: Arc<dyn Metric>,
    references: Arc<[Box<dyn References>]>,
    texts: Arc<[Vec<String>]>,
    signature: Arc<str>,
}

/// The statistics of a translated set, with one row for each sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    width: usize,
    values: Vec<f32>,
}

impl Scorer {
    /// Prepares the references, which are indexed as `references[sentence][i]`.
    pub fn new(metric: Arc<dyn Metric>, references: &[Vec<String>]) -> Self {
        Self {
            signature: signature_for(&*metric, references).into(),
            references: references.par_iter().map(|lines| prepare(&*metric, lines)).collect(),
            texts: references.into(),
            metric,
        }
    }

    /// Returns the metric that this scorer applies.
    pub fn metric(&self) -> &dyn Metric {
        &*self.metric
    }

    /// Returns those references of a sentence that are not blank.
    pub fn references(&self, sentence: usize) -> impl Iterator<Item = &str> {
        self.texts[sentence].iter().map(String::as_str).filter(|line| !is_blank(line))
    }

    /// Writes the statistics of one sentence's translation into `out`.
    #[inline]
    pub fn statistics(&self, sentence: usize, hypothesis: &str, out: &mut [f32]) {
        self.references[sentence].statistics(hypothesis, out);
    }

    /// Lets a [batched](Metric::batching) metric score these translations in one go. Each comes after the
    /// index of its sentence.
    pub fn prefetch<'a>(&'a self, translations: impl Iterator<Item = (usize, &'a str)>) {
        prefetch(self.metric(), translations, &self.texts);
    }

    /// Scores one sentence's translation.
    pub fn sentence_score(&self, sentence: usize, hypothesis: &str) -> f64 {
        let row = Statistics::gather(self.metric(), 1, |_, out| self.statistics(sentence, hypothesis, out));
        self.metric.sentence_score(&row.sum())
    }

    /// Collects the statistics of a translated set, given one hypothesis for each sentence.
    pub fn corpus_statistics(&self, hypotheses: &[String]) -> Statistics {
        self.prefetch(hypotheses.iter().map(String::as_str).enumerate());
        Statistics::gather(self.metric(), hypotheses.len(), |i, out| self.statistics(i, &hypotheses[i], out))
    }

    /// Scores a translated set, given one hypothesis for each sentence.
    pub fn corpus_score(&self, hypotheses: &[String]) -> f64 {
        self.metric.score(&self.corpus_statistics(hypotheses).sum())
    }

    /// Returns the signature, which records every setting that can change the score.
    pub fn signature(&self) -> String {
        self.signature.to_string()
    }
}

fn prefetch<'a>(
    metric: &dyn Metric,
    translations: impl Iterator<Item = (usize, &'a str)>,
    references: &'a [Vec<String>],
) {
    if let Some(batching) = metric.batching() {
        let request = |(sentence, text): (usize, &'a str)| ScoreRequest::new(text, &references[sentence]);
        batching.prefetch(translations.map(request).collect());
    }
}

fn prepare(metric: &dyn Metric, references: &[String]) -> Box<dyn References> {
    metric.prepare(&references.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Returns the metric's signature for a set with these `references[sentence][i]`. If the sentences have
/// different numbers of references, the signature says `nrefs:var`.
pub fn signature_for(metric: &dyn Metric, references: &[Vec<String>]) -> String {
    let mut counts =
        references.iter().map(|lines| lines.iter().filter(|line| !is_blank(line)).count().max(1));
    let first = counts.next().unwrap_or(0);
    if counts.all(|count| count == first) {
        metric.signature(first)
    } else {
        signature("var", &metric.settings())
    }
}

impl Statistics {
    /// Collects the statistics of one translated set. Unlike a [`Scorer`], this keeps no prepared references.
    pub fn measure(metric: &dyn Metric, hypotheses: &[String], references: &[Vec<String>]) -> Self {
        prefetch(metric, hypotheses.iter().map(String::as_str).enumerate(), references);
        Self::gather(metric, hypotheses.len(), |i, out| {
            prepare(metric, &references[i]).statistics(&hypotheses[i], out)
        })
    }

    /// Calls `fill` in parallel with the index and the row of each sentence.
    fn gather(metric: &dyn Metric, sentences: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let width = metric.width();
        let mut values = vec![0.0; width * sentences];
        values.par_chunks_mut(width).enumerate().for_each(|(sentence, out)| fill(sentence, out));
        Self { width, values }
    }

    /// Returns the row of each sentence in turn.
    pub fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// Returns the row of one sentence.
    #[inline]
    pub fn row(&self, sentence: usize) -> &[f32] {
        &self.values[sentence * self.width..][..self.width]
    }

    /// Adds up the rows, which gives the statistics of the whole set.
    pub fn sum(&self) -> Vec<f64> {
        let mut sum = vec![0.0; self.width];
        for row in self.rows() {
            for (total, &value) in sum.iter_mut().zip(row) {
                *total += f64::from(value);
            }
        }
        sum
    }
}
