//! The kinds of feature that a model may name, and their default weights.

use serde::Deserialize;

use super::erased::AnyFeature;
use crate::error::{Result, unknown_name_message};
use crate::model::{Description, FeatureSpec, Model, Weights};

/// A kind of feature. Register one with [`submit!`](crate::features::submit).
pub struct FeatureKind {
    /// The feature's `type` in a YAML file.
    pub name: &'static str,
    /// The default name of the feature's weights. Features of this kind are numbered from 0 after it.
    pub label: &'static str,
    /// Checks a feature's settings, and gives one default weight for each of its values.
    pub weights: fn(&FeatureSpec) -> Result<Vec<f64>>,
    /// Whether tuning changes its weights by default.
    pub tuned: bool,
    /// Whether its first value is a factor of the noisy channel model: the language model or p(f|e).
    pub in_noisy_channel: bool,
    /// Makes the feature once the tables are loaded.
    pub build: fn(&FeatureSpec, &Model) -> Result<AnyFeature>,
}

inventory::collect!(FeatureKind);

impl FeatureKind {
    /// The registered kind that `spec` names.
    pub(super) fn of(spec: &FeatureSpec) -> Result<&'static Self> {
        let mut all: Vec<&Self> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|kind| kind.name);
        let found = all.iter().copied().find(|kind| kind.name == spec.kind);
        found.ok_or_else(|| {
            spec.place.error(unknown_name_message("feature", &spec.kind, all.iter().map(|kind| kind.name)))
        })
    }

    /// A kind whose features are sparse. It has no dense weights, and names its values as it scores them.
    pub const fn sparse(name: &'static str, build: fn(&FeatureSpec, &Model) -> Result<AnyFeature>) -> Self {
        Self {
            name,
            label: name,
            weights: Self::without_weights,
            tuned: true,
            in_noisy_channel: false,
            build,
        }
    }

    /// Checks the settings of a sparse feature, whose list of dense weights is empty.
    pub(crate) fn without_weights(spec: &FeatureSpec) -> Result<Vec<f64>> {
        if spec.tuned == Some(false) {
            return Err(spec.place.error("sparse features cannot be frozen"));
        }
        Self::without_settings(spec, &[])
    }

    /// The default weights of a kind that needs a `path`, and has no other settings.
    pub fn with_table(spec: &FeatureSpec, weights: &[f64]) -> Result<Vec<f64>> {
        spec.required_path()?;
        Self::without_settings(spec, weights)
    }

    /// The default weights of a kind that has no settings of its own, and so refuses any.
    pub fn without_settings(spec: &FeatureSpec, weights: &[f64]) -> Result<Vec<f64>> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Nothing {}

        let Nothing {} = spec.settings()?;
        Ok(weights.to_vec())
    }
}

/// The weights that come with a model, or else its features' defaults.
///
/// This also checks the features' names and settings, but loads no table.
pub fn weights(description: &Description) -> Result<Weights> {
    let mut weights = Weights::default();
    for (index, spec) in description.features.iter().enumerate() {
        let kind = FeatureKind::of(spec)?;
        let count = description.features[..index].iter().filter(|other| other.kind == spec.kind).count();
        let name = spec.name.clone().unwrap_or_else(|| format!("{}{count}", kind.label));
        if !is_valid_name(&name) {
            return Err(spec.place.error(format!("a feature cannot be named `{name}`")));
        }
        let defaults = (kind.weights)(spec)?;
        let start = spec.start.as_ref().unwrap_or(&defaults);
        if start.len() != defaults.len() || !start.iter().all(|weight| weight.abs() <= Weights::MAX_MAGNITUDE)
        {
            return Err(spec
                .place
                .error(format!("`start` needs {} weights of ordinary size", defaults.len())));
        }
        weights.check_dense_limit(start.len()).map_err(|cause| spec.place.error(cause))?;
        if !weights.push(&name, start, !spec.tuned.unwrap_or(kind.tuned)) {
            return Err(spec.place.error(format!("two features are named `{name}`")));
        }
    }
    weights.assign(&description.weights)?;
    Ok(weights)
}

/// Whether a name can stand for a feature in a file of weights and in a k-best list.
fn is_valid_name(name: &str) -> bool {
    let is_reserved = ["version", "sparse"].contains(&name);
    let has_separator = name.contains(|character: char| character.is_whitespace() || character == '=');
    !name.is_empty() && !is_reserved && !has_separator
}

/// The weights of the plain noisy channel model.
///
/// The language model and p(f|e) get the weight 1. All other weights become 0, unless they are frozen.
pub fn noisy_channel(description: &Description, weights: &Weights) -> Result<Weights> {
    let mut values = weights.values.clone();
    for (spec, (_, columns)) in description.features.iter().zip(weights.features()) {
        let is_factor = FeatureKind::of(spec)?.in_noisy_channel;
        for column in columns.clone().filter(|&column| !weights.frozen[column]) {
            values[column] = if is_factor && column == columns.start { 1.0 } else { 0.0 };
        }
    }
    let mut weights = weights.with_values(values);
    weights.sparse = Default::default();
    Ok(weights)
}
