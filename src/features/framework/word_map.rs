//! Maps the phrase table's target words to a feature's own ids for them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::inputs::Phrase;
use crate::model::Model;

/// Marks a word whose id has not been looked up yet.
const NOT_CACHED: u32 = u32::MAX;

/// A feature's id for each target word. It is looked up when it is first needed, so a large model opens at once.
pub struct WordMap(Vec<AtomicU32>);

impl WordMap {
    pub fn new(model: &Model) -> Self {
        Self((0..model.table.target_words().len()).map(|_| NOT_CACHED.into()).collect())
    }

    /// The ids of a phrase's target words, from the position `first` on. `look_up` gives those not yet cached.
    #[inline(always)]
    pub fn of(
        &self,
        phrase: &Phrase,
        first: usize,
        look_up: impl Fn(&str) -> u32,
    ) -> impl Iterator<Item = u32> {
        let table_ids = phrase.entry().map(|entry| entry.target());
        let length = table_ids.map_or_else(|| phrase.target_len(), <[_]>::len);
        (first..length).map(move |position| {
            // A copied word is not in the table, so it has no slot and is looked up every time.
            let slot = table_ids.map(|ids| &self.0[ids[position] as usize]);
            match slot.map(|slot| slot.load(Relaxed)) {
                Some(id) if id != NOT_CACHED => id,
                _ => look_up_and_cache(slot, phrase, position, &look_up),
            }
        })
    }
}

#[cold]
fn look_up_and_cache(
    slot: Option<&AtomicU32>,
    phrase: &Phrase,
    position: usize,
    look_up: &dyn Fn(&str) -> u32,
) -> u32 {
    let id = look_up(phrase.target().nth(position).unwrap_or_default());
    if let Some(slot) = slot {
        slot.store(id, Relaxed);
    }
    id
}
