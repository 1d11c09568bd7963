//! Reads JSON requests, and words the answer to a request that cannot be met.

use std::fmt::Display;
use std::ops::RangeInclusive;

use axum::Json;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::limits;
use crate::error::Error;

/// What a route returns.
pub type Answer<T> = Result<Json<T>, Refusal>;

/// An HTTP status, and a message that tells the visitor what to do.
#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    /// The request cannot be used as it is.
    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The body could not be read, with the status and the words of the parser.
    pub fn unreadable(status: StatusCode, cause: String) -> Self {
        if status == StatusCode::PAYLOAD_TOO_LARGE {
            return Self::new(
                status,
                format!("a request may have {} bytes; send less at a time", limits::BYTES),
            );
        }
        Self::bad(cause)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Io { .. } => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message }))).into_response()
    }
}

/// Refuses a number that is outside its range. `what` names it in the message.
pub fn check_range<T: PartialOrd + Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Refusal> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Refusal::bad(format!("{what} must be from {} to {}, not {value}", range.start(), range.end())))
}

/// A request's JSON body. Unlike axum's own extractor, it fails with a [`Refusal`].
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        match Json::from_request(request, state).await {
            Ok(Json(body)) => Ok(Self(body)),
            Err(error) => Err(Refusal::unreadable(error.status(), error.body_text())),
        }
    }
}
