use std::sync::Arc;

use super::SetFiles;
use crate::error::{Place, Result};
use crate::metrics::{Metric, Scorer, read_references};
use crate::records::SetScore;
use crate::text::read_lines;

/// A dev or test set.
pub(super) struct Dataset {
    pub source: Vec<String>,
    /// By sentence.
    pub references: Vec<Vec<String>>,
    pub scorer: Scorer,
}

impl Dataset {
    pub fn read(files: &SetFiles, metric: &Arc<dyn Metric>) -> Result<Self> {
        let source = read_lines(&files.source)?;
        if source.is_empty() {
            return Err(Place::file(&files.source).error("the file is empty"));
        }
        let references = read_references(&files.references, (&files.source, source.len()))?;
        Ok(Self { scorer: Scorer::new(metric.clone(), &references), source, references })
    }

    pub fn score(&self, translations: &[String]) -> SetScore {
        let score = self.scorer.corpus_score(translations);
        SetScore { score, signature: self.scorer.signature(), sentences: translations.len() }
    }
}
