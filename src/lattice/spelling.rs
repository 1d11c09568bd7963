//! Finds a given string in a lattice.

use std::collections::BTreeMap;

use super::graph::{ArcId, Lattice, Path};
use crate::io::tokens;

impl Lattice {
    /// The best path whose words are the tokens of `target`, if the lattice has one.
    ///
    /// This is the Viterbi algorithm over pairs of a node and a number of target words.
    pub fn best_path_spelling(&self, target: &str) -> Option<Path> {
        let target: Vec<&str> = tokens(target).collect();
        // For each node, the best way to reach it with each number of the target's words.
        let mut best = vec![BTreeMap::from([(0, BackPointer { arc: 0, score: 0.0 })])];
        for node in 1..=self.goal() {
            let mut ways: BTreeMap<usize, BackPointer> = BTreeMap::new();
            for id in self.arcs_into(node) {
                let arc = self.arcs()[id as usize];
                let words = self.words(id);
                for (&start, before) in &best[arc.from as usize] {
                    let end = start + words.len();
                    let Some(wanted) = target.get(start..end) else { continue };
                    let fits = words.iter().zip(wanted).all(|(&word, &wanted)| self.word(word) == wanted);
                    let score = before.score + arc.score;
                    if fits && ways.get(&end).is_none_or(|rival| score > rival.score) {
                        ways.insert(end, BackPointer { arc: id, score });
                    }
                }
            }
            best.push(ways);
        }

        let mut node = self.goal() as usize;
        let mut length = target.len();
        let mut path = Path { arcs: Vec::new(), score: best[node].get(&length)?.score };
        while node > 0 {
            let arc = best[node].get(&length)?.arc;
            path.arcs.push(arc);
            length -= self.words(arc).len();
            node = self.arcs()[arc as usize].from as usize;
        }
        path.arcs.reverse();
        Some(path)
    }
}

/// The last arc of a partial path, and the score of that path.
struct BackPointer {
    arc: ArcId,
    score: f64,
}
