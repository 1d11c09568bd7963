//! Posterior probabilities of nodes and arcs. A path's probability is proportional to `exp(scale × score)`.

use super::graph::{Arc, ArcId, Lattice};
use super::log_space::softmax;

/// How likely a path is to use each part of a lattice.
pub struct Posteriors {
    /// The probability of each node.
    pub nodes: Vec<f64>,
    /// The probability of each arc.
    pub arcs: Vec<f64>,
    /// The logarithm of the sum, over all paths, of the exponential of the path's score.
    pub log_total: f64,
}

impl Lattice {
    /// The posteriors under the arcs' own scores, multiplied by `scale`.
    pub fn posteriors(&self, scale: f64) -> Posteriors {
        self.posteriors_by(|arc| scale * self.arcs[arc as usize].score)
    }

    /// The posteriors under any scores of the arcs, by the forward-backward algorithm.
    ///
    /// The forward pass stores each arc's share of all the probability that reaches its node, so the backward
    /// pass only has to multiply.
    pub fn posteriors_by(&self, score: impl Fn(ArcId) -> f64) -> Posteriors {
        let mut forward = vec![0.0];
        let mut arcs = Vec::with_capacity(self.arcs.len());
        for node in 1..=self.goal() {
            let first = arcs.len();
            arcs.extend(self.arcs_into(node).map(|arc| forward[self.origin(arc)] + score(arc)));
            forward.push(softmax(&mut arcs[first..]));
        }
        let mut nodes = vec![0.0; forward.len()];
        nodes[self.goal() as usize] = 1.0;
        for (arc, to) in self.arcs_with_ends().rev() {
            arcs[arc as usize] *= nodes[to as usize];
            nodes[self.origin(arc)] += arcs[arc as usize];
        }
        Posteriors { nodes, arcs, log_total: forward[self.goal() as usize] }
    }

    /// A lattice of the best path, and of all paths whose arcs each have a posterior of at least `threshold`.
    pub fn pruned(&self, scale: f64, threshold: f64) -> Self {
        let posteriors = self.posteriors(scale);
        let mut keep: Vec<bool> = posteriors.arcs.iter().map(|&posterior| posterior >= threshold).collect();
        for arc in self.paths().next().unwrap_or_default().arcs {
            keep[arc as usize] = true;
        }

        // Drop the arcs from which no kept arcs lead on to the goal.
        let mut leads_to_goal = vec![false; self.goal() as usize + 1];
        leads_to_goal[self.goal() as usize] = true;
        for (arc, to) in self.arcs_with_ends().rev() {
            keep[arc as usize] &= leads_to_goal[to as usize];
            leads_to_goal[self.origin(arc)] |= keep[arc as usize];
        }

        // Copy the arcs that can be reached from the start. A node that cannot be reached gets no new id.
        let mut pruned = self.without_arcs();
        let mut new_ids = vec![Some(0)];
        for node in 1..=self.goal() {
            let arcs_before = pruned.arcs.len();
            for arc in self.arcs_into(node).filter(|&arc| keep[arc as usize]) {
                if let Some(from) = new_ids[self.origin(arc)] {
                    pruned.push_arc(Arc { from, ..self.arcs[arc as usize] }, self.words(arc));
                }
            }
            let is_reached = pruned.arcs.len() > arcs_before;
            new_ids.push(is_reached.then(|| pruned.close_node()));
        }
        pruned
    }

    /// The index of the node that an arc leaves.
    #[inline]
    fn origin(&self, arc: ArcId) -> usize {
        self.arcs[arc as usize].from as usize
    }
}
