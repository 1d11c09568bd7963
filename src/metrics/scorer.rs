use std::sync::Arc;

use rayon::prelude::*;

use super::references::is_blank;
use super::{Metric, References, signature};

/// A metric with the prepared references of a whole set. Clones share them, so cloning is cheap.
#[derive(Clone)]
pub struct Scorer {
    metric: Arc<dyn Metric>,
    references: Arc<[Box<dyn References>]>,
    texts: Arc<[Vec<String>]>,
    signature: Arc<str>,
}

/// The statistics of one translation of a set, a row for each sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    width: usize,
    values: Vec<f32>,
}

impl Scorer {
    /// Prepares `references[sentence][i]`.
    pub fn new(metric: Arc<dyn Metric>, references: &[Vec<String>]) -> Self {
        Self {
            signature: signature_for(&*metric, references).into(),
            references: references.par_iter().map(|lines| prepare(&*metric, lines)).collect(),
            texts: references.into(),
            metric,
        }
    }

    /// The metric.
    pub fn metric(&self) -> &dyn Metric {
        &*self.metric
    }

    /// The references of a sentence that are not blank.
    pub fn references(&self, sentence: usize) -> impl Iterator<Item = &str> {
        self.texts[sentence].iter().map(String::as_str).filter(|line| !is_blank(line))
    }

    /// Overwrites `out` with the statistics of one translation of one sentence.
    #[inline]
    pub fn statistics(&self, sentence: usize, hypothesis: &str, out: &mut [f32]) {
        self.references[sentence].statistics(hypothesis, out);
    }

    /// The score of one translation of one sentence.
    pub fn sentence_score(&self, sentence: usize, hypothesis: &str) -> f64 {
        let row = Statistics::gather(self.metric(), 1, |_, out| self.statistics(sentence, hypothesis, out));
        self.metric.sentence_score(&row.sum())
    }

    /// The statistics of a translation of each sentence.
    pub fn corpus_statistics(&self, hypotheses: &[String]) -> Statistics {
        Statistics::gather(self.metric(), hypotheses.len(), |i, out| self.statistics(i, &hypotheses[i], out))
    }

    /// The score of a translation of each sentence.
    pub fn corpus_score(&self, hypotheses: &[String]) -> f64 {
        self.metric.score(&self.corpus_statistics(hypotheses).sum())
    }

    /// Everything that can change the score.
    pub fn signature(&self) -> String {
        self.signature.to_string()
    }
}

fn prepare(metric: &dyn Metric, references: &[String]) -> Box<dyn References> {
    metric.prepare(&references.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The metric's signature for `references[sentence][i]`, whose number may vary.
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
    /// Measures one translation of a set. Unlike a [`Scorer`], this keeps no prepared references.
    pub fn measure(metric: &dyn Metric, hypotheses: &[String], references: &[Vec<String>]) -> Self {
        Self::gather(metric, hypotheses.len(), |i, out| {
            prepare(metric, &references[i]).statistics(&hypotheses[i], out)
        })
    }

    fn gather(metric: &dyn Metric, sentences: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let width = metric.width();
        let mut values = vec![0.0; width * sentences];
        values.par_chunks_mut(width).enumerate().for_each(|(sentence, out)| fill(sentence, out));
        Self { width, values }
    }

    /// The rows, by sentence.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// One sentence's row.
    #[inline]
    pub fn row(&self, sentence: usize) -> &[f32] {
        &self.values[sentence * self.width..][..self.width]
    }

    /// The sum of the rows.
    pub fn sum(&self) -> Vec<f64> {
        let mut sum = vec![0.0; self.width];
        self.rows()
            .for_each(|row| sum.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value)));
        sum
    }
}
