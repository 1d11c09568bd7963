//! Where a search loses a given translation, for early update (Collins and Roark 2004; Yu et al. 2013).

use std::ops::Range;

use hashbrown::HashMap;

use super::decoded::Decoded;
use super::decoder::Decoder;
use super::forced::Unreachable;
use super::hypothesis::Extension;
use super::options::OptionTarget;
use crate::lattice::{Candidate, NodeId};
use crate::model::SparseCounter;
use crate::text::Sentence;

impl Decoder {
    /// Finds the point at which the last partial derivation of `target` falls off the beam.
    ///
    /// Returns that partial derivation and the best hypothesis of its stack, in this order. Both have feature
    /// values, but no text or score. Returns nothing if the search finds `target` best.
    pub fn lost_prefix(
        &self,
        sentence: &Sentence,
        target: &str,
    ) -> Result<Option<[Candidate; 2]>, Unreachable> {
        let forced = self.force(sentence, target)?;
        let free = self.search_for_best(sentence);
        let locations = locate_survivors(&free, &forced);

        // The best survivor that still derives the target, in the last stack that has any.
        let mut last_correct = 0;
        for (id, location) in locations.iter().enumerate() {
            if location.forced_node.is_some() && location.stack > locations[last_correct].stack {
                last_correct = id;
            }
        }
        let Location { stack, forced_node } = locations[last_correct];
        let arcs = forced.lattice().arcs().iter().zip(0..);
        let continuations = arcs.filter(|(arc, _)| Some(arc.from) == forced_node);
        let Some((lost_arc, lost_id)) = continuations.max_by(|(a, _), (b, _)| a.score.total_cmp(&b.score))
        else {
            return Ok(None);
        };
        let lost_stack = stack + lost_arc.span.len();
        let best_in_stack =
            locations.iter().position(|location| location.stack == lost_stack).unwrap_or(last_correct);

        let mut counter = SparseCounter::default();
        let mut correct_values = free.values_up_to(last_correct, &mut counter);
        forced.add_all_values(lost_id, &mut correct_values, Some(&mut counter));
        let correct_terms = counter.take();
        let wrong_values = free.values_up_to(best_in_stack, &mut counter);
        let wrong_terms = counter.take();
        let mut sparse = counter.finish([correct_terms, wrong_terms]);
        let candidate =
            |values| Candidate { values, sparse: sparse.next().unwrap_or_default(), ..Default::default() };
        Ok(Some([correct_values, wrong_values].map(candidate)))
    }
}

/// Where a survivor of the free search stands.
#[derive(Clone, Copy)]
struct Location {
    /// The number of source words that it covers.
    stack: u32,
    /// Its node in the lattice of the forced search, if it is part of a derivation of the target.
    forced_node: Option<NodeId>,
}

/// Identifies an arc of the forced lattice in terms that both searches share.
#[derive(PartialEq, Eq, Hash)]
struct Transition {
    from: NodeId,
    span: Range<usize>,
    target: OptionTarget,
}

impl Transition {
    fn new(from: NodeId, extension: Extension, decoded: &Decoded) -> Self {
        Self { from, span: extension.span.range(), target: decoded.target_of(extension) }
    }
}

/// Follows the best way to each survivor of the free search through the forced lattice.
fn locate_survivors(free: &Decoded, forced: &Decoded) -> Vec<Location> {
    let mut destinations = HashMap::new();
    for (arc, to) in forced.lattice().arcs_with_ends() {
        let from = forced.lattice().arcs()[arc as usize].from;
        destinations.insert(Transition::new(from, forced.extensions[arc as usize], forced), to);
    }
    let mut locations = vec![Location { stack: 0, forced_node: Some(0) }];
    for hypothesis in &free.search.survivors.hypotheses[1..] {
        let extension = hypothesis.last;
        let parent = locations[extension.from as usize];
        let follow = |node| destinations.get(&Transition::new(node, extension, free)).copied();
        locations.push(Location {
            stack: parent.stack + extension.span.len(),
            forced_node: parent.forced_node.and_then(follow),
        });
    }
    locations
}

impl Decoded<'_> {
    /// The dense feature values of the best way to a survivor. Its sparse values are added to `sparse`.
    fn values_up_to(&self, mut id: usize, sparse: &mut SparseCounter) -> Vec<f64> {
        let mut values = vec![0.0; self.weighted.weights.values.len()];
        while id != 0 {
            let extension = self.search.survivors.hypotheses[id].last;
            self.add_extension_values(extension, &mut values, Some(sparse));
            id = extension.from as usize;
        }
        values
    }
}
