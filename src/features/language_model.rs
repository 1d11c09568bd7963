//! The natural logarithm of the translation's probability under an n-gram model.

use std::f64::consts::LN_10;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{AnyFeature, Feature, Kind, Phrase, Scores, Step};
use crate::error::Result;
use crate::model::{FeatureSpec, Grams, LanguageModel, LmState, Model};
use crate::text::WordId;

struct Fluency {
    lm: Arc<LanguageModel>,
    /// The language model's id for each target word of the phrase table.
    ids: Vec<WordId>,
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

impl Fluency {
    fn build(spec: &FeatureSpec, model: &Model) -> Result<AnyFeature> {
        let lm = model.language_model(spec)?.clone();
        let ids = model.table.target_words().words().map(|word| lm.word_id(word)).collect();
        Ok(AnyFeature::new(Self { lm, ids }))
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

impl Feature for Fluency {
    type State = LmState;
    type Note = Alone;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> Alone {
        let first = match phrase.entry.map(|entry| entry.target().first()) {
            Some(Some(&word)) => self.ids[word as usize],
            Some(None) => return Alone::zeroed(),
            None => self.lm.word_id(phrase.source[0]),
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
    weights: |spec| spec.file().and_then(|_| Kind::without_settings(spec, &[0.5])),
    tuned: true,
    in_noisy_channel: true,
    build: Fluency::build,
});
