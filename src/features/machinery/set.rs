//! A model's features behind one interface.

use super::any::Columns;
use crate::error::Result;
use crate::features::{AnyFeature, Kind, Pending, Phrase, Scores, SentenceData, Step};
use crate::model::{Description, Model, Weights};

struct Placed {
    feature: AnyFeature,
    first_weight: usize,
    at: Columns,
}

impl Placed {
    #[inline]
    fn phrase(&self, phrase: &Phrase, notes: &mut [u32], scores: &mut Scores) {
        scores.offset = self.first_weight;
        self.feature.hooks.phrase(phrase, &mut notes[self.at.note..], scores);
    }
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
        self.all.iter().for_each(|it| it.phrase(phrase, notes, scores));
    }

    /// A function from a pair to the score by which it competes for the table limit. Language models are dear,
    /// so it gives up on a pair that is below some bar without them.
    pub fn ranker(&self, weights: &Weights) -> impl FnMut(&Phrase, f64) -> Option<f64> {
        let can_only_lower =
            |it: &&Placed| it.feature.is_log_probability && weights.values[it.first_weight] >= 0.0;
        let (last, first): (Vec<_>, _) =
            self.all.iter().filter(|it| it.feature.ranks_table).partition(can_only_lower);
        let mut notes = vec![0; self.size.note];
        move |phrase, bar| {
            let mut scores = Scores::new(weights, &mut []);
            let mut add = |features: &[&Placed]| {
                features.iter().for_each(|it| it.phrase(phrase, &mut notes, &mut scores));
                scores.exact + scores.guessed
            };
            (add(&first) >= bar).then(|| add(&last))
        }
    }

    pub fn read(&self, sentence: &[&str]) -> Vec<SentenceData> {
        self.all[..self.in_context].iter().map(|placed| placed.feature.hooks.read(sentence)).collect()
    }

    pub fn remarks(&self, step: Step, readings: &[SentenceData]) -> Vec<String> {
        let remark = |(it, reading): (&Placed, &SentenceData)| {
            it.feature.hooks.remark(&Step { reading: &**reading, ..step })
        };
        self.all.iter().zip(readings).filter_map(remark).collect()
    }

    pub fn start(&self, states: &mut [u32]) {
        self.all.iter().for_each(|placed| placed.feature.hooks.start(&mut states[placed.at.state..]));
    }

    #[inline(always)]
    pub fn jump<'a>(
        &self,
        states: &[u32],
        readings: &'a [SentenceData],
        mut step: Step<'a>,
        scores: &mut Scores,
    ) {
        for (Placed { feature, first_weight, at }, reading) in
            self.all[..self.scoring_jumps].iter().zip(readings)
        {
            (scores.offset, step.reading) = (*first_weight, &**reading);
            feature.hooks.jump(&states[at.state..], &step, scores);
        }
    }

    /// Scores a batch one feature at a time, and fills in a row of `next` for each extension.
    pub fn extend(
        &self,
        batch: &mut [Pending],
        readings: &[SentenceData],
        next: &mut [u32],
        scores: &mut Scores,
    ) {
        for (Placed { feature, first_weight, at }, reading) in self.all.iter().zip(readings) {
            scores.offset = *first_weight;
            feature.hooks.extend(batch, *at, reading, next, scores);
        }
    }
}
