//! All features of a model behind one interface.

use super::erased::{AnyFeature, Columns, FeatureSlot, PendingExtension};
use super::inputs::{Phrase, SentenceData, Step};
use super::registry::{self, FeatureKind};
use super::scores::Scores;
use crate::error::Result;
use crate::model::{Description, Model, Weights};

/// A feature with its position among the weights and in the rows of states and of phrase data.
struct Member {
    feature: AnyFeature,
    first_weight: usize,
    offsets: Columns,
}

impl Member {
    #[inline]
    fn phrase(&self, phrase: &Phrase, phrase_data: &mut [u32], scores: &mut Scores) {
        scores.offset = self.first_weight;
        self.feature.hooks.phrase(phrase, &mut phrase_data[self.offsets.phrase_data..], scores);
    }
}

/// All features of a model.
///
/// The methods are those of a [`Feature`](super::Feature), but work on rows that hold every feature's part.
pub(crate) struct FeatureSet {
    /// First come the features that score jumps, then the others that score in context, and then the rest.
    members: Vec<Member>,
    /// How many of the members score jumps.
    jump_count: usize,
    /// How many of the members score in context, including those that score jumps.
    in_context_count: usize,
    widths: Columns,
}

impl FeatureSet {
    /// Builds the features that `description` names.
    pub fn new(description: &Description, model: &Model) -> Result<Self> {
        let weights = registry::weights(description)?;
        let mut members = Vec::new();
        let mut widths = Columns::default();
        for (spec, (_, columns)) in description.features.iter().zip(weights.features()) {
            let feature = (FeatureKind::of(spec)?.build)(spec, model)?;
            let offsets = widths;
            widths.state += feature.widths.state;
            widths.phrase_data += feature.widths.phrase_data;
            members.push(Member { feature, first_weight: columns.start, offsets });
        }
        members.sort_by_key(|member| (!member.feature.in_context, !member.feature.scores_jumps));
        Ok(Self {
            jump_count: members.partition_point(|member| member.feature.scores_jumps),
            in_context_count: members.partition_point(|member| member.feature.in_context),
            members,
            widths,
        })
    }

    /// The length of a row that holds all features' states.
    pub fn state_width(&self) -> usize {
        self.widths.state
    }

    /// The length of a row that holds all features' data on one phrase pair.
    pub fn phrase_data_width(&self) -> usize {
        self.widths.phrase_data
    }

    /// Scores a phrase pair out of context, and fills in its row of phrase data.
    pub fn phrase(&self, phrase: &Phrase, phrase_data: &mut [u32], scores: &mut Scores) {
        for member in &self.members {
            member.phrase(phrase, phrase_data, scores);
        }
    }

    /// Returns a function that gives the score with which a phrase pair competes for the table limit.
    ///
    /// The function also takes a threshold. Language models are expensive, and under a weight that is not
    /// negative they can only lower the score. So they are asked last, and the function returns nothing for a
    /// pair that is below the threshold without them.
    pub fn ranker(&self, weights: &Weights) -> impl FnMut(&Phrase, f64) -> Option<f64> {
        let can_only_lower = |member: &&Member| {
            member.feature.is_log_probability && weights.values[member.first_weight] >= 0.0
        };
        let (asked_last, asked_first): (Vec<_>, _) =
            self.members.iter().filter(|member| member.feature.ranks_table).partition(can_only_lower);
        let mut phrase_data = vec![0; self.widths.phrase_data];
        move |phrase, threshold| {
            let mut scores = Scores::new(weights, &mut []);
            let mut total_after = |members: &[&Member]| {
                for member in members {
                    member.phrase(phrase, &mut phrase_data, &mut scores);
                }
                scores.exact + scores.estimated
            };
            if total_after(&asked_first) >= threshold { Some(total_after(&asked_last)) } else { None }
        }
    }

    /// The sentence data of each feature that scores in context. The methods below call only those features.
    pub fn prepare_sentence(&self, sentence: &[&str]) -> Vec<SentenceData> {
        let in_context = &self.members[..self.in_context_count];
        in_context.iter().map(|member| member.feature.hooks.sentence_data(sentence)).collect()
    }

    /// The features' remarks on a step.
    pub fn remarks(&self, step: Step, sentence_data: &[SentenceData]) -> Vec<String> {
        let members = self.members.iter().zip(sentence_data);
        members
            .filter_map(|(member, data)| member.feature.hooks.remark(&Step { feature_data: &**data, ..step }))
            .collect()
    }

    /// Fills in the states of the empty hypothesis.
    pub fn start(&self, states: &mut [u32]) {
        for member in &self.members {
            member.feature.hooks.start(&mut states[member.offsets.state..]);
        }
    }

    /// Scores the jump from a hypothesis with these states to a source phrase.
    #[inline(always)]
    pub fn jump<'a>(
        &self,
        states: &[u32],
        sentence_data: &'a [SentenceData],
        mut step: Step<'a>,
        scores: &mut Scores,
    ) {
        for (member, data) in self.members[..self.jump_count].iter().zip(sentence_data) {
            scores.offset = member.first_weight;
            step.feature_data = &**data;
            member.feature.hooks.jump(&states[member.offsets.state..], &step, scores);
        }
    }

    /// Scores a batch one feature at a time, and fills in a row of `next_states` for each extension.
    pub fn extend(
        &self,
        batch: &mut [PendingExtension],
        sentence_data: &[SentenceData],
        next_states: &mut [u32],
        scores: &mut Scores,
    ) {
        for (member, data) in self.members.iter().zip(sentence_data) {
            scores.offset = member.first_weight;
            let slot = FeatureSlot { offsets: member.offsets, sentence_data: data };
            member.feature.hooks.extend(slot, batch, next_states, scores);
        }
    }
}
