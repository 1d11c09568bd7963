//! An optimizer together with the settings that all optimizers share.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::{Place, Result, unknown_name_message};
use crate::io::yaml::{self, Value};
use crate::tune::optimizers::{REGISTRY, names};
use crate::tune::{Capability, LearnerSettings, Loss, Optimizer, Unreachable};

/// An optimizer with all its settings, ready to run. Clones share the optimizer.
///
/// ```
/// use beamtune::tune::Learner;
/// use beamtune::tune::optimizers::Mert;
///
/// let typed = Learner::new(Mert { restarts: Some(20), ..Mert::default() });
/// let from_text = Learner::with_settings("mert", &["restarts=20"])?;
/// assert_eq!(typed.name(), from_text.name());
/// # Ok::<(), beamtune::Error>(())
/// ```
#[derive(Clone)]
pub struct Learner {
    /// The algorithm, with its own settings.
    pub optimizer: Arc<dyn Optimizer>,
    /// The settings that all optimizers share. They are [validated](Self::validate) before tuning starts.
    pub settings: LearnerSettings,
}

impl Learner {
    /// Wraps any optimizer, with the default shared settings.
    pub fn new(optimizer: impl Optimizer + 'static) -> Self {
        Self { optimizer: Arc::new(optimizer), settings: LearnerSettings::default() }
    }

    /// The built-in optimizer of this [name](names), with its default settings.
    pub fn named(name: &str) -> Result<Self> {
        Self::with_settings(name, &[] as &[&str])
    }

    /// The built-in optimizer of this name, with settings such as `restarts=20` or `l2=0.5`.
    ///
    /// Errors name the options of the command line: `--set` for text that is not `KEY=VALUE`, and
    /// `--optimizer` for everything else.
    pub fn with_settings(name: &str, settings: &[impl AsRef<str>]) -> Result<Self> {
        let mut values = IndexMap::new();
        for setting in settings {
            let (key, value) = yaml::parse_assignment(setting.as_ref(), &Place::named("--set"))?;
            values.insert(key.to_owned(), value);
        }
        by_name(name, yaml::mapping(&values), &Place::named("--optimizer"))
    }

    /// The same optimizer, with a YAML mapping of shared settings in place of its own. Errors point to `place`.
    pub fn with_shared_settings(&self, settings: Value, place: &Place) -> Result<Self> {
        let learner = Self { settings: yaml::from_value(settings, place)?, ..self.clone() };
        learner.validate().map_err(|cause| place.error(cause))?;
        Ok(learner)
    }

    /// The optimizer's name.
    pub fn name(&self) -> &str {
        self.optimizer.name()
    }

    /// The loss that it minimises.
    pub fn loss(&self) -> Loss {
        self.settings.loss.or(self.optimizer.losses().first().copied()).unwrap_or(Loss::Metric)
    }

    pub(in crate::tune) fn has(&self, capability: Capability) -> bool {
        self.optimizer.capabilities().contains(&capability)
    }

    /// Checks that the shared settings and the optimizer's own can work. The error is a message for the user.
    pub fn validate(&self) -> std::result::Result<(), String> {
        let LearnerSettings { l1, l2, held_out, unreachable, .. } = self.settings;
        let name = self.name();
        let loss = self.loss();
        if !self.optimizer.losses().contains(&loss) {
            let possible: Vec<_> = self.optimizer.losses().iter().map(Loss::to_string).collect();
            return Err(format!("{name} cannot take the loss `{loss}`; it takes {}", possible.join(", ")));
        }
        if unreachable == Unreachable::Early && !self.has(Capability::UpdatesEarly) {
            return Err(format!("{name} cannot take `unreachable: early`; perceptron can"));
        }
        if ![l1, l2.unwrap_or(0.0)].iter().all(|strength| (0.0..=1e9).contains(strength)) {
            return Err("`l1` and `l2` must be from 0 to 1e9".into());
        }
        if !(0.0..=0.9).contains(&held_out) {
            return Err("`held_out` is a share of the sentences, from 0 to 0.9".into());
        }
        if !(1e-3..=1.0).contains(&self.optimizer.step_size()) {
            return Err("`interpolation` must be from 0.001 to 1".into());
        }
        self.optimizer.validate()
    }

    /// Checks that it can work on k-best lists alone, with no decoder behind them.
    pub fn validate_for_lists(&self) -> std::result::Result<(), String> {
        let subject = if self.settings.unreachable == Unreachable::Early {
            "`unreachable: early`"
        } else if self.has(Capability::NeedsSearch) {
            self.name()
        } else {
            return Ok(());
        };
        Err(format!("{subject} needs the search, so it works only in `beamtune run`, not on lists"))
    }
}

impl fmt::Debug for Learner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Learner").field(&self.name()).field(&self.settings).finish()
    }
}

/// The built-in optimizer of this name, with a YAML mapping of its settings. Errors point to `place`.
pub fn by_name(name: &str, mut settings: Value, place: &Place) -> Result<Learner> {
    let Some(entry) = REGISTRY.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)) else {
        return Err(place.error(unknown_name_message("optimizer", name, names())));
    };
    let shared = take_shared_settings(&mut settings, place)?;
    let learner = Learner { settings: shared, optimizer: (entry.build)(settings, place)? };
    learner.validate().map_err(|cause| place.error(cause))?;
    Ok(learner)
}

/// Removes the shared keys from a mapping of settings, which leaves the optimizer's own.
fn take_shared_settings(settings: &mut Value, place: &Place) -> Result<LearnerSettings> {
    let Some(mapping) = settings.as_mapping_mut() else {
        return Ok(LearnerSettings::default());
    };
    for key in mapping.keys().filter_map(Value::as_str).filter(|key| !LearnerSettings::KEYS.contains(key)) {
        // The optimizer would refuse a misspelt shared key too, but it would suggest only its own keys.
        if LearnerSettings::KEYS.iter().any(|known| strsim::damerau_levenshtein(known, key) <= 1) {
            return Err(place.error(unknown_name_message("key", key, LearnerSettings::KEYS)));
        }
    }
    let mut shared = IndexMap::new();
    for key in LearnerSettings::KEYS {
        if let Some(value) = mapping.remove(key) {
            shared.insert(key.to_owned(), value);
        }
    }
    yaml::from_value(yaml::mapping(&shared), place)
}
