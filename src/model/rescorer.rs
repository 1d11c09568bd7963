//! A program's own code that adds feature values to finished translations.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use indexmap::IndexMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::error::{Error, Result};

/// The most translations in one call of the function.
const BATCH_SIZE: usize = 4096;

type ValueFunction = dyn Fn(&[TranslatedSentence]) -> Result<Vec<Vec<f64>>> + Send + Sync;

/// A sentence with one of its translations, both as the user reads them.
#[derive(Clone, Copy, Debug)]
pub struct TranslatedSentence<'a> {
    /// The sentence.
    pub source: &'a str,
    /// The translation.
    pub translation: &'a str,
}

/// A feature that a function computes for the entries of k-best lists, many at a time (Och et al. 2004).
///
/// The search cannot use it, so it reranks the search's best translations. Its weights are tuned with all
/// others. The function is asked about each translation of a sentence only once.
#[derive(Clone)]
pub struct Rescorer {
    /// The name of the feature's weights.
    pub name: String,
    /// The starting weight of each of its values. The default is one value, with the weight 0.
    pub start: Vec<f64>,
    /// How many of the search's best translations are reranked.
    pub depth: usize,
    function: Arc<ValueFunction>,
    /// The values so far, by the hash of the sentence and its translation.
    known: Arc<Mutex<HashMap<u128, Vec<f64>>>>,
}

impl Rescorer {
    /// The default of `depth`.
    pub const DEFAULT_DEPTH: usize = 100;
    /// No more values are remembered than those of this many translations.
    const MAX_KNOWN: usize = 5_000_000;

    /// `function` returns the values of each translation that it is given.
    pub fn new(
        name: &str,
        function: impl Fn(&[TranslatedSentence]) -> Result<Vec<Vec<f64>>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            start: vec![0.0],
            depth: Self::DEFAULT_DEPTH,
            function: Arc::new(function),
            known: Arc::default(),
        }
    }

    /// The values of each translation.
    pub fn values(&self, translations: &[TranslatedSentence]) -> Result<Vec<Vec<f64>>> {
        let hash = |pair: &TranslatedSentence| {
            xxh3_128_with_seed(pair.translation.as_bytes(), xxh3_64(pair.source.as_bytes()))
        };
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let mut values = HashMap::new();
        let mut missing = IndexMap::new();
        for pair in translations {
            match known().get(&hash(pair)) {
                Some(row) => _ = values.insert(hash(pair), row.clone()),
                None => _ = missing.insert(hash(pair), *pair),
            }
        }
        let missing: Vec<TranslatedSentence> = missing.into_values().collect();
        for batch in missing.chunks(BATCH_SIZE) {
            let rows = self.call(batch)?;
            let mut known = known();
            if known.len() > Self::MAX_KNOWN {
                known.clear();
            }
            known.extend(batch.iter().map(hash).zip(rows.iter().cloned()));
            values.extend(batch.iter().map(hash).zip(rows));
        }
        Ok(translations.iter().map(|pair| values[&hash(pair)].clone()).collect())
    }

    /// Calls the function, and checks what it returns.
    fn call(&self, batch: &[TranslatedSentence]) -> Result<Vec<Vec<f64>>> {
        let refuse = |answer: String| Error::Refused(format!("the scorer `{}` gave {answer}", self.name));
        let rows = (self.function)(batch)?;
        if rows.len() != batch.len() {
            return Err(refuse(format!("{} results for {} translations", rows.len(), batch.len())));
        }
        for (row, pair) in rows.iter().zip(batch) {
            let weights = self.start.len();
            if row.len() != weights {
                return Err(refuse(format!(
                    "{} values for a translation, but `start` has {weights}",
                    row.len()
                )));
            }
            if let Some(bad) = row.iter().find(|&&value| !(value as f32).is_finite()) {
                return Err(refuse(format!("{bad} for {:?}", pair.translation)));
            }
        }
        Ok(rows)
    }
}

impl fmt::Debug for Rescorer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Rescorer").field("name", &self.name).finish_non_exhaustive()
    }
}
