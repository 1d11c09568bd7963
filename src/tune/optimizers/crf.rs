//! A conditional random field with latent derivations (Blunsom, Cohn and Osborne 2008): maximise the
//! reference's probability, summed over every way to derive it.
//!
//! In the tuning loop the sums run over lattices. If there are only k-best lists, they run over the entries.
//!
//! The paper sums over a whole chart, and drops a sentence whose reference cannot be derived. Here the
//! lattices are pruned by the beam, and the closest candidate stands in for such a reference, unless the
//! settings are `force: true` and `unreachable: discard`.

use hashbrown::HashMap;
use serde::Deserialize;

use super::shared::arcs::push_arcs;
use super::shared::lbfgs;
use crate::error::Result;
use crate::io::tokens;
use crate::lattice::{Arc, ArcId, Lattice, NodeId, softmax};
use crate::search::{Decoded, Decoder};
use crate::text::{Sentence, WordId};
use crate::tune::learning::Penalty;
use crate::tune::loss::total_loss;
use crate::tune::{Capability, Loss, Optimizer, Rows, Task};

/// A conditional random field with latent derivations (Blunsom, Cohn and Osborne 2008).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Crf {
    /// The most iterations of L-BFGS.
    pub iterations: u16,
    /// Whether to learn from a reference that no candidate matches, if forced decoding can derive it.
    /// Such derivations are often far-fetched, and mislead (Liang et al. 2006).
    pub force: bool,
    /// The share of the new weights when the loop mixes them with the old ones.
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
            let correct = &task.correct_entries().by_sentence;
            let loss =
                |sentence: usize, scores: &mut [f64]| Loss::Log.smooth(scores, &correct[sentence], &[]);
            return minimize(&|point| total_loss(task.pool.lists(), point, loss));
        }
        let find_example = |sentence, decoder: &Decoder, line: &Sentence| {
            let searched = decoder.search(line);
            let mut targets = task.targets(sentence, self.force).map(|text| decoder.read_target(line, text));
            targets.find_map(|target| Example::new(task, decoder, &searched, line, &target))
        };
        let decoders = task.decoders(task.weights, Self::NAME)?;
        let examples =
            decoders.map_until_cancelled(0..task.pool.lists().len(), task.observer, find_example)?;
        let examples: Vec<_> = examples.into_iter().flatten().collect();
        minimize(&|point| total_loss(&examples, point, |i, scores| examples[i].loss(scores)))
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

/// A training example: one sentence's lattice, and the derivations of its reference.
pub(super) struct Example {
    /// A row for each arc of the lattice, and then for each arc of a forced search if there was one.
    rows: Rows,
    lattice: Lattice,
    reference: Derivations,
}

/// All derivations of one translation.
struct Derivations {
    lattice: Lattice,
    /// For each arc, its row in the example.
    arc_rows: Vec<usize>,
}

impl Example {
    /// If the search lost `target` altogether, forced decoding finds its derivations, and they are added to
    /// the others. If that fails too, there is no example.
    pub fn new(
        task: &Task,
        decoder: &Decoder,
        searched: &Decoded,
        line: &Sentence,
        target: &str,
    ) -> Option<Self> {
        let lattice = searched.lattice().clone();
        // Words that the lattice lacks get their ids in a copy of its vocabulary.
        let mut vocabulary = lattice.without_arcs();
        let words: Vec<WordId> = tokens(target).map(|word| vocabulary.intern(word)).collect();
        let mut rows = Rows::new(task.dense_count());
        if let Some(reference) = derivations_of(&lattice, &words) {
            push_arcs(&mut rows, searched, task);
            return Some(Self { rows, lattice, reference });
        }
        let forced = decoder.force(line, target).ok()?;
        push_arcs(&mut rows, searched, task);
        push_arcs(&mut rows, &forced, task);
        let arc_rows = (lattice.arcs().len()..rows.len()).collect();
        Some(Self { rows, lattice, reference: Derivations { lattice: forced.lattice().clone(), arc_rows } })
    }

    /// The negative log probability of the reference. Overwrites each row's score with the loss's derivative.
    pub fn loss(&self, scores: &mut [f64]) -> f64 {
        let arc_rows = &self.reference.arc_rows;
        let searched = self.lattice.posteriors_by(|arc| scores[arc as usize]);
        let reference = self.reference.lattice.posteriors_by(|arc| scores[arc_rows[arc as usize]]);
        // Forced derivations are not in the lattice, so they add to the partition function.
        let was_forced = scores.len() > searched.arcs.len();
        let mut shares =
            [searched.log_total, if was_forced { reference.log_total } else { f64::NEG_INFINITY }];
        let loss = softmax(&mut shares) - reference.log_total;
        let [searched_share, _] = shares;
        scores.fill(0.0);
        for (derivative, posterior) in scores.iter_mut().zip(searched.arcs) {
            *derivative = searched_share * posterior;
        }
        for (&row, posterior) in arc_rows.iter().zip(reference.arcs) {
            scores[row] -= searched_share * posterior;
        }
        loss
    }
}

impl AsRef<Rows> for Example {
    fn as_ref(&self) -> &Rows {
        &self.rows
    }
}

/// A node of the new lattice, which is reached after the first `matched` words.
struct Prefix {
    matched: usize,
    node: NodeId,
}

/// An old arc that extends the prefix at the new node `from` to the first `matched` words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Extension {
    matched: usize,
    arc: ArcId,
    from: NodeId,
}

/// The paths of a lattice whose words are `words`, if there are any.
///
/// A node of the result stands for a node of the old lattice and the number of words matched on the way to
/// it.
fn derivations_of(lattice: &Lattice, words: &[WordId]) -> Option<Derivations> {
    let mut result = Derivations { lattice: lattice.without_arcs(), arc_rows: Vec::new() };
    let mut prefixes: HashMap<NodeId, Vec<Prefix>> =
        HashMap::from([(0, vec![Prefix { matched: 0, node: 0 }])]);
    for node in 1..=lattice.goal() {
        let mut extensions = Vec::new();
        for arc in lattice.arcs_into(node) {
            for prefix in prefixes.get(&lattice.arcs()[arc as usize].from).into_iter().flatten() {
                if words[prefix.matched..].starts_with(lattice.words(arc)) {
                    let matched = prefix.matched + lattice.words(arc).len();
                    extensions.push(Extension { matched, arc, from: prefix.node });
                }
            }
        }
        extensions.retain(|extension| node < lattice.goal() || extension.matched == words.len());
        extensions.sort_unstable();
        for group in extensions.chunk_by(|a, b| a.matched == b.matched) {
            for &Extension { arc, from, .. } in group {
                result.lattice.push_arc(Arc { from, ..lattice.arcs()[arc as usize] }, &[]);
                result.arc_rows.push(arc as usize);
            }
            let prefix = Prefix { matched: group[0].matched, node: result.lattice.close_node() };
            prefixes.entry(node).or_default().push(prefix);
        }
    }
    prefixes.contains_key(&lattice.goal()).then_some(result)
}
