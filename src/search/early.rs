//! Where a search loses a given translation, for early update (Collins and Roark 2004; Yu et al. 2013).

use hashbrown::HashMap;

use super::{Decoded, Decoder, Unreachable};
use crate::lattice::{ArcId, Candidate, NodeId};
use crate::model::SparseCounter;

impl Decoder {
    /// The first partial derivation of `target` that fell off the beam when no other was left on it, and the
    /// hypothesis that led its stack; both without text or score. Nothing if the search finds `target` best.
    pub fn lost_prefix(&self, line: &str, target: &str) -> Result<Option<[Candidate; 2]>, Unreachable> {
        let (forced, free) = (self.force(line, target)?, self.run_freely(line, false, &mut ()));
        let arcs = forced.lattice().arcs();
        let onward = |(arc, to): (ArcId, NodeId)| {
            let it = forced.extensions[arc as usize];
            ((arcs[arc as usize].from, it.span.range(), forced.search.options.choice(it.choice).row), to)
        };
        let onward: HashMap<_, _> = forced.lattice().arcs_with_ends().map(onward).collect();

        // Each survivor's stack, and its node among the target's derivations if it is one of them.
        let mut places = vec![(0, Some(0))];
        for it in free.search.survivors.hypotheses[1..].iter().map(|hypothesis| hypothesis.last) {
            let ((stack, node), row) = (places[it.from as usize], free.search.options.choice(it.choice).row);
            let node = node.and_then(|node| onward.get(&(node, it.span.range(), row)).copied());
            places.push((stack + it.span.len(), node));
        }
        let on_track = places.iter().enumerate().filter_map(|(id, &(stack, node))| Some((id, stack, node?)));
        let (last, stack, node) = on_track.rev().max_by_key(|&(_, stack, _)| stack).unwrap_or_default();
        let steps = arcs.iter().zip(0..).filter(|(arc, _)| arc.from == node);
        let Some((lost, id)) = steps.max_by(|a, b| a.0.score.total_cmp(&b.0.score)) else { return Ok(None) };
        let leader = places.iter().position(|place| place.0 == stack + lost.span.len()).unwrap_or(last);

        let mut tally = SparseCounter::default();
        let mut right = free.values_up_to(last, &mut tally);
        forced.add_all_values(id, &mut right, Some(&mut tally));
        let right_terms = tally.take();
        let (wrong, wrong_terms) = (free.values_up_to(leader, &mut tally), tally.take());
        let mut sparse = tally.finish([right_terms, wrong_terms]);
        let prefix =
            |values| Candidate { values, sparse: sparse.next().unwrap_or_default(), ..Default::default() };
        Ok(Some([right, wrong].map(prefix)))
    }
}

impl Decoded<'_> {
    /// The feature values of the best way to a survivor.
    fn values_up_to(&self, mut id: usize, tally: &mut SparseCounter) -> Vec<f64> {
        let mut values = vec![0.0; self.decoder.weights.values.len()];
        while id != 0 {
            let step = self.search.survivors.hypotheses[id].last;
            self.retake(step, &mut values, Some(tally));
            id = step.from as usize;
        }
        values
    }
}
