//! A model's features behind one interface. Their typed states and notes lie side by side in rows of `u32`.

use bytemuck::Pod;

use super::{Feature, Kind, Phrase, Reading, Step};
use crate::error::Result;
use crate::model::{Description, Model, SparseWeights, Tally, Weights};

/// Where features put their values. Index 0 is the calling feature's first value.
pub struct Scores<'a> {
    weights: &'a [f64],
    /// Empty unless the single values are wanted.
    values: &'a mut [f64],
    sparse_weights: &'a SparseWeights,
    /// Takes the sparse values, if they are wanted.
    pub(crate) tally: Option<&'a mut Tally>,
    offset: usize,
    pub(crate) exact: f64,
    pub(crate) guessed: f64,
}

impl<'a> Scores<'a> {
    #[inline]
    pub(crate) fn new(weights: &'a Weights, values: &'a mut [f64]) -> Self {
        let (sparse_weights, weights) = (&weights.sparse, &weights.values);
        Self { weights, values, sparse_weights, tally: None, offset: 0, exact: 0.0, guessed: 0.0 }
    }

    /// Adds to one of the feature's values.
    #[inline]
    pub fn add(&mut self, index: usize, value: f64) {
        self.exact += self.weights[self.offset + index] * value;
        if let Some(sum) = self.values.get_mut(self.offset + index) {
            *sum += value;
        }
    }

    /// Adds 1 to the sparse feature of this name.
    pub fn add_sparse(&mut self, name: &str) {
        self.exact += self.sparse_weights.get(name);
        self.tally.iter_mut().for_each(|tally| tally.add(name, 1.0));
    }

    /// Guesses what will be added to a value later. A guess steers the search and is part of no score.
    #[inline]
    pub fn guess(&mut self, index: usize, value: f64) {
        self.guessed += self.weights[self.offset + index] * value;
    }
}

/// Any [`Feature`], with its types hidden.
pub struct AnyFeature {
    hooks: Box<dyn Hooks>,
    size: Columns,
    ranks_table: bool,
    in_context: bool,
}

/// Widths of, or offsets into, a row of states and a row of notes.
#[derive(Clone, Copy, Default)]
struct Columns {
    state: usize,
    note: usize,
}

impl AnyFeature {
    /// Wraps a feature.
    pub fn new<F: Feature>(feature: F) -> Self {
        let size = Columns { state: width::<F::State>(), note: width::<F::Note>() };
        Self { hooks: Box::new(feature), size, ranks_table: F::RANKS_TABLE, in_context: F::IN_CONTEXT }
    }
}

struct Placed {
    feature: AnyFeature,
    first_weight: usize,
    at: Columns,
}

/// All features of a model. The methods are those of [`Feature`], on rows that hold every feature's part.
pub struct Features {
    /// Those that score in context come first.
    all: Vec<Placed>,
    in_context: usize,
    size: Columns,
}

impl Features {
    /// Builds the features that `description` names.
    pub fn new(description: &Description, model: &Model) -> Result<Self> {
        let (mut all, mut size) = (Vec::new(), Columns::default());
        for (spec, (_, range)) in description.features.iter().zip(super::weights(description)?.features()) {
            let (feature, at) = ((Kind::of(spec)?.build)(spec, model)?, size);
            size = Columns { state: at.state + feature.size.state, note: at.note + feature.size.note };
            all.push(Placed { feature, first_weight: range.start, at });
        }
        all.sort_by_key(|placed| !placed.feature.in_context);
        Ok(Self { in_context: all.partition_point(|placed| placed.feature.in_context), all, size })
    }

    pub(crate) fn state_width(&self) -> usize {
        self.size.state
    }

    pub(crate) fn note_width(&self) -> usize {
        self.size.note
    }

    pub(crate) fn phrase(&self, phrase: &Phrase, notes: &mut [u32], scores: &mut Scores) {
        for Placed { feature, first_weight, at } in &self.all {
            scores.offset = *first_weight;
            feature.hooks.phrase(phrase, &mut notes[at.note..], scores);
        }
    }

    /// The score by which a pair competes for the table limit.
    pub(crate) fn rank(&self, phrase: &Phrase, notes: &mut [u32], mut scores: Scores) -> f64 {
        for Placed { feature, first_weight, at } in self.all.iter().filter(|it| it.feature.ranks_table) {
            scores.offset = *first_weight;
            feature.hooks.phrase(phrase, &mut notes[at.note..], &mut scores);
        }
        scores.exact + scores.guessed
    }

    pub(crate) fn read(&self, sentence: &[&str]) -> Vec<Reading> {
        self.all[..self.in_context].iter().map(|placed| placed.feature.hooks.read(sentence)).collect()
    }

    pub(crate) fn remarks(&self, step: Step, readings: &[Reading]) -> Vec<String> {
        let remark = |(it, reading): (&Placed, &Reading)| {
            it.feature.hooks.remark(&Step { reading: &**reading, ..step })
        };
        self.all.iter().zip(readings).filter_map(remark).collect()
    }

    pub(crate) fn start(&self, states: &mut [u32]) {
        self.all.iter().for_each(|placed| placed.feature.hooks.start(&mut states[placed.at.state..]));
    }

    #[inline]
    pub(crate) fn jump<'a>(&self, (states, readings): Past<'a>, mut step: Step<'a>, scores: &mut Scores) {
        for (Placed { feature, first_weight, at }, reading) in self.all.iter().zip(readings) {
            (scores.offset, step.reading) = (*first_weight, &**reading);
            feature.hooks.jump(&states[at.state..], &step, scores);
        }
    }

    #[inline]
    pub(crate) fn extend<'a>(
        &self,
        (states, readings): Past<'a>,
        mut step: Step<'a>,
        phrase: &Phrase,
        notes: &[u32],
        next: &mut [u32],
        scores: &mut Scores,
    ) {
        for (Placed { feature, first_weight, at }, reading) in self.all.iter().zip(readings) {
            (scores.offset, step.reading) = (*first_weight, &**reading);
            feature.hooks.extend(&Rows { states, notes, at: *at }, &step, phrase, next, scores);
        }
    }
}

/// A hypothesis' row of states, and the readings of its sentence.
type Past<'a> = (&'a [u32], &'a [Reading]);

struct Rows<'a> {
    states: &'a [u32],
    notes: &'a [u32],
    at: Columns,
}

trait Hooks: Send + Sync {
    fn phrase(&self, phrase: &Phrase, note: &mut [u32], scores: &mut Scores);
    fn read(&self, sentence: &[&str]) -> Reading;
    fn remark(&self, step: &Step) -> Option<String>;
    fn start(&self, state: &mut [u32]);
    fn jump(&self, state: &[u32], step: &Step, scores: &mut Scores);
    fn extend(&self, rows: &Rows, step: &Step, phrase: &Phrase, next: &mut [u32], scores: &mut Scores);
}

impl<F: Feature> Hooks for F {
    fn phrase(&self, phrase: &Phrase, note: &mut [u32], scores: &mut Scores) {
        store(note, Feature::phrase(self, phrase, scores));
    }

    fn read(&self, sentence: &[&str]) -> Reading {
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

    fn extend(&self, rows: &Rows, step: &Step, phrase: &Phrase, next: &mut [u32], scores: &mut Scores) {
        let (state, note) = (load(&rows.states[rows.at.state..]), load(&rows.notes[rows.at.note..]));
        store(&mut next[rows.at.state..], Feature::extend(self, state, step, phrase, note, scores));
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
