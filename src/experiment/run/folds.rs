//! Tuning on the training text (Simianer, Riezler and Dyer 2012).
//!
//! A model translates its own training sentences with long phrases and n-grams that only they supplied, and
//! weights tuned on that trust long phrases far too much. So the dev set is cut into folds, and each fold is
//! translated by a model that was trained without it.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::experiment::config::Config;
use crate::experiment::data::{Dataset, Inputs};
use crate::experiment::own_model::ModelFolder;
use crate::records::{Event, Observer};
use crate::search::System;
use crate::train::{TrainingText, train};
use crate::tune::Decoding;

const DEFAULT_FOLDS: usize = 4;
const MAX_FOLDS: usize = 100;

/// A part of the dev set, with a model that was trained without it.
pub struct Fold {
    lines: Range<usize>,
    system: Arc<System>,
}

impl Fold {
    /// The search that translates this fold's part of `dev`.
    pub fn search<'a>(&'a self, dev: &'a Dataset, beam: usize) -> Decoding<'a> {
        Decoding { system: &self.system, sentences: &dev.source[self.lines.clone()], beam }
    }
}

/// The dev lines of each fold. There are no folds unless the user asks, or most of the dev set is trained on.
pub fn cut_folds(config: &Config, inputs: &Inputs) -> Result<Vec<Range<usize>>> {
    let count = config.tuning.folds.unwrap_or(default_count(config, inputs));
    if count == 0 {
        return Ok(Vec::new());
    }
    let place = config.place_of("folds");
    let size = inputs.dev.source.len();
    let Some(corpus) = &inputs.corpus else {
        return Err(place.error("`folds` needs a model that is trained here: `model.train`"));
    };
    if !(2..=MAX_FOLDS.min(size)).contains(&count) {
        let cause = format!("`folds` must be 0, or from 2 to {MAX_FOLDS} and at most the dev set's size");
        return Err(place.error(cause));
    }
    if config.mbr.is_some() {
        return Err(place.error("`mbr` cannot be tuned on the training text; use a dev set apart from it"));
    }
    let folds: Vec<_> = (0..count).map(|fold| fold * size / count..(fold + 1) * size / count).collect();
    if folds.iter().any(|lines| corpus_without(corpus, &inputs.dev, lines).is_empty()) {
        let cause = "a fold of the dev set holds all the training text; give a dev set apart from it, or set `tuning.folds: 0`";
        return Err(place.error(cause));
    }
    Ok(folds)
}

fn default_count(config: &Config, inputs: &Inputs) -> usize {
    let Some(corpus) = &inputs.corpus else { return 0 };
    let size = inputs.dev.source.len();
    // In spelling, words recur by nature, so an overlap is no sign that the dev set was trained on.
    let is_spelling = config.text.unwrap_or_default().is_spelling();
    let is_trained_on = size > 1 && !is_spelling && 2 * corpus.overlap(&inputs.dev.source) > size;
    if is_trained_on { DEFAULT_FOLDS.min(size) } else { 0 }
}

/// Trains a model for each fold, in a folder of its own inside `model_folder`.
pub fn train_folds(
    config: &Config,
    corpus: &TrainingText,
    dev: &Dataset,
    fold_lines: Vec<Range<usize>>,
    model_folder: &ModelFolder,
    observer: &dyn Observer,
) -> Result<Vec<Fold>> {
    let mut settings = config.model.train.clone().unwrap_or_default();
    settings.export_moses = None;
    let mut folds = Vec::new();
    for (number, lines) in (1..).zip(fold_lines) {
        observer.check_cancelled()?;
        let notice =
            format!("fold {number}: training without the dev lines {} to {}", lines.start + 1, lines.end);
        observer.notify(&Event::Notice(&notice));
        let folder = model_folder.subfolder(&format!("fold-{number}"));
        folder.prepare_training(&[])?;
        let model = train(corpus_without(corpus, dev, &lines), &settings, &folder.path, observer)?;
        folds.push(Fold { lines, system: System::load(config.adapt(model))? });
    }
    Ok(folds)
}

fn corpus_without(corpus: &TrainingText, dev: &Dataset, lines: &Range<usize>) -> TrainingText {
    corpus.without(&dev.source[lines.clone()], &dev.references[lines.clone()].concat())
}
