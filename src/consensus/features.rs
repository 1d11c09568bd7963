//! The features that score a path through a confusion network.

use std::f64::consts::LN_10;

use super::agreement::{EMPTY, ORDER, SENTENCE_BOUNDARY};
use super::network::Network;
use crate::model::{LanguageModel, LmState, NGrams};
use crate::text::{JOINER, WordId};

/// The index of each feature's first value. The systems' votes come first, at index 0.
struct Offsets {
    bigrams: usize,
    agreement: usize,
    backbone: usize,
    length: usize,
    language_model: usize,
}

/// Everything about a partial path that later scores depend on. Paths with equal states are recombined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    agreement: u32,
    language_model: LmState,
}

/// The result of adding one arc to a path.
pub(super) struct Extension {
    pub state: State,
    /// The longest of the systems' n-grams that ends in the arc's word. The empty arc has the empty n-gram.
    pub ngram: u32,
}

/// The features of one network. The methods report values by calling `add` with an index and an amount.
///
/// An arc is named by the `position` of its column and by its index there, `choice`. The position after the
/// last column stands for the end of the sentence.
pub(super) struct NetworkFeatures<'a> {
    network: &'a Network,
    trust: &'a [f64],
    language_model: Option<&'a LanguageModel>,
    offsets: Offsets,
    /// The language model's id for each word of the network.
    language_model_ids: Vec<WordId>,
}

impl<'a> NetworkFeatures<'a> {
    pub fn new(network: &'a Network, trust: &'a [f64], language_model: Option<&'a LanguageModel>) -> Self {
        // This order must be that of `Combiner::weights`.
        let bigrams = trust.len();
        let agreement = bigrams + trust.len();
        let backbone = agreement + ORDER;
        let offsets =
            Offsets { bigrams, agreement, backbone, length: backbone + 1, language_model: backbone + 2 };
        let language_model_ids = match language_model {
            Some(model) => network.words.words().map(|word| language_model_id(model, word)).collect(),
            None => Vec::new(),
        };
        Self { network, trust, language_model, offsets, language_model_ids }
    }

    pub fn start(&self) -> State {
        let language_model = self.language_model.map(LanguageModel::start).unwrap_or_default();
        State { agreement: self.network.agreement.start(), language_model }
    }

    /// Returns the word on an arc, or `None` for the empty arc.
    pub fn word(&self, position: usize, choice: usize) -> Option<WordId> {
        self.network.columns.get(position).map_or(Some(SENTENCE_BOUNDARY), |column| column[choice].word)
    }

    /// Reports the values of an arc that do not depend on the words before it.
    pub fn score_arc(&self, position: usize, choice: usize, mut add: impl FnMut(usize, f64)) {
        let Some(column) = self.network.columns.get(position) else { return };
        let arc = &column[choice];
        for (system, &vote) in arc.votes.iter().enumerate() {
            add(system, vote);
        }
        add(self.offsets.backbone, f64::from(choice == 0));
        add(self.offsets.length, f64::from(arc.word.is_some()));
    }

    /// Reports the values of one n-gram. It returns the n-gram's suffix, which occurs wherever the n-gram
    /// does and so has to be scored too.
    pub fn score_ngram(&self, id: u32, mut add: impl FnMut(usize, f64)) -> u32 {
        let ngram = &self.network.agreement.ngrams[id as usize];
        for (system, (&support, trust)) in ngram.support.iter().zip(self.trust).enumerate() {
            add(self.offsets.agreement + ngram.length - 1, trust * f64::from(support));
            if ngram.length == 2 {
                add(self.offsets.bigrams + system, support.into());
            }
        }
        ngram.suffix
    }

    /// Adds a word to a path, and reports the word's language model score.
    pub fn extend(
        &self,
        mut state: State,
        word: Option<WordId>,
        mut add: impl FnMut(usize, f64),
    ) -> Extension {
        let Some(word) = word else { return Extension { state, ngram: EMPTY } };
        let transition = self.network.agreement.step(state.agreement, word);
        state.agreement = transition.state;
        if let Some(model) = self.language_model {
            // Only the sentence boundary lies outside the network's vocabulary.
            let id = *self.language_model_ids.get(word as usize).unwrap_or(&NGrams::END);
            let (log10_probability, next_state) = model.score(state.language_model, id);
            state.language_model = next_state;
            add(self.offsets.language_model, f64::from(log10_probability) * LN_10);
        }
        Extension { state, ngram: transition.ngram }
    }
}

/// Looks a word up as it is, then without joiners, then also in lower case. The model may have been trained
/// with another tokeniser, or on lowercased text.
fn language_model_id(model: &LanguageModel, word: &str) -> WordId {
    let bare = word.trim_matches(JOINER);
    let ids = [word, bare, &bare.to_lowercase()].map(|form| model.word_id(form));
    ids.into_iter().find(|&id| id != NGrams::UNKNOWN).unwrap_or(NGrams::UNKNOWN)
}
