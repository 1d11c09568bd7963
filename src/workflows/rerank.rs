//! Chooses one entry from each k-best list, by model score or by minimum Bayes risk.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::metric::{ListMetric, read_list_references};
use crate::consensus::MbrSpace;
use crate::error::{Error, Place, Result};
use crate::lattice::Candidate;
use crate::lattice::k_best_file::{self, KBestFiles};
use crate::metrics::Scorer;
use crate::model::{NamedWeights, Weights};
use crate::records::{Monitor, Observer};
use crate::translator::{MbrOptions, MinimumRisk};
use crate::tune::{AddedFeatures, Pool, argmax};

/// How to rerank a k-best file.
#[derive(Clone, Debug, Default)]
pub struct RerankOptions {
    /// Reference files. If there are any, the result has scores.
    pub references: Vec<PathBuf>,
    /// The metric of those scores.
    pub metric: ListMetric,
    /// If it is given, entries are chosen by minimum Bayes risk instead of by model score.
    pub mbr: Option<MbrOptions>,
    /// Features to add to the lists. They must be those that the weights were learned with.
    pub additions: AddedFeatures,
}

/// The outcome of reranking.
#[derive(Clone, Debug)]
pub struct Reranked {
    /// The chosen entry of each list.
    pub translations: Vec<String>,
    /// How good they are, if references were given.
    pub scores: Option<RerankScores>,
}

/// The score of the chosen entries, and two scores to compare it with.
#[derive(Clone, Debug)]
pub struct RerankScores {
    /// The metric's name.
    pub metric: String,
    /// The settings behind the scores, as sacreBLEU writes them.
    pub signature: String,
    /// The score of the chosen entries.
    pub chosen: f64,
    /// The score of each list's first entry.
    pub first: f64,
    /// The score of the entries that the metric prefers.
    pub oracle: f64,
}

/// Chooses the entry of each list in a k-best file that the weights in another file prefer.
///
/// Without weights, the model score of an entry is its total. If there are no totals either, only minimum Bayes
/// risk can choose, and it takes all entries to be equally likely.
pub fn rerank(
    k_best_file: impl AsRef<Path>,
    weights_file: Option<&Path>,
    options: &RerankOptions,
    monitor: &Monitor,
) -> Result<Reranked> {
    let path = k_best_file.as_ref();
    let minimum_risk = minimum_risk_for_lists(options.mbr.as_ref())?;
    let metric = options.metric.build()?;
    let given = match weights_file {
        Some(weights_file) => Some(NamedWeights::read(weights_file)?),
        None if options.additions.files().next().is_none() && options.additions.features.is_empty() => None,
        None => return Err(Error::Refused("added features need --weights".into())),
    };
    let mut lists = k_best_file::read(&[path])?;
    let mut scorer = None;
    if !options.references.is_empty() {
        let references = read_list_references(&options.references, path, &lists, monitor)?;
        scorer = Some(Scorer::new(metric, &references));
    }

    let translations = if let Some(given) = given {
        options.additions.apply(&mut lists, path, &given, monitor)?;
        choose_entries(&lists.sentences, &lists.weights(&given)?, minimum_risk.as_ref(), monitor)?
    } else {
        choose_by_totals(&lists, path, options.mbr.as_ref(), monitor)?
    };
    let mut scores = None;
    if let Some(scorer) = scorer {
        scores = Some(score_choices(&scorer, lists.sentences, &translations));
        scorer.metric().take_failure()?;
    }
    Ok(Reranked { translations, scores })
}

/// Chooses the entry of each list that `weights` prefer. An entry needs its text and a value for each weight.
pub fn rerank_lists(
    lists: &[Vec<Candidate>],
    weights: &Weights,
    mbr: Option<&MbrOptions>,
    monitor: &Monitor,
) -> Result<Vec<String>> {
    let minimum_risk = minimum_risk_for_lists(mbr)?;
    let width = weights.values.len();
    for (list, number) in lists.iter().zip(1..) {
        if list.is_empty() {
            return Err(Error::Refused(format!("list {number} has no entries")));
        }
        if list.iter().any(|entry| entry.values.len() != width) {
            return Err(Error::Refused(format!("every entry of list {number} needs {width} feature values")));
        }
        if list.iter().any(|entry| !model_score(entry, weights).is_finite()) {
            return Err(Error::Refused(format!("list {number} has a score that is not a finite number")));
        }
    }
    choose_entries(lists, weights, minimum_risk.as_ref(), monitor)
}

