//! Tunes a translator's weights on sentences that a program has at hand.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::references::references_by_sentence;
use super::session::{TuningResult, TuningSession};
use super::translate::Translator;
use crate::error::{Error, Place, Result};
use crate::metrics::{self, Metric, Scorer, Tokenizer};
use crate::model::Weights;
use crate::records::Monitor;
use crate::text::{Mode, Modes};
use crate::tune::{Learner, LoopSettings, TuningState};

/// With more weights than this, MIRA does better than MERT on test text.
const FEW_WEIGHTS: usize = 20;

/// How to tune. What is left as `None` comes from the model's [`TuningDefaults`].
#[derive(Clone, Debug)]
pub struct TuningOptions {
    /// The optimizer, with its settings.
    pub optimizer: Option<Learner>,
    /// The name of the metric.
    pub metric: Option<String>,
    /// A program's own metric, which is used in place of the named one.
    pub own_metric: Option<Arc<dyn Metric>>,
    /// The length of each sentence's k-best list.
    pub k_best: Option<usize>,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// The features or single weights to leave as they are.
    pub freeze: Vec<String>,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for TuningOptions {
    fn default() -> Self {
        Self {
            optimizer: None,
            metric: None,
            own_metric: None,
            k_best: None,
            max_iterations: 25,
            freeze: Vec::new(),
            seed: 1,
        }
    }
}

/// The choices that suit a model, for a user who makes none.
#[derive(Clone, Copy, Debug)]
pub struct TuningDefaults {
    /// The name of the optimizer: `mert`, or `mira` for many weights.
    pub optimizer: &'static str,
    /// The name of the metric: `bleu`, or `cer` if both sides are in `characters` mode.
    pub metric: &'static str,
    /// How the metric splits text, if not in its usual way.
    pub tokenizer: Option<Tokenizer>,
    /// The length of each sentence's k-best list: 100, or 20 for spelling.
    pub k_best: usize,
}

impl TuningDefaults {
    /// The defaults for a model with these text modes and weights.
    pub fn new(modes: Modes, weights: &Weights) -> Self {
        let has_many_weights = weights.values.len() > FEW_WEIGHTS || weights.has_sparse_features();
        Self {
            optimizer: if has_many_weights { "mira" } else { "mert" },
            metric: if modes.is_spelling() { "cer" } else { "bleu" },
            // Tokenised text is taken as it is, and a script without spaces by characters.
            tokenizer: match modes.target {
                Mode::Tokenized => Some(Tokenizer::None),
                Mode::Characters if !modes.is_spelling() => Some(Tokenizer::Char),
                _ => None,
            },
            k_best: if modes.is_spelling() { 20 } else { 100 },
        }
    }
}

/// A translator, a dev set and the options for tuning on it, all checked.
///
/// Tuning starts from the translator's weights, and scores the translations with the best model score.
#[derive(Clone)]
pub struct Tuner {
    translator: Translator,
    start: Weights,
    sentences: Vec<String>,
    /// The references of each sentence.
    references: Vec<Vec<String>>,
    metric: Arc<dyn Metric>,
    optimizer: Learner,
    settings: LoopSettings,
}

impl Tuner {
    /// Prepares to tune on `sentences`. As in sacreBLEU, `references` has one list of lines for each reference set.
    pub fn new(
        translator: &Translator,
        sentences: &[String],
        references: &[impl AsRef<[String]>],
        options: &TuningOptions,
    ) -> Result<Self> {
        let modes = translator.description().text;
        let defaults = TuningDefaults::new(modes, translator.weights());
        let optimizer = match &options.optimizer {
            Some(optimizer) => optimizer.clone(),
            None => Learner::named(defaults.optimizer)?,
        };
        optimizer.validate().map_err(Error::Refused)?;
        let settings = metrics::Options { tokenize: defaults.tokenizer, ..metrics::Options::default() };
        let name = options.metric.as_deref().unwrap_or(defaults.metric);
        let metric = match &options.own_metric {
            Some(metric) => metric.clone(),
            None => metrics::by_name(name, &settings).map_err(Error::Refused)?,
        };
        let k_best = options.k_best.unwrap_or(defaults.k_best);
        Translator::check_k_best(k_best)?;
        let mut start = translator.weights().clone();
        for name in &options.freeze {
            start.freeze(name, &Place::named("freeze"))?;
        }

        if sentences.is_empty() {
            return Err(Error::Refused("the dev set has no sentences".into()));
        }
        translator.read_all(sentences)?;
        let mut references = references_by_sentence(references, "the dev set", sentences.len())?;
        if modes.target != Mode::Tokenized {
            // Our translations have composed accents, and a metric compares characters.
            for reference in references.iter_mut().flatten() {
                *reference = reference.nfc().collect();
            }
        }
        if let Err(cause) = metric.validate(&references) {
            return Err(Error::Refused(cause));
        }
        metric.check_scale(&references)?;
        Ok(Self {
            translator: translator.clone(),
            start,
            sentences: sentences.to_vec(),
            references,
            metric,
            optimizer,
            settings: LoopSettings { k_best, max_iterations: options.max_iterations, seed: options.seed },
        })
    }

    /// Runs the tuning loop to its end.
    pub fn tune(&self, monitor: &Monitor) -> Result<TuningResult> {
        self.start()?.finish(monitor)
    }

    /// Starts a tuning loop that the caller takes through its steps one by one.
    pub fn start(&self) -> Result<TuningSession> {
        let scorer = Scorer::new(self.metric.clone(), &self.references);
        let learner = self.optimizer.clone();
        Ok(TuningSession {
            state: TuningState::new(
                &scorer,
                self.sentences.len(),
                learner,
                self.settings,
                self.start.clone(),
            )?,
            translator: self.translator.clone(),
            sentences: self.sentences.clone(),
            references: self.references.clone(),
        })
    }
}
