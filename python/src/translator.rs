//! Translating lines.

use std::io;
use std::path::PathBuf;

use beamtune::cli::describe_explanation;
use beamtune::consensus::default_scale;
use beamtune::io::yaml;
use beamtune::model::FeatureSpec;
use beamtune::{Place, TranslatorOptions};
use pyo3::prelude::*;
use serde_json::json;

use crate::call::{call, call_for_items};
use crate::convert::{GivenWeights, exception, labelled, to_json, to_yaml};
use crate::lists::{MbrArguments, mbr_options};
use crate::own_code::OwnScorer;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TranslatorArguments {
    weights: Option<GivenWeights>,
    noisy_channel: bool,
    /// A JSON list.
    features: String,
    scorers: Vec<OwnScorer>,
    beam: Option<usize>,
    distortion_limit: Option<i64>,
    table_limit: Option<usize>,
    mbr: Option<MbrArguments>,
    protect: Vec<String>,
    glossary: Option<PathBuf>,
    confidence: bool,
}

#[pyclass(frozen, module = "beamtune._native")]
pub struct Translator {
    pub inner: beamtune::Translator,
}

#[pymethods]
impl Translator {
    #[new]
    fn new(model: PathBuf, arguments: TranslatorArguments, progress: &Bound<PyAny>) -> PyResult<Self> {
        let place = Place::named("features");
        let mut features: Vec<FeatureSpec> =
            yaml::from_value(to_yaml("features", &arguments.features)?, &place).map_err(exception)?;
        for feature in &mut features {
            feature.place = place.clone();
        }
        let mut options = TranslatorOptions {
            features,
            scorers: arguments.scorers.into_iter().map(OwnScorer::build).collect(),
            noisy_channel: arguments.noisy_channel,
            beam: arguments.beam,
            distortion_limit: arguments.distortion_limit,
            table_limit: arguments.table_limit,
            mbr: mbr_options(arguments.mbr)?,
            protect: arguments.protect,
            glossary: arguments.glossary,
            confidence: arguments.confidence,
            ..TranslatorOptions::default()
        };
        if let Some(weights) = arguments.weights {
            options.weights = weights.read()?;
        }
        Ok(Self { inner: call(progress, move |_| beamtune::Translator::open_with(model, &options))? })
    }

    fn weights(&self) -> Vec<(String, f64)> {
        labelled(self.inner.weights())
    }

    fn with_weights(&self, given: GivenWeights) -> PyResult<Self> {
        let mut weights = self.inner.weights().clone();
        weights.assign(&given.read()?).map_err(exception)?;
        Ok(Self { inner: self.inner.with_weights(weights).map_err(exception)? })
    }

    fn with_pair(&self, source: &str, target: &str) -> PyResult<Self> {
        let mut inner = self.inner.clone();
        inner.learn(source, target).map_err(exception)?;
        Ok(Self { inner })
    }

    fn write_weights(&self, path: PathBuf) -> PyResult<()> {
        self.inner.weights().write(&path).map_err(exception)
    }

    fn translate(&self, py: Python, line: String) -> PyResult<Translation> {
        Ok(Translation { inner: self.on_this_thread(py, |translator| translator.translate(&line))? })
    }

    fn translate_batch(&self, lines: Vec<String>, progress: &Bound<PyAny>) -> PyResult<Vec<Translation>> {
        let translator = self.inner.clone();
        let translations = call_for_items(progress, lines.len(), move |monitor| {
            translator.translate_batch(&lines, monitor)
        })?;
        Ok(translations.into_iter().map(|inner| Translation { inner }).collect())
    }

    /// The completed translation, and its alternatives as JSON.
    fn complete(&self, py: Python, line: String, prefix: String) -> PyResult<(Translation, String)> {
        let completion = self.on_this_thread(py, |translator| translator.complete(&line, &prefix))?;
        Ok((Translation { inner: completion.translation }, to_json(&completion.alternatives)?))
    }

    fn k_best(&self, py: Python, line: String, k: usize) -> PyResult<String> {
        to_json(&self.on_this_thread(py, |translator| translator.k_best(&line, k))?)
    }

    fn lattice(&self, py: Python, line: String) -> PyResult<Lattice> {
        let inner = self.on_this_thread(py, |translator| translator.lattice(&line))?;
        Ok(Lattice { inner, scale: default_scale(self.inner.weights()) })
    }

    /// The explanation as JSON, and as the text that the command prints.
    fn explain(&self, py: Python, line: String, given: Option<String>) -> PyResult<(String, String)> {
        let explanation =
            self.on_this_thread(py, |translator| translator.explain(&line, given.as_deref()))?;
        Ok((to_json(&explanation)?, describe_explanation(&explanation).join("\n")))
    }
}

impl Translator {
    /// Does the work on one line. It is too short to be worth a thread of its own.
    fn on_this_thread<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&beamtune::Translator) -> beamtune::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&self.inner)).map_err(|error| PyErr::take(py).unwrap_or_else(|| exception(error)))
    }
}

#[pyclass(frozen, module = "beamtune._native")]
pub struct Translation {
    inner: beamtune::Translation,
}

#[pymethods]
impl Translation {
    #[getter]
    fn text(&self) -> &str {
        &self.inner.text
    }

    #[getter]
    fn score(&self) -> f64 {
        self.inner.score
    }

    /// Its words, its omissions and its phrases, as JSON.
    fn details(&self) -> PyResult<String> {
        let phrases = self.inner.phrases.iter().map(|phrase| {
            json!({
                "source": [phrase.source.start, phrase.source.end],
                "words": [phrase.words.start, phrase.words.end],
            })
        });
        to_json(&json!({"translation": self.inner, "phrases": phrases.collect::<Vec<_>>()}))
    }
}

#[pyclass(frozen, module = "beamtune._native")]
pub struct Lattice {
    inner: beamtune::lattice::Lattice,
    /// What model scores are multiplied by to give log probabilities.
    scale: f64,
}

#[pymethods]
impl Lattice {
    fn arcs(&self) -> PyResult<String> {
        let lattice = &self.inner;
        let posteriors = lattice.posteriors(self.scale).arcs;
        let mut arcs = Vec::new();
        for node in 1..=lattice.goal() {
            for id in lattice.arcs_into(node) {
                let arc = lattice.arcs()[id as usize];
                arcs.push(json!({
                    "start": arc.from,
                    "end": node,
                    "span": [arc.span.start, arc.span.end],
                    "text": lattice.text(&[id]),
                    "score": arc.score,
                    "posterior": posteriors[id as usize],
                }));
            }
        }
        to_json(&arcs)
    }

    fn pruned(&self, threshold: f64) -> Self {
        Self { inner: self.inner.pruned(self.scale, threshold), scale: self.scale }
    }

    fn dot(&self) -> PyResult<String> {
        written(|out| self.inner.write_dot(out, self.scale))
    }

    fn fst(&self) -> PyResult<String> {
        written(|out| self.inner.write_fst(out))
    }

    fn symbols(&self) -> PyResult<String> {
        written(|out| self.inner.write_symbols(out))
    }
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> PyResult<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}
