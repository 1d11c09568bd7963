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

    /// Adds the scorers' values to the list of each sentence, sorts it again, and keeps its first `k` entries.
    /// `candidate` finds the candidate in an entry.
    pub fn rerank<Entry>(
        &self,
        sentences: &[impl AsRef<str>],
        lists: &mut [Vec<Entry>],
        candidate: impl Fn(&mut Entry) -> &mut Candidate,
        weights: &Weights,
        k: usize,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        for Member { rescorer, columns } in &self.members {
            let mut translations = Vec::new();
            for (sentence, list) in sentences.iter().zip(lists.iter_mut()) {
                for entry in list {
                    let translation = &candidate(entry).text;
                    translations.push(TranslatedSentence { source: sentence.as_ref(), translation });
                }
            }
            let rows = rescorer.values(&translations)?;
            for (entry, row) in lists.iter_mut().flatten().zip(rows) {
                let candidate = candidate(entry);
                for (column, value) in columns.clone().zip(row) {
                    candidate.values[column] = value;
                    candidate.score += weights.values[column] * value;
                }
            }
        }
        for list in lists {
            // Entries beyond the depth keep their places, so that the winner does not depend on `k`.
            let rest = list.split_off(self.depth.min(list.len()));
            let mut scored: Vec<_> =
                list.drain(..).map(|mut entry| (candidate(&mut entry).score, entry)).collect();
            scored.sort_by(|(first, _), (second, _)| second.total_cmp(first));
            list.extend(scored.into_iter().map(|(_, entry)| entry).chain(rest).take(k));
        }
        Ok(())
    }
}
