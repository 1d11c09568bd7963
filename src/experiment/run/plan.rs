//! Checks all that the user can get wrong, before the first long step.

use std::ops::Range;
use std::sync::Arc;

use super::folds::cut_folds;
use super::identity::Identity;
use super::mbr::MbrStage;
use crate::error::Result;
use crate::experiment::cluster::check_settings;
use crate::experiment::config::Config;
use crate::experiment::data::Inputs;
use crate::metrics::Metric;
use crate::model::{Description, Weights};
use crate::records::Observer;
use crate::tune::Learner;

/// The checked parts of a run.
pub struct Plan {
    pub description: Description,
    /// The weights that tuning starts from.
    pub weights: Weights,
    pub metric: Arc<dyn Metric>,
    pub optimizer: Learner,
    pub mbr: Option<MbrStage>,
    pub inputs: Inputs,
    pub identity: Identity,
    /// The dev lines of each fold, if there are folds.
    pub fold_lines: Vec<Range<usize>>,
}

impl Plan {
    /// `config` must come from [`Config::resolved`].
    pub fn new(config: &Config, observer: &dyn Observer) -> Result<Self> {
        let description = config.description()?;
        let weights = config.weights(&description)?;
        let metric = config.metric()?;
        let optimizer = config.optimizer()?;
        let mbr = MbrStage::new(config)?;
        let inputs = Inputs::read(config, &metric, observer)?;
        metric.check_scale(&inputs.dev.references)?;
        if let Some(settings) = &config.cluster {
            check_settings(settings, &config.place_of("cluster"), observer)?;
        }
        let identity = Identity::new(config, &description, &weights, &inputs);
        let fold_lines = cut_folds(config, &inputs)?;
        Ok(Self { description, weights, metric, optimizer, mbr, inputs, identity, fold_lines })
    }
}
