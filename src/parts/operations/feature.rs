//! The operation sequence model: how likely this way of translating is, word by word and across phrases.
//! The values are its log probability, and the numbers of jumps, deleted words and inserted words.

use std::f64::consts::LN_10;

use bytemuck::{Pod, Zeroable};

use super::sequence::{Jump, for_each_operation};
use crate::error::Result;
use crate::features::{
    AnyFeature, Feature, FeatureKind, LanguageModelCache, Phrase, Scores, SentenceData, Step,
};
use crate::model::{FeatureSpec, LanguageModel, LmState, Model, NGrams};
use crate::text::WordId;

/// The `type` of the operation sequence model's feature in YAML.
pub const KIND: &str = "operation-model";
/// Only this many operations at the start of a phrase pair can depend on what came before it.
const HEAD_LENGTH: usize = 4;

// The indices of the feature's values.
const LOG_PROBABILITY: usize = 0;
const JUMPS: usize = 1;
const DELETIONS: usize = 2;
const INSERTIONS: usize = 3;

struct OperationFeature {
    lm: LanguageModel,
    /// The model's id for each kind of [`Jump`].
    jump_ids: [WordId; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OperationState {
    context: LmState,
    /// The source position at which the last operation left the cursor.
    cursor: u32,
}

/// The operations of a phrase pair, without the jump that leads to the first one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PhraseOperations {
    length: u32,
    /// The first operations, which are scored again in context.
    head: [WordId; HEAD_LENGTH],
    /// The log probability, in base 10, of the operations after the head.
    tail_score: f32,
    /// The model's state after all operations.
    final_context: LmState,
    /// Where the cursor starts, counted from the start of the source phrase.
    first_cursor: u32,
    /// Where it ends, counted in the same way.
    last_cursor: u32,
}

impl OperationFeature {
    fn build(spec: &FeatureSpec, model: &Model) -> Result<AnyFeature> {
        let lm: LanguageModel = model.open_table(spec)?;
        Ok(AnyFeature::new(Self { jump_ids: Jump::NAMES.map(|name| lm.word_id(name)), lm }))
    }
}

impl Feature for OperationFeature {
    type State = OperationState;
    type PhraseData = PhraseOperations;
    const RANKS_TABLE: bool = false;
    const SCORES_JUMPS: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> PhraseOperations {
        let target: Vec<&str> = phrase.target().collect();
        let mut links: Vec<_> = phrase.links().iter().map(|link| link.map(usize::from)).collect();
        links.sort_unstable_by_key(|&[s, t]| [t, s]);
        let mut operations = PhraseOperations::zeroed();
        // If the first operation would be a jump, it merges with the jump to the phrase.
        if let Some(&[first_source, 0]) = links.first()
            && links.iter().any(|&[s, _]| s == 0)
        {
            operations.first_cursor = first_source as u32;
        }
        let mut skips_next = operations.first_cursor > 0;
        let last_cursor = for_each_operation(phrase.source, &target, &links, |name| {
            if std::mem::take(&mut skips_next) {
                return;
            }
            let id = self.lm.word_id(name);
            let (log10, context) = self.lm.score(operations.final_context, id);
            scores.estimate(LOG_PROBABILITY, f64::from(log10) * LN_10);
            match operations.head.get_mut(operations.length as usize) {
                Some(slot) => *slot = id,
                None => operations.tail_score += log10,
            }
            operations.length += 1;
            operations.final_context = context;
            if !name.contains('\t') {
                scores.add(JUMPS, 1.0);
            } else if name.ends_with('\t') {
                scores.add(DELETIONS, 1.0);
            } else if name.starts_with('\t') {
                scores.add(INSERTIONS, 1.0);
            }
        });
        operations.last_cursor = last_cursor as u32;
        operations
    }

    fn prepare_sentence(&self, _: &[&str]) -> SentenceData {
        LanguageModelCache::new()
    }

    fn start(&self) -> OperationState {
        OperationState { context: self.lm.start(), cursor: 0 }
    }

    #[inline(always)]
    fn extend(
        &self,
        state: &OperationState,
        step: &Step,
        _: &Phrase,
        operations: &PhraseOperations,
        scores: &mut Scores,
    ) -> OperationState {
        let cache = step.sentence_data();
        let mut context = state.context;
        let mut sum = operations.tail_score;
        let mut score = |context: &mut LmState, id| {
            let (log10, next) = LanguageModelCache::score(cache, &self.lm, *context, id);
            *context = next;
            sum += log10;
        };
        let was_done = |position: usize| {
            !step.span.range().contains(&position) && step.coverage.contains(position as u32)
        };
        let first_cursor = step.span.start + operations.first_cursor;
        if let Some(jump) = Jump::between(state.cursor as usize, first_cursor as usize, was_done) {
            score(&mut context, self.jump_ids[jump as usize]);
            scores.add(JUMPS, 1.0);
        }
        for &id in operations.head.iter().take(operations.length as usize) {
            score(&mut context, id);
        }
        if operations.length as usize > HEAD_LENGTH {
            context = operations.final_context;
        }
        if step.is_last() {
            score(&mut context, NGrams::END);
        }
        scores.add(LOG_PROBABILITY, f64::from(sum) * LN_10);
        OperationState { context, cursor: step.span.start + operations.last_cursor }
    }
}

inventory::submit!(FeatureKind {
    name: KIND,
    label: "Operations",
    weights: |spec| FeatureKind::with_table(spec, &[0.15, 0.15, -0.35, 0.05]),
    tuned: true,
    in_noisy_channel: false,
    build: OperationFeature::build,
});
