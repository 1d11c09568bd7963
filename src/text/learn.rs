//! Learns a [`Pipeline`] from a corpus, and reads the corpus with it.

use std::sync::Arc;

use rayon::prelude::*;

use super::casing::CaseCounts;
use super::conventions::ConventionCounter;
use super::letters::normalize;
use super::lexicon::Lexicon;
use super::mode::{Mode, Side};
use super::pipeline::Pipeline;
use super::sentence::Sentence;
use super::tokenizer::{Tokenizer, join_forms};

/// Conventions are learned from at most this many pairs, from all over the corpus.
const CONVENTION_SAMPLE: usize = 60_000;
/// So many pairs are read in parallel, and then counted.
const BATCH: usize = 4096;

/// A sentence pair, as it was written.
pub type LinePair<'a> = (&'a str, &'a str);

impl Pipeline {
    /// Learns from the sentence pairs of a corpus.
    pub fn learn(tokenizer: Tokenizer, pairs: &[LinePair]) -> Self {
        let mut pipeline = Self { tokenizer, ..Self::default() };
        if pipeline.writes_sounds() {
            let entry = |&(word, sounds): &LinePair| {
                (normalize(word.trim()).into_owned(), pipeline.tokenizer.split(Side::Target, sounds))
            };
            pipeline.lexicon = Lexicon::new(pairs.iter().map(entry));
        }
        if pipeline.is_pass_through() || pipeline.has_word_pairs() {
            return pipeline;
        }
        if let Some(finder) = &mut pipeline.tokenizer.piece_finder {
            finder.learn_bracketed_words(pairs);
        }
        let source_counts = pipeline.count_cases(Side::Source, pairs);
        pipeline.truecaser.source = source_counts.casing(pipeline.alphabet(Side::Source));
        pipeline.source_words = Arc::new(source_counts.known_forms());
        let target_counts = pipeline.count_cases(Side::Target, pairs);
        pipeline.truecaser.target = target_counts.casing(pipeline.alphabet(Side::Target));
        pipeline.target_words = Arc::new(target_counts.known_forms());

        let sample = Vec::from_iter(pairs.iter().step_by(pairs.len().div_ceil(CONVENTION_SAMPLE).max(1)));
        let mut counter =
            ConventionCounter::new(pipeline.modes(), &pipeline.tokenizer.layout, &pipeline.truecaser);
        for batch in sample.chunks(BATCH) {
            let read = |&&(source, target): &&LinePair| {
                (pipeline.read_side(Side::Source, source), pipeline.read_side(Side::Target, target))
            };
            for (source, target) in batch.par_iter().map(read).collect::<Vec<_>>() {
                counter.add(&source, &target);
            }
        }
        pipeline.conventions = counter.finish();
        pipeline
    }

    fn count_cases(&self, side: Side, pairs: &[LinePair]) -> CaseCounts {
        if self.modes().of(side) != Mode::Raw {
            return CaseCounts::default();
        }
        let count = |mut counts: CaseCounts, &(source, target): &LinePair| {
            counts
                .add(&mut self.tokenizer.tokenize(side, if side == Side::Source { source } else { target }));
            counts
        };
        pairs
            .par_iter()
            .with_min_len(BATCH)
            .fold(CaseCounts::default, count)
            .reduce(CaseCounts::default, CaseCounts::merged)
    }

    /// The two sides of a pair to train on, each as forms with spaces between them.
    pub fn read_pair(&self, (source, target): LinePair) -> (String, String) {
        if self.is_pass_through() {
            return (source.to_owned(), target.to_owned());
        }
        let source = self.read(source);
        (join_forms(&source.tokens), self.read_target(&source, target))
    }

    /// A line of the target language that has no source, as forms with spaces between them.
    pub fn read_unpaired(&self, line: &str) -> String {
        let Sentence { tokens, .. } = self.read_side(Side::Target, line);
        join_forms(&tokens)
    }
}
