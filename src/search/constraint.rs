//! The hooks through which forced decoding restricts the search, and tracing observes it.

use std::ops::Range;

use super::options::{OptionId, TranslationOptions};
use super::stack::Stack;
use crate::features::{Phrase, Step};

/// Restricts or observes a search. By default, every hook allows everything and does nothing.
pub(super) trait Constraint {
    /// How many numbers of state the constraint keeps for each hypothesis. They follow the features' states.
    const STATE_WIDTH: usize = 0;

    /// Filters and orders a sentence's options, to prepare for [`narrow`](Self::narrow).
    fn prepare_options(&self, _options: &mut TranslationOptions) {}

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
