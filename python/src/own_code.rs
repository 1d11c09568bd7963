//! Makes the library's optimizers, metrics and scorers of Python functions.
//!
//! Each is described by an object of `beamtune._own_code`, whose method `_call` checks the function's result.

use std::sync::Arc;

use beamtune::metrics::{BatchedMetric, Metric, ScoreRequest};
use beamtune::model::{Rescorer, TranslatedSentence};
use beamtune::tune::{Capability, Optimizer, Task, optimizers};
use beamtune::{Error, Learner, Place};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::call::ask_python;
use crate::convert::{exception, to_yaml};
use crate::pool::PoolArrays;

/// A Python function that any working thread can call.
struct Function(Arc<Py<PyAny>>);

impl FromPyObject<'_, '_> for Function {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(Arc::new(object.to_owned().unbind())))
    }
}

impl Function {
    fn call<Arguments, T>(&self, arguments: Arguments) -> beamtune::Result<T>
    where
        Arguments: for<'py> IntoPyObject<'py, Target = PyTuple, Output = Bound<'py, PyTuple>, Error = PyErr>,
        Arguments: Send + 'static,
        T: for<'a, 'py> FromPyObject<'a, 'py, Error = PyErr> + Send + 'static,
    {
        let function = Arc::clone(&self.0);
        ask_python(move |py| function.bind(py).call1(arguments.into_pyobject(py)?)?.extract())
    }
}

#[derive(FromPyObject)]
pub struct OwnOptimizer {
    name: String,
    #[pyo3(attribute("_call"))]
    function: Function,
    interpolation: f64,
    fit_length: bool,
}

impl Optimizer for OwnOptimizer {
    fn name(&self) -> &str {
        &self.name
    }

    fn optimize(&self, task: &Task) -> beamtune::Result<Vec<f64>> {
        if task.settings.l1 != 0.0 || task.settings.l2.is_some() {
            let cause = format!("`l1` and `l2` do not apply to `{}`; regularize in the function", self.name);
            return Err(Error::Refused(cause));
        }
        self.function.call((PoolArrays::new(task),))
    }

    fn step_size(&self) -> f64 {
        self.interpolation
    }

    fn capabilities(&self) -> &'static [Capability] {
        if self.fit_length {
            &[Capability::TakesManyWeights, Capability::MissesLength]
        } else {
            &[Capability::TakesManyWeights]
        }
    }
}

#[derive(FromPyObject)]
pub struct OwnMetric {
    name: String,
    #[pyo3(attribute("_call"))]
    function: Function,
    higher_is_better: bool,
}

impl OwnMetric {
    pub fn build(self) -> Arc<dyn Metric> {
        let score = move |batch: &[ScoreRequest]| {
            let hypotheses = owned(batch.iter().map(|request| request.hypothesis));
            let references: Vec<_> =
                batch.iter().map(|request| owned(request.references.iter().copied())).collect();
            self.function.call((hypotheses, references))
        };
        Arc::new(BatchedMetric::new(&self.name, self.higher_is_better, score))
    }
}

#[derive(FromPyObject)]
pub struct OwnScorer {
    name: String,
    #[pyo3(attribute("_call"))]
    function: Function,
    start: Option<Vec<f64>>,
    depth: Option<usize>,
}

impl OwnScorer {
    pub fn build(self) -> Rescorer {
        let mut rescorer = Rescorer::new(&self.name, move |batch: &[TranslatedSentence]| {
            let sources = owned(batch.iter().map(|pair| pair.source));
            self.function.call((sources, owned(batch.iter().map(|pair| pair.translation))))
        });
        rescorer.start = self.start.unwrap_or(rescorer.start);
        rescorer.depth = self.depth.unwrap_or(rescorer.depth);
        rescorer
    }
}

/// An optimizer as Python gives it.
#[derive(FromPyObject)]
pub enum GivenOptimizer {
    Named(String),
    Own(OwnOptimizer),
}

impl GivenOptimizer {
    /// The optimizer with the settings in this JSON object.
    pub fn build(self, settings: &str) -> PyResult<Learner> {
        let settings = to_yaml("settings", settings)?;
        let place = Place::named("optimizer");
        match self {
            Self::Named(name) => optimizers::by_name(&name, settings, &place),
            Self::Own(optimizer) => Learner::new(optimizer).with_shared_settings(settings, &place),
        }
        .map_err(exception)
    }
}

/// A metric as Python gives it.
#[derive(FromPyObject)]
pub enum GivenMetric {
    Named(String),
    Own(OwnMetric),
}

impl GivenMetric {
    /// Puts the metric, if one is given, into the one of an option's two fields that takes its kind.
    pub fn assign(given: Option<Self>, name: &mut impl From<String>, own: &mut Option<Arc<dyn Metric>>) {
        match given {
            Some(Self::Named(given)) => *name = given.into(),
            Some(Self::Own(given)) => *own = Some(given.build()),
            None => {}
        }
    }
}

fn owned<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    texts.map(String::from).collect()
}
