//! A conditional random field with latent derivations (Blunsom, Cohn and Osborne 2008): maximise the
//! reference's probability, summed over every way to derive it.
//!
//! In the loop the sums run over lattices. Given only lists, they run over the entries.

use hashbrown::HashMap;
use serde::Deserialize;

use super::{Capability, Optimizer, Task, lbfgs};
use crate::error::Result;
use crate::io::tokens;
use crate::lattice::{Arc, ArcId, Lattice, NodeId, normalize};
use crate::search::{Decoded, Decoder};
use crate::text::WordId;
use crate::tune::graph::push_arcs;
use crate::tune::restraint::Penalty;
use crate::tune::{Loss, Rows, total_loss};

/// A conditional random field with latent derivations (Blunsom, Cohn and Osborne 2008).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Crf {
    /// The most steps of L-BFGS.
    pub iterations: u16,
    /// Whether a reference that no candidate matches is still used if a forced search can derive it.
    /// Its derivations are often far-fetched, and mislead (Liang et al. 2006).
    pub force: bool,
    /// The share of the new weights when they are mixed with the old.
    pub interpolation: f64,
}

impl Crf {
    pub(super) const NAME: &str = "crf";
}

impl Default for Crf {
    fn default() -> Self {
        Self { iterations: 30, force: false, interpolation: 0.5 }
    }
}

impl Optimizer for Crf {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let minimize = |objective: lbfgs::Objective| {
            lbfgs::minimize(task, &task.start(), self.iterations, Penalty::new(task, 3.0), objective)
        };
        if task.searches.is_empty() {
            let correct = &task.answers().correct;
            let loss =
                |sentence: usize, scores: &mut [f64]| Loss::Log.smooth(scores, &correct[sentence], &[]);
            return Ok(minimize(&|point| total_loss(task.pool.lists(), point, loss)));
        }
        let examples = task.decoders(task.weights, "crf")?.each(
            0..task.pool.lists().len(),
            |sentence, decoder, line| {
                let searched = decoder.search(line);
                let mut targets = task.targets(sentence, self.force).map(|text| decoder.prepare_target(text));
                targets.find_map(|target| Example::new(task, decoder, &searched, [line, &target]))
            },
        );
        let examples: Vec<_> = examples.into_iter().flatten().collect();
        Ok(minimize(&|point| total_loss(&examples, point, |i, scores| examples[i].loss(scores))))
    }

    fn step_size(&self) -> f64 {
        self.interpolation
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Log]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::MissesLength, Capability::TakesManyWeights, Capability::ModelsProbability]
    }
}

/// One sentence's lattice and the derivations of its reference.
pub(super) struct Example {
    /// The lattice's arcs, and then those of a forced search if there was one.
    rows: Rows,
    all: Lattice,
    right: Lattice,
    /// The row of each arc of `right`.
    right_rows: Vec<usize>,
}

impl Example {
    /// If the search lost `target` altogether, a forced search finds its derivations, and they join the others.
    pub fn new(
        task: &Task,
        decoder: &Decoder,
        searched: &Decoded,
        [line, target]: [&str; 2],
    ) -> Option<Self> {
        let (lattice, mut rows) = (searched.lattice().clone(), Rows::new(task.weights.values.len()));
        let mut names = lattice.without_arcs();
        let words: Vec<WordId> = tokens(target).map(|word| names.intern(word)).collect();
        let within = spelling(&lattice, &words);
        let forced = if within.is_none() { Some(decoder.force(line, target).ok()?) } else { None };
        [searched].into_iter().chain(&forced).for_each(|decoded| push_arcs(&mut rows, decoded, task));
        let apart =
            |forced: Decoded| (forced.lattice().clone(), (lattice.arcs().len()..rows.len()).collect());
        let (right, right_rows) = within.or(forced.map(apart))?;
        Some(Self { rows, all: lattice, right, right_rows })
    }

    /// Takes the rows' scores, and overwrites them with the loss's derivatives.
    pub fn loss(&self, scores: &mut [f64]) -> f64 {
        let all = self.all.posteriors_by(|arc| scores[arc as usize]);
        let right = self.right.posteriors_by(|arc| scores[self.right_rows[arc as usize]]);
        let is_apart = scores.len() > all.arcs.len();
        let mut shares = [all.log_total, if is_apart { right.log_total } else { f64::NEG_INFINITY }];
        let loss = normalize(&mut shares) - right.log_total;
        scores.fill(0.0);
        scores.iter_mut().zip(all.arcs).for_each(|(slope, posterior)| *slope = shares[0] * posterior);
        self.right_rows
            .iter()
            .zip(right.arcs)
            .for_each(|(&row, posterior)| scores[row] -= shares[0] * posterior);
        loss
    }
}

impl AsRef<Rows> for Example {
    fn as_ref(&self) -> &Rows {
        &self.rows
    }
}

/// The paths that spell `words`, if any do, and the old id of each of their arcs. A new node is an old one
/// and the number of words spelt on the way to it.
fn spelling(lattice: &Lattice, words: &[WordId]) -> Option<(Lattice, Vec<usize>)> {
    let (mut spelt, mut origins) = (lattice.without_arcs(), Vec::new());
    let mut reached: HashMap<NodeId, Vec<(usize, NodeId)>> = HashMap::from([(0, vec![(0, 0)])]);
    for node in 1..=lattice.goal() {
        let mut steps: Vec<(usize, ArcId, NodeId)> = Vec::new();
        for arc in lattice.arcs_into(node) {
            let before = reached.get(&lattice.arcs()[arc as usize].from).into_iter().flatten();
            let fitting = before.filter(|(at, _)| words[*at..].starts_with(lattice.words(arc)));
            steps.extend(fitting.map(|&(at, from)| (at + lattice.words(arc).len(), arc, from)));
        }
        steps.retain(|step| node < lattice.goal() || step.0 == words.len());
        steps.sort_unstable();
        for same in steps.chunk_by(|a, b| a.0 == b.0) {
            for &(_, arc, from) in same {
                spelt.push_arc(Arc { from, ..lattice.arcs()[arc as usize] }, &[]);
                origins.push(arc as usize);
            }
            reached.entry(node).or_default().push((same[0].0, spelt.close_node()));
        }
    }
    reached.contains_key(&lattice.goal()).then_some((spelt, origins))
}
