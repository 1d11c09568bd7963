//! An optimizer together with the settings that all optimizers share.

use serde::Deserialize;

use super::{Capability, Loss, Optimizer, optimizers};
use crate::error::{Place, Result, unknown};
use crate::io::yaml::{self, Value};

/// What to do with a sentence none of whose candidates matches a reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unreachable {
    /// Learn nothing from it.
    Discard,
    /// Take the candidates that the metric likes best as correct (Liang et al. 2006).
    #[default]
    Substitute,
    /// Learn from the point at which the search lost the reference (Collins and Roark 2004).
    Early,
}

/// The settings that every optimizer takes.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learning {
    /// What to minimise. By default, the optimizer's first choice.
    pub loss: Option<Loss>,
    /// What to do where no candidate matches a reference.
    pub unreachable: Unreachable,
    /// The strength of the penalty on the weights' magnitudes.
    pub l1: f64,
    /// The strength of the penalty on half their squares. The default is the optimizer's.
    pub l2: Option<f64>,
    /// A sparse feature is learned only if it tells candidates apart in this many sentences.
    pub min_count: u32,
    /// The share of the sentences that is not learned from, and decides when to stop.
    pub held_out: f64,
    /// How many runs of the optimizer are averaged, each with its own random numbers. The default is one.
    pub runs: Option<std::num::NonZeroU8>,
    /// Whether to end with a line search on the weight of the word count. The default is the optimizer's.
    pub fit_length: Option<bool>,
}

/// A way of learning, ready to run.
pub struct Learner {
    /// What messages call it.
    pub name: String,
    /// The algorithm, with its own settings.
    pub optimizer: Box<dyn Optimizer>,
    /// The other settings.
    pub learning: Learning,
}

impl Learning {
    pub(super) const KEYS: [&str; 8] =
        ["loss", "unreachable", "l1", "l2", "min_count", "held_out", "runs", "fit_length"];
}

impl Learner {
    /// Any optimizer, with default settings.
    pub fn new(name: &str, optimizer: Box<dyn Optimizer>) -> Self {
        Self { name: name.into(), optimizer, learning: Learning::default() }
    }

    /// Takes the shared keys out of a mapping of settings, and gives the rest to `build`.
    pub(super) fn configure(
        name: &str,
        mut settings: Value,
        place: &Place,
        build: optimizers::Build,
    ) -> Result<Self> {
        let keys = settings.as_mapping().into_iter().flat_map(|mapping| mapping.keys());
        for key in keys.filter_map(Value::as_str).filter(|key| !Learning::KEYS.contains(key)) {
            // The optimizer would refuse it too, but would not think of these.
            if Learning::KEYS.iter().any(|known| strsim::damerau_levenshtein(known, key) <= 1) {
                return Err(place.error(unknown("key", key, Learning::KEYS)));
            }
        }
        let take = |key: &str| Some((key.to_owned(), settings.as_mapping_mut()?.remove(key)?));
        let shared = yaml::mapping(&Learning::KEYS.into_iter().filter_map(take).collect());
        let learner =
            Self { learning: yaml::from_value(shared, place)?, ..Self::new(name, build(settings, place)?) };
        learner.objection().map_or(Ok(learner), |cause| Err(place.error(cause)))
    }

    /// What it minimises.
    pub fn loss(&self) -> Loss {
        self.learning.loss.unwrap_or(self.optimizer.losses()[0])
    }

    pub(super) fn has(&self, wanted: Capability) -> bool {
        self.optimizer.capabilities().contains(&wanted)
    }

    /// Why it cannot work without a search, if it cannot.
    pub fn objection_to_lists(&self) -> Option<String> {
        let is_early = self.learning.unreachable == Unreachable::Early;
        let what = if is_early { "`unreachable: early`" } else { &self.name };
        (is_early || self.has(Capability::NeedsSearch))
            .then(|| format!("{what} needs the search, so it works only in `beamtune run`, not on lists"))
    }

    fn objection(&self) -> Option<String> {
        let (Learning { l1, l2, held_out, unreachable, .. }, name) = (self.learning, &self.name);
        if !self.optimizer.losses().contains(&self.loss()) {
            let possible: Vec<_> = self.optimizer.losses().iter().map(Loss::to_string).collect();
            Some(format!("{name} cannot take the loss `{}`; it takes {}", self.loss(), possible.join(", ")))
        } else if unreachable == Unreachable::Early && !self.has(Capability::UpdatesEarly) {
            Some(format!("{name} cannot take `unreachable: early`; perceptron can"))
        } else if ![l1, l2.unwrap_or(0.0)].iter().all(|strength| (0.0..=1e9).contains(strength)) {
            Some("`l1` and `l2` must be from 0 to 1e9".into())
        } else if !(0.0..=0.9).contains(&held_out) {
            Some("`held_out` is a share of the sentences, from 0 to 0.9".into())
        } else if !(1e-3..=1.0).contains(&self.optimizer.step_size()) {
            Some("`interpolation` must be from 0.001 to 1".into())
        } else {
            self.optimizer.objection()
        }
    }
}
