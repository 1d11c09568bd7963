//! The handle through which a caller follows long work, and cancels it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::observer::{Event, Observer};
use crate::error::{Error, Result};

/// Follows and cancels long work. Clones share their state, so another thread can cancel through one.
///
/// The default shows no progress.
#[derive(Clone, Default)]
pub struct Monitor {
    observer: Option<Arc<dyn Observer + Send>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Monitor {
    /// A monitor that passes every progress event to `observer`.
    pub fn new(observer: impl Observer + Send + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), is_cancelled: Arc::default() }
    }

    /// Makes all work under this monitor stop soon, with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Observer for Monitor {
    fn notify(&self, event: &Event) {
        if let Some(observer) = &self.observer {
            observer.notify(event);
        }
    }

    fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        self.observer.as_ref().map_or(Ok(()), |observer| observer.check_cancelled())
    }
}
