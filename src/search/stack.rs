//! Hypotheses, and the stack in which those that cover equally many words recombine and compete.

use std::ops::Range;

use hashbrown::HashTable;

use super::options::ChoiceId;
use crate::features::Step;
use crate::text::{Coverage, Span};

pub(super) type HypothesisId = u32;

/// One way to reach a hypothesis.
#[derive(Clone, Copy, Default)]
pub(super) struct Extension {
    pub from: HypothesisId,
    pub choice: ChoiceId,
    pub span: Span,
    /// What it adds to the model score.
    pub score: f64,
}

/// All partial translations that no later step can tell apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Hypothesis {
    pub coverage: Coverage,
    /// The last step of the best of them.
    pub last: Extension,
    /// The model score of the best.
    pub score: f64,
    /// That and a guess at all that is still to come.
    pub outlook: f64,
    /// The newest of its recombined extensions.
    pub losers: Option<u32>,
}

impl Hypothesis {
    /// Hypotheses at the same place can go on to the same spans.
    #[inline]
    pub fn place(&self) -> (Coverage, u32) {
        (self.coverage, self.last.span.end)
    }

    #[inline]
    pub fn step<'a>(&self, sentence: &'a [&'a str], span: Span) -> Step<'a> {
        Step {
            sentence,
            previous_end: self.last.span.end,
            span,
            coverage: self.coverage.with(span),
            reading: &(),
        }
    }
}

/// Hypotheses with their features' states, in arrays that are reused from sentence to sentence.
#[derive(Default)]
pub(super) struct Arena {
    pub hypotheses: Vec<Hypothesis>,
    /// A row for each hypothesis.
    states: Vec<u32>,
    width: usize,
}

impl Arena {
    pub fn clear(&mut self, state_width: usize) {
        self.hypotheses.clear();
        self.states.clear();
        self.width = state_width;
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn push(&mut self, hypothesis: Hypothesis, state: &[u32]) {
        self.hypotheses.push(hypothesis);
        self.states.extend_from_slice(state);
    }

    #[inline]
    pub fn state(&self, id: HypothesisId) -> &[u32] {
        &self.states[id as usize * self.width..][..self.width]
    }
}

/// The stack that is being filled.
#[derive(Default)]
pub(super) struct Stack {
    pub arena: Arena,
    index: HashTable<(u32, HypothesisId)>,
    /// Extensions that lost to a better one, each with the loser before it at the same hypothesis.
    losers: Vec<(Extension, Option<u32>)>,
    keep_losers: bool,
    ranking: Vec<u64>,
}

impl Stack {
    /// Forgets the last sentence.
    pub fn reset(&mut self, state_width: usize, keep_losers: bool) {
        self.arena.clear(state_width);
        self.losers.clear();
        self.keep_losers = keep_losers;
    }

    /// Adds a hypothesis, or merges it with one that has the same future.
    /// A tie keeps the earlier. Complete translations have no future, so they all merge.
    #[inline(always)]
    pub fn add(&mut self, new: Hypothesis, state: &[u32], is_complete: bool) {
        let (new_id, arena) = (self.arena.hypotheses.len() as HypothesisId, &mut self.arena);
        let mix = |hash: u64, &word: &u32| hash.rotate_left(13).wrapping_add(word.into());
        let key = state.iter().fold(mix(new.coverage.fingerprint(), &new.last.span.end), mix);
        let hash = if is_complete {
            0
        } else {
            ((key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
        };
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |id: HypothesisId| {
            is_complete
                || arena.hypotheses[id as usize].place() == new.place() && arena.state(id).iter().eq(state)
        };
        let Some(&(_, id)) = self.index.iter_hash(spread(hash)).find(|it| it.0 == hash && is_same(it.1))
        else {
            self.index.insert_unique(spread(hash), (hash, new_id), |&(hash, _)| spread(hash));
            return arena.push(new, state);
        };
        let kept = &mut arena.hypotheses[id as usize];
        let earlier_losers = kept.losers;
        let loser = if new.score > kept.score { std::mem::replace(kept, new) } else { new };
        if self.keep_losers {
            kept.losers = Some(self.losers.len() as u32);
            self.losers.push((loser.last, earlier_losers));
        }
    }

    /// Picks the `beam` hypotheses with the best outlook.
    pub fn prune(&mut self, beam: usize) {
        self.ranking.clear();
        self.ranking.extend(self.arena.hypotheses.iter().zip(0..).map(|(it, id)| !rank(it.outlook, id)));
        if self.ranking.len() > beam {
            self.ranking.select_nth_unstable(beam);
            self.ranking.truncate(beam);
        }
        self.ranking.sort_unstable();
    }

    /// Those that were picked, best first.
    pub fn kept(&self) -> impl Iterator<Item = HypothesisId> {
        self.ranking.iter().map(|&key| ranked(!key))
    }

    /// Moves them to `survivors`, and empties the stack.
    pub fn close(&mut self, survivors: &mut Arena) -> Range<HypothesisId> {
        let first = survivors.hypotheses.len() as HypothesisId;
        for id in self.kept() {
            survivors.push(self.arena.hypotheses[id as usize], self.arena.state(id));
        }
        self.index.clear();
        self.arena.clear(survivors.width);
        first..survivors.hypotheses.len() as HypothesisId
    }

    /// Every way to reach a hypothesis, the best first.
    pub fn extensions(&self, hypothesis: &Hypothesis) -> impl Iterator<Item = Extension> {
        let loser = |index: Option<u32>| index.map(|index| self.losers[index as usize]);
        std::iter::successors(Some((hypothesis.last, hypothesis.losers)), move |&(_, next)| loser(next))
            .map(|(it, _)| it)
    }
}

/// One integer that orders by score and then by the lower index, which is far quicker to sort than the pair.
#[inline]
fn rank(score: f64, index: u32) -> u64 {
    let bits = (score as f32).to_bits();
    let ordered = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
    u64::from(ordered) << 32 | u64::from(!index)
}

/// The index inside a [`rank`].
#[inline]
fn ranked(rank: u64) -> u32 {
    !(rank as u32)
}
