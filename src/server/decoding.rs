//! The routes that describe the model and show one search.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::limits;
use super::refusal::{Answer, Body, check_range};
use super::served::reweighted;
use super::state::Shared;
use crate::records::{Inspection, Observer, Verdict};
use crate::translator::{Translator, TuningDefaults};
use crate::tune::optimizers;
use crate::{features, metrics};

/// How many lines of the dev set are offered as examples.
const EXAMPLES: usize = 12;
/// The length of the k-best list if a request names none.
const K_BEST: usize = 10;

fn largest_beam(translator: &Translator) -> usize {
    limits::BEAM.max(translator.beam())
}

/// `GET /api/model`
pub async fn model(State(state): Shared) -> Json<Value> {
    let served = &state.served;
    let description = served.translator.description();
    let weights = served.translator.weights();
    let defaults = TuningDefaults::new(description.text, weights);
    let pairs = served.dev.iter().flat_map(|dev| dev.sentences.iter().zip(&dev.references[0]));
    let examples =
        pairs.take(EXAMPLES).map(|(source, reference)| json!({ "source": source, "reference": reference }));
    Json(json!({
        "name": served.name,
        "source": served.source_code(),
        "target": served.target_code(),
        "labels": weights.labels(),
        "weights": weights.values,
        "frozen": weights.frozen,
        "noisy_channel": features::noisy_channel(description, weights).ok().map(|plain| plain.values),
        "beam": served.translator.beam(),
        "distortion_limit": description.distortion_limit,
        "examples": Vec::from_iter(examples),
        "dev_sentences": served.dev.as_ref().map_or(0, |dev| dev.sentences.len()),
        "learners": optimizers::names(),
        "learner": defaults.optimizer,
        "metrics": metrics::NAMES,
        "metric": defaults.metric,
        "limits": {
            "beam": largest_beam(&served.translator),
            "distortion_limit": limits::DISTORTION,
            "k_best": limits::K_BEST,
            "tokens": Translator::LONGEST_INSPECTED,
            "lines": limits::LINES,
            "bytes": limits::BYTES,
        },
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DecodeRequest {
    text: String,
    weights: Option<Vec<f64>>,
    beam: Option<usize>,
    distortion_limit: Option<i64>,
    k_best: Option<usize>,
    wanted: Option<String>,
}

#[derive(Serialize)]
pub struct Search {
    #[serde(flatten)]
    inspection: Inspection,
    verdict: Option<Verdict>,
}

/// `POST /api/decode`
pub async fn decode(State(state): Shared, Body(request): Body<DecodeRequest>) -> Answer<Search> {
    let k = request.k_best.unwrap_or(K_BEST);
    check_range("the length of the k-best list", k, 1..=limits::K_BEST)?;
    let ticket = state.sentence_queue.join()?;
    ticket
        .run(move |monitor| {
            let mut translator = state.served.translator.clone();
            if let Some(limit) = request.distortion_limit
                && limit != translator.description().distortion_limit
            {
                check_range("the distortion limit", limit, -1..=limits::DISTORTION)?;
                translator = state.with_distortion_limit(limit)?;
            }
            if let Some(beam) = request.beam
                && beam != translator.beam()
            {
                check_range("the beam", beam, 1..=largest_beam(&translator))?;
                translator = translator.with_beam(beam)?;
            }
            let translator = reweighted(&translator, request.weights)?;
            let inspection = translator.inspect(&request.text, k)?;
            let mut verdict = None;
            if let Some(wanted) = request.wanted.filter(|wanted| !wanted.trim().is_empty()) {
                monitor.check_cancelled()?;
                check_range("the wanted translation's length", wanted.chars().count(), 1..=limits::WANTED)?;
                verdict = translator.explain(&request.text, Some(&wanted))?.given;
            }
            Ok(Search { inspection, verdict })
        })
        .await
}