/// Chooses, from each list of candidates, the one with the best expected score against the others.
///
/// `scores` has a model score, such as a log probability, for each candidate; its default scale is 1. Without
/// scores all candidates are equally likely, as samples are.
pub fn minimum_risk(
    candidates: &[Vec<String>],
    scores: Option<&[Vec<f64>]>,
    options: &MbrOptions,
    monitor: &Monitor,
) -> Result<Vec<String>> {
    if scores.is_some_and(|scores| !scores.iter().map(Vec::len).eq(candidates.iter().map(Vec::len))) {
        return Err(Error::Refused("there must be one score for each candidate".into()));
    }
    // The score is the only feature, and has the weight 1.
    let mut weights = Weights::default();
    weights.push("Score", &[1.0], false);
    let mut lists = Vec::new();
    for (sentence, texts) in candidates.iter().enumerate() {
        let entry = |(index, text): (usize, &String)| {
            let score = scores.map_or(0.0, |scores| scores[sentence][index]);
            Candidate { text: text.clone(), values: vec![score], ..Candidate::default() }
        };
        lists.push(texts.iter().enumerate().map(entry).collect());
    }
    let options = MbrOptions { scale: options.scale.or(Some(1.0)), ..options.clone() };
    rerank_lists(&lists, &weights, Some(&options), monitor)
}

fn choose_by_totals(
    lists: &KBestFiles,
    path: &Path,
    mbr: Option<&MbrOptions>,
    monitor: &Monitor,
) -> Result<Vec<String>> {
    let mut texts: Vec<Vec<String>> = Vec::new();
    let mut totals: Vec<Vec<f64>> = Vec::new();
    for list in &lists.sentences {
        texts.push(list.iter().map(|entry| entry.text.clone()).collect());
        totals.push(list.iter().map(|entry| entry.score).collect());
    }
    if let Some(options) = mbr {
        return minimum_risk(&texts, lists.has_totals.then_some(&totals), options, monitor);
    }
    if !lists.has_totals {
        return Err(Place::file(path).error("not every entry has a total, so --weights or --mbr is needed"));
    }
    Ok(texts.iter().zip(totals).map(|(list, totals)| list[argmax(totals)].clone()).collect())
}

fn minimum_risk_for_lists(options: Option<&MbrOptions>) -> Result<Option<MinimumRisk>> {
    if options.is_some_and(|options| options.space == MbrSpace::Lattice) {
        return Err(Place::named("--mbr").error("a k-best file is no lattice; use `decode --mbr lattice`"));
    }
    MinimumRisk::new(options)
}

/// The values are rounded as the pool rounds them, so that `optimize` and `rerank` agree on near ties.
fn model_score(entry: &Candidate, weights: &Weights) -> f64 {
    let values: Vec<f32> = entry.values.iter().map(|&value| value as f32).collect();
    weights.dot(&values) + weights.sparse.dot(entry.sparse.iter())
}

fn choose_entries(
    lists: &[Vec<Candidate>],
    weights: &Weights,
    minimum_risk: Option<&MinimumRisk>,
    monitor: &Monitor,
) -> Result<Vec<String>> {
    let score = |entry: &Candidate| model_score(entry, weights);
    let choose = |list: &Vec<Candidate>| {
        monitor.check_cancelled()?;
        Ok(match minimum_risk {
            Some(minimum_risk) => {
                let chosen = minimum_risk.rule.rerank(list, score, minimum_risk.scale(weights));
                minimum_risk.rule.metric().take_failure()?;
                chosen.to_owned()
            }
            None => list[argmax(list.iter().map(score))].text.clone(),
        })
    };
    lists.par_iter().map(choose).collect()
}

fn score_choices(scorer: &Scorer, lists: Vec<Vec<Candidate>>, chosen: &[String]) -> RerankScores {
    let mut pool = Pool::new(scorer, lists.len(), 0);
    pool.merge(lists);
    let score_of = |entries: &[usize]| pool.metric().score(&pool.sum_statistics(entries));
    RerankScores {
        metric: pool.metric().name(),
        signature: scorer.signature().to_owned(),
        chosen: scorer.corpus_score(chosen),
        first: score_of(&vec![0; chosen.len()]),
        oracle: score_of(&pool.oracle()),
    }
}
