//! Erases a feature's types, so that features of different types fit in one list.
//!
//! The states of all features lie side by side in one row of `u32`, and so does their phrase data. The code here
//! casts a feature's part of such a row to the feature's own type and back.

use bytemuck::Pod;

use super::feature::Feature;
use super::inputs::{Phrase, SentenceData, Step};
use super::scores::Scores;

/// Any [`Feature`], with its types erased.
pub struct AnyFeature {
    pub(super) hooks: Box<dyn Hooks>,
    pub(super) widths: Columns,
    // These are the feature's constants of the same names.
    pub(super) ranks_table: bool,
    pub(super) is_log_probability: bool,
    pub(super) in_context: bool,
    pub(super) scores_jumps: bool,
}

impl AnyFeature {
    /// Wraps a feature.
    pub fn new<F: Feature>(feature: F) -> Self {
        Self {
            hooks: Box::new(feature),
            widths: Columns { state: width::<F::State>(), phrase_data: width::<F::PhraseData>() },
            ranks_table: F::RANKS_TABLE,
            is_log_probability: F::IS_LOG_PROBABILITY,
            in_context: F::IN_CONTEXT,
            scores_jumps: F::IN_CONTEXT && F::SCORES_JUMPS,
        }
    }
}

/// A number of columns in a row of states and in a row of phrase data. It serves as a width or as an offset.
#[derive(Clone, Copy, Default)]
pub(super) struct Columns {
    pub state: usize,
    pub phrase_data: usize,
}

/// An extension of a hypothesis that is being scored in context.
pub(crate) struct PendingExtension<'a> {
    pub step: Step<'a>,
    pub phrase: Phrase<'a>,
    /// The states of the hypothesis that is extended.
    states: &'a [u32],
    phrase_data: &'a [u32],
    /// The weighted sum of the values that the features have added so far.
    pub exact: f64,
    /// The weighted sum of their estimates.
    pub estimated: f64,
}

impl<'a> PendingExtension<'a> {
    #[inline]
    pub fn new(step: Step<'a>, phrase: Phrase<'a>, states: &'a [u32], phrase_data: &'a [u32]) -> Self {
        Self { step, phrase, states, phrase_data, exact: 0.0, estimated: 0.0 }
    }
}

/// Tells one feature where its own data is while it scores a batch.
#[derive(Clone, Copy)]
pub(super) struct FeatureSlot<'a> {
    pub offsets: Columns,
    pub sentence_data: &'a SentenceData,
}

/// The methods of [`Feature`], on rows of `u32`.
pub(super) trait Hooks: Send + Sync {
    fn phrase(&self, phrase: &Phrase, phrase_data: &mut [u32], scores: &mut Scores);
    fn sentence_data(&self, sentence: &[&str]) -> SentenceData;
    fn remark(&self, step: &Step) -> Option<String>;
    fn start(&self, state: &mut [u32]);
    fn jump(&self, state: &[u32], step: &Step, scores: &mut Scores);
    /// Scores a whole batch, so that one dynamic call serves many extensions.
    fn extend(
        &self,
        slot: FeatureSlot,
        batch: &mut [PendingExtension],
        next_states: &mut [u32],
        scores: &mut Scores,
    );
}

impl<F: Feature> Hooks for F {
    fn phrase(&self, phrase: &Phrase, phrase_data: &mut [u32], scores: &mut Scores) {
        store(phrase_data, Feature::phrase(self, phrase, scores));
    }

    fn sentence_data(&self, sentence: &[&str]) -> SentenceData {
        self.prepare_sentence(sentence)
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
        slot: FeatureSlot,
        batch: &mut [PendingExtension],
        next_states: &mut [u32],
        scores: &mut Scores,
    ) {
        let FeatureSlot { offsets, sentence_data } = slot;
        for (index, extension) in batch.iter_mut().enumerate() {
            let state = load(&extension.states[offsets.state..]);
            let phrase_data = load(&extension.phrase_data[offsets.phrase_data..]);
            scores.exact = extension.exact;
            scores.estimated = extension.estimated;
            let step = Step { feature_data: &**sentence_data, ..extension.step };
            let next_state = Feature::extend(self, state, &step, &extension.phrase, phrase_data, scores);
            store(&mut next_states[index * extension.states.len() + offsets.state..], next_state);
            extension.exact = scores.exact;
            extension.estimated = scores.estimated;
        }
    }
}

/// The number of columns that a `T` takes.
const fn width<T>() -> usize {
    const {
        assert!(
            align_of::<T>() <= align_of::<u32>(),
            "states and phrase data have fields of at most four bytes"
        )
    };
    size_of::<T>().div_ceil(size_of::<u32>())
}

/// Reads the start of a row as a `T`.
#[inline]
fn load<T: Pod>(row: &[u32]) -> &T {
    bytemuck::from_bytes(&bytemuck::cast_slice(row)[..size_of::<T>()])
}

/// Writes a `T` to the start of a row.
#[inline]
fn store<T: Pod>(row: &mut [u32], value: T) {
    bytemuck::cast_slice_mut(row)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
}
