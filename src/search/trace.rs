//! A record of every hypothesis of a search, from which the search can be drawn.

use super::constraint::Constraint;
use super::decoded::Decoded;
use super::decoder::Decoder;
use super::options::TranslationOptions;
use super::stack::Stack;
use super::weighted_system::WeightedSystem;
use crate::text::{Coverage, Sentence, Span};

/// What became of a hypothesis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It stayed in the beam.
    Kept,
    /// It fell off the beam.
    Pruned,
    /// It was recombined with the better hypothesis at this index of the trace.
    Recombined(usize),
}

/// A hypothesis that was scored.
#[derive(Clone, Debug)]
pub struct TracedHypothesis {
    /// The number of source words that it covers.
    pub stack: usize,
    /// The source words that it covers.
    pub coverage: Coverage,
    /// The index of the hypothesis that it extends. The empty hypothesis, at index 0, has none.
    pub parent: Option<usize>,
    /// The source words of its last phrase.
    pub span: Span,
    /// The translation of its last phrase.
    pub words: String,
    /// Its model score.
    pub score: f64,
    /// The score plus the future cost estimate, by which its stack is ranked.
    pub estimated_total: f64,
    /// What became of it.
    pub fate: Fate,
}

/// Records each stack, and restricts nothing.
struct Tracer<'a> {
    weighted: &'a WeightedSystem,
    sentence: Vec<&'a str>,
    trace: Vec<TracedHypothesis>,
    /// The index in `trace` of each survivor.
    survivors: Vec<usize>,
}

impl Constraint for Tracer<'_> {
    fn observe_stack(&mut self, stack: &Stack, options: &TranslationOptions, covered: usize) {
        // For each hypothesis of the stack, the index in the trace of the best way to reach it.
        let mut best_indices = Vec::new();
        for hypothesis in &stack.arena.hypotheses {
            let best_index = self.trace.len();
            best_indices.push(best_index);
            for extension in stack.extensions(hypothesis) {
                let parent = self.survivors[extension.from as usize];
                let source = &self.sentence[extension.span.range()];
                let phrase = options.phrase(self.weighted, source, extension.option);
                let score = self.trace[parent].score + extension.score;
                let is_best = self.trace.len() == best_index;
                self.trace.push(TracedHypothesis {
                    stack: covered,
                    coverage: hypothesis.coverage,
                    parent: Some(parent),
                    span: extension.span,
                    words: phrase.target().collect::<Vec<_>>().join(" "),
                    score,
                    estimated_total: score + hypothesis.estimated_total - hypothesis.score,
                    fate: if is_best { Fate::Pruned } else { Fate::Recombined(best_index) },
                });
            }
        }
        for id in stack.kept() {
            let index = best_indices[id as usize];
            self.trace[index].fate = Fate::Kept;
            self.survivors.push(index);
        }
    }
}

impl Decoder {
    /// Searches as [`search`](Self::search) does, and also returns every scored hypothesis, stack by stack.
    pub fn trace<'s>(&'s self, sentence: &'s Sentence) -> (Decoded<'s>, Vec<TracedHypothesis>) {
        let empty = TracedHypothesis {
            stack: 0,
            coverage: Coverage::default(),
            parent: None,
            span: Span::default(),
            words: String::new(),
            score: 0.0,
            estimated_total: 0.0,
            fate: Fate::Kept,
        };
        let mut tracer = Tracer {
            weighted: &self.weighted,
            sentence: sentence.forms(),
            trace: vec![empty],
            survivors: vec![0],
        };
        let decoded = self.run_to_end(sentence, true, &mut tracer);
        (decoded, tracer.trace)
    }
}
