//! The weights of sparse features, which are known by name.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text::Vocabulary;

/// The weights of sparse features. A feature that has none has the weight 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SparseWeights {
    names: Arc<Vocabulary>,
    /// The weight of each name, by its id.
    values: Arc<Vec<f64>>,
}

impl SparseWeights {
    /// Returns a feature's weight.
    #[inline]
    pub fn get(&self, name: &str) -> f64 {
        self.names.find(name).map_or(0.0, |id| self.values[id as usize])
    }

    /// Sets a feature's weight.
    pub fn set(&mut self, name: &str, weight: f64) {
        let id = Arc::make_mut(&mut self.names).intern(name);
        let values = Arc::make_mut(&mut self.values);
        values.resize(self.names.len(), 0.0);
        values[id as usize] = weight;
    }

    /// Iterates over the weights that are not 0, each with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.names.words().zip(self.values.iter().copied()).filter(|&(_, weight)| weight != 0.0)
    }

    /// Returns the weights that are not 0, from the greatest magnitude down. Ties are ordered by name.
    pub fn by_magnitude(&self) -> Vec<(&str, f64)> {
        let mut weights: Vec<_> = self.iter().collect();
        weights.sort_unstable_by(|(left_name, left), (right_name, right)| {
            right.abs().total_cmp(&left.abs()).then(left_name.cmp(right_name))
        });
        weights
    }

    /// Returns the weighted sum of named feature values, which is their part of the model score.
    pub fn dot<'a>(&self, values: impl Iterator<Item = (&'a str, f32)>) -> f64 {
        values.map(|(name, value)| self.get(name) * f64::from(value)).sum()
    }

    /// The features' names, by id.
    pub fn names(&self) -> &Arc<Vocabulary> {
        &self.names
    }

    /// The features' weights, by id.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Returns a copy that has other weights for the same features.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self { names: self.names.clone(), values: values.into() }
    }

    /// Returns the same weights with the ids that `names` gives. Features that `names` lacks get further ids.
    pub fn numbered_as(&self, names: &Arc<Vocabulary>) -> Self {
        if Arc::ptr_eq(names, &self.names) {
            return self.clone();
        }
        let mut names = names.clone();
        let mut values = vec![0.0; names.len()];
        for (name, weight) in self.iter() {
            // Looking the name up first avoids copying a shared vocabulary that already has it.
            let id = names.find(name).unwrap_or_else(|| Arc::make_mut(&mut names).intern(name));
            values.resize(names.len(), 0.0);
            values[id as usize] = weight;
        }
        Self { names, values: values.into() }
    }

    /// Returns copies of these weights and of `other` in which each feature has the same id.
    pub(super) fn with_common_numbering(&self, other: &Self) -> (Self, Self) {
        let ours = self.numbered_as(&other.names);
        let theirs = other.numbered_as(&ours.names);
        (ours, theirs)
    }
}

impl PartialEq for SparseWeights {
    fn eq(&self, other: &Self) -> bool {
        self.by_magnitude() == other.by_magnitude()
    }
}
