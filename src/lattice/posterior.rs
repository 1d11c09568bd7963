//! Sums over all paths. A path's probability is proportional to `exp(scale × score)`.

use super::{Arc, ArcId, Lattice, NodeId};
use crate::storage::Ragged;
use crate::text::WordId;

/// How likely a path is to use each part of a lattice.
pub struct Posteriors {
    /// By node.
    pub nodes: Vec<f64>,
    /// By arc.
    pub arcs: Vec<f64>,
    /// The [`log_sum`] of all paths' scores.
    pub log_total: f64,
}

/// The logarithm of the sum of the exponentials.
pub fn log_sum(logs: impl Iterator<Item = f64>) -> f64 {
    logs.reduce(|a, b| a.max(b) + (-(a - b).abs()).exp().ln_1p()).unwrap_or(f64::NEG_INFINITY)
}

/// Turns scores into probabilities, and returns their [`log_sum`].
pub fn normalize(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}

impl Lattice {
    /// The forward-backward algorithm. The forward pass leaves each arc's share of all that reaches its
    /// node, so the backward pass only has to multiply.
    pub fn posteriors(&self, scale: f64) -> Posteriors {
        self.posteriors_by(|arc| scale * self.arcs[arc as usize].score)
    }

    /// The same under other scores of the arcs.
    pub fn posteriors_by(&self, score: impl Fn(ArcId) -> f64) -> Posteriors {
        let (mut forward, mut arcs) = (vec![0.0], Vec::with_capacity(self.arcs.len()));
        for node in 1..=self.goal() {
            let start = arcs.len();
            arcs.extend(
                self.arcs_into(node).map(|arc| forward[self.arcs[arc as usize].from as usize] + score(arc)),
            );
            forward.push(normalize(&mut arcs[start..]));
        }
        let mut nodes = vec![0.0; forward.len()];
        nodes[self.goal() as usize] = 1.0;
        for (arc, to) in self.arcs_with_ends().rev() {
            arcs[arc as usize] *= nodes[to as usize];
            nodes[self.arcs[arc as usize].from as usize] += arcs[arc as usize];
        }
        Posteriors { nodes, arcs, log_total: forward[self.goal() as usize] }
    }

    /// The best path, and all paths whose arcs each have a posterior of at least `threshold`.
    pub fn pruned(&self, scale: f64, threshold: f64) -> Self {
        let mut keep: Vec<bool> = self.posteriors(scale).arcs.iter().map(|&it| it >= threshold).collect();
        self.paths().take(1).flat_map(|best| best.arcs).for_each(|arc| keep[arc as usize] = true);
        let from = |arc: ArcId| self.arcs[arc as usize].from as usize;

        let mut leads_to_goal = vec![false; self.goal() as usize + 1];
        leads_to_goal[self.goal() as usize] = true;
        for (arc, to) in self.arcs_with_ends().rev() {
            keep[arc as usize] &= leads_to_goal[to as usize];
            leads_to_goal[from(arc)] |= keep[arc as usize];
        }

        let (mut pruned, mut renamed) = (self.without_arcs(), vec![Some(0)]);
        for node in 1..=self.goal() {
            let before = pruned.arcs.len();
            for arc in self.arcs_into(node).filter(|&arc| keep[arc as usize]) {
                if let Some(from) = renamed[from(arc)] {
                    pruned.push_arc(Arc { from, ..self.arcs[arc as usize] }, self.words(arc));
                }
            }
            renamed.push((pruned.arcs.len() > before).then(|| pruned.close_node()));
        }
        pruned
    }

    /// For each string, the [`log_sum`] of the scaled scores of all its derivations.
    pub fn sum_derivations(&self, strings: &[Vec<WordId>], scale: f64) -> Vec<f64> {
        // The strings' prefixes as a trie. Few have more than one continuation, so a scan beats hashing.
        let mut trie: Vec<Vec<(WordId, u32)>> = vec![Vec::new()];
        let child = |children: &[(WordId, u32)], word| children.iter().find(|it| it.0 == word).map(|it| it.1);
        let mut extend = |prefix: u32, &word: &WordId| {
            child(&trie[prefix as usize], word).unwrap_or_else(|| {
                let new = trie.len() as u32;
                trie[prefix as usize].push((word, new));
                trie.push(Vec::new());
                new
            })
        };
        let wholes: Vec<u32> = strings.iter().map(|words| words.iter().fold(0, &mut extend)).collect();

        // Row by row, the prefixes that can be spelt on the way to each node. `sums` runs beside their items.
        let (mut prefixes, mut sums) = (Ragged::from_iter([[0u32]]), vec![0.0]);
        let mut arrivals = Vec::new();
        for node in 1..=self.goal() {
            arrivals.clear();
            for id in self.arcs_into(node) {
                let (arc, words) = (&self.arcs[id as usize], self.words(id));
                for item in prefixes.range(arc.from as usize) {
                    let follow = |prefix: u32, &word: &WordId| child(&trie[prefix as usize], word);
                    let prefix = words.iter().try_fold(prefixes.items()[item], follow);
                    arrivals.extend(prefix.map(|prefix| (prefix, sums[item] + scale * arc.score)));
                }
            }
            arrivals.sort_by_key(|&(prefix, _)| prefix);
            let groups = arrivals.chunk_by(|a, b| a.0 == b.0);
            sums.extend(groups.clone().map(|same| log_sum(same.iter().map(|&(_, sum)| sum))));
            prefixes.push_with(|row| row.extend(groups.map(|same| same[0].0)));
        }
        let goal = self.goal() as usize;
        let sum_of = |whole| Some(sums[prefixes.range(goal)][prefixes[goal].binary_search(whole).ok()?]);
        wholes.iter().map(|whole| sum_of(whole).unwrap_or(f64::NEG_INFINITY)).collect()
    }

    /// The words along some arcs.
    pub fn spell(&self, arcs: &[ArcId]) -> Vec<WordId> {
        arcs.iter().flat_map(|&arc| self.words(arc)).copied().collect()
    }

    /// Each arc with the node that it leads to, in order of id.
    pub fn arcs_with_ends(&self) -> impl DoubleEndedIterator<Item = (ArcId, NodeId)> {
        (1..=self.goal()).flat_map(|node| self.arcs_into(node).map(move |arc| (arc, node)))
    }

    /// A new lattice in which words have the same ids.
    pub fn without_arcs(&self) -> Self {
        Self { copied: self.copied.clone(), ..Self::new(&self.known) }
    }

    /// Gives every arc a new score.
    pub fn rescore(&mut self, score: impl Fn(ArcId) -> f64) {
        self.arcs.iter_mut().zip(0..).for_each(|(arc, id)| arc.score = score(id));
    }
}
