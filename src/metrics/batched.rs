//! Makes a [`Metric`] of a program's own function, which scores many translations in one call and may fail.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use indexmap::IndexMap;
use xxhash_rust::xxh3::Xxh3;

use super::metric::{Batching, Metric, PairScorer, References, ScoreRequest};
use super::references::non_blank;
use crate::error::{Error, Result};

/// The most translations in one call of the function.
const BATCH_SIZE: usize = 4096;
/// The function's scale is judged on the references of this many sentences.
const SCALE_SAMPLE: usize = 10;
/// Scores that all stay below this are shares, and not points.
const LARGEST_SHARE: f64 = 1.5;

type ScoreFunction = dyn Fn(&[ScoreRequest]) -> Result<Vec<f64>> + Send + Sync;

/// A metric whose corpus score is the mean of the sentence scores that a function gives.
///
/// The function is asked about each translation of a sentence only once.
///
/// ```
/// use std::sync::Arc;
/// use beamtune::metrics::{BatchedMetric, ScoreRequest, Scorer};
///
/// let length_gap = |request: &ScoreRequest| request.hypothesis.len().abs_diff(request.references[0].len()) as f64;
/// let metric = BatchedMetric::new("length-gap", false, move |batch| Ok(batch.iter().map(length_gap).collect()));
/// let scorer = Scorer::new(Arc::new(metric), &[vec!["a dog".to_owned()]]);
/// assert_eq!(scorer.corpus_score(&["a puppy".to_owned()]), 2.0);
/// ```
#[derive(Clone)]
pub struct BatchedMetric {
    shared: Arc<Shared>,
}

struct Shared {
    name: String,
    higher_is_better: bool,
    function: Box<ScoreFunction>,
    /// The scores so far, by the hash of their request.
    scores: Mutex<HashMap<u128, f32>>,
    failure: Mutex<Option<Error>>,
}

struct PreparedReferences {
    metric: BatchedMetric,
    references: Vec<String>,
}

impl BatchedMetric {
    /// `function` returns one score for each request. Tuning expects points from about 0 to 100, as BLEU has.
    pub fn new(
        name: &str,
        higher_is_better: bool,
        function: impl Fn(&[ScoreRequest]) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        let shared = Shared {
            name: name.into(),
            higher_is_better,
            function: Box::new(function),
            scores: Mutex::default(),
            failure: Mutex::default(),
        };
        Self { shared: Arc::new(shared) }
    }

    /// Calls the function with the requests in batches, and checks what it returns.
    fn call(&self, requests: &[ScoreRequest]) -> Result<Vec<f64>> {
        let name = &self.shared.name;
        let mut scores = Vec::with_capacity(requests.len());
        for batch in requests.chunks(BATCH_SIZE) {
            let answers = (self.shared.function)(batch)?;
            if answers.len() != batch.len() {
                let counts = format!("{} scores for {} translations", answers.len(), batch.len());
                return Err(Error::Refused(format!("the metric `{name}` gave {counts}")));
            }
            if let Some(bad) = answers.iter().position(|&score| !(score as f32).is_finite()) {
                let answer = format!("{} for {:?}", answers[bad], batch[bad].hypothesis);
                return Err(Error::Refused(format!("the metric `{name}` gave {answer}")));
            }
            scores.extend(answers);
        }
        Ok(scores)
    }

    /// Like [`call`](Self::call), but a failure is kept for [`Batching::take_failure`]. Until it is taken, the
    /// function is not called again.
    fn call_or_keep_failure(&self, requests: &[ScoreRequest]) -> Option<Vec<f64>> {
        if lock(&self.shared.failure).is_some() {
            return None;
        }
        match self.call(requests) {
            Ok(scores) => Some(scores),
            Err(error) => {
                lock(&self.shared.failure).get_or_insert(error);
                None
            }
        }
    }

    fn known_score(&self, request: &ScoreRequest) -> Option<f32> {
        lock(&self.shared.scores).get(&hash(request)).copied()
    }
}

