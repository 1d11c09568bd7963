//! A language model's latest answers. Within a sentence, three queries in four are repeats.

use std::cell::Cell;

use crate::model::{LanguageModel, LmState};
use crate::text::WordId;

/// Small enough to stay in the processor's cache.
const SLOT_BITS: u32 = 10;

type Slot = Cell<(u64, (f32, LmState))>;

/// Each query has one slot, which holds the last query that came to it, and the answer.
pub struct Recent([Slot; 1 << SLOT_BITS]);

impl Recent {
    pub fn new() -> Box<Self> {
        Box::new(Self(std::array::from_fn(|_| Cell::default())))
    }

    /// The same as [`LanguageModel::score`].
    #[inline(always)]
    pub fn score(recent: Option<&Self>, lm: &LanguageModel, state: LmState, word: WordId) -> (f32, LmState) {
        // No word has the highest id, so no query has the key of an empty slot.
        let key = u64::from(bytemuck::cast::<_, u32>(state)) << 32 | u64::from(!word);
        let slot =
            recent.map(|it| &it.0[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize]);
        if let Some((_, answer)) = slot.map(Cell::get).filter(|known| known.0 == key) {
            return answer;
        }
        let answer = lm.score(state, word);
        slot.inspect(|slot| slot.set((key, answer)));
        answer
    }
}
