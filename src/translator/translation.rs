//! The result of translating a line.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::derivation::phrases;
use crate::lattice::Path;
use crate::records::PhrasePair;
use crate::search::Decoded;

/// The translation of one line.
///
/// The quickest search yields only the text. The first call of [`score`](Self::score) or
/// [`phrases`](Self::phrases) may therefore search the line again.
#[derive(Clone)]
pub struct Translation {
    /// The translation, as the user reads it.
    pub text: String,
    details: Arc<LazyLock<Details, Box<dyn FnOnce() -> Details + Send>>>,
}

/// What the derivation behind a translation tells about it.
pub(super) struct Details {
    score: f64,
    phrases: Vec<PhrasePair>,
}

impl Details {
    pub fn new(decoded: &Decoded, path: &Path, score: f64) -> Self {
        Self { score, phrases: phrases(decoded, path) }
    }
}

impl Translation {
    pub(super) fn new(text: String, details: impl FnOnce() -> Details + Send + 'static) -> Self {
        Self { text, details: Arc::new(LazyLock::new(Box::new(details))) }
    }

    /// The model score of its best derivation.
    ///
    /// Minimum Bayes risk ignores the features that score only whole sentences, and so then does this score.
    pub fn score(&self) -> f64 {
        self.details.score
    }

    /// The phrases of that derivation, in target order. Their spans count the model's source tokens.
    pub fn phrases(&self) -> &[PhrasePair] {
        &self.details.phrases
    }
}

impl fmt::Debug for Translation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Translation").field("text", &self.text).finish_non_exhaustive()
    }
}
