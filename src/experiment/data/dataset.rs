//! A dev or test set in memory, ready to score translations.

use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{Place, Result};
use crate::experiment::config::SetFiles;
use crate::io::read_lines;
use crate::metrics::{Metric, Scorer, read_references_for};
use crate::records::SetScore;
use crate::train::read_tsv;

/// A dev or test set.
pub struct Dataset {
    pub source: Vec<String>,
    /// The references of each sentence.
    pub references: Vec<Vec<String>>,
    pub scorer: Scorer,
    /// Whether the source and the references are in files of their own.
    pub has_files: bool,
}

impl Dataset {
    /// Reads the files that the user named at `place`.
    pub fn read(files: &SetFiles, place: &Place, metric: &Arc<dyn Metric>) -> Result<Self> {
        let (path, set) = match (&files.source, &files.references[..], &files.tsv) {
            (Some(path), references @ [_, ..], None) => {
                let mut source = read_lines(path)?;
                let references = read_references_for((path, &mut source), references)?;
                (path, Self::new(source, references, metric))
            }
            (None, [], Some(path)) => (path, Self::from_columns(read_tsv(path)?, metric)),
            _ => {
                return Err(place.error("a set is either `source` and `references`, or one two-column `tsv`"));
            }
        };
        if set.source.is_empty() {
            return Err(Place::file(path).error("the file is empty"));
        }
        Ok(set)
    }

    /// A set with one reference for each sentence, which has no files of its own.
    pub fn from_columns([source, target]: [Vec<String>; 2], metric: &Arc<dyn Metric>) -> Self {
        let references = target.into_iter().map(|line| vec![line]).collect();
        Self { has_files: false, ..Self::new(source, references, metric) }
    }

    fn new(source: Vec<String>, references: Vec<Vec<String>>, metric: &Arc<dyn Metric>) -> Self {
        Self { scorer: Scorer::new(metric.clone(), &references), source, references, has_files: true }
    }

    /// Brings the references into Unicode form NFC, which our output has too. Returns how many lines changed.
    pub fn compose_accents(&mut self, metric: &Arc<dyn Metric>) -> usize {
        let mut changed = 0;
        for line in self.references.iter_mut().flatten() {
            if !is_nfc(line) {
                *line = line.nfc().collect();
                changed += 1;
            }
        }
        if changed > 0 {
            self.scorer = Scorer::new(metric.clone(), &self.references);
        }
        changed
    }

    /// Scores a translation of the whole set.
    pub fn score(&self, translations: &[String]) -> SetScore {
        let score = self.scorer.corpus_score(translations);
        SetScore { score, signature: self.scorer.signature(), sentences: translations.len() }
    }
}
