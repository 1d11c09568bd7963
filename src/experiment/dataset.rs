use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{Place, Result};
use crate::io::{read_lines, yaml};
use crate::metrics::{Metric, Scorer, references_of};
use crate::records::SetScore;
use crate::train::read_tsv;

/// The files of a dev or test set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetFiles {
    /// The sentences to translate.
    pub source: Option<PathBuf>,
    /// Their translations, one file for each.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub references: Vec<PathBuf>,
    /// In place of those, one file with a tab between source and reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tsv: Option<PathBuf>,
}

/// A dev or test set.
pub(super) struct Dataset {
    pub source: Vec<String>,
    /// By sentence.
    pub references: Vec<Vec<String>>,
    pub scorer: Scorer,
    /// Whether its source and references are files of their own.
    pub has_files: bool,
}

impl SetFiles {
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.references.iter_mut().chain(&mut self.source).chain(&mut self.tsv)
    }
}

impl Dataset {
    /// Reads the files that the user named at `place`.
    pub fn read(files: &SetFiles, place: &Place, metric: &Arc<dyn Metric>) -> Result<Self> {
        let (path, set) = match (&files.source, &files.references[..], &files.tsv) {
            (Some(path), references @ [_, ..], None) => {
                let mut source = read_lines(path)?;
                let references = references_of((path, &mut source), references)?;
                (path, Self::new(source, references, metric))
            }
            (None, [], Some(path)) => (path, Self::of_pairs(read_tsv(path)?, metric)),
            _ => {
                return Err(place.error("a set is either `source` and `references`, or one two-column `tsv`"));
            }
        };
        if set.source.is_empty() { Err(Place::file(path).error("the file is empty")) } else { Ok(set) }
    }

    pub fn of_pairs([source, target]: [Vec<String>; 2], metric: &Arc<dyn Metric>) -> Self {
        Self {
            has_files: false,
            ..Self::new(source, target.into_iter().map(|line| vec![line]).collect(), metric)
        }
    }

    fn new(source: Vec<String>, references: Vec<Vec<String>>, metric: &Arc<dyn Metric>) -> Self {
        Self { scorer: Scorer::new(metric.clone(), &references), source, references, has_files: true }
    }

    /// Composes the references' accents, as they are in our output. Returns how many lines changed.
    pub fn compose_accents(&mut self, metric: &Arc<dyn Metric>) -> usize {
        let decomposed = self.references.iter_mut().flatten().filter(|line| !is_nfc(line));
        let changed = decomposed.fold(0, |count, line| {
            *line = line.nfc().collect();
            count + 1
        });
        if changed > 0 {
            self.scorer = Scorer::new(metric.clone(), &self.references);
        }
        changed
    }

    pub fn score(&self, translations: &[String]) -> SetScore {
        let score = self.scorer.corpus_score(translations);
        SetScore { score, signature: self.scorer.signature(), sentences: translations.len() }
    }
}
