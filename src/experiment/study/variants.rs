//! A variant is the experiment's configuration with a few keys changed.

use crate::error::{Place, Result};
use crate::experiment::{Config, ModelSource};
use crate::io::yaml::{self, Value};

/// The keys that belong to the experiment as a whole.
const SHARED: [&str; 4] = ["variants", "repeats", "metrics", "version"];

/// A `key.path`, its new value, and where the user wrote that.
type Override = (String, Value, Place);

impl Config {
    /// Each variant's name and configuration. Without variants there is one, the configuration itself.
    pub(super) fn each_variant(&self) -> Result<Vec<(String, Self)>> {
        let mut base = self.clone();
        (base.variants, base.repeats) = (Default::default(), 1);
        if self.variants.is_empty() {
            return Ok(vec![(self.resolved()?.optimizer_name().into(), base)]);
        }
        self.variants.iter().map(|(name, changes)| Ok((name.clone(), base.changed(name, changes)?))).collect()
    }

    fn changed(&self, name: &str, changes: &Value) -> Result<Self> {
        let mut overrides = Vec::new();
        if !changes.is_null() && !changes.is_mapping() {
            let cause = "a variant is a mapping of the keys to change, such as `{tuning.optimizer: pro}`";
            return Err(self.document.place_within(&["variants", name]).error(cause));
        }
        self.flatten(&mut vec!["variants", name], changes, &mut overrides)?;

        let mut base = self.clone();
        for (key, value, place) in &overrides {
            if let Some(shared) = SHARED.iter().find(|&&shared| key.split('.').next() == Some(shared)) {
                return Err(place.error(format!("`{shared}` holds for all variants; set it at the top")));
            }
            if key.starts_with("model.") && !key.starts_with("model.train.") {
                base.model = ModelSource::default();
            }
            if key == "tuning.optimizer" && value.as_str() != self.tuning.optimizer.as_deref() {
                base.tuning.settings.clear();
            }
            base.document = base.document.overridden(key, place);
        }
        // All at once, since a section may make sense only when whole. On failure, find the line to blame.
        let apply = |overrides: &[Override], place: &Place| {
            yaml::with_values(
                &base,
                overrides.iter().map(|(key, value, _)| (key.as_str(), value.clone())),
                place,
            )
        };
        let mut variant =
            apply(&overrides, &self.document.place_within(&["variants", name])).map_err(|error| {
                overrides.chunks(1).find_map(|one| apply(one, &one[0].2).err()).unwrap_or(error)
            })?;
        variant.document = base.document;
        variant.anchor(self.document.folder())?;
        Ok(variant)
    }

    /// Lists the leaves under `keys`, so that `tuning: {k_best: 50}` leaves the rest of `tuning` alone.
    fn flatten<'a>(&self, keys: &mut Vec<&'a str>, value: &'a Value, out: &mut Vec<Override>) -> Result<()> {
        let place = self.document.place_within(keys);
        let Some(mapping) = value.as_mapping().filter(|mapping| !mapping.is_empty()) else {
            out.extend((keys.len() > 2).then(|| (keys[2..].join("."), value.clone(), place)));
            return Ok(());
        };
        for (key, value) in mapping {
            keys.push(key.as_str().ok_or_else(|| place.error("a key must be a name"))?);
            self.flatten(keys, value, out)?;
            keys.pop();
        }
        Ok(())
    }

    /// The changes that turn this configuration into `variant`, as whole sections with absolute paths.
    pub(super) fn changes_to(&self, variant: &Self) -> Result<Value> {
        let place = self.place_of("variants");
        let (base, mut changes) = (yaml::to_value(self, &place)?, yaml::to_value(variant, &place)?);
        if let Some(sections) = changes.as_mapping_mut() {
            sections.retain(|key, value| {
                base.get(key) != Some(value) && !SHARED.iter().any(|shared| key == shared)
            });
        }
        Ok(changes)
    }
}
