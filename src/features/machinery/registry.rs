//! The kinds of feature that a model may name, and their default weights.

use serde::Deserialize;

use crate::error::{Result, unknown};
use crate::features::AnyFeature;
use crate::model::{Description, FeatureSpec, Model, Weights};

/// A kind of feature. Register one with [`submit!`](crate::features::submit).
pub struct Kind {
    /// Its `type` in YAML.
    pub name: &'static str,
    /// The default name of its weights, to which a count from 0 is added.
    pub label: &'static str,
    /// Checks a feature's settings, and gives one default weight for each of its values.
    pub weights: fn(&FeatureSpec) -> Result<Vec<f64>>,
    /// Whether tuning changes its weights by default.
    pub tuned: bool,
    /// Whether its first value is one of the two factors of the noisy channel.
    pub in_noisy_channel: bool,
    /// Makes the feature once the tables are loaded.
    pub build: fn(&FeatureSpec, &Model) -> Result<AnyFeature>,
}

inventory::collect!(Kind);

impl Kind {
    pub(super) fn of(spec: &FeatureSpec) -> Result<&'static Self> {
        let mut all: Vec<&Self> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|kind| kind.name);
        let found = all.iter().copied().find(|kind| kind.name == spec.kind);
        found
            .ok_or_else(|| spec.place.error(unknown("feature", &spec.kind, all.iter().map(|kind| kind.name))))
    }

    /// A kind whose features are sparse. It has no weights of its own, and names its values as it scores them.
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

    pub(crate) fn without_weights(spec: &FeatureSpec) -> Result<Vec<f64>> {
        match spec.tuned {
            Some(false) => Err(spec.place.error("sparse features cannot be frozen")),
            _ => Self::without_settings(spec, &[]),
        }
    }

    /// The default weights of a kind that needs a `path`, and has no other settings.
    pub fn with_table(spec: &FeatureSpec, weights: &[f64]) -> Result<Vec<f64>> {
        spec.file().and_then(|_| Self::without_settings(spec, weights))
    }

    /// The default weights of a kind that has no settings of its own, and so refuses any.
    pub fn without_settings(spec: &FeatureSpec, weights: &[f64]) -> Result<Vec<f64>> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Nothing {}
        spec.settings().map(|Nothing {}| weights.to_vec())
    }
}

/// The weights that come with a model, or its features' defaults. Checks the features, and loads no table.
pub fn weights(description: &Description) -> Result<Weights> {
    let mut weights = Weights::default();
    for (i, spec) in description.features.iter().enumerate() {
        let kind = Kind::of(spec)?;
        let count = description.features[..i].iter().filter(|other| other.kind == spec.kind).count();
        let name = spec.name.clone().unwrap_or_else(|| format!("{}{count}", kind.label));
        if name.is_empty()
            || ["version", "sparse"].contains(&&*name)
            || name.contains(|c: char| c.is_whitespace() || c == '=')
        {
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
        weights.check_room(start.len()).map_err(|cause| spec.place.error(cause))?;
        if !weights.push(&name, start, !spec.tuned.unwrap_or(kind.tuned)) {
            return Err(spec.place.error(format!("two features are named `{name}`")));
        }
    }
    weights.assign(&description.weights)?;
    Ok(weights)
}

/// The plain noisy channel: the language model and p(f|e) at weight 1, and the other free weights at 0.
pub fn noisy_channel(description: &Description, weights: &Weights) -> Result<Weights> {
    let mut values = weights.values.clone();
    for (spec, (_, range)) in description.features.iter().zip(weights.features()) {
        let is_factor = Kind::of(spec)?.in_noisy_channel;
        for i in range.clone().filter(|&i| !weights.frozen[i]) {
            values[i] = f64::from(is_factor && i == range.start);
        }
    }
    let mut weights = weights.with_values(values);
    weights.sparse = Default::default();
    Ok(weights)
}
