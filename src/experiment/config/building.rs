//! Builds and checks the objects that a configuration describes.

use std::sync::Arc;

use super::schema::Config;
use super::sections::{MODEL_START, NOISY_CHANNEL_START};
use crate::error::Result;
use crate::io::{check_not_pipe, yaml};
use crate::metrics::{self, Metric};
use crate::model::{Description, FeatureSpec, NamedWeights, Weights};
use crate::search::{DEFAULT_BEAM, MAX_BEAM, MAX_K_BEST};
use crate::text::{Mode, Modes};
use crate::translator::TuningDefaults;
use crate::tune::{Learner, optimizers};
use crate::{features, train};

impl Config {
    /// The model, with this experiment's features and limits. A model that is to be trained has no files yet.
    pub fn description(&self) -> Result<Description> {
        self.check_range("beam", self.beam(), MAX_BEAM)?;
        self.check_range("k_best", self.k_best(), MAX_K_BEST)?;
        self.check_no_pipe_is_reread(false)?;
        let model = match (&self.model.moses, &self.model.path, &self.model.train) {
            (Some(path), None, None) | (None, Some(path), None) => Description::read(path)?,
            (None, None, Some(settings)) => {
                let modes = self.text.unwrap_or(Modes::both(Mode::Raw));
                settings.check(modes, |key| self.place_of(key))?;
                train::outline(settings, modes)
            }
            _ => {
                let cause = "`model` needs exactly one of `moses`, `path` and `train`";
                return Err(self.place_of("model").error(cause));
            }
        };
        if let Some(asked) = self.text
            && asked != model.text
        {
            let cause = format!(
                "the model takes `{}` text, not `{asked}`; a text mode is chosen in training",
                model.text
            );
            return Err(self.place_of("text").error(cause));
        }
        let mut model = self.adapt(model);
        // A run hashes the model's tables before it loads them.
        model.paths_mut().try_for_each(|path| check_not_pipe(path))?;
        self.check_scorers(&model)?;
        Ok(model)
    }

    /// Refuses a scorer that lacks its code, or that some stage of the experiment would ignore.
    fn check_scorers(&self, model: &Description) -> Result<()> {
        model.features.iter().try_for_each(FeatureSpec::check_has_code)?;
        let has_scorer = model.features.iter().any(|spec| spec.rescorer.is_some());
        for (section, is_used) in [("mbr", self.mbr.is_some()), ("cluster", self.cluster.is_some())] {
            if has_scorer && is_used {
                return Err(self.place_of(section).error(format!("`{section}` cannot go with a scorer")));
            }
        }
        Ok(())
    }

    /// Extends `hash` by the versions of the program's own code that a run with this model uses.
    pub(crate) fn hash_own_code(&self, hash: u64, model: &Description) -> u64 {
        let mbr_metric = self.mbr.as_ref().and_then(|mbr| mbr.metric.as_deref());
        let scorers = model.features.iter().filter_map(|spec| Some(spec.rescorer.as_ref()?.name.as_str()));
        let names = [self.optimizer_name(), self.metric_name()].into_iter().chain(mbr_metric).chain(scorers);
        self.own_code.extend_hash(hash, names)
    }

    fn check_range(&self, key: &str, value: usize, max: usize) -> Result<()> {
        if !(1..=max).contains(&value) {
            return Err(self.place_of(key).error(format!("`{key}` must be from 1 to {max}")));
        }
        Ok(())
    }

    /// Adds this experiment's features and limits to a model.
    pub(crate) fn adapt(&self, mut model: Description) -> Description {
        for feature in &self.features {
            // A model that was tuned with a scorer names it already.
            let is_same_scorer =
                |other: &FeatureSpec| other.kind == FeatureSpec::SCORER && other.name == feature.name;
            if feature.kind != FeatureSpec::SCORER || !model.features.iter().any(is_same_scorer) {
                model.features.push(feature.clone());
            }
        }
        self.own_code.attach_scorers(&mut model.features);
        model.set_limits(self.search.distortion_limit, self.search.table_limit);
        model
    }

    /// The weights that tuning starts from.
    pub fn weights(&self, description: &Description) -> Result<Weights> {
        let mut weights = features::weights(description)?;
        let start = &self.tuning.start;
        match start.to_str() {
            Some(MODEL_START) => {}
            Some(NOISY_CHANNEL_START) => weights = features::noisy_channel(description, &weights)?,
            _ if start.exists() => weights.assign(&NamedWeights::read(start)?)?,
            _ => {
                let file = start.display();
                let cause = format!(
                    "`start` is `{MODEL_START}`, `{NOISY_CHANNEL_START}` or a weights file, and there is no {file}"
                );
                return Err(self.place_of("start").error(cause));
            }
        }
        weights.assign(&NamedWeights::from_mapping(&self.weights, &self.document)?)?;
        for name in &self.tuning.freeze {
            weights.freeze(name, &self.place_of("freeze"))?;
        }
        Ok(weights)
    }

    /// The same experiment, in which the defaults that depend on the model are spelled out.
    pub(crate) fn resolved(&self) -> Result<Self> {
        let model = self.description()?;
        let weights = features::weights(&model)?;
        let mut config = self.clone();
        config.tuning.optimizer.get_or_insert(TuningDefaults::new(model.text, &weights).optimizer.into());
        config.search.beam = self.search.beam.or(model.beam).or(Some(DEFAULT_BEAM));
        config.text = Some(model.text);
        Ok(config)
    }

    /// The metric to tune for.
    pub(crate) fn metric(&self) -> Result<Arc<dyn Metric>> {
        metrics::by_name_among(&self.own_code.metrics(), self.metric_name(), &self.metric_options())
            .map_err(|cause| self.place_of("metric").error(cause))
    }

    /// The optimizer, with its settings.
    pub fn optimizer(&self) -> Result<Learner> {
        let place = self.place_of(if self.tuning.settings.is_empty() { "optimizer" } else { "settings" });
        let settings = yaml::mapping(&self.tuning.settings);
        let own = self.own_code.optimizer(self.optimizer_name());
        match own.map_err(|cause| self.place_of("optimizer").error(cause))? {
            Some(learner) if self.tuning.settings.is_empty() => Ok(learner.clone()),
            Some(learner) => learner.with_shared_settings(settings, &place),
            None => optimizers::by_name(self.optimizer_name(), settings, &place),
        }
    }
}
