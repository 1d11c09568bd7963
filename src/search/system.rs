//! A loaded model: the part of a translator that does not depend on the weights.

use std::sync::Arc;

use super::limits::DEFAULT_BEAM;
use super::rescorers::Rescorers;
use crate::error::Result;
use crate::features::{self, FeatureSet, SurfaceFeatures};
use crate::model::{Description, Model};

/// A model with its tables loaded and its features built.
pub struct System {
    /// The features and files that the model consists of.
    pub description: Description,
    /// The loaded tables.
    pub model: Arc<Model>,
    /// The features that the search scores.
    pub(super) features: FeatureSet,
    /// The features that are scored on finished translations, after the search.
    pub(super) surface_features: SurfaceFeatures,
    /// The features that a program's own code scores on whole k-best lists.
    pub rescorers: Rescorers,
    pub(super) has_sparse_features: bool,
    /// The number of dense weights.
    pub(super) weight_count: usize,
}

impl System {
    /// Loads the tables that `description` names.
    pub fn load(description: Description) -> Result<Arc<Self>> {
        // A mistake in the features is reported before the tables are loaded, which can take long.
        features::weights(&description)?;
        let model = Model::load(&description)?;
        Self::new(description, Arc::new(model))
    }

    /// Builds the features on tables that are already loaded.
    pub fn new(description: Description, model: Arc<Model>) -> Result<Arc<Self>> {
        let weights = features::weights(&description)?;
        Ok(Arc::new(Self {
            features: FeatureSet::new(&description, &model)?,
            surface_features: SurfaceFeatures::of(&description)?,
            rescorers: Rescorers::of(&description, &weights)?,
            has_sparse_features: weights.has_sparse_features(),
            weight_count: weights.values.len(),
            description,
            model,
        }))
    }

    /// The beam size to search with, unless the user names one.
    pub fn default_beam(&self) -> usize {
        self.description.beam.unwrap_or(DEFAULT_BEAM)
    }

    /// Whether the model has features that are scored only after the search.
    pub fn reranks(&self) -> bool {
        !self.surface_features.is_empty()
    }
}
