//! Hypotheses, which are partial translations, and the arrays that hold them.

use super::options::OptionId;
use crate::features::Step;
use crate::text::{Coverage, Span};

/// An index into an [`Arena`].
pub(super) type HypothesisId = u32;

/// One way to reach a hypothesis: an earlier hypothesis, extended by a translation option.
#[derive(Clone, Copy, Default)]
pub(super) struct Extension {
    /// The hypothesis that is extended, among the survivors.
    pub from: HypothesisId,
    pub option: OptionId,
    /// The source words that the option translates.
    pub span: Span,
    /// What the extension adds to the model score.
    pub score: f64,
}

/// A set of partial translations that no later step can tell apart, represented by the best of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Hypothesis {
    pub coverage: Coverage,
    /// The last step of the best partial translation.
    pub last: Extension,
    /// The model score of the best partial translation.
    pub score: f64,
    /// The score so far plus the future cost estimate.
    pub estimated_total: f64,
    /// The index, in the stack's list, of the latest extension that was recombined into this hypothesis.
    pub recombined: Option<u32>,
}

/// How far a hypothesis has got in the source. Hypotheses at the same position can go on to the same spans.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SourcePosition {
    pub coverage: Coverage,
    /// Where the last source phrase ended.
    pub previous_end: u32,
}

impl Hypothesis {
    #[inline]
    pub fn position(&self) -> SourcePosition {
        SourcePosition { coverage: self.coverage, previous_end: self.last.span.end }
    }

    /// The step from this hypothesis to `span`, as the features see it.
    #[inline]
    pub fn step<'a>(&self, sentence: &'a [&'a str], span: Span) -> Step<'a> {
        Step {
            sentence,
            previous_end: self.last.span.end,
            span,
            coverage: self.coverage.with(span),
            feature_data: &(),
        }
    }
}

/// Hypotheses with their features' states, in arrays that are reused from sentence to sentence.
#[derive(Default)]
pub(super) struct Arena {
    pub hypotheses: Vec<Hypothesis>,
    /// A row of `state_width` numbers for each hypothesis.
    states: Vec<u32>,
    state_width: usize,
}

impl Arena {
    /// Removes all hypotheses, and sets the width of the states to come.
    pub fn clear(&mut self, state_width: usize) {
        self.hypotheses.clear();
        self.states.clear();
        self.state_width = state_width;
    }

    pub fn state_width(&self) -> usize {
        self.state_width
    }

    #[inline]
    pub fn push(&mut self, hypothesis: Hypothesis, state: &[u32]) {
        self.hypotheses.push(hypothesis);
        self.states.extend_from_slice(state);
    }

    #[inline(always)]
    pub fn get(&self, id: HypothesisId) -> &Hypothesis {
        &self.hypotheses[id as usize]
    }

    #[inline]
    pub fn state(&self, id: HypothesisId) -> &[u32] {
        &self.states[id as usize * self.state_width..][..self.state_width]
    }
}
