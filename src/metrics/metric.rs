//! The trait that every metric implements.

use std::fmt;

use super::signature::signature;
use crate::error::Result;

/// A metric is a few statistics that add up over sentences, and a way to score their sum.
pub trait Metric: Send + Sync {
    /// The metric's name as papers print it.
    fn name(&self) -> String;

    /// Every setting that can change the score, written as `key:value|key:value`.
    fn settings(&self) -> String;

    /// The number of references, the settings and beamtune's version, laid out like sacreBLEU's signature.
    fn signature(&self, references: usize) -> String {
        signature(references, &self.settings())
    }

    /// The number of statistics that each sentence has.
    fn width(&self) -> usize;

    /// Does the work that depends only on one sentence's references. Blank references are ignored.
    fn prepare(&self, references: &[&str]) -> Box<dyn References>;

    /// Prepares to score each of `texts` with any other one as its reference, which minimum Bayes risk
    /// decoding needs.
    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> PairScorer<'a> {
        let references: Vec<_> = texts.iter().map(|text| self.prepare(&[text])).collect();
        let mut statistics = vec![0.0_f32; self.width()];
        let mut widened = vec![0.0_f64; self.width()];
        Box::new(move |hypothesis, reference| {
            references[reference].statistics(texts[hypothesis], &mut statistics);
            for (wide, &value) in widened.iter_mut().zip(&statistics) {
                *wide = value.into();
            }
            self.sentence_score(&widened)
        })
    }

    /// Scores a corpus from the sum of its sentences' statistics.
    ///
    /// A perfect translation scores 100. Under an error rate it scores 0, and a bad one may exceed 100.
    fn score(&self, sum: &[f64]) -> f64;

    /// Scores one sentence from its statistics.
    fn sentence_score(&self, statistics: &[f64]) -> f64 {
        self.score(statistics)
    }

    /// Scores one sentence, with smoothing that makes the score rank the sentence's candidates well.
    fn tuning_score(&self, statistics: &[f64]) -> f64 {
        self.sentence_score(statistics)
    }

    /// The [tuning score](Self::tuning_score) without any correction for length. For BLEU it is plain BLEU+1.
    fn uncorrected_tuning_score(&self, statistics: &[f64]) -> f64 {
        self.tuning_score(statistics)
    }

    /// Returns 1 if a higher score is better, and -1 if a lower score is better.
    fn sign(&self) -> f64 {
        1.0
    }

    /// Describes the parts of a corpus score in one line, if the metric has parts worth showing.
    fn details(&self, _sum: &[f64]) -> Option<String> {
        None
    }

    /// Checks that this metric can score a set with these `references[sentence][i]`. The error says why not.
    fn validate(&self, _references: &[Vec<String>]) -> std::result::Result<(), String> {
        Ok(())
    }

    /// The batch interface of a metric that wants many translations at once, or that can fail.
    fn batching(&self) -> Option<&dyn Batching> {
        None
    }

    /// Fails if a score could not be computed since the last call. Call it before any score is shown or stored.
    fn take_failure(&self) -> Result<()> {
        self.batching().map_or(Ok(()), Batching::take_failure)
    }

    /// Refuses a metric whose scores on these `references[sentence][i]` are too small to be tuned for.
    fn check_scale(&self, references: &[Vec<String>]) -> Result<()> {
        self.batching().map_or(Ok(()), |batching| batching.check_scale(references))
    }
}

impl fmt::Debug for dyn Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name())
    }
}

/// What a [`Metric`] offers if it wants many translations at once, or can fail.
pub trait Batching {
    /// Scores translations ahead, so that their statistics are ready when they are asked for one by one.
    fn prefetch(&self, requests: Vec<ScoreRequest>);

    /// See [`Metric::take_failure`].
    fn take_failure(&self) -> Result<()>;

    /// See [`Metric::check_scale`].
    fn check_scale(&self, references: &[Vec<String>]) -> Result<()>;
}

/// A translation to be scored.
#[derive(Clone, Debug)]
pub struct ScoreRequest<'a> {
    /// The translation.
    pub hypothesis: &'a str,
    /// The references of its sentence.
    pub references: Vec<&'a str>,
}

impl<'a> ScoreRequest<'a> {
    pub(super) fn new(hypothesis: &'a str, references: &'a [String]) -> Self {
        Self { hypothesis, references: references.iter().map(String::as_str).collect() }
    }
}

/// One sentence's references, as a [`Metric`] has prepared them.
pub trait References: Send + Sync {
    /// Writes the statistics of `hypothesis` into `out`, whose length is the metric's
    /// [`width`](Metric::width).
    fn statistics(&self, hypothesis: &str, out: &mut [f32]);
}

/// Takes the index of a hypothesis and the index of a reference, and returns the sentence score.
pub type PairScorer<'a> = Box<dyn FnMut(usize, usize) -> f64 + 'a>;
