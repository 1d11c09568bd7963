//! What a search knows while it fills a stack.

use super::future_cost::FutureCost;
use super::hypothesis::Arena;
use super::options::TranslationOptions;
use super::weighted_system::WeightedSystem;
use crate::features::SentenceData;

/// The parts of a search that do not change while one stack is filled.
#[derive(Clone, Copy)]
pub(super) struct SearchContext<'a> {
    pub weighted: &'a WeightedSystem,
    pub sentence: &'a [&'a str],
    pub options: &'a TranslationOptions,
    pub future_cost: &'a FutureCost,
    /// What each feature has worked out about the sentence.
    pub sentence_data: &'a [SentenceData],
    /// The hypotheses that survived the pruning of the earlier stacks.
    pub survivors: &'a Arena,
}
