//! The weights of the log-linear model.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::SparseWeights;
use crate::error::{Place, Result, unknown_name_message};

/// One weight for each value of each feature.
///
/// A dense feature has a fixed number of values, and their weights have fixed positions in
/// [`values`](Self::values). The weights of sparse features are known by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    /// Each feature's name, and the positions of its weights. A sparse feature has no positions.
    features: Arc<IndexMap<String, Range<usize>>>,
    /// The dense weights, feature after feature.
    pub values: Vec<f64>,
    /// For each dense weight, whether tuning must leave it unchanged.
    pub frozen: Vec<bool>,
    /// The weights of sparse features.
    pub sparse: SparseWeights,
}

impl Weights {
    /// The greatest magnitude of a weight. It is far above any useful weight, and low enough that no score
    /// overflows.
    pub const MAX_MAGNITUDE: f64 = 1e15;
    /// The most dense weights. Every candidate has a value for each, so memory grows with their number.
    pub const MAX_DENSE: usize = 2000;

    /// Checks that `additional` more dense weights stay within [`MAX_DENSE`](Self::MAX_DENSE).
    pub fn check_dense_limit(&self, additional: usize) -> std::result::Result<(), String> {
        if self.values.len() + additional > Self::MAX_DENSE {
            let limit = Self::MAX_DENSE;
            return Err(format!("the limit is {limit} dense feature values; a name with `:` is sparse"));
        }
        Ok(())
    }

    /// Appends the weights of a feature. Returns false, and adds nothing, if its name is taken.
    pub fn push(&mut self, name: &str, values: &[f64], frozen: bool) -> bool {
        if self.features.contains_key(name) {
            return false;
        }
        let start = self.values.len();
        Arc::make_mut(&mut self.features).insert(name.into(), start..start + values.len());
        self.values.extend(values);
        self.frozen.resize(self.values.len(), frozen);
        true
    }

    /// Iterates over the features in order, each with the positions of its weights.
    pub fn features(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.features.iter().map(|(name, range)| (name.as_str(), range.clone()))
    }

    /// Whether any feature is sparse.
    pub fn has_sparse_features(&self) -> bool {
        self.features.values().any(Range::is_empty)
    }

    /// The sum of the magnitudes of the dense weights that are not frozen, or 1 if they are all 0.
    pub fn tunable_size(&self) -> f64 {
        let tunable = self.values.iter().zip(&self.frozen).filter(|(_, frozen)| !**frozen);
        let size: f64 = tunable.map(|(weight, _)| weight.abs()).sum();
        if size > 0.0 { size.max(1e-12) } else { 1.0 }
    }

    /// Returns a name for each dense weight, such as `LM0` or `TranslationModel0[2]`.
    pub fn labels(&self) -> Vec<String> {
        let mut labels = Vec::new();
        for (name, range) in self.features() {
            if range.len() == 1 {
                labels.push(name.into());
            } else {
                labels.extend((0..range.len()).map(|index| format!("{name}[{index}]")));
            }
        }
        labels
    }

    /// Returns the positions of a feature's weights.
    pub fn columns(&self, name: &str) -> Option<Range<usize>> {
        self.features.get(name).cloned()
    }

    /// Like [`columns`](Self::columns), but the name may also pick one weight, as `TranslationModel0[2]` does.
    pub fn find(&self, name: &str) -> Option<Range<usize>> {
        if let Some(range) = self.columns(name) {
            return Some(range);
        }
        let (feature, index) = name.strip_suffix(']')?.rsplit_once('[')?;
        let position = self.columns(feature)?.nth(index.parse().ok()?)?;
        Some(position..position + 1)
    }

    /// Like [`find`](Self::find), but an unknown name is an error that points to `place`.
    pub(super) fn require(&self, name: &str, place: &Place) -> Result<Range<usize>> {
        let known_names = self.features.keys().map(String::as_str);
        self.find(name).ok_or_else(|| place.error(unknown_name_message("weight", name, known_names)))
    }

    /// Keeps tuning from changing a feature's weights, or a single one of them.
    pub fn freeze(&mut self, name: &str, place: &Place) -> Result<()> {
        let range = self.require(name, place)?;
        self.frozen[range].fill(true);
        Ok(())
    }

    /// Returns a copy that has other dense weights.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self { values, ..self.clone() }
    }

    /// Interpolates linearly between these weights, at a `share` of 0, and `other`, at a `share` of 1.
    pub fn interpolate(&self, other: &Self, share: f64) -> Self {
        let mix = |start: &[f64], end: &[f64]| {
            start.iter().zip(end).map(|(from, to)| from + share * (to - from)).collect()
        };
        let (our_sparse, their_sparse) = self.sparse.with_common_numbering(&other.sparse);
        let sparse = our_sparse.with_values(mix(our_sparse.values(), their_sparse.values()));
        Self { sparse, ..self.with_values(mix(&self.values, &other.values)) }
    }

    /// Returns the weighted sum of dense feature values, which is their part of the model score.
    #[inline]
    pub fn dot<T: Copy + Into<f64>>(&self, values: &[T]) -> f64 {
        self.values.iter().zip(values).map(|(weight, &value)| weight * value.into()).sum()
    }

    /// Returns the L1 distance to `other`, divided by the greater of the two L1 norms.
    ///
    /// Frozen weights are left out of both the distance and the norms.
    pub fn distance(&self, other: &Self) -> f64 {
        let (our_sparse, their_sparse) = self.sparse.with_common_numbering(&other.sparse);
        let free_positions = (0..self.values.len()).filter(|&position| !self.frozen[position]);
        let dense_pairs = free_positions.map(|position| (&self.values[position], &other.values[position]));
        let pairs = dense_pairs.chain(our_sparse.values().iter().zip(their_sparse.values()));
        let distance: f64 = pairs.clone().map(|(ours, theirs)| (ours - theirs).abs()).sum();
        let our_norm: f64 = pairs.clone().map(|(ours, _)| ours.abs()).sum();
        let their_norm: f64 = pairs.map(|(_, theirs)| theirs.abs()).sum();
        distance / our_norm.max(their_norm).max(f64::MIN_POSITIVE)
    }
}
