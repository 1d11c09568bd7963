//! A variant is the experiment's configuration with a few keys changed.

use std::slice;

use indexmap::IndexMap;

use super::schema::Config;
use super::sections::ModelSource;
use crate::error::{Place, Result};
use crate::io::yaml::{self, Value};

/// The keys that belong to the experiment as a whole, and that no variant may change.
const SHARED_KEYS: [&str; 4] = ["variants", "repeats", "metrics", "version"];

/// One system of a study.
pub struct Variant {
    pub name: String,
    pub config: Config,
}

/// One key that a variant changes.
struct Change {
    /// The whole path, such as `tuning.k_best`.
    key: String,
    value: Value,
    /// Where the user wrote it.
    place: Place,
}

impl Config {
    /// The systems of a study. Without `variants` there is one, which is named after its optimizer.
    pub(in crate::experiment) fn each_variant(&self) -> Result<Vec<Variant>> {
        let mut variants = self.changed_variants()?;
        if variants.is_empty() {
            let name = self.resolved()?.optimizer_name().into();
            variants.push(Variant { name, config: self.as_single_run() });
        }
        for variant in &variants {
            variant.config.check_no_pipe_is_reread(true)?;
        }
        Ok(variants)
    }

    /// The variants that the `variants` section names.
    pub(in crate::experiment) fn changed_variants(&self) -> Result<Vec<Variant>> {
        let base = self.as_single_run();
        let mut variants = Vec::new();
        for (name, changes) in &self.variants {
            variants.push(Variant { name: name.clone(), config: base.changed(name, changes)? });
        }
        Ok(variants)
    }

    fn as_single_run(&self) -> Self {
        Self { variants: IndexMap::new(), repeats: None, ..self.clone() }
    }

    /// This configuration with the changes that the user wrote for the variant `name`.
    fn changed(&self, name: &str, written: &Value) -> Result<Self> {
        let variant_place = self.place_within(&["variants", name]);
        if !written.is_null() && !written.is_mapping() {
            let cause = "a variant is a mapping of the keys to change, such as `{tuning.optimizer: pro}`";
            return Err(variant_place.error(cause));
        }
        let mut changes = Vec::new();
        self.collect_changes(&mut vec!["variants", name], written, &mut changes)?;

        let mut base = self.clone();
        for Change { key, value, place } in &changes {
            let section = key.split('.').next().unwrap_or_default();
            if SHARED_KEYS.contains(&section) {
                return Err(place.error(format!("`{section}` holds for all variants; set it at the top")));
            }
            if key.starts_with("model.") && !key.starts_with("model.train.") {
                base.model = ModelSource::default();
            }
            if key == "tuning.optimizer" && value.as_str() != self.tuning.optimizer.as_deref() {
                base.tuning.settings.clear();
            }
            base.document = base.document.with_override(key, place);
        }
        // The changes are applied together, because a section may make sense only when it is whole.
        // If that fails, they are tried one by one to find the line to blame.
        let mut variant = base.with_changes(&changes, &variant_place).map_err(|error| {
            let fails_alone =
                |change: &Change| base.with_changes(slice::from_ref(change), &change.place).err();
            changes.iter().find_map(fails_alone).unwrap_or(error)
        })?;
        variant.document = base.document;
        variant.own_code = base.own_code;
        variant.anchor(&self.folder)?;
        Ok(variant)
    }

    fn with_changes(&self, changes: &[Change], place: &Place) -> Result<Self> {
        let values = changes.iter().map(|change| (change.key.as_str(), change.value.clone()));
        self.document.with_values(self, values, place)
    }

    /// Lists the innermost keys of `value`, so that `tuning: {k_best: 50}` leaves the rest of `tuning` alone.
    /// `keys` lead to `value`, and start with `variants` and the variant's name.
    fn collect_changes<'a>(
        &self,
        keys: &mut Vec<&'a str>,
        value: &'a Value,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let place = self.place_within(keys);
        let Some(mapping) = value.as_mapping().filter(|mapping| !mapping.is_empty()) else {
            if keys.len() > 2 {
                changes.push(Change { key: keys[2..].join("."), value: value.clone(), place });
            }
            return Ok(());
        };
        for (key, inner) in mapping {
            keys.push(key.as_str().ok_or_else(|| place.error("a key must be a name"))?);
            self.collect_changes(keys, inner, changes)?;
            keys.pop();
        }
        Ok(())
    }

    /// The changes that turn this configuration into `variant`, as whole sections with absolute paths.
    pub(crate) fn changes_to(&self, variant: &Self) -> Result<Value> {
        let place = self.place_of("variants");
        let base = yaml::to_value(self, &place)?;
        let mut changes = yaml::to_value(variant, &place)?;
        if let Some(sections) = changes.as_mapping_mut() {
            sections.retain(|key, value| {
                base.get(key) != Some(value) && !SHARED_KEYS.iter().any(|shared| key == shared)
            });
        }
        Ok(changes)
    }
}
