//! Reads and checks the training corpus, and the dev and test sets that are given or held out from it.

use std::sync::Arc;

use super::dataset::Dataset;
use crate::error::Result;
use crate::experiment::config::{Config, SetFiles};
use crate::metrics::Metric;
use crate::records::{Event, Observer, stage};
use crate::search::check_length;
use crate::text::{Mode, Side, Tokenizer, mode_mismatch};
use crate::train::{HoldOut, TrainingText};

/// All the text of an experiment.
pub struct Inputs {
    /// The text to train on, if the model is to be trained.
    pub corpus: Option<TrainingText>,
    pub dev: Dataset,
    pub test: Option<Dataset>,
}

impl Inputs {
    pub fn read(config: &Config, metric: &Arc<dyn Metric>, observer: &dyn Observer) -> Result<Self> {
        let reader = SetReader { config, metric, observer };
        let mut dev = reader.read("dev", config.dev.as_ref())?;
        let mut test = reader.read("test", config.test.as_ref())?;

        let mut corpus = None;
        if let Some(settings) = &config.model.train {
            let modes = config.text.unwrap_or_default();
            let mut text = stage(observer, "read corpus", None, || TrainingText::read(settings, modes))?;
            if settings.hold_out != Some(0) && (dev.is_none() || test.is_none()) {
                let seed = settings.hold_out_seed.unwrap_or(config.seed);
                let request =
                    HoldOut { dev: dev.is_none(), test: test.is_none(), size: settings.hold_out, seed };
                let held_out = text.hold_out(request)?;
                dev = dev.or(held_out.dev.map(|set| Dataset::without_files(set, metric)));
                test = test.or(held_out.test.map(|set| Dataset::without_files(set, metric)));
            }
            corpus = Some(text);
        }

        if let Some(dev) = &mut dev {
            reader.prepare("dev", dev, corpus.as_ref())?;
        }
        if let Some(test) = &mut test {
            reader.prepare("test", test, corpus.as_ref())?;
        }

        let place = config.place_of("dev");
        let Some(dev) = dev else {
            return Err(place.error("a dev set is needed: `dev: {source: FILE, references: [FILE]}`"));
        };
        if let Err(cause) = metric.validate(&dev.references) {
            return Err(place.error(cause));
        }
        Ok(Self { corpus, dev, test })
    }
}

/// Reads and checks the sets of one experiment. A set's `name` is its key, `dev` or `test`.
struct SetReader<'a> {
    config: &'a Config,
    metric: &'a Arc<dyn Metric>,
    observer: &'a dyn Observer,
}

impl SetReader<'_> {
    fn read(&self, name: &str, files: Option<&SetFiles>) -> Result<Option<Dataset>> {
        let Some(files) = files else { return Ok(None) };
        let of_training = match &self.config.model.train {
            Some(settings) => [&settings.columns[..], &settings.languages].concat(),
            None => Vec::new(),
        };
        Ok(Some(Dataset::read(files, &of_training, &self.config.place_of(name), self.metric)?))
    }

    /// Refuses overlong lines, normalises the references, and warns of what would distort the set's score.
    fn prepare(&self, name: &str, set: &mut Dataset, corpus: Option<&TrainingText>) -> Result<()> {
        let modes = self.config.text.unwrap_or_default();
        for (number, line) in (1..).zip(&set.source) {
            if let Err(cause) =
                check_length(crate::io::tokens(&Tokenizer::plain(modes).split(Side::Source, line)).count())
            {
                let place = self.config.place_of(name);
                return Err(place.error(format!("line {number} of the source has {cause}")));
            }
        }
        for note in &set.notes {
            self.warn(note);
        }
        self.warn_of_blank_lines(name, set);
        let seen = corpus.map_or(0, |corpus| corpus.overlap(&set.source));
        if seen > 0 {
            let size = set.source.len();
            self.warn(&format!("{seen} of {size} {name} sources also stand in the training text"));
        }
        if set.has_files
            && let Some(warning) =
                mode_mismatch(&format!("{name} source"), &set.source, modes.source, corpus.is_none())
        {
            self.warn(&warning);
        }
        let composed = if modes.target == Mode::Tokenized { 0 } else { set.compose_accents(self.metric) };
        if composed > 0 {
            self.warn(&format!(
                "{composed} {name} references are not in Unicode form NFC, and are scored as if they were"
            ));
        }
        Ok(())
    }

    fn warn_of_blank_lines(&self, name: &str, set: &Dataset) {
        let is_blank = |line: &String| line.trim().is_empty();
        let size = set.source.len();
        let blank = Vec::from_iter((0..size).filter(|&index| is_blank(&set.source[index])));
        if let Some(first) = blank.first() {
            self.warn(&format!(
                "{} of {size} {name} sources are blank and get an empty translation; the first is number {}",
                blank.len(),
                first + 1
            ));
        }
        let lacks_reference =
            |&index: &usize| !is_blank(&set.source[index]) && set.references[index].iter().all(is_blank);
        let unreferenced = Vec::from_iter((0..size).filter(lacks_reference));
        if let Some(first) = unreferenced.first() {
            self.warn(&format!(
                "{} of {size} {name} sources have only a blank reference, so all of their translation counts as \
                 wrong; the first is number {}",
                unreferenced.len(),
                first + 1
            ));
        }
    }

    fn warn(&self, warning: &str) {
        self.observer.notify(&Event::Notice(warning));
    }
}
