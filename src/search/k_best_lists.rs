//! K-best lists with their sparse values, reranked by the features that the search cannot score.

use super::decoded::Decoded;
use crate::lattice::{Candidate, Path, Paths};
use crate::model::{SparseCounter, Term};

/// How many of the search's best translations are reranked.
const RERANKED: usize = 100;

impl Decoded<'_> {
    /// The `k` best distinct translations.
    pub fn k_best(&self, k: usize) -> Vec<Candidate> {
        self.k_best_of(self.lattice().distinct_paths(), k)
            .into_iter()
            .map(|(_, candidate)| candidate)
            .collect()
    }

    /// The best derivation, with the features that score only whole translations counted in its score.
    pub fn best_after_reranking(&self) -> Path {
        if !self.weighted.system.reranks() {
            return self.best();
        }
        let (path, candidate) = self.k_best_of(self.lattice().distinct_paths(), 1).pop().unwrap_or_default();
        Path { score: candidate.score, ..path }
    }

    /// The `k` best of some paths, each with its text, feature values and score.
    pub fn k_best_of(&self, paths: Paths, k: usize) -> Vec<(Path, Candidate)> {
        let system = &self.weighted.system;
        let count = if system.reranks() { k.max(RERANKED) } else { k };
        let mut build_candidate = self.candidate_builder();
        let mut list = Vec::new();
        for path in paths.take(count) {
            let candidate = build_candidate(&path);
            list.push((path, candidate));
        }
        if system.has_sparse_features {
            self.add_sparse_values(&mut list);
        }
        if system.reranks() {
            let reranked = list.len().min(RERANKED);
            list[..reranked].sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
            list.truncate(k);
        }
        list
    }

    /// Fills in each candidate's sparse values, and adds the surface features to its score.
    fn add_sparse_values(&self, list: &mut [(Path, Candidate)]) {
        let system = &self.weighted.system;
        let lattice = self.lattice();
        let mut counter = SparseCounter::default();
        let mut terms_by_arc: Vec<Option<Vec<Term>>> = vec![None; lattice.arcs().len()];
        let mut terms_by_candidate = Vec::with_capacity(list.len());
        for (path, candidate) in list.iter_mut() {
            let mut terms = Vec::new();
            if system.reranks() {
                let words: Vec<_> =
                    lattice.words_along(&path.arcs).into_iter().map(|id| lattice.word(id)).collect();
                system.surface_features.count(&self.sentence, &words, &mut counter);
                candidate.score += self.weighted.weights.sparse.dot(counter.iter());
                terms = counter.take();
            }
            for &arc in &path.arcs {
                terms.extend_from_slice(terms_by_arc[arc as usize].get_or_insert_with(|| {
                    self.add_all_values(arc, &mut [], Some(&mut counter));
                    counter.take()
                }));
            }
            terms_by_candidate.push(terms);
        }
        for ((_, candidate), sparse) in list.iter_mut().zip(counter.finish(terms_by_candidate)) {
            candidate.sparse = sparse;
        }
    }
}
