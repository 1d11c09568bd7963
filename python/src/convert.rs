//! Converts errors, records, weights and texts between the library and Python.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use beamtune::io::yaml::{self, Value};
use beamtune::model::{NamedWeights, Weights};
use beamtune::{Error, Input, ParallelTexts, Place};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;

pyo3::create_exception!(
    beamtune,
    InputError,
    PyValueError,
    "A file, an option or a request cannot be used. The message says where and why."
);

/// The exception that Python users expect for an error of the library.
pub fn exception(error: Error) -> PyErr {
    match &error {
        // PyO3 chooses the subclass of `OSError`, such as `FileNotFoundError`, by the kind.
        Error::Io { source, .. } => io::Error::new(source.kind(), error.to_string()).into(),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => InputError::new_err(error.to_string()),
    }
}

pub fn to_json(record: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(record).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// Reads the JSON text of the option `name` as YAML data.
pub fn to_yaml(name: &str, json: &str) -> PyResult<Value> {
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|error| InputError::new_err(format!("{name}: {error}")))?;
    yaml::to_value(&value, &Place::named(name)).map_err(exception)
}

/// Parses the value of the option `name`, or gives its default.
pub fn parse_or<T: FromStr<Err: Display>>(name: &str, text: Option<&str>, default: T) -> PyResult<T> {
    let Some(text) = text else { return Ok(default) };
    text.parse().map_err(|cause| InputError::new_err(format!("{name} cannot be `{text}`: {cause}")))
}

/// Weights as Python gives them: a file, or the name and the values of each feature.
#[derive(FromPyObject)]
pub enum GivenWeights {
    File(PathBuf),
    Named(Vec<(String, Vec<f64>)>),
}

impl GivenWeights {
    pub fn read(self) -> PyResult<Vec<NamedWeights>> {
        let named = |(name, values): (String, Vec<f64>)| {
            NamedWeights::new(&name, &values.into(), Place::named("weights"))
        };
        match self {
            Self::File(path) => NamedWeights::read(&path),
            Self::Named(features) => features.into_iter().map(named).collect(),
        }
        .map_err(exception)
    }
}

/// The label and the value of each dense weight, and then of each sparse one that is not 0.
pub fn labelled(weights: &Weights) -> Vec<(String, f64)> {
    let dense = weights.labels().into_iter().zip(weights.values.iter().copied());
    dense.chain(weights.sparse.iter().map(|(name, weight)| (name.to_owned(), weight))).collect()
}

/// One text as Python gives it.
#[derive(FromPyObject)]
pub enum Text {
    File(PathBuf),
    Lines(Vec<String>),
}

impl From<Text> for Input {
    fn from(text: Text) -> Self {
        match text {
            Text::File(path) => Self::File(path),
            Text::Lines(lines) => Self::Lines(lines),
        }
    }
}

/// Parallel texts as Python gives them.
#[derive(FromPyObject)]
pub enum Texts {
    Lines(Vec<Vec<String>>),
    Files(Vec<PathBuf>),
}

impl From<Texts> for ParallelTexts {
    fn from(texts: Texts) -> Self {
        match texts {
            Texts::Lines(lines) => Self::Lines(lines),
            Texts::Files(paths) => Self::Files(paths),
        }
    }
}
