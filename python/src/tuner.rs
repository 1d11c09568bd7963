//! The tuning loop, as a whole and step by step.

use std::sync::{Arc, Mutex, TryLockError};

use beamtune::translator::TuningDefaults;
use beamtune::tune::LoopStep;
use beamtune::{Error, Monitor, TuningOptions, TuningSession};
use pyo3::prelude::*;
use serde_json::json;

use crate::call::call;
use crate::convert::{exception, labelled, to_json};
use crate::own_code::{GivenMetric, GivenOptimizer};
use crate::pool::PoolArrays;
use crate::translator::Translator;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TunerArguments {
    optimizer: Option<GivenOptimizer>,
    /// A JSON object.
    settings: String,
    metric: Option<GivenMetric>,
    k_best: Option<usize>,
    max_iterations: Option<usize>,
    freeze: Vec<String>,
    seed: Option<u64>,
}

#[pyclass(frozen, module = "beamtune._native")]
pub struct Tuner {
    session: Arc<Mutex<TuningSession>>,
}

#[pymethods]
impl Tuner {
    #[new]
    fn new(
        translator: &Translator,
        sentences: Vec<String>,
        references: Vec<Vec<String>>,
        arguments: TunerArguments,
        progress: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let translator = translator.inner.clone();
        let mut options =
            TuningOptions { k_best: arguments.k_best, freeze: arguments.freeze, ..TuningOptions::default() };
        let defaults = TuningDefaults::new(translator.description().text, translator.weights());
        let optimizer = arguments.optimizer.unwrap_or(GivenOptimizer::Named(defaults.optimizer.into()));
        options.optimizer = Some(optimizer.build(&arguments.settings)?);
        GivenMetric::assign(arguments.metric, &mut options.metric, &mut options.own_metric);
        options.max_iterations = arguments.max_iterations.unwrap_or(options.max_iterations);
        options.seed = arguments.seed.unwrap_or(options.seed);
        let session = call(progress, move |_| {
            beamtune::Tuner::new(&translator, &sentences, &references, &options)?.start()
        })?;
        Ok(Self { session: Arc::new(Mutex::new(session)) })
    }

    /// Returns the text and the model score of each entry of each list, or nothing if the loop has stopped.
    fn decode(&self, progress: &Bound<PyAny>) -> PyResult<Vec<Vec<(String, f64)>>> {
        self.call(progress, |session, monitor| {
            session.take(LoopStep::Decode, monitor)?;
            let lists = session.state().decoded_lists().unwrap_or_default().iter();
            Ok(lists
                .map(|list| list.iter().map(|entry| (entry.text.clone(), entry.score)).collect())
                .collect())
        })
    }

    /// Returns the number of entries by which the pool has grown.
    fn merge(&self, progress: &Bound<PyAny>) -> PyResult<usize> {
        self.call(progress, |session, monitor| {
            let size_before = session.state().pool().size();
            session.take(LoopStep::Merge, monitor)?;
            Ok(session.state().pool().size().saturating_sub(size_before))
        })
    }

    fn optimise(&self, progress: &Bound<PyAny>) -> PyResult<()> {
        self.call(progress, |session, monitor| session.take(LoopStep::Optimise, monitor))
    }

    /// Takes all steps that are left. Returns the tuned translator, and the rest of the result as JSON.
    fn finish(&self, progress: &Bound<PyAny>) -> PyResult<(Translator, String)> {
        let result = self.call(progress, TuningSession::finish)?;
        let record = json!({
            "score": result.score,
            "signature": result.signature,
            "iterations": result.iterations,
            "stop_reason": result.stop_reason.to_string(),
        });
        Ok((Translator { inner: result.translator }, to_json(&record)?))
    }

    fn pool(&self, progress: &Bound<PyAny>) -> PyResult<PoolArrays> {
        self.call(progress, |session, monitor| Ok(PoolArrays::new(&session.state().task(monitor))))
    }

    /// Where the loop stands, as JSON.
    fn state(&self) -> PyResult<String> {
        let record = with_session(&self.session, |session| {
            let state = session.state();
            Ok(json!({
                "next_step": state.next_step().map(|step| step.to_string()),
                "weights": labelled(state.weights()),
                "best_score": state.best().map(|best| best.score),
                "iterations": state.iterations(),
            }))
        });
        to_json(&record.map_err(exception)?)
    }
}

impl Tuner {
    fn call<T: Send + 'static>(
        &self,
        progress: &Bound<PyAny>,
        work: impl FnOnce(&mut TuningSession, &Monitor) -> beamtune::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let session = Arc::clone(&self.session);
        call(progress, move |monitor| with_session(&session, |session| work(session, monitor)))
    }
}

/// Waiting for the session could last for ever, since the caller may be the optimizer of the step that holds it.
fn with_session<T>(
    session: &Mutex<TuningSession>,
    work: impl FnOnce(&mut TuningSession) -> beamtune::Result<T>,
) -> beamtune::Result<T> {
    match session.try_lock() {
        Ok(mut session) => work(&mut session),
        Err(TryLockError::WouldBlock) => Err(Error::Refused("this tuner is in the middle of a step".into())),
        Err(TryLockError::Poisoned(_)) => Err(Error::Refused("an earlier step of this tuner crashed".into())),
    }
}
