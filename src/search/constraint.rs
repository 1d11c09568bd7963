//! The hooks through which the source's order and forced decoding restrict the search, and tracing observes it.

use std::ops::Range;

use super::hypothesis::SourcePosition;
use super::options::{OptionId, TranslationOptions};
use super::source_order::SourceOrder;
use super::stack::Stack;
use crate::features::{Phrase, Step};
use crate::text::{Prefix, Span};

/// Restricts or observes a search. By default, every hook allows everything and does nothing.
pub(super) trait Constraint {
    /// How many numbers of state the constraint keeps for each hypothesis. They follow the features' states.
    const STATE_WIDTH: usize = 0;

    /// The tokens that every translation must begin with.
    fn prefix(&self) -> Option<&Prefix> {
        None
    }

    /// Filters and orders a sentence's options, to prepare for [`narrow`](Self::narrow).
    fn prepare_options(&self, _options: &mut TranslationOptions) {}

    /// Whether a hypothesis at this position may translate `span` next.
    fn allow_span(&self, _position: SourcePosition, _span: Span) -> bool {
        true
    }

    /// The part of a span's options that might be allowed after a hypothesis with this state.
    fn narrow(&self, _state: &[u32], _options: &TranslationOptions, ids: Range<OptionId>) -> Range<OptionId> {
        ids
    }

    /// Whether an extension is allowed. If it is, this writes the constraint's part of `next_state`.
    fn allow(&mut self, _state: &[u32], _step: &Step, _phrase: &Phrase, _next_state: &mut [u32]) -> bool {
        true
    }

    /// Is called with the stack for `covered` words, once it has been pruned.
    fn observe_stack(&mut self, _stack: &Stack, _options: &TranslationOptions, _covered: usize) {}
}

/// The constraint of an ordinary search, which compiles to nothing.
pub(super) struct Unconstrained;

impl Constraint for Unconstrained {}

impl Constraint for &Prefix {
    fn prefix(&self) -> Option<&Prefix> {
        (!self.tokens.is_empty()).then_some(self)
    }
}

/// Any constraint, together with the rules that keep the source's order where it matters.
pub(super) struct InSourceOrder<'a, C> {
    pub order: Option<SourceOrder>,
    pub inner: &'a mut C,
}

impl<C: Constraint> Constraint for InSourceOrder<'_, C> {
    const STATE_WIDTH: usize = C::STATE_WIDTH;

    fn prefix(&self) -> Option<&Prefix> {
        self.inner.prefix()
    }

    fn prepare_options(&self, options: &mut TranslationOptions) {
        self.inner.prepare_options(options);
    }

    #[inline]
    fn allow_span(&self, position: SourcePosition, span: Span) -> bool {
        self.order.as_ref().is_none_or(|order| order.allows(position, span))
            && self.inner.allow_span(position, span)
    }

    #[inline]
    fn narrow(&self, state: &[u32], options: &TranslationOptions, ids: Range<OptionId>) -> Range<OptionId> {
        self.inner.narrow(state, options, ids)
    }

    #[inline]
    fn allow(&mut self, state: &[u32], step: &Step, phrase: &Phrase, next_state: &mut [u32]) -> bool {
        self.inner.allow(state, step, phrase, next_state)
    }

    fn observe_stack(&mut self, stack: &Stack, options: &TranslationOptions, covered: usize) {
        self.inner.observe_stack(stack, options, covered);
    }
}
