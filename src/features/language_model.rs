//! The natural logarithm of the translation's probability under an n-gram model of words or classes.

use std::f64::consts::LN_10;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{
    AnyFeature, Feature, FeatureKind, LanguageModelCache, Phrase, Scores, SentenceData, Step, WordMap,
};
use crate::model::{FeatureSpec, LanguageModel, LmState, Model, NGrams};
use crate::text::WordId;

/// Says which token of a language model stands for a target word, such as the word's class.
///
/// Each word of the phrase table is mapped once and then cached, so a mapping costs the search nothing.
pub(crate) trait WordMapping: Send + Sync + 'static {
    /// Whether the model helps to decide which phrase pairs pass the table limit. That is expensive,
    /// because it scores every translation of a source phrase.
    const RANKS_TABLE: bool;

    /// The token that stands for `word`.
    fn token<'a>(&'a self, word: &'a str) -> &'a str;
}

/// The mapping of an ordinary language model, whose tokens are the words themselves.
struct Words;

impl WordMapping for Words {
    const RANKS_TABLE: bool = true;

    fn token<'a>(&'a self, word: &'a str) -> &'a str {
        word
    }
}

/// Scores the target words with an n-gram model, after mapping each to one of the model's tokens.
pub(crate) struct LanguageModelFeature<M> {
    lm: Arc<LanguageModel>,
    ids: WordMap,
    mapping: M,
}

/// A target phrase that has been scored without any words before it.
///
/// If the state after the first word is the same in context, which it usually is, then the score of the other
/// words is the same too. So the search usually has to score only the first word again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OutOfContext {
    /// The number of target words.
    length: u32,
    /// The model's id of the first word.
    first: WordId,
    /// The state after the first word.
    after_first: LmState,
    /// The log10 probability of all words but the first.
    rest: f32,
    /// The state after the last word.
    after_last: LmState,
}

impl<M: WordMapping> LanguageModelFeature<M> {
    pub(crate) fn build(lm: Arc<LanguageModel>, mapping: M, model: &Model) -> AnyFeature {
        AnyFeature::new(Self { lm, ids: WordMap::new(model), mapping })
    }

    /// The model's id of the token that stands for a target word.
    fn id(&self, word: &str) -> WordId {
        self.lm.word_id(self.mapping.token(word))
    }

    /// The log10 probability of all words of a phrase but the first, and the state after them.
    #[inline(always)]
    fn score_rest(
        &self,
        cache: Option<&LanguageModelCache>,
        after_first: LmState,
        phrase: &Phrase,
    ) -> (f32, LmState) {
        self.ids.of(phrase, 1, |word| self.id(word)).fold((0.0, after_first), |(sum, state), word| {
            let (log10, next) = LanguageModelCache::score(cache, &self.lm, state, word);
            (sum + log10, next)
        })
    }
}

impl<M: WordMapping> Feature for LanguageModelFeature<M> {
    type State = LmState;
    type PhraseData = OutOfContext;
    const RANKS_TABLE: bool = M::RANKS_TABLE;
    const IS_LOG_PROBABILITY: bool = true;
    const SCORES_JUMPS: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> OutOfContext {
        let Some(first) = self.ids.of(phrase, 0, |word| self.id(word)).next() else {
            return OutOfContext::zeroed();
        };
        let (log10, after_first) = self.lm.score(LmState::default(), first);
        let (rest, after_last) = self.score_rest(None, after_first, phrase);
        scores.estimate(0, f64::from(log10 + rest) * LN_10);
        OutOfContext { length: phrase.target_len() as u32, first, after_first, rest, after_last }
    }

    fn prepare_sentence(&self, _: &[&str]) -> SentenceData {
        LanguageModelCache::new()
    }

    fn start(&self) -> LmState {
        self.lm.start()
    }

    #[inline(always)]
    fn extend(
        &self,
        state: &LmState,
        step: &Step,
        phrase: &Phrase,
        out_of_context: &OutOfContext,
        scores: &mut Scores,
    ) -> LmState {
        // As in Moses, an empty last phrase does not even score the end of the sentence.
        if out_of_context.length == 0 {
            return *state;
        }
        let cache = step.sentence_data();
        let (first, after_first) = LanguageModelCache::score(cache, &self.lm, *state, out_of_context.first);
        let (rest, after_last) = if out_of_context.length == 1 {
            (0.0, after_first)
        } else if after_first == out_of_context.after_first {
            (out_of_context.rest, out_of_context.after_last)
        } else {
            self.score_rest(cache, after_first, phrase)
        };
        let end = if step.is_last() { self.lm.score(after_last, NGrams::END).0 } else { 0.0 };
        scores.add(0, f64::from(first + rest + end) * LN_10);
        after_last
    }
}

inventory::submit!(FeatureKind {
    name: FeatureSpec::LANGUAGE_MODEL,
    label: "LM",
    weights: |spec| FeatureKind::with_table(spec, &[0.5]),
    tuned: true,
    in_noisy_channel: true,
    build: |spec, model| Ok(LanguageModelFeature::build(model.language_model(spec)?.clone(), Words, model)),
});
