//! The options of every entry that can choose a translation by minimum Bayes risk.

use std::sync::Arc;

use crate::consensus::{Mbr, MbrSpace, check_scale, default_scale};
use crate::error::{Place, Result};
use crate::metrics::{Metric, own_name};
use crate::model::Weights;

/// How to choose the translation with the best expected score (Kumar and Byrne 2004).
#[derive(Clone, Debug)]
pub struct MbrOptions {
    /// The translations that the risk is measured against.
    pub space: MbrSpace,
    /// The name of the metric whose expected score counts.
    pub metric: String,
    /// A program's own metric, which is used in place of the named one. It works on lists only.
    pub own_metric: Option<Arc<dyn Metric>>,
    /// The number of candidates.
    pub size: usize,
    /// What model scores are multiplied by to give log probabilities. The default suits the size of the weights.
    pub scale: Option<f64>,
}

impl Default for MbrOptions {
    fn default() -> Self {
        Self {
            space: MbrSpace::KBest,
            metric: "bleu".into(),
            own_metric: None,
            size: Mbr::DEFAULT_SIZE,
            scale: None,
        }
    }
}

/// [`MbrOptions`] that have been checked.
pub(crate) struct MinimumRisk {
    pub rule: Mbr,
    scale: Option<f64>,
}

impl MinimumRisk {
    /// Checks the options, if there are any.
    pub fn new(options: Option<&MbrOptions>) -> Result<Option<Self>> {
        let Some(options) = options else { return Ok(None) };
        let blame = |cause| Place::named("--mbr").error(cause);
        if let Some(scale) = options.scale {
            check_scale(scale).map_err(blame)?;
        }
        let name = options.own_metric.as_deref().map_or(options.metric.clone(), own_name);
        let rule = Mbr::with_own_metrics(options.space, options.own_metric.as_slice(), &name, options.size)
            .map_err(blame)?;
        Ok(Some(Self { rule, scale: options.scale }))
    }

    /// The scale for model scores that come from these weights.
    pub fn scale(&self, weights: &Weights) -> f64 {
        self.scale.unwrap_or_else(|| default_scale(weights))
    }
}
