//! The two traits that a feature can implement.

use bytemuck::{Pod, Zeroable};

use super::inputs::{Phrase, SentenceData, Step};
use super::scores::Scores;

/// A stateless feature, whose values depend on one phrase pair alone.
pub trait PhraseFeature: Send + Sync + 'static {
    /// Adds the values of a phrase pair to `scores`.
    fn score(&self, phrase: &Phrase, scores: &mut Scores);
}

/// A feature whose values may depend on what was translated before.
///
/// [`phrase`](Self::phrase), [`jump`](Self::jump) and [`extend`](Self::extend) each see more than the one before
/// and run more often, so work belongs in the earliest of them that can do it. `State` and `PhraseData` must be
/// plain data, with fields of at most four bytes.
pub trait Feature: Send + Sync + 'static {
    /// What the feature must remember of a partial translation. Only hypotheses with equal states recombine.
    type State: Pod;
    /// What the feature works out once for each phrase pair, and gets back in [`extend`](Self::extend).
    type PhraseData: Pod;

    /// Whether the scores from [`phrase`](Self::phrase) help to decide which pairs pass the table limit.
    const RANKS_TABLE: bool = true;
    /// Whether [`phrase`](Self::phrase) scores a single log probability. Under a positive weight such a feature
    /// can only lower a pair's rank, so it is skipped for pairs that already rank too low without it.
    const IS_LOG_PROBABILITY: bool = false;
    /// Whether the search calls [`jump`](Self::jump) and [`extend`](Self::extend) at all.
    const IN_CONTEXT: bool = true;
    /// Whether the search calls [`jump`](Self::jump).
    const SCORES_JUMPS: bool = true;

    /// Scores a phrase pair out of context.
    fn phrase(&self, _phrase: &Phrase, _scores: &mut Scores) -> Self::PhraseData {
        Zeroable::zeroed()
    }

    /// Looks at a whole sentence before it is searched. The methods below find the result in their [`Step`].
    fn prepare_sentence(&self, _sentence: &[&str]) -> SentenceData {
        Box::new(())
    }

    /// The state of the empty hypothesis.
    fn start(&self) -> Self::State {
        Zeroable::zeroed()
    }

    /// Scores the jump to a source phrase, before its translation is chosen.
    fn jump(&self, _state: &Self::State, _step: &Step, _scores: &mut Scores) {}

    /// Scores the chosen translation in context, and returns the state after it.
    fn extend(
        &self,
        state: &Self::State,
        _step: &Step,
        _phrase: &Phrase,
        _phrase_data: &Self::PhraseData,
        _scores: &mut Scores,
    ) -> Self::State {
        *state
    }

    /// A remark on a step, which the `explain` command shows to the user.
    fn remark(&self, _step: &Step) -> Option<String> {
        None
    }
}

impl<F: PhraseFeature> Feature for F {
    type State = ();
    type PhraseData = ();
    const IN_CONTEXT: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) {
        self.score(phrase, scores);
    }
}
