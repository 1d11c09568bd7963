//! A feature's own numbers for the target words of the phrase table.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::features::Phrase;
use crate::model::Model;

const UNKNOWN: u32 = u32::MAX;

/// Each number is looked up when it is first needed, so that a large model opens at once.
pub struct WordMap(Vec<AtomicU32>);

impl WordMap {
    pub fn new(model: &Model) -> Self {
        Self((0..model.table.target_words().len()).map(|_| UNKNOWN.into()).collect())
    }

    /// The numbers of a phrase's target words, from the one at `first` on.
    #[inline(always)]
    pub fn of(
        &self,
        phrase: &Phrase,
        first: usize,
        look_up: impl Fn(&str) -> u32,
    ) -> impl Iterator<Item = u32> {
        let ids = phrase.entry.map(|entry| entry.target());
        (first..ids.map_or(phrase.source.len(), <[_]>::len)).map(move |at| {
            let slot = ids.map(|ids| &self.0[ids[at] as usize]);
            slot.map(|slot| slot.load(Relaxed))
                .filter(|&known| known != UNKNOWN)
                .unwrap_or_else(|| fill(slot, phrase, at, &look_up))
        })
    }
}

#[cold]
fn fill(slot: Option<&AtomicU32>, phrase: &Phrase, at: usize, look_up: &dyn Fn(&str) -> u32) -> u32 {
    let number = look_up(phrase.target().nth(at).unwrap_or_default());
    slot.inspect(|slot| slot.store(number, Relaxed));
    number
}
