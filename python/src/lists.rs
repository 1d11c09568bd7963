//! Scoring translations, and choosing among them.

use std::path::PathBuf;

use beamtune::lattice::Candidate;
use beamtune::metrics;
use beamtune::model::Weights;
use beamtune::{CombineOptions, Input, MbrOptions, RerankOptions, ScoreOptions};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::call::{call, call_for_items};
use crate::convert::{Text, Texts, exception, labelled, parse_or, to_json};
use crate::own_code::{GivenMetric, GivenOptimizer};

/// Reads the metrics' settings, which have sacreBLEU's names.
pub fn metric_settings(given: &Bound<PyDict>) -> PyResult<metrics::Options> {
    let mut options = metrics::Options::default();
    for (key, value) in given {
        match key.extract()? {
            "tokenize" => {
                options.tokenize = Some(parse_or("tokenize", value.extract()?, metrics::Tokenizer::None)?);
            }
            "lowercase" => options.lowercase = value.extract()?,
            "smooth_method" => {
                options.smooth_method = parse_or("smooth_method", value.extract()?, options.smooth_method)?;
            }
            "smooth_value" => options.smooth_value = value.extract()?,
            "effective_order" => options.effective_order = value.extract()?,
            "chrf_char_order" => options.chrf_char_order = value.extract()?,
            "chrf_word_order" => options.chrf_word_order = value.extract()?,
            "chrf_beta" => options.chrf_beta = value.extract()?,
            "chrf_whitespace" => options.chrf_whitespace = value.extract()?,
            "chrf_eps_smoothing" => options.chrf_eps_smoothing = value.extract()?,
            "ter_case_sensitive" => options.ter_case_sensitive = value.extract()?,
            "ter_normalized" => options.ter_normalized = value.extract()?,
            "ter_no_punct" => options.ter_no_punct = value.extract()?,
            "ter_asian_support" => options.ter_asian_support = value.extract()?,
            unknown => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{unknown}'"))),
        }
    }
    Ok(options)
}

/// The lines of a text file, read as every command reads them. The file may be compressed.
#[pyfunction]
pub fn read_lines(py: Python, path: PathBuf) -> PyResult<Vec<String>> {
    py.detach(|| beamtune::io::read_lines(&path)).map_err(exception)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ScoreArguments<'py> {
    metric: Option<GivenMetric>,
    settings: Bound<'py, PyDict>,
    sentence_level: bool,
    confidence: bool,
    seed: Option<u64>,
}

