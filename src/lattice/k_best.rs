//! Lazy k-best paths, found as detours from the best path (Eppstein 1998).
//!
//! Every path consists of the best way from the start to some node, followed by a suffix from that node to the
//! goal. Walking back along the best way offers a detour at each node, and the best of all detours so far gives
//! the next path.
//!
//! If two suffixes from one node have the same words, the worse can never be part of the best derivation of
//! any string. Dropping it at that node makes a list of distinct strings exact, and avoids the many derivations
//! that differ only in segmentation.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;
use ordered_float::OrderedFloat;

use super::graph::{ArcId, Lattice, NodeId, Path};
use crate::text::WordId;

impl Lattice {
    /// All derivations, best first. Each is found only when it is asked for.
    pub fn paths(&self) -> Paths<'_> {
        Paths::new(self, false)
    }

    /// The best derivation of each distinct string, best first.
    pub fn distinct_paths(&self) -> Paths<'_> {
        Paths::new(self, true)
    }
}

/// An index into [`Paths::suffixes`].
type SuffixId = u32;

/// The suffix that starts at the goal, and so has no arcs.
const EMPTY_SUFFIX: SuffixId = 0;

/// A way from a node to the goal.
#[derive(Clone, Copy)]
struct Suffix {
    /// The node at which it starts.
    node: NodeId,
    /// Its first arc. This and `rest` mean nothing in the empty suffix.
    arc: ArcId,
    /// The suffix that follows the first arc.
    rest: SuffixId,
    /// A hash of its words, which does not depend on how they are segmented into arcs.
    hash: u64,
    /// The score of the best path that ends with it.
    score: f64,
}

/// A way to lengthen a suffix by an arc that is not the best into its node.
///
/// Detours are ordered by score. Ties go to the earlier suffix, and then to the better arc.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Detour {
    /// The score of the best path that takes the detour.
    score: OrderedFloat<f64>,
    suffix: Reverse<SuffixId>,
    /// The arc's position in [`Paths::ranked_arcs`].
    position: Reverse<ArcId>,
}

/// An iterator over a lattice's paths, best first.
pub struct Paths<'a> {
    lattice: &'a Lattice,
    /// For each arc, how much worse the best way through it is than the best way to the node that it enters.
    losses: Vec<f64>,
    /// The arcs into each node. They are sorted by loss when a path first reaches the node.
    ranked_arcs: Vec<ArcId>,
    /// For each node, whether its arcs have been sorted.
    is_ranked: Vec<bool>,
    suffixes: Vec<Suffix>,
    detours: BinaryHeap<Detour>,
    /// The node and hash of each suffix so far, if only distinct strings are wanted.
    seen: Option<HashSet<(NodeId, u64)>>,
    has_begun: bool,
}

impl<'a> Paths<'a> {
    /// Runs the Viterbi algorithm, which gives the best score of each node and the loss of each arc.
    fn new(lattice: &'a Lattice, distinct: bool) -> Self {
        let arcs = lattice.arcs();
        let goal = lattice.goal();
        let mut best_scores = vec![0.0];
        let mut losses: Vec<f64> = Vec::with_capacity(arcs.len());
        for node in 1..=goal {
            let first = losses.len();
            let incoming = lattice.arcs_into(node).map(|arc| &arcs[arc as usize]);
            losses.extend(incoming.map(|arc| best_scores[arc.from as usize] + arc.score));
            let best = losses[first..].iter().copied().fold(f64::MIN, f64::max);
            for score in &mut losses[first..] {
                *score = best - *score;
            }
            best_scores.push(best);
        }
        let empty =
            Suffix { node: goal, arc: 0, rest: EMPTY_SUFFIX, hash: 0, score: best_scores[goal as usize] };
        Self {
            lattice,
            losses,
            ranked_arcs: (0..arcs.len() as ArcId).collect(),
            is_ranked: vec![false; best_scores.len()],
            suffixes: vec![empty],
            detours: BinaryHeap::new(),
            seen: distinct.then(|| HashSet::with_capacity(1024)),
            has_begun: false,
        }
    }

    /// Lengthens a suffix by the arc at `position` in `ranked_arcs`, and offers the next best arc as a detour.
    ///
    /// Returns nothing if a better suffix from the same node has the same words.
    fn prepend(&mut self, rest: SuffixId, position: ArcId) -> Option<SuffixId> {
        let after = self.suffixes[rest as usize];
        let arc = self.ranked_arcs[position as usize];
        if position + 1 < self.lattice.arcs_into(after.node).end {
            let loss = self.losses[self.ranked_arcs[position as usize + 1] as usize];
            self.detours.push(Detour {
                score: OrderedFloat(after.score - loss),
                suffix: Reverse(rest),
                position: Reverse(position + 1),
            });
        }
        let hash = self.lattice.words(arc).iter().rfold(after.hash, |hash, &word| roll_hash(hash, word));
        let node = self.lattice.arcs()[arc as usize].from;
        if let Some(seen) = &mut self.seen
            && !seen.insert((node, hash))
        {
            return None;
        }
        self.suffixes.push(Suffix { node, arc, rest, hash, score: after.score - self.losses[arc as usize] });
        Some(self.suffixes.len() as SuffixId - 1)
    }

    /// Follows the best arcs from a suffix back to the start. Returns nothing if that repeats a string.
    fn complete(&mut self, mut id: SuffixId) -> Option<Path> {
        while let node @ 1.. = self.suffixes[id as usize].node {
            let arcs = self.lattice.arcs_into(node);
            if !self.is_ranked[node as usize] {
                self.is_ranked[node as usize] = true;
                // No loss is negative, so the losses' bits are in the same order as the losses.
                let by_loss = |&arc: &ArcId| (self.losses[arc as usize].to_bits(), arc);
                self.ranked_arcs[arcs.start as usize..arcs.end as usize].sort_unstable_by_key(by_loss);
            }
            id = self.prepend(id, arcs.start)?;
        }
        let mut path = Path { arcs: Vec::with_capacity(32), score: self.suffixes[id as usize].score };
        while id != EMPTY_SUFFIX {
            let suffix = &self.suffixes[id as usize];
            path.arcs.push(suffix.arc);
            id = suffix.rest;
        }
        Some(path)
    }
}

impl Iterator for Paths<'_> {
    type Item = Path;

    fn next(&mut self) -> Option<Path> {
        if !self.has_begun {
            self.has_begun = true;
            return self.complete(EMPTY_SUFFIX);
        }
        loop {
            let Detour { suffix: Reverse(suffix), position: Reverse(position), .. } = self.detours.pop()?;
            if let Some(longer) = self.prepend(suffix, position)
                && let Some(path) = self.complete(longer)
            {
                return Some(path);
            }
        }
    }
}

/// The hash of a string that has one more word in front.
#[inline]
fn roll_hash(hash: u64, word: WordId) -> u64 {
    (hash.rotate_left(29) ^ (u64::from(word) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
