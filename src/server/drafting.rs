//! The routes of the translator's page.

use axum::extract::State;
use serde::{Deserialize, Serialize};

use super::limits;
use super::refusal::{Answer, Body, check_range};
use super::served::reweighted;
use super::state::Shared;
use crate::translator::Translation;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DraftRequest {
    lines: Vec<String>,
    weights: Option<Vec<f64>>,
}

#[derive(Serialize)]
pub struct Drafts {
    translations: Vec<Translation>,
}

/// `POST /api/draft`
pub async fn draft(State(state): Shared, Body(request): Body<DraftRequest>) -> Answer<Drafts> {
    check_range("the number of lines", request.lines.len(), 0..=limits::LINES)?;
    let ticket = state.batch_queue.join()?;
    ticket
        .run(move |monitor| {
            let translator = reweighted(&state.served.translator, request.weights)?
                .with_confidence(state.served.confidence);
            Ok(Drafts { translations: translator.translate_batch(&request.lines, monitor)? })
        })
        .await
}
