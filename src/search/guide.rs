//! How forced decoding and tracing use the one search.

use std::ops::Range;

use super::beam::Search;
use super::options::{ChoiceId, Options};
use crate::features::{Phrase, Step};

/// Constrains or watches a search. The ordinary search has `()`, which compiles to nothing.
pub(super) trait Guide {
    /// How many words of state it keeps, after the features'.
    const STATE_WIDTH: usize = 0;

    /// Prepares a sentence's options for [`narrow`](Self::narrow).
    fn arrange(&self, _options: &mut Options) {}

    /// The part of a span's choices that it might allow in this state.
    fn narrow(&self, _state: &[u32], _options: &Options, choices: Range<ChoiceId>) -> Range<ChoiceId> {
        choices
    }

    /// Whether an extension is allowed. If it is, this fills in the guide's state after it.
    fn allow(&mut self, _state: &[u32], _step: &Step, _phrase: &Phrase, _next: &mut [u32]) -> bool {
        true
    }

    /// Sees the stack for `covered` words once it is pruned.
    fn inspect(&mut self, _search: &Search, _covered: usize) {}
}

impl Guide for () {}
