//! A model's features behind one interface.

use super::any::Columns;
use crate::error::Result;
use crate::features::{AnyFeature, Kind, Pending, Phrase, Reading, Scores, Step};
use crate::model::{Description, Model};

struct Placed {
    feature: AnyFeature,
    first_weight: usize,
    at: Columns,
}

/// All features of a model. The methods are those of a [`Feature`](crate::features::Feature), on rows that hold every feature's part.
pub(crate) struct Features {
    /// First those that score jumps, then the others that score in context.
    all: Vec<Placed>,
    scoring_jumps: usize,
    in_context: usize,
    size: Columns,
}

impl Features {
    /// Builds the features that `description` names.
    pub fn new(description: &Description, model: &Model) -> Result<Self> {
        let (mut all, mut size) = (Vec::new(), Columns::default());
        for (spec, (_, range)) in
            description.features.iter().zip(crate::features::weights(description)?.features())
        {
            let (feature, at) = ((Kind::of(spec)?.build)(spec, model)?, size);
            size = Columns { state: at.state + feature.size.state, note: at.note + feature.size.note };
            all.push(Placed { feature, first_weight: range.start, at });
        }
        all.sort_by_key(|placed| (!placed.feature.in_context, !placed.feature.scores_jumps));
        let scoring_jumps = all.partition_point(|placed| placed.feature.scores_jumps);
        Ok(Self {
            scoring_jumps,
            in_context: all.partition_point(|placed| placed.feature.in_context),
            all,
            size,
        })
    }

    pub fn state_width(&self) -> usize {
        self.size.state
    }

    pub fn note_width(&self) -> usize {
        self.size.note
    }

    pub fn phrase(&self, phrase: &Phrase, notes: &mut [u32], scores: &mut Scores) {
        for Placed { feature, first_weight, at } in &self.all {
            scores.offset = *first_weight;
            feature.hooks.phrase(phrase, &mut notes[at.note..], scores);
        }
    }

    /// The score by which a pair competes for the table limit.
    pub fn rank(&self, phrase: &Phrase, notes: &mut [u32], mut scores: Scores) -> f64 {
        for Placed { feature, first_weight, at } in self.all.iter().filter(|it| it.feature.ranks_table) {
            scores.offset = *first_weight;
            feature.hooks.phrase(phrase, &mut notes[at.note..], &mut scores);
        }
        scores.exact + scores.guessed
    }

    pub fn read(&self, sentence: &[&str]) -> Vec<Reading> {
        self.all[..self.in_context].iter().map(|placed| placed.feature.hooks.read(sentence)).collect()
    }

    pub fn remarks(&self, step: Step, readings: &[Reading]) -> Vec<String> {
        let remark = |(it, reading): (&Placed, &Reading)| {
            it.feature.hooks.remark(&Step { reading: &**reading, ..step })
        };
        self.all.iter().zip(readings).filter_map(remark).collect()
    }

    pub fn start(&self, states: &mut [u32]) {
        self.all.iter().for_each(|placed| placed.feature.hooks.start(&mut states[placed.at.state..]));
    }

    #[inline(always)]
    pub fn jump<'a>(&self, states: &[u32], readings: &'a [Reading], mut step: Step<'a>, scores: &mut Scores) {
        for (Placed { feature, first_weight, at }, reading) in
            self.all[..self.scoring_jumps].iter().zip(readings)
        {
            (scores.offset, step.reading) = (*first_weight, &**reading);
            feature.hooks.jump(&states[at.state..], &step, scores);
        }
    }

    /// Scores a batch one feature at a time, and fills in a row of `next` for each extension.
    pub fn extend(&self, batch: &mut [Pending], readings: &[Reading], next: &mut [u32], scores: &mut Scores) {
        for (Placed { feature, first_weight, at }, reading) in self.all.iter().zip(readings) {
            scores.offset = *first_weight;
            feature.hooks.extend(batch, *at, reading, next, scores);
        }
    }
}
