//! One file per way of learning weights from a pool.

mod lbfgs;
mod mert;
mod pro;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::de::DeserializeOwned;

use super::Pool;
use crate::error::{Place, Result, unknown};
use crate::model::Weights;
use crate::records::Observer;
use crate::text::yaml::{self, Value};

type Build = fn(Value, &Place) -> Result<Box<dyn Optimizer>>;

const ALL: [(&str, Build); 2] = [("mert", build::<mert::Mert>), ("pro", build::<pro::Pro>)];

/// A way of learning weights.
pub trait Optimizer: Send + Sync {
    /// New values for the task's [`free`](Task::free) weights, in that order and at any scale.
    fn optimize(&self, task: &Task) -> Result<Vec<f64>>;

    /// How far the loop should go from the old weights towards the new ones, from 0 to 1.
    fn step_size(&self) -> f64 {
        1.0
    }

    /// Why these settings cannot work, if they cannot.
    fn objection(&self) -> Option<String> {
        None
    }
}

/// The optimizer of this name, with a YAML mapping of its settings; `place` takes the blame for either.
pub fn by_name(name: &str, settings: Value, place: &Place) -> Result<Box<dyn Optimizer>> {
    let found = ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let (_, build) =
        found.ok_or_else(|| place.error(unknown("optimizer", name, ALL.map(|(name, _)| name))))?;
    let optimizer = build(settings, place)?;
    optimizer.objection().map_or(Ok(optimizer), |cause| Err(place.error(cause)))
}

fn build<O: Optimizer + DeserializeOwned + 'static>(
    settings: Value,
    place: &Place,
) -> Result<Box<dyn Optimizer>> {
    Ok(Box::new(yaml::from_value::<O>(settings, place)?))
}

/// What an optimizer is given.
pub struct Task<'a> {
    /// The candidates.
    pub pool: &'a Pool<'a>,
    /// The weights to start from.
    pub weights: &'a Weights,
    /// The weights to learn: those that are not frozen, and whose features vary in the pool.
    pub free: Vec<usize>,
    /// Who hears of the progress.
    pub observer: &'a dyn Observer,
    seed: [u64; 2],
}

impl<'a> Task<'a> {
    /// The task of one iteration.
    pub fn new(
        pool: &'a Pool,
        weights: &'a Weights,
        seed: u64,
        iteration: usize,
        observer: &'a dyn Observer,
    ) -> Self {
        let free = (0..weights.values.len()).filter(|&i| !weights.frozen[i] && pool.varies(i)).collect();
        Self { pool, weights, free, observer, seed: [seed, iteration as u64] }
    }

    /// One of many independent random streams, such as one per sentence, whatever thread asks for it.
    pub fn random(&self, stream: usize) -> Pcg64Mcg {
        let key = [self.seed[0], self.seed[1], stream as u64];
        Pcg64Mcg::seed_from_u64(xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&key)))
    }

    /// The starting values of the free weights.
    pub fn start(&self) -> Vec<f64> {
        self.free.iter().map(|&i| self.weights.values[i]).collect()
    }

    /// The sum of their magnitudes, or 1 if they are all 0.
    pub fn scale(&self) -> f64 {
        Some(norm(&self.start())).filter(|&norm| norm > 0.0).unwrap_or(1.0)
    }

    /// All weights, with these values for the free ones.
    pub fn with_free(&self, free: &[f64]) -> Weights {
        let mut weights = self.weights.clone();
        self.free.iter().zip(free).for_each(|(&i, &value)| weights.values[i] = value);
        weights
    }

    /// Runs an optimizer. Its weights are brought back to the [`scale`](Self::scale) of the starting ones,
    /// unless that would change a winner against a frozen weight.
    pub fn solve(&self, optimizer: &dyn Optimizer) -> Result<Weights> {
        let learned = if self.free.is_empty() { Vec::new() } else { optimizer.optimize(self)? };
        let factor = self.scale() / norm(&learned);
        if !factor.is_normal() {
            return Ok(self.weights.clone());
        }
        let scaled = self.with_free(&learned.iter().map(|weight| weight * factor).collect::<Vec<_>>());
        let learned = self.with_free(&learned);
        Ok(if self.pool.winners(&scaled) == self.pool.winners(&learned) { scaled } else { learned })
    }
}

fn norm(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight.abs()).sum()
}
