//! A cache of a language model's latest answers. Within a sentence, three queries in four are repeats.

use std::array;
use std::cell::Cell;

use crate::model::{LanguageModel, LmState};
use crate::text::WordId;

/// The cache has `2^SLOT_BITS` slots, which is few enough to stay in the processor's cache.
const SLOT_BITS: u32 = 10;

/// A query and its answer.
#[derive(Clone, Copy, Default)]
struct Slot {
    key: u64,
    log10: f32,
    next_state: LmState,
}

/// A direct-mapped cache: each query has one slot, which holds the latest query that was mapped to it.
pub struct LanguageModelCache([Cell<Slot>; 1 << SLOT_BITS]);

impl LanguageModelCache {
    pub fn new() -> Box<Self> {
        Box::new(Self(array::from_fn(|_| Cell::default())))
    }

    /// Gives the same answer as [`LanguageModel::score`], through `cache` if there is one.
    #[inline(always)]
    pub fn score(cache: Option<&Self>, lm: &LanguageModel, state: LmState, word: WordId) -> (f32, LmState) {
        // No word has the highest id, so no query has the key 0 of an empty slot.
        let key = u64::from(bytemuck::cast::<_, u32>(state)) << 32 | u64::from(!word);
        let slot = cache.map(|cache| cache.slot(key));
        if let Some(known) = slot.map(Cell::get)
            && known.key == key
        {
            return (known.log10, known.next_state);
        }
        let (log10, next_state) = lm.score(state, word);
        if let Some(slot) = slot {
            slot.set(Slot { key, log10, next_state });
        }
        (log10, next_state)
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> &Cell<Slot> {
        &self.0[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize]
    }
}
