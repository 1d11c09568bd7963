//! The optimizers, metrics and scorers that a program gives to an experiment.
//!
//! The configuration only names them: an optimizer or a metric as `own/NAME`, and a scorer as a feature of the
//! type `scorer`. So a YAML file never runs code, and one that names such code is refused without its program.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::{OWN_PREFIX, own_code_message};
use crate::metrics::{Metric, own_name};
use crate::model::{FeatureSpec, Rescorer};
use crate::storage::hash_value;
use crate::tune::Learner;

/// A program's own code.
#[derive(Clone, Debug)]
pub enum OwnCode {
    /// An optimizer, for `tuning.optimizer`.
    Optimizer(Learner),
    /// A metric, for `tuning.metric`, `mbr.metric` and `metrics`.
    Metric(Arc<dyn Metric>),
    /// A scorer, for the feature that [`FeatureSpec::of_scorer`] describes.
    Scorer(Rescorer),
}

/// All the code that an experiment was given, by name.
#[derive(Clone, Debug, Default)]
pub struct OwnCodeRegistry {
    entries: IndexMap<String, Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    code: OwnCode,
    /// Changes whenever the code may give other results.
    digest: u64,
}

impl OwnCodeRegistry {
    /// Adds code in place of any of the same name, and returns the name by which a configuration refers to it.
    pub fn add(&mut self, code: OwnCode, version: Option<&str>) -> String {
        let name = match &code {
            OwnCode::Optimizer(learner) => format!("{OWN_PREFIX}{}", learner.name()),
            OwnCode::Metric(metric) => own_name(metric.as_ref()),
            OwnCode::Scorer(rescorer) => rescorer.name.clone(),
        };
        // A random digest matches no stored result.
        let digest =
            version.map_or_else(|| RandomState::new().hash_one(&name), |version| hash_value(&version));
        self.entries.insert(name.clone(), Entry { code, digest });
        name
    }

    /// The optimizer that `name` refers to, or a message if it refers to code that is missing.
    /// There is neither for the name of a built-in optimizer.
    pub fn optimizer(&self, name: &str) -> Result<Option<&Learner>, String> {
        match self.entries.get(name) {
            Some(Entry { code: OwnCode::Optimizer(learner), .. }) => Ok(Some(learner)),
            _ if name.starts_with(OWN_PREFIX) => Err(own_code_message("optimizer", name)),
            _ => Ok(None),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn metrics(&self) -> Vec<Arc<dyn Metric>> {
        let metric = |entry: &Entry| match &entry.code {
            OwnCode::Metric(metric) => Some(metric.clone()),
            _ => None,
        };
        self.entries.values().filter_map(metric).collect()
    }

    /// Gives each scorer among `features` its code.
    pub fn attach_scorers(&self, features: &mut [FeatureSpec]) {
        for entry in self.entries.values() {
            if let OwnCode::Scorer(rescorer) = &entry.code {
                FeatureSpec::attach_scorer(features, rescorer);
            }
        }
    }

    /// Extends `hash` by the version of each piece of code that is among `names`.
    pub fn extend_hash<'a>(&self, hash: u64, names: impl IntoIterator<Item = &'a str>) -> u64 {
        let used = names.into_iter().filter_map(|name| self.entries.get(name));
        used.fold(hash, |hash, entry| hash_value(&(hash, entry.digest)))
    }
}
