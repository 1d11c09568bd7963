//! The decoder, through which every search is started.

use std::sync::Arc;

use super::beam::SearchPool;
use super::constraint::{Constraint, InSourceOrder, Unconstrained};
use super::decoded::Decoded;
use super::source_order::SourceOrder;
use super::system::System;
use super::weighted_system::WeightedSystem;
use crate::error::Result;
use crate::model::Weights;
use crate::text::{Coverage, Prefix, Sentence};

/// A system with weights, ready to translate.
pub struct Decoder {
    pub(super) weighted: WeightedSystem,
    idle_searches: SearchPool,
}

impl Decoder {
    /// A decoder that keeps `beam` hypotheses per stack.
    pub fn new(system: &Arc<System>, weights: &Weights, beam: usize) -> Result<Self> {
        Ok(Self {
            weighted: WeightedSystem::new(system, weights, beam)?,
            idle_searches: SearchPool::default(),
        })
    }

    /// The same decoder, with jumps as long as any search allows.
    pub fn without_distortion_limit(mut self) -> Self {
        self.weighted.distortion_limit = Coverage::WINDOW;
        self
    }

    /// The same decoder, but it considers every translation that the table has for a phrase.
    pub fn without_table_limit(mut self) -> Self {
        self.weighted.table_limit = usize::MAX;
        // Idle searches have cached the options that passed the limit.
        self.idle_searches = SearchPool::default();
        self
    }

    /// Turns a user's line into the sentence that the other methods take.
    pub fn read(&self, line: &str) -> Sentence {
        self.weighted.system.model.text.read(line)
    }

    /// Turns a translation of `sentence` into the model's tokens, which [`force`](Self::force) takes.
    pub fn read_target(&self, sentence: &Sentence, line: &str) -> String {
        self.weighted.system.model.text.read_target(sentence, line)
    }

    /// Searches a sentence, and keeps the recombined hypotheses, which k-best lists need.
    pub fn search<'s>(&'s self, sentence: &'s Sentence) -> Decoded<'s> {
        self.run_to_end(sentence, true, &mut Unconstrained)
    }

    /// Searches for the best translation alone. Unless the model reranks, the lattice holds no other.
    pub fn search_for_best<'s>(&'s self, sentence: &'s Sentence) -> Decoded<'s> {
        self.run_to_end(sentence, self.weighted.system.reranks(), &mut Unconstrained)
    }

    /// Searches for the translations that begin with a prefix. Synthetic phrase pairs make every prefix possible.
    pub fn search_with_prefix<'s>(&'s self, sentence: &'s Sentence, mut prefix: &Prefix) -> Decoded<'s> {
        self.run_to_end(sentence, true, &mut prefix)
    }

    /// Searches under a constraint that always leaves a translation.
    pub(super) fn run_to_end<'s>(
        &'s self,
        sentence: &'s Sentence,
        keep_recombined: bool,
        constraint: &mut impl Constraint,
    ) -> Decoded<'s> {
        self.run(sentence, keep_recombined, constraint)
            .expect("every word has an option, so a free search always ends")
    }

    /// Searches under a constraint, which may leave no translation.
    pub(super) fn run<'s>(
        &'s self,
        sentence: &'s Sentence,
        keep_recombined: bool,
        constraint: &mut impl Constraint,
    ) -> Option<Decoded<'s>> {
        let forms = sentence.forms();
        let order =
            SourceOrder::new(&self.weighted.system.model.text, sentence, self.weighted.distortion_limit);
        let mut search = self.idle_searches.take();
        if search.run(
            &self.weighted,
            sentence,
            &forms,
            keep_recombined,
            &mut InSourceOrder { order, inner: constraint },
        ) {
            return Some(Decoded::new(&self.weighted, &self.idle_searches, sentence, forms, search));
        }
        self.idle_searches.put_back(search);
        None
    }
}
