//! Features that are added to finished lists, whichever system made them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::{Error, Place, Result};
use crate::features::{SurfaceFeature, SurfaceFeatures};
use crate::io::{Reader, check_same_length, parse_number, read_lines, tokens};
use crate::lattice::Candidate;
use crate::lattice::k_best_file::Lists;
use crate::model::{Assignment, SparseCounter, load_language_model};

/// What to add to k-best lists. Weights that were learned with additions need the same files in reranking.
#[derive(Clone, Debug, Default)]
pub struct Additions {
    /// The source sentences, which length-ratio and cooccurring-words need
    pub source: Option<PathBuf>,
    /// Surface features; those that the weights name are on anyway
    pub features: Vec<SurfaceFeature>,
    /// A file of words; the feature is whether a candidate has any of them
    pub word_list: Vec<PathBuf>,
    /// A language model in ARPA format: AddedLM0, AddedLM1, ...
    pub lm: Vec<PathBuf>,
    /// Outside scores, a line of numbers for each line of the lists: Scores0, Scores1, ...
    pub scores: Vec<PathBuf>,
}

impl Additions {
    /// The files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.iter().chain(&self.word_list).chain(&self.lm).chain(&self.scores)
    }

    /// Adds the features to the lists that were read from `path`, which the `given` weights are for.
    pub fn apply(&self, lists: &mut Lists, path: &Path, given: &[Assignment]) -> Result<()> {
        let (surfaces, mut sources) = (self.surfaces(lists, given)?, Vec::new());
        if let Some(file) = &self.source {
            sources = read_lines(file)?;
            check_same_length((file, sources.len()), (path, lists.sentences.len()))?;
        }
        for (i, file) in self.scores.iter().enumerate() {
            add_scores(lists, &format!("Scores{i}"), file)?;
        }
        for (i, file) in self.lm.iter().enumerate() {
            let lm = load_language_model(file)?;
            declare(lists, &format!("AddedLM{i}"), 1, file)?;
            lists.sentences.par_iter_mut().flatten().for_each(|entry| {
                entry.values.push(std::f64::consts::LN_10 * lm.score_sentence(tokens(&entry.text)));
            });
        }
        if !surfaces.is_empty() {
            lists.sentences.par_iter_mut().enumerate().for_each(|(sentence, list)| {
                add_surfaces(&surfaces, sources.get(sentence).map_or("", String::as_str), list);
            });
        }
        Ok(())
    }

    /// Those that are asked for or have weights, unless the lists have them already.
    fn surfaces(&self, lists: &Lists, given: &[Assignment]) -> Result<SurfaceFeatures> {
        let mut surfaces = SurfaceFeatures::default();
        let listed = |prefix: &str| lists.names().any(|name| name.starts_with(prefix));
        for &family in <SurfaceFeature as strum::VariantArray>::VARIANTS {
            let is_wanted = self.features.contains(&family)
                || given.iter().any(|it| it.name.starts_with(family.prefix()));
            if is_wanted && !listed(family.prefix()) {
                if family.needs_source() && self.source.is_none() {
                    return Err(Error::Refused(format!("the `{}` features need --source", family.prefix())));
                }
                surfaces.families.push(family);
            }
        }
        self.word_list.iter().try_for_each(|path| surfaces.add_word_list(path))?;
        let is_all_dense = surfaces.is_empty() && !lists.names().any(|name| name.contains([':', '_']));
        let mut of_lists = given.iter().filter(|it| it.name.starts_with(SurfaceFeatures::LIST_PREFIX));
        match of_lists.find(|it| !surfaces.has_list(&it.name) && !listed(&it.name)) {
            Some(it) => Err(it.place.error(format!("`{}` needs its --word-list", it.name))),
            None => match given.iter().find(|it| it.is_sparse && is_all_dense) {
                Some(it) => Err(it
                    .place
                    .error(format!("`{}` has a weight, but the lists have no sparse features", it.name))),
                None => Ok(surfaces),
            },
        }
    }
}

fn declare(lists: &mut Lists, name: &str, width: usize, file: &Path) -> Result<()> {
    let is_new = lists.features.push(name, &vec![0.0; width], false);
    is_new
        .then_some(())
        .ok_or_else(|| Place::file(file).error(format!("the lists already have a feature `{name}`")))
}

fn add_scores(lists: &mut Lists, name: &str, file: &Path) -> Result<()> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for (line, number) in Reader::open(file)?.lines().zip(1..) {
        let blame = |cause: &str| Place::file(file).line(number).error(cause);
        let row: Vec<f64> =
            tokens(&line?).map(parse_number).collect::<std::result::Result<_, _>>().map_err(|e| blame(&e))?;
        if row.is_empty() || row.len() != rows.first().unwrap_or(&row).len() {
            return Err(blame("every line needs a score, and as many as the first"));
        } else if row.iter().any(|&value| !(value as f32).is_finite()) {
            return Err(blame("a score is too large"));
        }
        rows.push(row);
    }
    if rows.len() != lists.order.len() {
        let (lines, entries) = (rows.len(), lists.order.len());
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

fn add_surfaces(surfaces: &SurfaceFeatures, source: &str, list: &mut [Candidate]) {
    let (source, mut tally): (Vec<_>, _) = (tokens(source).collect(), SparseCounter::default());
    let count = |entry: &Candidate| {
        entry.sparse.iter().for_each(|(name, value)| tally.add(name, value));
        surfaces.count(&source, &tokens(&entry.text).collect::<Vec<_>>(), &mut tally);
        tally.take()
    };
    let rows: Vec<_> = list.iter().map(count).collect();
    list.iter_mut().zip(tally.finish(rows)).for_each(|(entry, sparse)| entry.sparse = sparse);
}
