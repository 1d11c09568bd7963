//! Which word comes next after some words that all paths share.

use indexmap::IndexMap;

use super::graph::{ArcId, Lattice, Path};
use crate::text::WordId;

/// A word that some paths have at a certain place.
pub struct NextWord {
    /// The word, or none for the paths that end before that place.
    pub word: Option<WordId>,
    /// The summed posterior probability of those paths.
    pub probability: f64,
    /// The best of them.
    pub path: Path,
}

/// The best way between a node and one end of the lattice.
#[derive(Clone, Copy)]
struct BestWay {
    score: f64,
    /// Its arc at that node.
    arc: Option<ArcId>,
}

impl BestWay {
    const NONE: Self = Self { score: f64::NEG_INFINITY, arc: None };

    fn offer(&mut self, score: f64, arc: ArcId) {
        if score > self.score {
            *self = Self { score, arc: Some(arc) };
        }
    }
}

/// Some paths, taken together.
#[derive(Clone, Copy)]
struct Bundle {
    probability: f64,
    best: BestWay,
}

impl Lattice {
    /// The `count` likeliest words after the first `known` words, likeliest first.
    ///
    /// All ways to a node must have produced equally many words, unless each has produced at least `known`.
    pub fn next_words(&self, known: usize, scale: f64, count: usize) -> Vec<NextWord> {
        let posteriors = self.posteriors(scale);
        let goal = self.goal() as usize;
        let mut ends = vec![0; self.arcs.len()];
        let mut to_goal = vec![BestWay::NONE; goal + 1];
        to_goal[goal].score = 0.0;
        for (id, to) in self.arcs_with_ends().rev() {
            let arc = self.arcs[id as usize];
            ends[id as usize] = to as usize;
            let score = arc.score + to_goal[to as usize].score;
            to_goal[arc.from as usize].offer(score, id);
        }

        // `waiting` holds, for each node, the paths through it that have not yet reached the next word.
        let empty = Bundle { probability: 0.0, best: BestWay::NONE };
        let mut waiting = vec![empty; goal + 1];
        waiting[0] = Bundle { probability: 1.0, best: BestWay { score: 0.0, arc: None } };
        let mut produced = vec![0; goal + 1];
        let mut by_word: IndexMap<Option<WordId>, Bundle> = IndexMap::new();
        for (id, to) in self.arcs_with_ends() {
            let arc = self.arcs[id as usize];
            let (from, to) = (arc.from as usize, to as usize);
            let before = waiting[from];
            if before.best.score == f64::NEG_INFINITY {
                continue;
            }
            let share = posteriors.arcs[id as usize] / posteriors.nodes[from].max(f64::MIN_POSITIVE);
            let mut score = before.best.score + arc.score;
            let word = self.words(id).get(known - produced[from]).copied();
            let bundle = if word.is_some() || to == goal {
                score += to_goal[to].score;
                by_word.entry(word).or_insert(empty)
            } else {
                produced[to] = produced[from] + self.words(id).len();
                &mut waiting[to]
            };
            bundle.probability += before.probability * share;
            bundle.best.offer(score, id);
        }

        by_word.sort_by(|_, a, _, b| b.probability.total_cmp(&a.probability));
        let next_word = |(word, Bundle { probability, best }): (Option<WordId>, Bundle)| {
            let earlier = |&id: &ArcId| waiting[self.arcs[id as usize].from as usize].best.arc;
            let later = |&id: &ArcId| to_goal[ends[id as usize]].arc;
            let mut arcs = Vec::from_iter(std::iter::successors(best.arc, earlier));
            arcs.reverse();
            arcs.extend(std::iter::successors(best.arc, later).skip(1));
            NextWord { word, probability: probability.min(1.0), path: Path { arcs, score: best.score } }
        };
        by_word.into_iter().take(count).map(next_word).collect()
    }
}
