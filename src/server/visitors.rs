//! What the server keeps for each visitor, under a random name that the visitor's client makes up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use hashbrown::HashMap;

use super::limits;
use super::refusal::Refusal;
use crate::records::RecordedIteration;
use crate::translator::TuningSession;

/// The value of the header `Beamtune-Visitor`. Unlike a cookie, a browser never sends it unasked.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VisitorName(String);

impl<S: Send + Sync> FromRequestParts<S> for VisitorName {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let name =
            parts.headers.get("beamtune-visitor").and_then(|name| name.to_str().ok()).unwrap_or_default();
        if (8..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            return Ok(Self(name.into()));
        }
        Err(Refusal::bad(
            "the header Beamtune-Visitor must hold a random name of 8 to 64 letters, digits or hyphens",
        ))
    }
}

/// A visitor has two loops, so that two learners can race.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoopName {
    First,
    Second,
}

/// A tuning loop, and what has been recorded of it.
pub struct Loop {
    pub session: TuningSession,
    pub learner: String,
    /// One for each decoding.
    pub frames: Vec<RecordedIteration>,
    /// The YAML file that repeats the loop.
    pub experiment: String,
}

/// A request holds this lock for as long as it works on the loop.
pub type SharedLoop = Arc<tokio::sync::Mutex<Loop>>;

pub struct Visitor {
    pub loops: HashMap<LoopName, SharedLoop>,
    last_seen: Instant,
}

#[derive(Default)]
pub struct Visitors(Mutex<HashMap<VisitorName, Visitor>>);

impl Visitors {
    /// Reads from what is kept for a visitor, if anything is.
    pub fn read<T>(&self, name: &VisitorName, read: impl FnOnce(&Visitor) -> Option<T>) -> Option<T> {
        let mut all = self.lock();
        let visitor = all.get_mut(name)?;
        visitor.last_seen = Instant::now();
        read(visitor)
    }

    /// Changes what is kept for a visitor. A new one is refused if there is no room.
    pub fn change<T>(&self, name: VisitorName, change: impl FnOnce(&mut Visitor) -> T) -> Result<T, Refusal> {
        let mut all = self.lock();
        if !all.contains_key(&name) {
            all.retain(|_, visitor| visitor.last_seen.elapsed() < limits::ABSENCE);
            if all.len() >= limits::VISITORS {
                let cause =
                    format!("the server already keeps the work of {} visitors; try later", limits::VISITORS);
                return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, cause));
            }
        }
        let last_seen = Instant::now();
        let visitor = all.entry(name).or_insert_with(|| Visitor { loops: HashMap::new(), last_seen });
        visitor.last_seen = last_seen;
        Ok(change(visitor))
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<VisitorName, Visitor>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
