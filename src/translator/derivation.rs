//! Reads single derivations off a finished search.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::io::tokens;
use crate::lattice::{ArcId, Candidate, Lattice, Path};
use crate::model::Weights;
use crate::records::{Derivation, PhrasePair, WeightedFeature};
use crate::search::Decoded;
use crate::text::legible;

/// The phrases of a derivation, in target order.
pub(crate) fn phrases(decoded: &Decoded, path: &Path) -> Vec<PhrasePair> {
    let lattice = decoded.lattice();
    let pair = |&arc: &ArcId| {
        let span = lattice.arcs()[arc as usize].span;
        PhrasePair { span: [span.start, span.end], words: legible(&lattice.text(&[arc])) }
    };
    path.arcs.iter().map(pair).collect()
}

/// Describes an entry of a k-best list in full, with its phrases and its named features.
pub(super) fn describe(decoded: &Decoded, weights: &Weights, path: &Path, entry: &Candidate) -> Derivation {
    let mut features = IndexMap::new();
    for ((label, &value), &weight) in weights.labels().into_iter().zip(&entry.values).zip(&weights.values) {
        features.insert(label, WeightedFeature { value, weight });
    }
    for (name, value) in entry.sparse.iter() {
        let weight = weights.sparse.get(name);
        if weight != 0.0 {
            features.insert(name.to_owned(), WeightedFeature { value: value.into(), weight });
        }
    }
    Derivation {
        text: entry.text.clone(),
        phrases: phrases(decoded, path),
        phrase_scores: path.arcs.iter().map(|&arc| decoded.lattice().arcs()[arc as usize].score).collect(),
        remarks: path.arcs.iter().flat_map(|&arc| decoded.remarks(arc)).collect(),
        features,
        score: entry.score,
    }
}

/// The best path whose words are the tokens of `target`, if the lattice has one.
///
/// This is the Viterbi algorithm over pairs of a node and a number of target words.
pub(super) fn best_path_spelling(lattice: &Lattice, target: &str) -> Option<Path> {
    let target: Vec<&str> = tokens(target).collect();
    // For each node, the best way to reach it with each number of the target's words.
    let mut best = vec![BTreeMap::from([(0, BackPointer { arc: 0, score: 0.0 })])];
    for node in 1..=lattice.goal() {
        let mut ways: BTreeMap<usize, BackPointer> = BTreeMap::new();
        for id in lattice.arcs_into(node) {
            let arc = lattice.arcs()[id as usize];
            let words = lattice.words(id);
            for (&start, before) in &best[arc.from as usize] {
                let end = start + words.len();
                let Some(wanted) = target.get(start..end) else { continue };
                let fits = words.iter().zip(wanted).all(|(&word, &wanted)| lattice.word(word) == wanted);
                let score = before.score + arc.score;
                if fits && ways.get(&end).is_none_or(|rival| score > rival.score) {
                    ways.insert(end, BackPointer { arc: id, score });
                }
            }
        }
        best.push(ways);
    }

    let mut node = lattice.goal() as usize;
    let mut length = target.len();
    let mut path = Path { arcs: Vec::new(), score: best[node].get(&length)?.score };
    while node > 0 {
        let arc = best[node].get(&length)?.arc;
        path.arcs.push(arc);
        length -= lattice.words(arc).len();
        node = lattice.arcs()[arc as usize].from as usize;
    }
    path.arcs.reverse();
    Some(path)
}

/// The last arc of a partial path, and the score of that path.
struct BackPointer {
    arc: ArcId,
    score: f64,
}
