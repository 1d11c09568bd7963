//! A system together with its weights and search settings, and the table limit that follows from them.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use ordered_float::OrderedFloat;

use super::limits::MAX_BEAM;
use super::system::System;
use crate::error::{Error, Result};
use crate::features::{Phrase, Target};
use crate::model::Weights;
use crate::text::Coverage;

/// A source phrase with more translations than this is ranked only once, and hopeless rows are skipped early.
const MANY_ROWS: usize = 100;

/// Everything that the searches of one decoder share.
pub(super) struct WeightedSystem {
    pub system: Arc<System>,
    pub weights: Weights,
    /// The number of hypotheses kept per stack.
    pub beam: usize,
    /// The longest jump, in source words.
    pub distortion_limit: u32,
    /// The most translations that are considered for one source phrase.
    pub table_limit: usize,
    /// The number of words in the longest source phrase that is looked up.
    pub longest_phrase: usize,
    /// The rows that pass the table limit, for source phrases with very many. The key is a phrase's first row.
    best_rows_cache: Mutex<HashMap<u32, Vec<u32>>>,
}

impl WeightedSystem {
    /// Checks that the weights and the beam suit the system.
    pub fn new(system: &Arc<System>, weights: &Weights, beam: usize) -> Result<Self> {
        let given = weights.values.len();
        let needed = system.weight_count;
        if given != needed {
            return Err(Error::Refused(format!("the model takes {needed} weights, not {given}")));
        }
        if !system.has_sparse_features
            && let Some((name, _)) = weights.sparse.iter().next()
        {
            return Err(Error::Refused(format!(
                "`{name}` has a weight, but the model has no sparse features"
            )));
        }
        if !(1..=MAX_BEAM).contains(&beam) {
            return Err(Error::Refused(format!("the beam must be from 1 to {MAX_BEAM}")));
        }
        let (_, table) = system.description.phrase_table()?;
        let distortion_limit = u32::try_from(system.description.distortion_limit).unwrap_or(u32::MAX);
        Ok(Self {
            system: system.clone(),
            weights: weights.clone(),
            beam,
            distortion_limit: distortion_limit.min(Coverage::WINDOW),
            table_limit: if table.limit == 0 { usize::MAX } else { table.limit },
            longest_phrase: table.max_phrase_length.min(system.model.table.max_source_length()),
            best_rows_cache: Mutex::default(),
        })
    }

    /// The rows of a source phrase that are faithful and pass the table limit, in the table's order.
    pub fn best_rows(
        &self,
        source: &[&str],
        rows: Range<u32>,
        is_faithful: impl Fn(u32) -> bool,
        is_cacheable: bool,
    ) -> Vec<u32> {
        if rows.len() <= self.table_limit {
            return rows.filter(|&row| is_faithful(row)).collect();
        }
        if rows.len() <= MANY_ROWS || !is_cacheable {
            return self.select_best_rows(source, rows, is_faithful);
        }
        if let Ok(cache) = self.best_rows_cache.lock()
            && let Some(best) = cache.get(&rows.start)
        {
            return best.clone();
        }
        let best = self.select_best_rows(source, rows.clone(), is_faithful);
        if let Ok(mut cache) = self.best_rows_cache.lock() {
            cache.insert(rows.start, best.clone());
        }
        best
    }

    fn select_best_rows(
        &self,
        source: &[&str],
        rows: Range<u32>,
        is_faithful: impl Fn(u32) -> bool,
    ) -> Vec<u32> {
        let mut score_for_ranking = self.system.features.ranker(&self.weights);
        let has_many_rows = rows.len() > MANY_ROWS;
        // The heap holds the best rows so far, with the worst of them on top. Ties go to the earlier row.
        let mut best = BinaryHeap::new();
        // A row that scores below this cannot pass the limit.
        let mut threshold = f64::NEG_INFINITY;
        for row in rows {
            let phrase = Phrase { source, target: Target::Entry(self.system.model.table.entry(row)) };
            if let Some(score) = score_for_ranking(&phrase, threshold)
                && score >= threshold
                && is_faithful(row)
            {
                best.push((OrderedFloat(-score), row));
            }
            if best.len() > self.table_limit
                && let Some((OrderedFloat(cost), _)) = best.pop()
                && has_many_rows
            {
                threshold = threshold.max(-cost);
            }
        }
        let mut best: Vec<u32> = best.into_iter().map(|(_, row)| row).collect();
        best.sort_unstable();
        best
    }
}
