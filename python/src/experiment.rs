//! Whole experiments, training, comparison, and the command.

use std::ffi::OsString;
use std::path::PathBuf;

use beamtune::experiment::{OwnCode, TableFormat, set_default_cluster_program};
use beamtune::io::yaml;
use beamtune::metrics::own_name;
use beamtune::model::FeatureSpec;
use beamtune::records::Comparison;
use beamtune::{CompareOptions, ComparedSystem, InitOptions, Learner, Place, Results, TrainOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::call::call;
use crate::convert::{InputError, exception, parse_or, to_json, to_yaml};
use crate::lists::metric_settings;
use crate::own_code::{GivenMetric, OwnMetric, OwnOptimizer, OwnScorer};

/// Runs a command line, and returns its exit status.
#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| beamtune::cli::run(arguments))
}

#[pyfunction]
pub fn set_cluster_program(program: PathBuf) {
    set_default_cluster_program(program);
}

#[pyclass(module = "beamtune._native")]
pub struct Experiment {
    inner: beamtune::Experiment,
}

#[pymethods]
impl Experiment {
    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        Ok(Self { inner: beamtune::Experiment::read(path).map_err(exception)? })
    }

    #[staticmethod]
    fn from_json(json: &str) -> PyResult<Self> {
        Ok(Self { inner: beamtune::Experiment::from_text(json, "").map_err(exception)? })
    }

    fn set(&mut self, assignment: &str) -> PyResult<()> {
        self.inner.set(assignment).map_err(exception)
    }

    fn supply_optimizer(&mut self, optimizer: OwnOptimizer, version: Option<&str>) {
        self.inner.supply(OwnCode::Optimizer(Learner::new(optimizer)), version);
    }

    fn supply_metric(&mut self, metric: OwnMetric, version: Option<&str>) {
        self.inner.supply(OwnCode::Metric(metric.build()), version);
    }

    /// With `is_for_all`, the scorer also becomes a feature of the whole experiment.
    fn supply_scorer(&mut self, scorer: OwnScorer, version: Option<&str>, is_for_all: bool) {
        let rescorer = scorer.build();
        let features = &mut self.inner.config_mut().features;
        if is_for_all && !FeatureSpec::attach_scorer(features, &rescorer) {
            features.push(FeatureSpec::of_scorer(&rescorer));
        }
        self.inner.supply(OwnCode::Scorer(rescorer), version);
    }

    /// Returns the folder of the results, and the summary of a run or the table of a study as JSON.
    fn run(&self, out: Option<PathBuf>, fresh: bool, progress: &Bound<PyAny>) -> PyResult<(PathBuf, String)> {
        let mut experiment = self.inner.clone();
        experiment.set_fresh(fresh);
        let out = out.unwrap_or_else(|| experiment.default_out().to_owned());
        let outcome = call(progress, move |monitor| experiment.run(out, monitor))?;
        let results = match outcome.results {
            Results::Run(summary) => {
                json!({"summary": summary, "stop_reason": summary.stop_reason.to_string()})
            }
            Results::Study(table) => json!({"table": table}),
        };
        Ok((outcome.folder, to_json(&results)?))
    }
}

/// The entry that stands for a scorer among an experiment's `features`, as JSON.
#[pyfunction]
pub fn scorer_feature(scorer: OwnScorer) -> PyResult<String> {
    to_json(&FeatureSpec::of_scorer(&scorer.build()))
}

/// Writes the demo's experiment to `out`, and its corpus beside it.
#[pyfunction]
pub fn init(out: PathBuf) -> PyResult<()> {
    beamtune::init(&InitOptions { demo: true, out, ..InitOptions::default() }).map_err(exception)?;
    Ok(())
}

/// `settings` is a JSON object with the keys of `model.train`.
#[pyfunction]
pub fn train(out: PathBuf, text: Option<&str>, settings: &str, progress: &Bound<PyAny>) -> PyResult<()> {
    let mut options = TrainOptions::default();
    options.text = parse_or("text", text, options.text)?;
    options.settings =
        yaml::from_value(to_yaml("train", settings)?, &Place::named("train")).map_err(exception)?;
    call(progress, move |monitor| beamtune::train(out, &options, monitor))?;
    Ok(())
}

#[derive(FromPyObject)]
pub enum GivenSystem {
    Path(PathBuf),
    Named(String, Vec<PathBuf>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CompareArguments<'py> {
    references: Vec<PathBuf>,
    metrics: Vec<GivenMetric>,
    settings: Bound<'py, PyDict>,
    dev: bool,
    test: Option<String>,
    samples: Option<usize>,
    seed: Option<u64>,
}

#[pyfunction]
pub fn compare(
    systems: Vec<GivenSystem>,
    arguments: CompareArguments,
    progress: &Bound<PyAny>,
) -> PyResult<String> {
    let mut options = CompareOptions {
        references: arguments.references,
        metric_options: metric_settings(&arguments.settings)?,
        use_dev: arguments.dev,
        samples: arguments.samples,
        ..CompareOptions::default()
    };
    options.test = parse_or("test", arguments.test.as_deref(), options.test)?;
    options.seed = arguments.seed.unwrap_or(options.seed);
    for metric in arguments.metrics {
        match metric {
            GivenMetric::Named(name) => options.metrics.push(name),
            GivenMetric::Own(metric) => {
                let metric = metric.build();
                options.metrics.push(own_name(&*metric));
                options.own_metrics.push(metric);
            }
        }
    }
    let compared = |system| match system {
        GivenSystem::Path(path) => ComparedSystem::Path(path),
        GivenSystem::Named(name, runs) => ComparedSystem::Named { name, runs },
    };
    let systems: Vec<_> = systems.into_iter().map(compared).collect();
    to_json(&call(progress, move |monitor| beamtune::compare(&systems, &options, monitor))?)
}

#[pyfunction]
pub fn render_table(table: &str, format: &str) -> PyResult<String> {
    Ok(parse_or("format", Some(format), TableFormat::Text)?.render(&read_table(table)?))
}

/// The rows of a table, and its notes.
#[pyfunction]
pub fn table_cells(table: &str) -> PyResult<(Vec<Vec<String>>, Vec<String>)> {
    let table = read_table(table)?;
    Ok((table.cells(), table.notes()))
}

fn read_table(json: &str) -> PyResult<Comparison> {
    serde_json::from_str(json).map_err(|error| InputError::new_err(error.to_string()))
}
