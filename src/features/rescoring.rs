//! The feature `scorer`, whose values come from a program's [`Rescorer`] once the search is over.
//!
//! A model's file holds only the scorer's name. Without the program's code, such a model is refused.

use serde::Deserialize;

use super::surface::build_placeholder;
use super::{AnyFeature, FeatureKind};
use crate::error::Result;
use crate::model::{FeatureSpec, Model, Rescorer};

const MAX_DEPTH: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// How many of the search's best translations are reranked.
    depth: Option<usize>,
}

/// How many translations a scorer reranks.
pub(crate) fn scorer_depth(spec: &FeatureSpec) -> Result<usize> {
    let depth = spec.settings::<Settings>()?.depth.unwrap_or(Rescorer::DEFAULT_DEPTH);
    if !(1..=MAX_DEPTH).contains(&depth) {
        return Err(spec.place.error(format!("a scorer's `depth` must be from 1 to {MAX_DEPTH}")));
    }
    Ok(depth)
}

fn default_weights(spec: &FeatureSpec) -> Result<Vec<f64>> {
    scorer_depth(spec)?;
    Ok(vec![0.0; spec.start.as_ref().map_or(1, Vec::len).max(1)])
}

fn build(spec: &FeatureSpec, model: &Model) -> Result<AnyFeature> {
    spec.check_has_code()?;
    build_placeholder(spec, model)
}

inventory::submit!(FeatureKind {
    name: FeatureSpec::SCORER,
    label: "Scorer",
    weights: default_weights,
    tuned: true,
    in_noisy_channel: false,
    build,
});
