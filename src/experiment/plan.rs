//! What a run needs before it starts.

use std::sync::Arc;

use super::journal::Identity;
use super::mbr::MbrStage;
use super::{Config, Inputs};
use crate::error::Result;
use crate::metrics::Metric;
use crate::model::{Description, FeatureSpec, Model, Weights};
use crate::records::{Observer, stage};
use crate::search::System;
use crate::tune::Learner;

/// All that the user can get wrong, checked before the first long step.
pub(super) struct Plan {
    pub description: Description,
    pub weights: Weights,
    pub metric: Arc<dyn Metric>,
    pub optimizer: Learner,
    pub mbr: Option<MbrStage>,
    pub inputs: Inputs,
    pub identity: Identity,
    pub folds: Vec<std::ops::Range<usize>>,
}

impl Plan {
    /// Takes a [`Config::resolved`].
    pub fn new(config: &Config, observer: &dyn Observer) -> Result<Self> {
        let description = config.description()?;
        let (weights, metric, optimizer) =
            (config.weights(&description)?, config.metric()?, config.optimizer()?);
        let (mbr, inputs) = (MbrStage::new(config)?, Inputs::read(config, &metric, observer)?);
        config.cluster.iter().try_for_each(|cluster| cluster.check(&config.place_of("cluster")))?;
        Ok(Self {
            identity: Identity::new(config, &description, &weights, &inputs),
            description,
            weights,
            metric,
            optimizer,
            mbr,
            folds: super::folds::plan(config, &inputs)?,
            inputs,
        })
    }
}

/// Keeps the model of one run for the next, so that variants and repeats load their tables once.
#[derive(Default)]
pub(super) struct ModelCache(Option<std::sync::Arc<System>>);

impl ModelCache {
    pub fn load(
        &mut self,
        description: Description,
        observer: &dyn Observer,
    ) -> Result<&std::sync::Arc<System>> {
        let model = match self.0.take().filter(|kept| have_same_tables(&kept.description, &description)) {
            Some(kept) => kept.model.clone(),
            None => stage(observer, "load model", None, || Model::load(&description))?.into(),
        };
        Ok(self.0.insert(System::new(description, model)?))
    }
}

fn have_same_tables(a: &Description, b: &Description) -> bool {
    let tables = |description: &Description| {
        let specs = description.features.iter().filter(|spec| spec.path.is_some());
        let tables = specs.cloned().map(|FeatureSpec { kind, path, mut settings, .. }| {
            // The search applies the table limit.
            settings.shift_remove("limit");
            (kind, path, settings)
        });
        (
            tables.collect::<Vec<_>>(),
            description.text,
            description.truecaser.clone(),
            description.word_forms.clone(),
        )
    };
    tables(a) == tables(b)
}
