//! A record of every hypothesis of a search, for those who want to see one.

use super::beam::Search;
use super::guide::Guide;
use super::{Decoded, Decoder};
use crate::io::tokens;
use crate::text::{Coverage, Span};

/// What became of a hypothesis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It stayed in the beam.
    Kept,
    /// It fell off the beam.
    Pruned,
    /// It lost to the hypothesis with this index, from which no later step could tell it.
    Recombined(usize),
}

/// A hypothesis that was scored.
#[derive(Clone, Debug)]
pub struct Traced {
    /// How many source words it covers.
    pub stack: usize,
    /// Which ones.
    pub coverage: Coverage,
    /// The index of the hypothesis that it extends. The empty hypothesis, at index 0, has none.
    pub parent: Option<usize>,
    /// The source words of its last phrase.
    pub span: Span,
    /// Their translation.
    pub words: String,
    /// Its model score.
    pub score: f64,
    /// That and the guess at the rest, by which its stack is ranked.
    pub outlook: f64,
    /// What became of it.
    pub fate: Fate,
}

struct Tracer<'a> {
    decoder: &'a Decoder,
    sentence: Vec<&'a str>,
    traced: Vec<Traced>,
    /// The index in `traced` of each survivor.
    survivors: Vec<usize>,
}

impl Guide for Tracer<'_> {
    fn inspect(&mut self, search: &Search, stack: usize) {
        let mut winners = Vec::new();
        for hypothesis in &search.stack.arena.hypotheses {
            let winner = self.traced.len();
            winners.push(winner);
            for it in search.stack.extensions(hypothesis) {
                let parent = self.survivors[it.from as usize];
                let phrase = self
                    .decoder
                    .phrase(&self.sentence[it.span.range()], search.options.choice(it.choice).row);
                let score = self.traced[parent].score + it.score;
                self.traced.push(Traced {
                    stack,
                    coverage: hypothesis.coverage,
                    parent: Some(parent),
                    span: it.span,
                    words: phrase.target().collect::<Vec<_>>().join(" "),
                    score,
                    outlook: score + hypothesis.outlook - hypothesis.score,
                    fate: if self.traced.len() == winner { Fate::Pruned } else { Fate::Recombined(winner) },
                });
            }
        }
        for winner in search.stack.kept().map(|id| winners[id as usize]) {
            self.traced[winner].fate = Fate::Kept;
            self.survivors.push(winner);
        }
    }
}

impl Decoder {
    /// [`search`](Self::search), with every hypothesis that it scored, stack by stack.
    pub fn trace<'s>(&'s self, line: &'s str) -> (Decoded<'s>, Vec<Traced>) {
        let empty = Traced {
            stack: 0,
            coverage: Coverage::default(),
            parent: None,
            span: Span::default(),
            words: String::new(),
            score: 0.0,
            outlook: 0.0,
            fate: Fate::Kept,
        };
        let mut tracer = Tracer {
            decoder: self,
            sentence: tokens(line).collect(),
            traced: vec![empty],
            survivors: vec![0],
        };
        (self.run_freely(line, true, &mut tracer), tracer.traced)
    }
}