#[pyfunction]
pub fn score(
    hypotheses: Text,
    references: Texts,
    arguments: ScoreArguments,
    progress: &Bound<PyAny>,
) -> PyResult<String> {
    let mut options = ScoreOptions::default();
    GivenMetric::assign(arguments.metric, &mut options.metric, &mut options.own_metric);
    options.settings = metric_settings(&arguments.settings)?;
    options.sentence_level = arguments.sentence_level;
    options.confidence = arguments.confidence;
    options.seed = arguments.seed.unwrap_or(options.seed);
    let count = if let Text::Lines(lines) = &hypotheses { lines.len() } else { usize::MAX };
    let input = Input::from(hypotheses);
    let scores = call_for_items(progress, count, move |monitor| {
        beamtune::score_all(&input, &references.into(), &[options], monitor)
    })?;
    to_json(&scores.first())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MbrArguments {
    space: Option<String>,
    metric: Option<GivenMetric>,
    size: Option<usize>,
    scale: Option<f64>,
}

impl MbrArguments {
    pub fn build(self) -> PyResult<MbrOptions> {
        let mut options = MbrOptions { scale: self.scale, ..MbrOptions::default() };
        options.space = parse_or("space", self.space.as_deref(), options.space)?;
        options.size = self.size.unwrap_or(options.size);
        GivenMetric::assign(self.metric, &mut options.metric, &mut options.own_metric);
        Ok(options)
    }
}

/// The checked options of minimum-risk choice, if it was asked for.
pub fn mbr_options(arguments: Option<MbrArguments>) -> PyResult<Option<MbrOptions>> {
    let Some(arguments) = arguments else { return Ok(None) };
    Ok(Some(arguments.build()?))
}

#[pyfunction]
pub fn minimum_risk(
    candidates: Vec<Vec<String>>,
    scores: Option<Vec<Vec<f64>>>,
    mbr: MbrArguments,
    progress: &Bound<PyAny>,
) -> PyResult<Vec<String>> {
    let options = mbr.build()?;
    call_for_items(progress, candidates.len(), move |monitor| {
        beamtune::minimum_risk(&candidates, scores.as_deref(), &options, monitor)
    })
}

#[pyfunction]
pub fn rerank_file(
    path: PathBuf,
    weights: Option<PathBuf>,
    mbr: Option<MbrArguments>,
    progress: &Bound<PyAny>,
) -> PyResult<Vec<String>> {
    let options = RerankOptions { mbr: mbr_options(mbr)?, ..RerankOptions::default() };
    call(progress, move |monitor| {
        Ok(beamtune::rerank(path, weights.as_deref(), &options, monitor)?.translations)
    })
}

/// Each entry of `lists` is a text and its value for each of the `labels`.
#[pyfunction]
pub fn rerank_lists(
    lists: Vec<Vec<(String, Vec<f64>)>>,
    labels: Vec<(String, f64)>,
    mbr: Option<MbrArguments>,
    progress: &Bound<PyAny>,
) -> PyResult<Vec<String>> {
    let mbr = mbr_options(mbr)?;
    let mut weights = Weights::default();
    for (label, weight) in labels {
        weights.push(&label, &[weight], false);
    }
    let candidate = |(text, values)| Candidate { text, values, ..Candidate::default() };
    let lists: Vec<Vec<_>> =
        lists.into_iter().map(|list| list.into_iter().map(candidate).collect()).collect();
    call_for_items(progress, lists.len(), move |monitor| {
        beamtune::rerank_lists(&lists, &weights, mbr.as_ref(), monitor)
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CombineArguments {
    text: Option<String>,
    backbone: Option<usize>,
    votes: Vec<f64>,
    language_model: Option<PathBuf>,
    weights: Option<PathBuf>,
    weights_out: Option<PathBuf>,
    references: Option<Texts>,
    dev: Option<Texts>,
    optimizer: Option<GivenOptimizer>,
    metric: Option<GivenMetric>,
    max_iterations: Option<usize>,
    seed: Option<u64>,
}

#[pyfunction]
pub fn combine(systems: Texts, arguments: CombineArguments, progress: &Bound<PyAny>) -> PyResult<String> {
    let mut options = CombineOptions {
        backbone: arguments.backbone,
        votes: arguments.votes,
        language_model: arguments.language_model,
        weights_file: arguments.weights,
        weights_out: arguments.weights_out,
        references: arguments.references.map(Texts::into),
        dev: arguments.dev.map(Texts::into),
        ..CombineOptions::default()
    };
    options.text = parse_or("text", arguments.text.as_deref(), options.text)?;
    let tuning = &mut options.tuning;
    if let Some(optimizer) = arguments.optimizer {
        tuning.optimizer = optimizer.build("{}")?;
    }
    GivenMetric::assign(arguments.metric, &mut tuning.metric, &mut tuning.own_metric);
    tuning.max_iterations = arguments.max_iterations.unwrap_or(tuning.max_iterations);
    tuning.seed = arguments.seed.unwrap_or(tuning.seed);
    let combined = call(progress, move |monitor| beamtune::combine(&systems.into(), &options, monitor))?;
    to_json(&json!({
        "translations": combined.translations,
        "weights": labelled(&combined.weights),
        "dev_score": combined.dev.map(|dev| dev.score),
    }))
}
