//! Reranks k-best lists by the features that a program's own code scores.

use std::ops::Range;

use crate::error::Result;
use crate::features::scorer_depth;
use crate::lattice::Candidate;
use crate::model::{Description, Rescorer, TranslatedSentence, Weights};

/// The scorers of a model.
#[derive(Default)]
pub struct Rescorers {
    members: Vec<Member>,
    depth: usize,
}

struct Member {
    rescorer: Rescorer,
    /// The positions of its weights.
    columns: Range<usize>,
}

impl Rescorers {
    /// The scorers among a model's features. `weights` are the model's.
    pub fn of(description: &Description, weights: &Weights) -> Result<Self> {
        let mut rescorers = Self::default();
        for (spec, (_, columns)) in description.features.iter().zip(weights.features()) {
            if let Some(rescorer) = &spec.rescorer {
                rescorers.depth = rescorers.depth.max(scorer_depth(spec)?);
                rescorers.members.push(Member { rescorer: rescorer.clone(), columns });
            }
        }
        Ok(rescorers)
    }

    /// Whether the model has no scorer.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// How long the search's lists must be, if `k` entries are wanted after reranking.
    pub fn list_length(&self, k: usize) -> usize {
        k.max(self.depth)
    }

    /// Adds the scorers' values to the list of each line, sorts it again, and keeps its first `k` entries.
    pub fn rerank(
        &self,
        lines: &[impl AsRef<str>],
        lists: &mut [Vec<impl Rescorable>],
        weights: &Weights,
        k: usize,
    ) -> Result<()> {
        for Member { rescorer, columns } in &self.members {
            let mut translations = Vec::new();
            for (line, list) in lines.iter().zip(&*lists) {
                let source = line.as_ref();
                translations.extend(
                    list.iter().map(|entry| TranslatedSentence { source, translation: entry.text() }),
                );
            }
            let rows = rescorer.values(&translations)?;
            for (entry, row) in lists.iter_mut().flatten().zip(rows) {
                for (column, value) in columns.clone().zip(row) {
                    entry.add_value(column, value, weights.values[column]);
                }
            }
        }
        for list in lists {
            // Entries beyond the depth keep their places, so that the winner does not depend on `k`.
            let depth = self.depth.min(list.len());
            list[..depth].sort_by(|first, second| second.score().total_cmp(&first.score()));
            list.truncate(k);
        }
        Ok(())
    }
}

/// An entry of a k-best list that scorers can rerank.
pub trait Rescorable {
    /// The translation, as the user reads it.
    fn text(&self) -> &str;

    /// The model score.
    fn score(&self) -> f64;

    /// Records the value that belongs to the weight at `column`, and adds their product to the score.
    fn add_value(&mut self, column: usize, value: f64, weight: f64);
}

impl Rescorable for Candidate {
    fn text(&self) -> &str {
        &self.text
    }

    fn score(&self) -> f64 {
        self.score
    }

    fn add_value(&mut self, column: usize, value: f64, weight: f64) {
        self.values[column] = value;
        self.score += weight * value;
    }
}
