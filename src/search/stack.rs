//! The stack, in which hypotheses that cover equally many words are recombined and pruned.

use std::ops::Range;
use std::{iter, mem};

use hashbrown::HashTable;

use super::hypothesis::{Arena, Extension, Hypothesis, HypothesisId};

/// The stack that is being filled.
#[derive(Default)]
pub(super) struct Stack {
    pub arena: Arena,
    /// Finds the hypothesis with which a new one recombines.
    index: HashTable<IndexEntry>,
    /// The extensions that lost to a better one, in all stacks of the sentence so far.
    recombined: Vec<ExtensionLink>,
    /// Whether `recombined` is filled. The best translation alone does not need it.
    keep_recombined: bool,
    /// The hypotheses that survive pruning, best first.
    ranking: Vec<RankKey>,
}

#[derive(Clone, Copy)]
struct IndexEntry {
    hash: u32,
    id: HypothesisId,
}

/// An element of the linked list of the ways to reach one hypothesis.
#[derive(Clone, Copy)]
struct ExtensionLink {
    extension: Extension,
    /// The index in `recombined` of the next element.
    next: Option<u32>,
}

impl Stack {
    /// Prepares for a new sentence.
    pub fn reset(&mut self, state_width: usize, keep_recombined: bool) {
        self.arena.clear(state_width);
        self.recombined.clear();
        self.keep_recombined = keep_recombined;
    }

    /// Adds a hypothesis, or recombines it with one that has the same source position and state.
    ///
    /// A tie keeps the earlier hypothesis. Complete translations have no later steps, so they all recombine.
    #[inline(always)]
    pub fn add(&mut self, new: Hypothesis, state: &[u32], is_complete: bool) {
        let arena = &mut self.arena;
        let hash = if is_complete { 0 } else { recombination_hash(&new, state) };
        let recombines_with = |id: HypothesisId| {
            is_complete || arena.get(id).position() == new.position() && arena.state(id).iter().eq(state)
        };
        let found =
            self.index.iter_hash(widen(hash)).find(|entry| entry.hash == hash && recombines_with(entry.id));
        let Some(&IndexEntry { id, .. }) = found else {
            let id = arena.hypotheses.len() as HypothesisId;
            self.index.insert_unique(widen(hash), IndexEntry { hash, id }, |entry| widen(entry.hash));
            arena.push(new, state);
            return;
        };
        let kept = &mut arena.hypotheses[id as usize];
        let recombined_before = kept.recombined;
        let worse = if new.score > kept.score { mem::replace(kept, new) } else { new };
        if self.keep_recombined {
            kept.recombined = Some(self.recombined.len() as u32);
            self.recombined.push(ExtensionLink { extension: worse.last, next: recombined_before });
        }
    }

    /// Histogram pruning: selects the `beam` hypotheses with the best estimated total.
    pub fn prune(&mut self, beam: usize) {
        self.ranking.clear();
        let hypotheses = self.arena.hypotheses.iter().zip(0..);
        self.ranking.extend(hypotheses.map(|(hypothesis, id)| RankKey::new(hypothesis.estimated_total, id)));
        if self.ranking.len() > beam {
            self.ranking.select_nth_unstable(beam);
            self.ranking.truncate(beam);
        }
        self.ranking.sort_unstable();
    }

    /// The hypotheses that [`prune`](Self::prune) selected, best first.
    pub fn kept(&self) -> impl Iterator<Item = HypothesisId> {
        self.ranking.iter().map(|key| key.id())
    }

    /// Moves the kept hypotheses to `survivors`, empties the stack, and returns their new ids.
    pub fn close(&mut self, survivors: &mut Arena) -> Range<HypothesisId> {
        let first = survivors.hypotheses.len() as HypothesisId;
        for id in self.kept() {
            survivors.push(*self.arena.get(id), self.arena.state(id));
        }
        self.index.clear();
        self.arena.clear(survivors.state_width());
        first..survivors.hypotheses.len() as HypothesisId
    }

    /// Every way to reach a hypothesis, starting with the best.
    pub fn extensions(&self, hypothesis: &Hypothesis) -> impl Iterator<Item = Extension> {
        let best = ExtensionLink { extension: hypothesis.last, next: hypothesis.recombined };
        iter::successors(Some(best), move |link| Some(self.recombined[link.next? as usize]))
            .map(|link| link.extension)
    }
}

/// A hash of all that must be equal for two hypotheses to recombine.
#[inline(always)]
fn recombination_hash(hypothesis: &Hypothesis, state: &[u32]) -> u32 {
    let mix = |hash: u64, &word: &u32| hash.rotate_left(13).wrapping_add(word.into());
    let key = state.iter().fold(mix(hypothesis.coverage.fingerprint(), &hypothesis.last.span.end), mix);
    ((key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

/// Repeats a hash in both halves of 64 bits, because the hash table reads both the high and the low bits.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// A score and an id packed into one integer, which is far quicker to sort than the pair.
///
/// A higher score gives a lower key. Among scores that are equal as `f32`, a lower id gives a lower key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankKey(u64);

impl RankKey {
    #[inline]
    fn new(score: f64, id: HypothesisId) -> Self {
        let bits = (score as f32).to_bits();
        let ascending = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        Self(u64::from(!ascending) << 32 | u64::from(id))
    }

    #[inline]
    fn id(self) -> HypothesisId {
        self.0 as HypothesisId
    }
}
