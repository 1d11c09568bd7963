//! The natural logarithm of the translation's probability under an n-gram model of words or classes.

use std::f64::consts::LN_10;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::machinery::{Recent, WordMap};
use super::{AnyFeature, Feature, Kind, Phrase, Scores, SentenceData, Step};
use crate::model::{ClassModel, FeatureSpec, LanguageModel, LmState, Model, NGrams, WordClasses};
use crate::storage;
use crate::text::WordId;

/// Only a model of words has a say in the table limit: ranking every row is dear.
struct Fluency<const OF_WORDS: bool> {
    lm: Arc<LanguageModel>,
    ids: WordMap,
    classes: Option<WordClasses>,
}

/// A phrase scored with no context. Context seldom reaches past its first word, and then the rest holds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Alone {
    length: u32,
    first: WordId,
    after_first: LmState,
    rest: f32,
    after_last: LmState,
}

impl<const OF_WORDS: bool> Fluency<OF_WORDS> {
    fn build(lm: Arc<LanguageModel>, classes: Option<WordClasses>, model: &Model) -> AnyFeature {
        AnyFeature::new(Self { lm, ids: WordMap::new(model), classes })
    }

    fn id(&self, word: &str) -> WordId {
        self.lm.word_id(self.classes.as_ref().map_or(word, |classes| classes.names.word(classes.of(word))))
    }

    /// Scores all words of a phrase but the first.
    #[inline(always)]
    fn rest(&self, recent: Option<&Recent>, after_first: LmState, phrase: &Phrase) -> (f32, LmState) {
        self.ids.of(phrase, 1, |word| self.id(word)).fold((0.0, after_first), |(sum, state), word| {
            let (log10, next) = Recent::score(recent, &self.lm, state, word);
            (sum + log10, next)
        })
    }
}

impl<const OF_WORDS: bool> Feature for Fluency<OF_WORDS> {
    type State = LmState;
    type PhraseData = Alone;
    const RANKS_TABLE: bool = OF_WORDS;
    const IS_LOG_PROBABILITY: bool = true;
    const SCORES_JUMPS: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> Alone {
        let Some(first) = self.ids.of(phrase, 0, |word| self.id(word)).next() else { return Alone::zeroed() };
        let (log10, after_first) = self.lm.score(LmState::default(), first);
        let (rest, after_last) = self.rest(None, after_first, phrase);
        scores.guess(0, f64::from(log10 + rest) * LN_10);
        Alone { length: phrase.target_len() as u32, first, after_first, rest, after_last }
    }

    fn read(&self, _: &[&str]) -> SentenceData {
        Recent::new()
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
        alone: &Alone,
        scores: &mut Scores,
    ) -> LmState {
        // As in Moses, an empty last phrase does not even score the end of the sentence.
        if alone.length == 0 {
            return *state;
        }
        let recent = step.reading();
        let (first, after_first) = Recent::score(recent, &self.lm, *state, alone.first);
        let (rest, after_last) = if alone.length == 1 {
            (0.0, after_first)
        } else if after_first == alone.after_first {
            (alone.rest, alone.after_last)
        } else {
            self.rest(recent, after_first, phrase)
        };
        let end = if step.is_last() { self.lm.score(after_last, NGrams::END).0 } else { 0.0 };
        scores.add(0, f64::from(first + rest + end) * LN_10);
        after_last
    }
}

inventory::submit!(Kind {
    name: FeatureSpec::LANGUAGE_MODEL,
    label: "LM",
    weights: |spec| Kind::with_table(spec, &[0.5]),
    tuned: true,
    in_noisy_channel: true,
    build: |spec, model| Ok(Fluency::<true>::build(model.language_model(spec)?.clone(), None, model)),
});

inventory::submit!(Kind {
    name: FeatureSpec::CLASS_MODEL,
    label: "ClassLM",
    weights: |spec| Kind::with_table(spec, &[0.15]),
    tuned: true,
    in_noisy_channel: false,
    build: |spec, model| {
        let ClassModel { classes, lm } = storage::open(spec.file()?)?;
        Ok(Fluency::<false>::build(lm.into(), Some(classes), model))
    },
});
