//! K-best lists with their sparse values, reranked by the features that the search cannot score.

use super::Decoded;
use crate::lattice::{Candidate, Path, Paths};
use crate::model::{SparseCounter, Term};

/// How many of the search's best translations compete again.
const RERANKED: usize = 100;

impl Decoded<'_> {
    /// The `k` best distinct translations.
    pub fn k_best(&self, k: usize) -> Vec<Candidate> {
        self.list(self.lattice().distinct_paths(), k)
            .into_iter()
            .map(|(_, translation)| translation)
            .collect()
    }

    /// The `k` best of some paths, each with its text, values and score.
    pub fn list(&self, paths: Paths, k: usize) -> Vec<(Path, Candidate)> {
        let (system, mut read) = (&self.decoder.system, self.reader());
        let paths = paths.take(if system.reranks() { k.max(RERANKED) } else { k });
        let mut list: Vec<_> =
            paths.map(|path| (read(&path), path)).map(|(entry, path)| (path, entry)).collect();
        if system.has_sparse_features {
            self.add_sparse_values(&mut list);
        }
        if system.reranks() {
            let contest = list.len().min(RERANKED);
            list[..contest].sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
            list.truncate(k);
        }
        list
    }

    fn add_sparse_values(&self, list: &mut [(Path, Candidate)]) {
        let (lattice, mut tally) = (self.lattice(), SparseCounter::default());
        let mut by_arc: Vec<Option<Vec<Term>>> = vec![None; lattice.arcs().len()];
        let mut rows = Vec::with_capacity(list.len());
        for (path, translation) in list.iter_mut() {
            let mut terms = Vec::new();
            if self.decoder.system.reranks() {
                let words: Vec<_> =
                    lattice.spell(&path.arcs).into_iter().map(|id| lattice.word(id)).collect();
                self.decoder.system.surfaces.count(&self.sentence, &words, &mut tally);
                translation.score += self.decoder.weights.sparse.dot(tally.iter());
                terms = tally.take();
            }
            for &arc in &path.arcs {
                terms.extend_from_slice(by_arc[arc as usize].get_or_insert_with(|| {
                    self.add_all_values(arc, &mut [], Some(&mut tally));
                    tally.take()
                }));
            }
            rows.push(terms);
        }
        list.iter_mut()
            .zip(tally.finish(rows))
            .for_each(|((_, translation), sparse)| translation.sparse = sparse);
    }
}
