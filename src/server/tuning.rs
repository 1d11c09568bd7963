//! The routes that score weights, and take a visitor's tuning loop through its steps.

use std::sync::{Arc, Mutex, PoisonError};

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde_json::{Value, json};

use super::limits;
use super::refusal::{Answer, Body, Refusal, check_range};
use super::served::{DevSet, reweighted};
use super::state::{self, Shared};
use super::visitors::{Loop, LoopName, SharedLoop, VisitorName};
use crate::error::Place;
use crate::model::Weights;
use crate::records::{Event, Monitor, Observer, RecordedIteration};
use crate::translator::{TuningDefaults, TuningOptions};
use crate::tune::optimizers::search_along;
use crate::tune::{Learner, LoopStep, Pool};

/// How many sentences' candidates come with a line search if the request names none.
const POOL_SENTENCES: usize = 3;

/// Which loop a request means.
pub struct LoopAddress {
    visitor: VisitorName,
    name: LoopName,
}

impl<S: Send + Sync> FromRequestParts<S> for LoopAddress {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let unknown =
            |_: PathRejection| Refusal::new(StatusCode::NOT_FOUND, "the loops are `first` and `second`");
        let Path(name) = Path::from_request_parts(parts, state).await.map_err(unknown)?;
        Ok(Self { visitor: VisitorName::from_request_parts(parts, state).await?, name })
    }
}

