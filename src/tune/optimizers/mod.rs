//! One file per way of learning weights from a pool.

mod crf;
mod expected_bleu;
mod gradient_descent;
mod lattice_mert;
mod logistic;
mod maxent;
mod mert;
mod mira;
mod perceptron;
mod powell;
mod pro;
pub(super) mod shared;
mod simplex;
#[cfg(test)]
mod tests;

use serde::de::DeserializeOwned;

use self::shared::{exhibits, lbfgs, online, terrain};
use super::{Learner, Loss, Task};
use crate::error::{Place, Result, unknown};
use crate::io::yaml::{self, Value};

pub(super) type Build = fn(Value, &Place) -> Result<Box<dyn Optimizer>>;

const ALL: [(&str, Build); 12] = [
    ("mert", build::<mert::Mert>),
    ("lattice-mert", build::<lattice_mert::LatticeMert>),
    ("powell", build::<powell::Powell>),
    ("simplex", build::<simplex::Simplex>),
    ("pro", build::<pro::Pro>),
    ("mira", build::<mira::Mira>),
    ("expected-bleu", build::<expected_bleu::ExpectedBleu>),
    ("gradient-descent", build::<gradient_descent::GradientDescent>),
    ("maxent", build::<maxent::Maxent>),
    ("crf", build::<crf::Crf>),
    ("logistic", build::<logistic::Logistic>),
    ("perceptron", build::<perceptron::Perceptron>),
];

/// A way of learning weights.
pub trait Optimizer: Send + Sync {
    /// New values for the task's [`free`](Task::free) weights, in that order and at any scale.
    fn optimize(&self, task: &Task) -> Result<Vec<f64>>;

    /// The losses that it can minimise, its default first. Under sentence error the pool's metric is just that.
    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric, Loss::SentenceError]
    }

    /// How far the loop should go from the old weights towards the new ones, from 0 to 1.
    fn step_size(&self) -> f64 {
        1.0
    }

    /// What sets it apart.
    fn capabilities(&self) -> &'static [Capability] {
        &[]
    }

    /// Why these settings cannot work, if they cannot.
    fn objection(&self) -> Option<String> {
        None
    }
}

/// Something that holds for some optimizers only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capability {
    /// It can learn thousands of sparse weights.
    TakesManyWeights,
    /// Its scores are log probabilities, so the scale of its weights must be kept.
    ModelsProbability,
    /// It judges each sentence on its own, so the output's length should be set afterwards.
    MissesLength,
    /// It cannot work on lists alone.
    NeedsSearch,
    /// It takes `unreachable: early`.
    UpdatesEarly,
}

/// The name of every optimizer.
pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(|(name, _)| name)
}

/// The optimizer of this name, with a YAML mapping of its settings; `place` takes the blame for either.
pub fn by_name(name: &str, settings: Value, place: &Place) -> Result<Learner> {
    let found = ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let &(name, build) = found.ok_or_else(|| place.error(unknown("optimizer", name, names())))?;
    Learner::configure(name, settings, place, build)
}

fn build<O: Optimizer + DeserializeOwned + 'static>(
    settings: Value,
    place: &Place,
) -> Result<Box<dyn Optimizer>> {
    Ok(Box::new(yaml::from_value::<O>(settings, place)?))
}
