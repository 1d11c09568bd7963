//! Lazy k-best paths, as detours from the best one (Eppstein 1998).
//!
//! A path is an ending, from some node to the goal, behind the best way to that node. Walking back along that
//! way offers a detour at each node, and the best of all detours makes the next path.
//!
//! Of two endings from one node that spell the same words, the worse can never be part of the best derivation
//! of any string. Dropping it there makes a distinct list exact, and spares us the many derivations that
//! differ only in segmentation.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;
use ordered_float::OrderedFloat;

use super::{ArcId, Lattice, NodeId, Path};

/// The way from a node to the goal.
#[derive(Clone, Copy)]
struct Ending {
    node: NodeId,
    /// Its first arc, and the ending after that. The empty ending comes first, and has neither.
    arc: ArcId,
    rest: u32,
    /// Of its words, however they are segmented.
    hash: u64,
    /// Of the best path that ends so.
    score: f64,
}

/// A path's score, an ending, and the place in `ranked` of the arc before it. Ties go to the earliest.
type Detour = (OrderedFloat<f64>, Reverse<(u32, ArcId)>);

/// An iterator over a lattice's paths, best first.
pub struct Paths<'a> {
    lattice: &'a Lattice,
    /// For each arc, how much worse the best way through it is than the best way to its node.
    losses: Vec<f64>,
    /// The arcs into each node. Those of the nodes that a path has reached are in order of loss.
    ranked: Vec<ArcId>,
    is_ranked: Vec<bool>,
    endings: Vec<Ending>,
    detours: BinaryHeap<Detour>,
    /// The strings that have left each node, if only distinct ones are wanted.
    seen: Option<HashSet<(NodeId, u64)>>,
    has_begun: bool,
}

impl<'a> Paths<'a> {
    pub(super) fn new(lattice: &'a Lattice, distinct: bool) -> Self {
        let (arcs, mut best) = (lattice.arcs(), vec![0.0]);
        let mut losses: Vec<f64> = Vec::with_capacity(arcs.len());
        for node in 1..=lattice.goal() {
            let (first, into) = (losses.len(), lattice.arcs_into(node).map(|arc| &arcs[arc as usize]));
            losses.extend(into.map(|arc| best[arc.from as usize] + arc.score));
            let top = losses[first..].iter().copied().fold(f64::MIN, f64::max);
            losses[first..].iter_mut().for_each(|score| *score = top - *score);
            best.push(top);
        }
        let node = lattice.goal();
        Self {
            lattice,
            losses,
            ranked: (0..arcs.len() as ArcId).collect(),
            is_ranked: vec![false; best.len()],
            endings: vec![Ending { node, arc: 0, rest: 0, hash: 0, score: best[node as usize] }],
            detours: BinaryHeap::new(),
            seen: distinct.then(|| HashSet::with_capacity(1024)),
            has_begun: false,
        }
    }

    /// Makes an ending longer by the arc at this place in `ranked`, and offers the next arc as a detour.
    /// Gives nothing if a better ending has spelt the same.
    fn prepend(&mut self, rest: u32, place: ArcId) -> Option<u32> {
        let (after, arc) = (self.endings[rest as usize], self.ranked[place as usize]);
        if place + 1 < self.lattice.arcs_into(after.node).end {
            let loss = self.losses[self.ranked[place as usize + 1] as usize];
            self.detours.push((OrderedFloat(after.score - loss), Reverse((rest, place + 1))));
        }
        let roll = |hash: u64, &word| {
            (hash.rotate_left(29) ^ (u64::from(word) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let hash = self.lattice.words(arc).iter().rfold(after.hash, roll);
        let (node, score) = (self.lattice.arcs()[arc as usize].from, after.score - self.losses[arc as usize]);
        self.seen.as_mut().is_none_or(|seen| seen.insert((node, hash))).then(|| {
            self.endings.push(Ending { node, arc, rest, hash, score });
            self.endings.len() as u32 - 1
        })
    }

    /// Follows the best arcs from an ending back to the start.
    fn complete(&mut self, mut id: u32) -> Option<Path> {
        while let node @ 1.. = self.endings[id as usize].node {
            let arcs = self.lattice.arcs_into(node);
            if !std::mem::replace(&mut self.is_ranked[node as usize], true) {
                // No loss is negative, so their bits are in the same order.
                let loss = |&arc: &ArcId| (self.losses[arc as usize].to_bits(), arc);
                self.ranked[arcs.start as usize..arcs.end as usize].sort_unstable_by_key(loss);
            }
            id = self.prepend(id, arcs.start)?;
        }
        let mut path = Path { arcs: Vec::with_capacity(32), score: self.endings[id as usize].score };
        while id != 0 {
            path.arcs.push(self.endings[id as usize].arc);
            id = self.endings[id as usize].rest;
        }
        Some(path)
    }
}

impl Iterator for Paths<'_> {
    type Item = Path;

    fn next(&mut self) -> Option<Path> {
        if !std::mem::replace(&mut self.has_begun, true) {
            return self.complete(0);
        }
        loop {
            let (_, Reverse((rest, place))) = self.detours.pop()?;
            if let Some(path) = self.prepend(rest, place).and_then(|ending| self.complete(ending)) {
                return Some(path);
            }
        }
    }
}
