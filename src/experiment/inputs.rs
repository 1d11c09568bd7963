//! The text of an experiment: its corpus, and dev and test sets that are given or held out.

use std::sync::Arc;

use super::{Config, Dataset, SetFiles};
use crate::error::Result;
use crate::metrics::Metric;
use crate::records::{Event, Observer, stage};
use crate::search::check_length;
use crate::text::{Mode, Side, mode_mismatch};
use crate::train::TrainingText;

pub(super) struct Inputs {
    /// What to train on, if the model is to be trained.
    pub corpus: Option<TrainingText>,
    pub dev: Dataset,
    pub test: Option<Dataset>,
}

impl Config {
    /// Whether a test set is given or will be held out.
    pub(super) fn has_test(&self) -> bool {
        self.test.is_some() || self.model.train.as_ref().is_some_and(|settings| settings.hold_out != Some(0))
    }
}

impl Inputs {
    pub fn read(config: &Config, metric: &Arc<dyn Metric>, observer: &dyn Observer) -> Result<Self> {
        let modes = config.text.unwrap_or_default();
        let read = |name, files: &Option<SetFiles>| {
            files.as_ref().map(|files| Dataset::read(files, &config.place_of(name), metric)).transpose()
        };
        let mut sets = [("dev", read("dev", &config.dev)?), ("test", read("test", &config.test)?)];
        let mut corpus = None;
        if let Some(settings) = &config.model.train {
            let corpus =
                corpus.insert(stage(observer, "read corpus", None, || TrainingText::read(settings, modes))?);
            let size = settings.hold_out.unwrap_or_else(|| corpus.default_hold_out());
            for (_, set) in sets.iter_mut().filter(|(_, set)| set.is_none() && size > 0) {
                let pairs = corpus.hold_out(size, settings.hold_out_seed.unwrap_or(config.seed))?;
                *set = Some(Dataset::of_pairs(pairs, metric));
            }
        }

        let notify = |notice: String| observer.notify(&Event::Notice(&notice));
        for (name, set) in sets.iter_mut().filter_map(|(name, set)| Some((name, set.as_mut()?))) {
            for (line, number) in set.source.iter().zip(1..) {
                let refuse =
                    |cause| config.place_of(name).error(format!("line {number} of the source has {cause}"));
                check_length(&modes.split(Side::Source, line)).map_err(refuse)?;
            }
            let seen = corpus.as_ref().map_or(0, |corpus| corpus.overlap(&set.source));
            if seen > 0 {
                notify(format!(
                    "{seen} of {} {name} sources also stand in the training text",
                    set.source.len()
                ));
            }
            if set.has_files {
                mode_mismatch(&format!("{name} source"), &set.source, modes.source).map(notify);
            }
            let composed = if modes.target == Mode::Tokenized { 0 } else { set.compose_accents(metric) };
            if composed > 0 {
                notify(format!(
                    "{composed} {name} references are not in Unicode form NFC, and are scored as if they were"
                ));
            }
        }

        let [(_, dev), (_, test)] = sets;
        let place = config.place_of("dev");
        let dev =
            dev.ok_or_else(|| place.error("a dev set is needed: `dev: {source: FILE, references: [FILE]}`"))?;
        metric.objection(&dev.references).map_or(Ok(()), |objection| Err(place.error(objection)))?;
        Ok(Self { corpus, dev, test })
    }
}
