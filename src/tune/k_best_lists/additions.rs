//! Features that are added to finished lists, whichever system made them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::{Error, Place, Result};
use crate::features::{SurfaceFeature, SurfaceFeatures};
use crate::io::{Reader, check_same_length, parse_number, read_lines, tokens};
use crate::lattice::Candidate;
use crate::lattice::k_best_file::KBestFiles;
use crate::model::{NamedWeights, SparseCounter, load_language_model};
use crate::records::Observer;

/// Features to add to k-best lists. Weights that were learned with them need the same files in reranking.
#[derive(Clone, Debug, Default)]
pub struct AddedFeatures {
    /// The source sentences, which the features `length-ratio` and `cooccurring-words` need.
    pub source: Option<PathBuf>,
    /// The surface features to add. Those that have a weight are added without being listed here.
    pub features: Vec<SurfaceFeature>,
    /// Files of words. Each gives a feature that says whether a candidate has any of its words.
    pub word_list: Vec<PathBuf>,
    /// Language models in ARPA format, whose features are named `AddedLM0`, `AddedLM1` and so on.
    pub lm: Vec<PathBuf>,
    /// Files of outside scores, with a line of numbers for each line of the lists. Their features are named
    /// `Scores0`, `Scores1` and so on.
    pub scores: Vec<PathBuf>,
}

impl AddedFeatures {
    /// The files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.iter().chain(&self.word_list).chain(&self.lm).chain(&self.scores)
    }

    /// Adds the features to the lists that were read from `path`. The `given` weights are the user's.
    pub fn apply(
        &self,
        lists: &mut KBestFiles,
        path: &Path,
        given: &[NamedWeights],
        observer: &dyn Observer,
    ) -> Result<()> {
        let surfaces = self.surface_features(lists, given)?;
        let mut sources = Vec::new();
        if let Some(file) = &self.source {
            sources = read_lines(file)?;
            check_same_length((file, sources.len()), (path, lists.sentences.len()))?;
        }
        for (i, file) in self.scores.iter().enumerate() {
            add_scores(lists, &format!("Scores{i}"), file)?;
        }
        for (i, file) in self.lm.iter().enumerate() {
            let lm = load_language_model(file, observer)?;
            declare(lists, &format!("AddedLM{i}"), 1, file)?;
            lists.sentences.par_iter_mut().flatten().for_each(|entry| {
                entry.values.push(std::f64::consts::LN_10 * lm.score_sentence(tokens(&entry.text)));
            });
        }
        if !surfaces.is_empty() {
            lists.sentences.par_iter_mut().enumerate().for_each(|(sentence, list)| {
                add_surface_features(&surfaces, sources.get(sentence).map_or("", String::as_str), list);
            });
        }
        Ok(())
    }

    /// The surface features that are asked for or have weights, unless the lists have them already.
    fn surface_features(&self, lists: &KBestFiles, given: &[NamedWeights]) -> Result<SurfaceFeatures> {
        let mut surfaces = SurfaceFeatures::default();
        let is_listed = |prefix: &str| lists.names().any(|name| name.starts_with(prefix));
        for &family in <SurfaceFeature as strum::VariantArray>::VARIANTS {
            let is_wanted = self.features.contains(&family)
                || given.iter().any(|weight| weight.name.starts_with(family.prefix()));
            if is_wanted && !is_listed(family.prefix()) {
                if family.needs_source() && self.source.is_none() {
                    return Err(Error::Refused(format!("the `{}` features need --source", family.prefix())));
                }
                surfaces.families.push(family);
            }
        }
        for path in &self.word_list {
            surfaces.add_word_list(path)?;
        }
        for weight in given.iter().filter(|weight| weight.name.starts_with(SurfaceFeatures::LIST_PREFIX)) {
            if !surfaces.has_list(&weight.name) && !is_listed(&weight.name) {
                return Err(weight.place.error(format!("`{}` needs its --word-list", weight.name)));
            }
        }
        let is_all_dense = surfaces.is_empty() && !lists.names().any(|name| name.contains([':', '_']));
        if is_all_dense && let Some(weight) = given.iter().find(|weight| weight.is_sparse) {
            let cause = format!("`{}` has a weight, but the lists have no sparse features", weight.name);
            return Err(weight.place.error(cause));
        }
        Ok(surfaces)
    }
}

/// Adds a dense feature with `width` values to the lists' table of features.
fn declare(lists: &mut KBestFiles, name: &str, width: usize, file: &Path) -> Result<()> {
    let is_new = lists.features.push(name, &vec![0.0; width], false);
    if !is_new {
        return Err(Place::file(file).error(format!("the lists already have a feature `{name}`")));
    }
    Ok(())
}

/// Appends each line of `file` to the values of the entry on the same line of the lists.
fn add_scores(lists: &mut KBestFiles, name: &str, file: &Path) -> Result<()> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for (line, number) in Reader::open(file)?.lines().zip(1..) {
        let error_here = |cause: &str| Place::file(file).line(number).error(cause);
        let row: Vec<f64> = tokens(&line?)
            .map(parse_number)
            .collect::<std::result::Result<_, _>>()
            .map_err(|cause| error_here(&cause))?;
        if row.is_empty() || row.len() != rows.first().unwrap_or(&row).len() {
            return Err(error_here("every line needs a score, and as many as the first"));
        }
        if row.iter().any(|&value| !(value as f32).is_finite()) {
            return Err(error_here("a score is too large"));
        }
        rows.push(row);
    }
    if rows.len() != lists.order.len() {
        let lines = rows.len();
        let entries = lists.order.len();
        return Err(
            Place::file(file).error(format!("has {lines} lines, but the lists have {entries} entries"))
        );
    }
    declare(lists, name, rows[0].len(), file)?;
    for (&[sentence, entry], row) in lists.order.iter().zip(rows) {
        lists.sentences[sentence as usize][entry as usize].values.extend(row);
    }
    Ok(())
}

/// Counts the surface features of one sentence's candidates, and adds them to their sparse values.
fn add_surface_features(surfaces: &SurfaceFeatures, source: &str, list: &mut [Candidate]) {
    let source: Vec<_> = tokens(source).collect();
    let mut counter = SparseCounter::default();
    let count = |entry: &Candidate| {
        for (name, value) in entry.sparse.iter() {
            counter.add(name, value);
        }
        surfaces.count(&source, &tokens(&entry.text).collect::<Vec<_>>(), &mut counter);
        counter.take()
    };
    let rows: Vec<_> = list.iter().map(count).collect();
    for (entry, sparse) in list.iter_mut().zip(counter.finish(rows)) {
        entry.sparse = sparse;
    }
}
