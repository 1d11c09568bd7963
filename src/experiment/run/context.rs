//! What the stages of a run share once its model is ready.

use std::path::Path;
use std::sync::Arc;

use super::folds::Fold;
use super::identity::Identity;
use crate::error::Result;
use crate::experiment::cluster::Cluster;
use crate::experiment::config::Config;
use crate::experiment::data::Dataset;
use crate::experiment::directory::RunDirectory;
use crate::model::{Description, Weights};
use crate::records::Observer;
use crate::search::System;
use crate::tune::Decoding;

/// A run whose model is ready.
pub struct RunContext<'a> {
    pub config: &'a Config,
    pub identity: Identity,
    pub system: Arc<System>,
    /// The same model as `system`, with the files that the run directory holds.
    pub own_model: Description,
    /// If there are folds, their models translate the dev set in place of `system`.
    pub folds: Vec<Fold>,
    pub dev: &'a Dataset,
    pub directory: RunDirectory,
    /// The folder that the user named, which owns the cluster jobs.
    pub root: &'a Path,
    pub observer: &'a dyn Observer,
}

impl RunContext<'_> {
    /// The search that translates `sentences` with the run's model.
    pub fn search<'a>(&'a self, sentences: &'a [String]) -> Decoding<'a> {
        Decoding { system: &self.system, sentences, beam: self.config.beam() }
    }

    /// The searches that translate the dev set in turn: one for each fold, or else one for all of it.
    pub fn dev_searches(&self) -> Vec<Decoding<'_>> {
        if self.folds.is_empty() {
            return vec![self.search(&self.dev.source)];
        }
        self.folds.iter().map(|fold| fold.search(self.dev, self.config.beam())).collect()
    }

    /// The cluster to decode on, if there is one.
    pub fn cluster(&self) -> Option<Cluster<'_>> {
        self.config.cluster.as_ref().map(|settings| Cluster::new(settings, self.root))
    }

    /// The best translation of each sentence. The work is done on the cluster if there is one.
    pub fn translate(&self, sentences: &[String], weights: &Weights) -> Result<Vec<String>> {
        let search = self.search(sentences);
        let Some(cluster) = self.cluster() else { return search.translate(weights, self.observer) };
        let slot = self.directory.journal.value_slot("shards", &(self.identity.model, sentences, weights));
        let lists = cluster.k_best(&search, weights, 1, &slot.path, self.observer)?;
        Ok(lists.into_iter().flatten().map(|best| best.text).collect())
    }
}
