//! Tuning on the training text (Simianer, Riezler and Dyer 2012).
//!
//! A model translates its own training sentences with long phrases and n-grams that only they supplied, and
//! weights tuned on that trust long phrases far too much. So the dev set is cut into folds, and each is
//! translated by a model that was trained without it.

use std::ops::Range;
use std::path::Path;

use super::{Config, Dataset, Inputs};
use crate::error::Result;
use crate::records::{Event, Observer};
use crate::search::System;
use crate::train::{TrainingText, train};
use crate::tune::Decoding;

const DEFAULT_FOLDS: usize = 4;
const MOST_FOLDS: usize = 100;

/// The dev lines of each fold. There are none unless the user asks, or most of the dev set is trained on.
pub(super) fn plan(config: &Config, Inputs { corpus, dev, .. }: &Inputs) -> Result<Vec<Range<usize>>> {
    let (place, size) = (config.place_of("folds"), dev.source.len());
    // In spelling, words recur by nature.
    let is_seen = |corpus: &TrainingText| {
        !config.text.unwrap_or_default().is_spelling() && 2 * corpus.overlap(&dev.source) > size
    };
    let default = if size > 1 && corpus.as_ref().is_some_and(is_seen) { DEFAULT_FOLDS.min(size) } else { 0 };
    let count = config.tuning.folds.unwrap_or(default);
    if count == 0 {
        return Ok(Vec::new());
    }
    let corpus = corpus
        .as_ref()
        .ok_or_else(|| place.error("`folds` needs a model that is trained here: `model.train`"))?;
    if !(2..=MOST_FOLDS.min(size)).contains(&count) {
        return Err(place
            .error(format!("`folds` must be 0, or from 2 to {MOST_FOLDS} and at most the dev set's size")));
    } else if config.mbr.is_some() {
        return Err(place.error("`mbr` cannot be tuned on the training text; use a dev set apart from it"));
    }
    let folds: Vec<_> = (0..count).map(|fold| fold * size / count..(fold + 1) * size / count).collect();
    let advice = "a fold of the dev set holds all the training text; give a dev set apart from it, or set `tuning.folds: 0`";
    let is_left = |lines: &Range<usize>| !without(corpus, dev, lines).is_empty();
    if folds.iter().all(is_left) { Ok(folds) } else { Err(place.error(advice)) }
}

fn without(corpus: &TrainingText, dev: &Dataset, lines: &Range<usize>) -> TrainingText {
    corpus.without(&dev.source[lines.clone()], &dev.references[lines.clone()].concat())
}

/// A model for each fold.
#[derive(Default)]
pub(super) struct Folds(Vec<(Range<usize>, std::sync::Arc<System>)>);

impl Folds {
    /// Trains them in folders of `model_dir`.
    pub fn train(
        config: &Config,
        (corpus, dev): (&TrainingText, &Dataset),
        folds: Vec<Range<usize>>,
        model_dir: &Path,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut settings = config.model.train.clone().unwrap_or_default();
        settings.export_moses = None;
        let train_fold = |(lines, number): (Range<usize>, usize)| {
            let notice =
                format!("fold {number}: training without the dev lines {} to {}", lines.start + 1, lines.end);
            observer.notify(&Event::Notice(&notice));
            let model = train(
                without(corpus, dev, &lines),
                &settings,
                &model_dir.join(format!("fold-{number}")),
                observer,
            )?;
            Ok((lines, System::load(config.adapt(model))?))
        };
        folds.into_iter().zip(1..).map(train_fold).collect::<Result<_>>().map(Self)
    }

    /// The searches that translate the dev set: one for each fold, or else `whole`.
    pub fn searches<'a>(&'a self, whole: Decoding<'a>) -> Vec<Decoding<'a>> {
        let of_fold = |(lines, system): &'a (Range<usize>, std::sync::Arc<System>)| Decoding {
            system,
            sentences: &whole.sentences[lines.clone()],
            ..whole
        };
        if self.0.is_empty() { vec![whole] } else { self.0.iter().map(of_fold).collect() }
    }
}
