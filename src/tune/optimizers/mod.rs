//! The built-in optimizers, one to a file. Each is a struct of its settings that implements [`Optimizer`].
//!
//! To add one, write its file, and declare, export and register it here. Code that several optimizers use
//! is in `shared/`. An optimizer outside this crate needs no registration: pass it to [`Learner::new`].

mod crf;
mod expected_bleu;
mod gradient_descent;
mod lattice_mert;
mod learner;
mod logistic;
mod maxent;
mod mert;
mod mira;
mod perceptron;
mod powell;
mod pro;
mod shared;
mod simplex;
mod single_search;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use crf::Crf;
pub use expected_bleu::ExpectedBleu;
pub use gradient_descent::GradientDescent;
pub use lattice_mert::LatticeMert;
pub use learner::{Learner, by_name};
pub use logistic::Logistic;
pub use maxent::{Maxent, Solver};
pub use mert::Mert;
pub use mira::{Background, Mira};
pub use perceptron::Perceptron;
pub use powell::Powell;
pub use pro::{Pro, Sampling};
pub use simplex::Simplex;
pub use single_search::{SingleSearch, search_along};

use crate::error::{Place, Result};
use crate::io::yaml::{self, Value};
use crate::tune::Optimizer;

/// The optimizers that can be chosen by name, in the order in which help and messages list them.
const REGISTRY: &[Entry] = &[
    Entry::new::<Mert>(Mert::NAME),
    Entry::new::<LatticeMert>(LatticeMert::NAME),
    Entry::new::<Powell>(Powell::NAME),
    Entry::new::<Simplex>(Simplex::NAME),
    Entry::new::<Pro>(Pro::NAME),
    Entry::new::<Mira>(Mira::NAME),
    Entry::new::<ExpectedBleu>(ExpectedBleu::NAME),
    Entry::new::<GradientDescent>(GradientDescent::NAME),
    Entry::new::<Maxent>(Maxent::NAME),
    Entry::new::<Crf>(Crf::NAME),
    Entry::new::<Logistic>(Logistic::NAME),
    Entry::new::<Perceptron>(Perceptron::NAME),
];

/// The names of the built-in optimizers.
pub fn names() -> [&'static str; REGISTRY.len()] {
    std::array::from_fn(|i| REGISTRY[i].name)
}

/// One optimizer of the registry.
struct Entry {
    name: &'static str,
    /// Reads the optimizer from a YAML mapping of its own settings.
    build: fn(Value, &Place) -> Result<Arc<dyn Optimizer>>,
}

impl Entry {
    const fn new<O: Optimizer + DeserializeOwned + 'static>(name: &'static str) -> Self {
        Self { name, build: |settings, place| Ok(Arc::new(yaml::from_value::<O>(settings, place)?)) }
    }
}