impl LoopAddress {
    fn find(&self, state: &state::State) -> Result<SharedLoop, Refusal> {
        let found = state.visitors.read(&self.visitor, |visitor| visitor.loops.get(&self.name).cloned());
        found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "this loop is not running; start it first"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScoreRequest {
    weights: Vec<f64>,
    metric: Option<String>,
}

/// `POST /api/score`
pub async fn score(State(state): Shared, Body(request): Body<ScoreRequest>) -> Answer<Value> {
    let ticket = state.tuning_queue.join()?;
    ticket
        .run(move |monitor| {
            let translator = reweighted(&state.served.translator, Some(request.weights))?;
            // A loop of no iterations only scores its starting weights.
            let options =
                TuningOptions { metric: request.metric, max_iterations: 0, ..TuningOptions::default() };
            state.tuning_threads.install(|| {
                let mut session = state.served.dev()?.tuner(&translator, &options)?.start()?;
                session.step(monitor)?;
                let score = session.state().current_iteration().decoded_score;
                Ok(json!({ "score": score, "metric": show_metric(session.state().pool()) }))
            })
        })
        .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartRequest {
    learner: Option<String>,
    metric: Option<String>,
    weights: Option<Vec<f64>>,
}

/// `POST /api/loops/{loop}`
pub async fn start(
    State(state): Shared,
    address: LoopAddress,
    Body(request): Body<StartRequest>,
) -> Answer<Value> {
    let ticket = state.tuning_queue.join()?;
    ticket
        .run(move |_| {
            let dev = state.served.dev()?;
            let translator = reweighted(&state.served.translator, request.weights)?;
            let defaults = TuningDefaults::new(translator.description().text, translator.weights());
            let learner = request.learner.unwrap_or(defaults.optimizer.into());
            let metric = request.metric.unwrap_or(defaults.metric.into());
            let experiment = experiment_text(dev, translator.weights(), &learner, &metric)?;
            let optimizer = Some(Learner::named(&learner)?);
            let options = TuningOptions { optimizer, metric: Some(metric), ..TuningOptions::default() };
            let session = dev.tuner(&translator, &options)?.start()?;

            let started = Loop { session, learner, frames: Vec::new(), experiment };
            let shown = show_loop(&started)?;
            let started = Arc::new(tokio::sync::Mutex::new(started));
            state.visitors.change(address.visitor, |visitor| visitor.loops.insert(address.name, started))?;
            Ok(shown)
        })
        .await
}

/// `GET /api/loops/{loop}`
pub async fn show(State(state): Shared, address: LoopAddress) -> Answer<Value> {
    let _ticket = state.tuning_queue.join()?;
    let tuning = address.find(&state)?.lock_owned().await;
    show_loop(&tuning).map(Json)
}

/// `POST /api/loops/{loop}/step`
pub async fn step(State(state): Shared, address: LoopAddress) -> Answer<Value> {
    let ticket = state.tuning_queue.join()?;
    let mut tuning = address.find(&state)?.lock_owned().await;
    ticket
        .run(move |monitor| {
            state.tuning_threads.install(|| take_step(&mut tuning, monitor))?;
            show_loop(&tuning)
        })
        .await
}

/// Keeps what an optimizer shows of its work, and stops it when the request is cancelled.
struct OptimizerWatch {
    request: Monitor,
    shown: Arc<Mutex<RecordedIteration>>,
}

impl Observer for OptimizerWatch {
    fn notify(&self, event: &Event) {
        let shown = || self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        match *event {
            Event::Climbed(climb) => shown().climb = Some(climb.clone()),
            Event::PairsFitted(pairs) => shown().pairs = Some(pairs.clone()),
            _ => {}
        }
    }

    fn check_cancelled(&self) -> crate::Result<()> {
        self.request.check_cancelled()
    }
}

fn take_step(tuning: &mut Loop, request: &Monitor) -> crate::Result<()> {
    let shown = Arc::default();
    let monitor = Monitor::new(OptimizerWatch { request: request.clone(), shown: Arc::clone(&shown) });
    let step = tuning.session.step(&monitor)?;
    let state = tuning.session.state();
    if step == Some(LoopStep::Decode) {
        let iteration = state.current_iteration();
        let weights = iteration.weights.clone();
        tuning.frames.push(RecordedIteration {
            weights,
            score: iteration.decoded_score,
            ..Default::default()
        });
    } else if step == Some(LoopStep::Optimise)
        && let Some(frame) = tuning.frames.last_mut()
    {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        frame.climb = shown.climb.take();
        frame.pairs = shown.pairs.take();
        frame.next = Some(state.weights().values.clone());
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LineSearchRequest {
    direction: Vec<f64>,
    weights: Option<Vec<f64>>,
    lines: Option<Vec<usize>>,
}

/// `POST /api/loops/{loop}/line-search`
pub async fn line_search(
    State(state): Shared,
    address: LoopAddress,
    Body(request): Body<LineSearchRequest>,
) -> Answer<Value> {
    let ticket = state.tuning_queue.join()?;
    let tuning = address.find(&state)?.lock_owned().await;
    ticket
        .run(move |_| {
            let dev = state.served.dev()?;
            let pool = tuning.session.state().pool();
            let mut origin = tuning.session.state().weights().clone();
            if request.weights.is_some() {
                origin = reweighted(&state.served.translator, request.weights)?.weights().clone();
            }
            let search = state.tuning_threads.install(|| search_along(pool, &origin, &request.direction))?;

            let lines =
                request.lines.unwrap_or_else(|| (1..=dev.sentences.len()).take(POOL_SENTENCES).collect());
            check_range("the number of lines", lines.len(), 0..=limits::POOL_SENTENCES)?;
            let mut sentences = Vec::new();
            for line in lines {
                check_range("a line's number", line, 1..=dev.sentences.len())?;
                sentences.push(show_pool_sentence(dev, pool, line));
            }
            Ok(json!({ "climb": search.climb, "weights": search.weights.values, "sentences": sentences }))
        })
        .await
}

fn show_metric(pool: &Pool) -> Value {
    json!({ "name": pool.metric().name(), "sign": pool.metric().sign() })
}

/// A line of the dev set, counted from 1, with all its candidates.
fn show_pool_sentence(dev: &DevSet, pool: &Pool, line: usize) -> Value {
    let list = pool.list(line - 1);
    let scores = list.metric_scores(|statistics| pool.metric().tuning_score(statistics));
    let show =
        |(entry, score)| json!({ "text": list.text(entry), "values": list.values(entry), "score": score });
    json!({
        "line": line,
        "source": dev.sentences[line - 1],
        "references": Vec::from_iter(pool.scorer().references(line - 1)),
        "candidates": Vec::from_iter(scores.enumerate().map(show)),
    })
}

fn show_loop(tuning: &Loop) -> Result<Value, Refusal> {
    let state = tuning.session.state();
    let best_weights = state.best().map_or(state.weights(), |best| &best.weights);
    Ok(json!({
        "learner": tuning.learner,
        "metric": show_metric(state.pool()),
        "next_step": state.next_step().map(|step| step.to_string()),
        "stop_reason": state.stop_reason(),
        "weights": state.weights().values,
        "pool_size": state.pool().size(),
        "frames": tuning.frames,
        "iterations": state.iterations(),
        "best_after": state.best().map(|best| best.steps_taken),
        "weights_file": yaml_text(&best_weights.file_entries())?,
        "experiment": tuning.experiment,
    }))
}

/// The YAML file of an experiment that takes the same steps as a loop.
fn experiment_text(dev: &DevSet, start: &Weights, learner: &str, metric: &str) -> crate::Result<String> {
    let mut keys = dev.experiment.clone();
    let tuning = [("optimizer".into(), learner.into()), ("metric".into(), metric.into())];
    keys.insert("tuning".into(), serde_yaml::Mapping::from_iter(tuning).into());
    let weights = start.file_entries().into_iter().filter(|&(name, _)| name != "version");
    let weights = weights.map(|(name, value)| (name.into(), value));
    keys.insert("weights".into(), serde_yaml::Mapping::from_iter(weights).into());
    Ok(format!("{}\n{}", dev.instructions, yaml_text(&keys)?))
}

fn yaml_text(value: &impl serde::Serialize) -> crate::Result<String> {
    serde_yaml::to_string(value).map_err(|cause| Place::named("the YAML file").error(cause))
}
