//! The decoder, through which every search is started.

use std::borrow::Cow;
use std::sync::Arc;

use super::beam::SearchPool;
use super::constraint::{Constraint, Unconstrained};
use super::decoded::Decoded;
use super::system::System;
use super::weighted_system::WeightedSystem;
use crate::error::Result;
use crate::io::tokens;
use crate::model::Weights;
use crate::text::{Coverage, Side};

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

    /// Turns a user's line into the model's tokens, which [`translate`](Self::translate) and
    /// [`search`](Self::search) take.
    pub fn prepare<'s>(&self, line: &'s str) -> Cow<'s, str> {
        self.weighted.system.model.text.prepare(Side::Source, line)
    }

    /// Turns a reference translation into the model's tokens, which [`force`](Self::force) takes.
    pub fn prepare_target<'s>(&self, line: &'s str) -> Cow<'s, str> {
        self.weighted.system.model.text.prepare(Side::Target, line)
    }

    /// Turns a line of target tokens into the text that the user reads.
    pub fn restore(&self, tokens: String) -> String {
        self.weighted.system.model.text.restore(tokens)
    }

    /// The best translation of a line of tokens.
    pub fn translate(&self, line: &str) -> String {
        if self.weighted.system.reranks() {
            return self.search(line).k_best(1).pop().unwrap_or_default().text;
        }
        let decoded = self.search_for_best(line);
        decoded.text(&decoded.best())
    }

    /// Searches a line of tokens, and keeps the recombined hypotheses, which k-best lists need.
    pub fn search<'s>(&'s self, line: &'s str) -> Decoded<'s> {
        self.run_to_end(line, true, &mut Unconstrained)
    }

    /// Searches without keeping the recombined hypotheses, so the lattice holds only the best derivation.
    pub(super) fn search_for_best<'s>(&'s self, line: &'s str) -> Decoded<'s> {
        self.run_to_end(line, false, &mut Unconstrained)
    }

    /// Searches under a constraint that refuses nothing.
    pub(super) fn run_to_end<'s>(
        &'s self,
        line: &'s str,
        keep_recombined: bool,
        constraint: &mut impl Constraint,
    ) -> Decoded<'s> {
        self.run(line, keep_recombined, constraint)
            .expect("every word has an option, so a free search always ends")
    }

    /// Searches under a constraint, which may leave no translation.
    pub(super) fn run<'s>(
        &'s self,
        line: &'s str,
        keep_recombined: bool,
        constraint: &mut impl Constraint,
    ) -> Option<Decoded<'s>> {
        let sentence: Vec<&str> = tokens(line).collect();
        let mut search = self.idle_searches.take();
        if search.run(&self.weighted, &sentence, keep_recombined, constraint) {
            return Some(Decoded::new(&self.weighted, &self.idle_searches, sentence, search));
        }
        self.idle_searches.put_back(search);
        None
    }
}
