//! Where lines recur, as words do in spelling, a few frequent ones drown out all others in the statistics.
//! So lines that were seen go into a [`Memory`], and unseen ones are served by what distinct pairs show.

use hashbrown::HashSet;

use crate::parts::memory::table::Memory;
use crate::storage::{Interner, Ragged};
use crate::text::{Vocabulary, WordId};
use crate::train::corpus::by_frequency;
use crate::train::{Alignment, Sentences};

pub fn learn([source, target]: &[Sentences; 2]) -> Memory {
    let (mut sources, mut targets) = (Vocabulary::default(), Interner::default());
    let spell =
        |row: &[WordId]| row.iter().map(|&word| source.words.word(word)).collect::<Vec<_>>().join(" ");
    let pairs = source.rows.iter().zip(target.rows.iter());
    let ids: Vec<_> = pairs.map(|(f, e)| (sources.intern(&spell(f)), targets.intern(e))).collect();
    let translations = Ragged::grouped(sources.len(), ids.into_iter()).iter().map(by_frequency).collect();
    Memory { sources, translations, targets, words: target.words.clone() }
}

/// Keeps the first of each pair.
pub fn drop_repeats(sides: &mut [Sentences; 2], alignment: Option<&mut Alignment>) {
    let mut seen = HashSet::new();
    let is_new = |&id: &usize| seen.insert(sides.each_ref().map(|side| &side.rows[id]));
    let kept: Vec<usize> = (0..sides[0].rows.len()).filter(is_new).collect();
    drop(seen);
    sides.iter_mut().for_each(|side| side.rows = kept.iter().map(|&id| &side.rows[id]).collect());
    alignment.into_iter().for_each(|links| *links = kept.iter().map(|&id| &links[id]).collect());
}
