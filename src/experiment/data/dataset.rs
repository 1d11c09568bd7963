//! A dev or test set in memory, ready to score translations.

use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{Place, Result};
use crate::experiment::config::SetFiles;
use crate::io::read_lines;
use crate::metrics::{Metric, Scorer, read_references_for};
use crate::records::SetScore;
use crate::text::are_word_pairs;
use crate::train::{ColumnNames, ParallelText, TranslatedSet, find_slip, read_table};

/// A dev or test set.
pub struct Dataset {
    pub source: Vec<String>,
    /// The references of each sentence.
    pub references: Vec<Vec<String>>,
    pub scorer: Scorer,
    /// Whether the source and the references are in files of their own.
    pub has_files: bool,
    /// What the user should know about how its files were read.
    pub notes: Vec<String>,
}

impl Dataset {
    /// Reads the files that the user named at `place`. `of_training` are the names that picked the two sides of
    /// the training corpus.
    pub fn read(
        files: &SetFiles,
        of_training: &[String],
        place: &Place,
        metric: &Arc<dyn Metric>,
    ) -> Result<Self> {
        let names = ColumnNames { columns: &files.columns, languages: &files.languages, of_training };
        names.validate(files.tsv.is_some()).map_err(|cause| place.error(cause))?;
        let (mut pairs, set) = match (&files.source, &files.references[..], &files.tsv) {
            (Some(path), references @ [_, ..], None) => {
                let mut source = read_lines(path)?;
                let references = read_references_for((path, &mut source), references)?;
                let target = references.iter().map(|all| all[0].clone()).collect();
                let pairs = ParallelText {
                    source: source.clone(),
                    target,
                    place: Place::file(path),
                    ..Default::default()
                };
                (pairs, Self::new(source, references, metric))
            }
            (None, [], Some(path)) => {
                let pairs = read_table(path, names)?;
                let has_word_pairs = are_word_pairs(&pairs.source, &pairs.target);
                let set = TranslatedSet::of_rows(&pairs.source, &pairs.target, has_word_pairs);
                (pairs, Self::without_files(set, metric))
            }
            _ => {
                return Err(
                    place.error("a set is either `source` and `references`, or one file with both as `tsv`")
                );
            }
        };
        if set.source.is_empty() {
            return Err(pairs.place.error("the file is empty"));
        }
        if let Some(slip) = find_slip(&pairs) {
            if slip.is_serious {
                return Err(slip.place.error(slip.description));
            }
            pairs.notes.push(format!("{}: {}", slip.place, slip.description));
        }
        Ok(Self { notes: pairs.notes, ..set })
    }

    /// A set that has no files of its own. Blank references fill up each sentence's to the same number.
    pub fn without_files(
        TranslatedSet { source, mut references }: TranslatedSet,
        metric: &Arc<dyn Metric>,
    ) -> Self {
        let count = references.iter().map(Vec::len).max().unwrap_or(0);
        for references in &mut references {
            references.resize(count, String::new());
        }
        Self { has_files: false, ..Self::new(source, references, metric) }
    }

    fn new(source: Vec<String>, references: Vec<Vec<String>>, metric: &Arc<dyn Metric>) -> Self {
        let scorer = Scorer::new(metric.clone(), &references);
        Self { source, references, scorer, has_files: true, notes: Vec::new() }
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
