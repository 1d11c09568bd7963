//! The natural logarithm of the translation's probability under an n-gram model of words or classes.

use std::f64::consts::LN_10;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{AnyFeature, Feature, Kind, Phrase, Scores, Step};
use crate::model::{ClassModel, FeatureSpec, Grams, LanguageModel, LmState, Model, WordClasses};
use crate::storage;
use crate::text::WordId;

/// Only a model of words has a say in the table limit: ranking every row is dear.
struct Fluency<const OF_WORDS: bool> {
    lm: Arc<LanguageModel>,
    /// The language model's id for each target word of the phrase table.
    ids: Vec<WordId>,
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
        let blank = Self { lm, ids: Vec::new(), classes };
        let ids = model.table.target_words().words().map(|word| blank.id(word)).collect();
        AnyFeature::new(Self { ids, ..blank })
    }

    fn id(&self, word: &str) -> WordId {
        self.lm.word_id(self.classes.as_ref().map_or(word, |classes| classes.names.word(classes.of(word))))
    }

    /// Scores all words of a phrase but the first.
    #[inline]
    fn rest(&self, after_first: LmState, phrase: &Phrase) -> (f32, LmState) {
        let words = phrase.entry.map_or(&[][..], |entry| &entry.target()[1..]);
        words.iter().fold((0.0, after_first), |(sum, state), &word| {
            let (log10, next) = self.lm.score(state, self.ids[word as usize]);
            (sum + log10, next)
        })
    }
}

impl<const OF_WORDS: bool> Feature for Fluency<OF_WORDS> {
    type State = LmState;
    type Note = Alone;
    const RANKS_TABLE: bool = OF_WORDS;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> Alone {
        let first = match phrase.entry.map(|entry| entry.target().first()) {
            Some(Some(&word)) => self.ids[word as usize],
            Some(None) => return Alone::zeroed(),
            None => self.id(phrase.source[0]),
        };
        let (log10, after_first) = self.lm.score(LmState::default(), first);
        let (rest, after_last) = self.rest(after_first, phrase);
        scores.guess(0, f64::from(log10 + rest) * LN_10);
        Alone { length: phrase.target_len() as u32, first, after_first, rest, after_last }
    }

    fn start(&self) -> LmState {
        self.lm.start()
    }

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
        let (first, after_first) = self.lm.score(*state, alone.first);
        let (rest, after_last) = if alone.length == 1 {
            (0.0, after_first)
        } else if after_first == alone.after_first {
            (alone.rest, alone.after_last)
        } else {
            self.rest(after_first, phrase)
        };
        let end = if step.is_last() { self.lm.score(after_last, Grams::END).0 } else { 0.0 };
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
