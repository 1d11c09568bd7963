//! Lazy k-best paths (Huang and Chiang 2005, algorithm 3), without recursion.
//!
//! Of two paths into a node that spell the same words, the worse can never start the best derivation of
//! any string. Dropping it there makes a distinct list exact, and spares us the many derivations that
//! differ only in segmentation.

use std::cmp::Reverse;

use hashbrown::{DefaultHashBuilder, HashSet};
use ordered_float::OrderedFloat;
use priority_queue::PriorityQueue;

use super::{ArcId, Lattice, NodeId, Path};

/// A path from the start, as its last arc and the rank of the path before it.
#[derive(Clone, Copy, Default)]
struct Prefix {
    score: f64,
    /// Of its words, however they are segmented.
    hash: u64,
    arc: ArcId,
    rank: u32,
}

/// The paths into one node beyond the best.
struct Alternatives {
    found: Vec<Prefix>,
    /// For each arc, the score of the best path through it that is not yet taken. Ties go to the first arc.
    queue: PriorityQueue<ArcId, (OrderedFloat<f64>, Reverse<ArcId>), DefaultHashBuilder>,
    /// Whether the path at the top of the queue was taken, so that its arc has to offer the next.
    top_is_spent: bool,
}

/// An iterator over a lattice's paths, best first.
pub struct Paths<'a> {
    lattice: &'a Lattice<'a>,
    best: Vec<Prefix>,
    alternatives: Vec<Option<Box<Alternatives>>>,
    /// For each arc, the rank of the path before it that it offers now.
    ranks: Vec<u32>,
    /// The strings that have reached each node, if only distinct ones are wanted.
    seen: Option<HashSet<(NodeId, u64)>>,
    given: u32,
}

impl<'a> Paths<'a> {
    pub(super) fn new(lattice: &'a Lattice, distinct: bool) -> Self {
        let mut paths = Self {
            lattice,
            best: vec![Prefix::default()],
            alternatives: (0..=lattice.goal()).map(|_| None).collect(),
            ranks: vec![0; lattice.arcs().len()],
            seen: distinct.then(HashSet::new),
            given: 0,
        };
        for node in 1..=lattice.goal() {
            let arc = lattice.arcs_into(node).max_by_key(|&arc| paths.offer(arc));
            let best = arc.and_then(|arc| paths.through(arc));
            paths.best.push(best.unwrap_or_default());
        }
        paths
    }

    /// A path into `node`, if it has been found.
    #[inline]
    fn prefix(&self, node: NodeId, rank: u32) -> Option<&Prefix> {
        match rank.checked_sub(1) {
            None => self.best.get(node as usize),
            Some(index) => self.alternatives[node as usize].as_ref()?.found.get(index as usize),
        }
    }

    /// The priority of the path that an arc offers now, if the part before the arc has been found.
    #[inline]
    fn offer(&self, id: ArcId) -> Option<(OrderedFloat<f64>, Reverse<ArcId>)> {
        let arc = &self.lattice.arcs()[id as usize];
        let before = self.prefix(arc.from, self.ranks[id as usize])?;
        Some((OrderedFloat(before.score + arc.score), Reverse(id)))
    }

    /// That path itself.
    #[inline]
    fn through(&self, id: ArcId) -> Option<Prefix> {
        let (arc, rank) = (&self.lattice.arcs()[id as usize], self.ranks[id as usize]);
        let before = self.prefix(arc.from, rank)?;
        let roll = |hash: u64, &word| {
            (hash.rotate_left(29) ^ (u64::from(word) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let hash = self.lattice.words(id).iter().fold(before.hash, roll);
        Some(Prefix { score: before.score + arc.score, hash, arc: id, rank })
    }

    fn is_exhausted(&self, node: NodeId) -> bool {
        node == 0 || self.alternatives[node as usize].as_ref().is_some_and(|others| others.queue.is_empty())
    }

    /// Finds one more path into `target`, if there is one. To offer a path, a node may first need one
    /// more from a node before it; `waiting` holds that chain.
    fn advance(&mut self, target: NodeId) {
        let mut waiting = vec![target];
        while let Some(&node) = waiting.last() {
            let mut here = self.alternatives[node as usize].take().unwrap_or_else(|| self.open(node));
            loop {
                let Some((&arc, _)) = here.queue.peek() else {
                    waiting.pop();
                    break;
                };
                if here.top_is_spent {
                    let from = self.lattice.arcs()[arc as usize].from;
                    match self.offer(arc) {
                        Some(priority) => _ = here.queue.change_priority(&arc, priority),
                        None if self.is_exhausted(from) => _ = here.queue.pop(),
                        None => break waiting.push(from),
                    }
                    here.top_is_spent = false;
                } else if let Some(prefix) = self.through(arc) {
                    self.ranks[arc as usize] += 1;
                    here.top_is_spent = true;
                    if self.seen.as_mut().is_none_or(|seen| seen.insert((node, prefix.hash))) {
                        here.found.push(prefix);
                        waiting.pop();
                        break;
                    }
                }
            }
            self.alternatives[node as usize] = Some(here);
        }
    }

    /// The queue of a node whose best path has been taken.
    fn open(&mut self, node: NodeId) -> Box<Alternatives> {
        let queue = self.lattice.arcs_into(node).filter_map(|arc| Some((arc, self.offer(arc)?))).collect();
        let best = self.best[node as usize];
        if node > 0 {
            self.ranks[best.arc as usize] += 1;
        }
        if let Some(seen) = &mut self.seen {
            seen.insert((node, best.hash));
        }
        Box::new(Alternatives { found: Vec::new(), queue, top_is_spent: true })
    }
}

impl Iterator for Paths<'_> {
    type Item = Path;

    fn next(&mut self) -> Option<Path> {
        let (mut node, mut rank) = (self.lattice.goal(), self.given);
        if rank > 0 {
            self.advance(node);
        }
        let mut path = Path { arcs: Vec::with_capacity(32), score: self.prefix(node, rank)?.score };
        while node != 0 {
            let prefix = self.prefix(node, rank)?;
            path.arcs.push(prefix.arc);
            (node, rank) = (self.lattice.arcs()[prefix.arc as usize].from, prefix.rank);
        }
        path.arcs.reverse();
        self.given += 1;
        Some(path)
    }
}