impl Batching for BatchedMetric {
    fn prefetch(&self, requests: Vec<ScoreRequest>) {
        let mut missing = IndexMap::new();
        for mut request in requests {
            request.references = non_blank(&request.references).collect();
            if self.known_score(&request).is_none() {
                missing.insert(hash(&request), request);
            }
        }
        let (hashes, requests): (Vec<u128>, Vec<ScoreRequest>) = missing.into_iter().unzip();
        let scores = self.call_or_keep_failure(&requests).unwrap_or_default();
        lock(&self.shared.scores)
            .extend(hashes.into_iter().zip(scores.into_iter().map(|score| score as f32)));
    }

    fn take_failure(&self) -> Result<()> {
        mem::take(&mut *lock(&self.shared.failure)).map_or(Ok(()), Err)
    }

    /// Scores some references against themselves and against each other, which shows the metric's range.
    fn check_scale(&self, references: &[Vec<String>]) -> Result<()> {
        let sample: Vec<&str> =
            references.iter().flatten().map(String::as_str).filter(|line| !line.trim().is_empty()).collect();
        let scores = self.call(&all_pairs(&sample[..sample.len().min(SCALE_SAMPLE)]))?;
        let largest = scores.iter().fold(0.0, |largest: f64, score| largest.max(score.abs()));
        // Lower scores may count something, such as errors, and a count can be small in a sample.
        let is_count = !self.shared.higher_is_better && scores.iter().all(|score| score.fract() == 0.0);
        if largest > 0.0 && largest < LARGEST_SHARE && !is_count {
            let name = &self.shared.name;
            return Err(Error::Refused(format!(
                "the metric `{name}` scores up to {largest:.2}, but tuning counts in points from 0 to 100, \
                 as BLEU does; multiply its scores by 100"
            )));
        }
        Ok(())
    }
}

impl Metric for BatchedMetric {
    fn name(&self) -> String {
        self.shared.name.clone()
    }

    fn settings(&self) -> String {
        format!("function:{}", self.shared.name)
    }

    /// The statistics are the sum of the sentence scores and the number of sentences.
    fn width(&self) -> usize {
        2
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let references = non_blank(references).map(String::from).collect();
        Box::new(PreparedReferences { metric: self.clone(), references })
    }

    /// Scores all pairs at once. They are not remembered, since a pair seldom recurs.
    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> PairScorer<'a> {
        let scores = self.call_or_keep_failure(&all_pairs(texts));
        Box::new(move |hypothesis, reference| {
            scores.as_ref().map_or(0.0, |scores| scores[hypothesis * texts.len() + reference])
        })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        let total = sum[0];
        let sentences = sum[1];
        if sentences > 0.0 { total / sentences } else { 0.0 }
    }

    fn sign(&self) -> f64 {
        if self.shared.higher_is_better { 1.0 } else { -1.0 }
    }

    fn batching(&self) -> Option<&dyn Batching> {
        Some(self)
    }
}

impl References for PreparedReferences {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let request = ScoreRequest::new(hypothesis, &self.references);
        let score = self.metric.known_score(&request).or_else(|| {
            self.metric.prefetch(vec![request.clone()]);
            self.metric.known_score(&request)
        });
        out.copy_from_slice(&[score.unwrap_or(0.0), 1.0]);
    }
}

/// Each text as a hypothesis, against each text as its reference.
fn all_pairs<'a>(texts: &[&'a str]) -> Vec<ScoreRequest<'a>> {
    let mut pairs = Vec::with_capacity(texts.len() * texts.len());
    for &hypothesis in texts {
        pairs.extend(texts.iter().map(|&reference| ScoreRequest { hypothesis, references: vec![reference] }));
    }
    pairs
}

fn hash(request: &ScoreRequest) -> u128 {
    let mut hasher = Xxh3::new();
    for text in [&request.hypothesis].into_iter().chain(&request.references) {
        hasher.update(&text.len().to_le_bytes());
        hasher.update(text.as_bytes());
    }
    hasher.digest128()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
