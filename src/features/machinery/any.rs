//! Hides a feature's types. The states and notes of all features lie side by side in rows of `u32`.

use bytemuck::Pod;

use crate::features::{Feature, Phrase, Scores, SentenceData, Step};

/// Any [`Feature`], with its types hidden.
pub struct AnyFeature {
    pub(super) hooks: Box<dyn Hooks>,
    pub(super) size: Columns,
    pub(super) ranks_table: bool,
    pub(super) is_log_probability: bool,
    pub(super) in_context: bool,
    pub(super) scores_jumps: bool,
}

/// Widths of, or offsets into, a row of states and a row of notes.
#[derive(Clone, Copy, Default)]
pub(super) struct Columns {
    pub state: usize,
    pub note: usize,
}

/// An extension of a hypothesis, and what the features have made of it in context.
pub(crate) struct Pending<'a> {
    pub step: Step<'a>,
    pub phrase: Phrase<'a>,
    pub states: &'a [u32],
    notes: &'a [u32],
    pub exact: f64,
    pub guessed: f64,
}

impl AnyFeature {
    /// Wraps a feature.
    pub fn new<F: Feature>(feature: F) -> Self {
        Self {
            hooks: Box::new(feature),
            size: Columns { state: width::<F::State>(), note: width::<F::PhraseData>() },
            ranks_table: F::RANKS_TABLE,
            is_log_probability: F::IS_LOG_PROBABILITY,
            in_context: F::IN_CONTEXT,
            scores_jumps: F::IN_CONTEXT && F::SCORES_JUMPS,
        }
    }
}

impl<'a> Pending<'a> {
    #[inline]
    pub fn new(step: Step<'a>, phrase: Phrase<'a>, states: &'a [u32], notes: &'a [u32]) -> Self {
        Self { step, phrase, states, notes, exact: 0.0, guessed: 0.0 }
    }
}

pub(super) trait Hooks: Send + Sync {
    fn phrase(&self, phrase: &Phrase, note: &mut [u32], scores: &mut Scores);
    fn read(&self, sentence: &[&str]) -> SentenceData;
    fn remark(&self, step: &Step) -> Option<String>;
    fn start(&self, state: &mut [u32]);
    fn jump(&self, state: &[u32], step: &Step, scores: &mut Scores);
    fn extend(
        &self,
        batch: &mut [Pending],
        at: Columns,
        reading: &SentenceData,
        next: &mut [u32],
        scores: &mut Scores,
    );
}

impl<F: Feature> Hooks for F {
    fn phrase(&self, phrase: &Phrase, note: &mut [u32], scores: &mut Scores) {
        store(note, Feature::phrase(self, phrase, scores));
    }

    fn read(&self, sentence: &[&str]) -> SentenceData {
        Feature::read(self, sentence)
    }

    fn remark(&self, step: &Step) -> Option<String> {
        Feature::remark(self, step)
    }

    fn start(&self, state: &mut [u32]) {
        store(state, Feature::start(self));
    }

    fn jump(&self, state: &[u32], step: &Step, scores: &mut Scores) {
        Feature::jump(self, load(state), step, scores);
    }

    fn extend(
        &self,
        batch: &mut [Pending],
        at: Columns,
        reading: &SentenceData,
        next: &mut [u32],
        scores: &mut Scores,
    ) {
        for (i, it) in batch.iter_mut().enumerate() {
            let (state, note) = (load(&it.states[at.state..]), load(&it.notes[at.note..]));
            (scores.exact, scores.guessed) = (it.exact, it.guessed);
            let step = Step { reading: &**reading, ..it.step };
            let after = Feature::extend(self, state, &step, &it.phrase, note, scores);
            store(&mut next[i * it.states.len() + at.state..], after);
            (it.exact, it.guessed) = (scores.exact, scores.guessed);
        }
    }
}

const fn width<T>() -> usize {
    const { assert!(align_of::<T>() <= align_of::<u32>(), "states and notes have fields of at most four bytes") };
    size_of::<T>().div_ceil(size_of::<u32>())
}

#[inline]
fn load<T: Pod>(row: &[u32]) -> &T {
    bytemuck::from_bytes(&bytemuck::cast_slice(row)[..size_of::<T>()])
}

#[inline]
fn store<T: Pod>(row: &mut [u32], value: T) {
    bytemuck::cast_slice_mut(row)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
}
