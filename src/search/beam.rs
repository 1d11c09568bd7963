//! The search proper. Stack `n` holds the hypotheses that cover `n` words, and stacks are filled in order.

use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use super::Decoder;
use super::future::Future;
use super::options::{ChoiceId, Options};
use super::stack::{Arena, Extension, Hypothesis, HypothesisId, Stack, rank, ranked};
use crate::features::{Scores, Step};
use crate::text::{Coverage, Span};

/// Extensions that are scored for each hypothesis that a stack may keep. Many of them recombine.
const TRIES_PER_PLACE: usize = 5;

/// A hypothesis and a span that it may translate next, with the choices that are yet to be tried.
#[derive(Clone)]
struct Move {
    from: HypothesisId,
    span: Span,
    choices: Range<ChoiceId>,
    /// The score of the jump to the span.
    jump: f64,
    /// A guess at all that comes after the span.
    ahead: f64,
    /// The outlook of an extension, less the estimate of its choice.
    base: f64,
}

#[derive(Default)]
pub(super) struct Search {
    pub options: Options,
    pub survivors: Arena,
    pub stack: Stack,
    future: Future,
    /// The moves into each of the next few stacks, as a ring.
    moves: Vec<Vec<Move>>,
    queue: Vec<u64>,
    state: Vec<u32>,
}

impl Search {
    /// Searches. The last survivor is the goal.
    pub fn run(&mut self, decoder: &Decoder, sentence: &[&str], keep_recombined: bool) {
        let features = &decoder.system.features;
        self.options.collect(decoder, sentence);
        self.future.tabulate(&self.options, sentence.len(), decoder.distortion_limit);
        self.moves.resize(decoder.longest_phrase + 1, Vec::new());
        self.stack.reset(features.state_width(), keep_recombined);
        self.survivors.clear(features.state_width());
        self.state.resize(features.state_width(), 0);
        features.start(&mut self.state);
        self.survivors.push(Hypothesis::default(), &self.state);

        let mut newest = 0..1;
        for covered in 0..sentence.len() {
            newest.for_each(|id| self.plan_moves(decoder, sentence, id, covered));
            self.fill_stack(decoder, sentence, covered + 1);
            newest = self.stack.close(decoder.beam, &mut self.survivors);
        }
    }

    fn plan_moves(&mut self, decoder: &Decoder, sentence: &[&str], from: HypothesisId, covered: usize) {
        let Hypothesis { coverage, last, score, .. } = self.survivors.hypotheses[from as usize];
        let (gap, limit, previous_end) = (coverage.gap(), decoder.distortion_limit, last.span.end);
        let starts = gap.max(previous_end.saturating_sub(limit))
            ..(gap + limit.max(1)).min(previous_end + limit + 1).min(sentence.len() as u32);
        for start in starts.filter(|&start| !coverage.contains(start)) {
            let room = coverage.open_until(start).min(if start == gap { u32::MAX } else { gap + limit });
            for (span, choices) in self.options.starting_at(start).take_while(|(span, _)| span.end <= room) {
                let step = Step { sentence, previous_end, span, coverage: coverage.with(span) };
                let mut jump = Scores::new(&decoder.weights, &mut []);
                decoder.system.features.jump(self.survivors.state(from), &step, &mut jump);
                let ahead = self.future.of(step.coverage) + jump.guessed;
                let ring = (covered + span.len() as usize) % self.moves.len();
                self.moves[ring].push(Move {
                    from,
                    span,
                    choices,
                    jump: jump.exact,
                    ahead,
                    base: score + jump.exact + ahead,
                });
            }
        }
    }

    fn fill_stack(&mut self, decoder: &Decoder, sentence: &[&str], covered: usize) {
        let ring = covered % self.moves.len();
        let mut moves = std::mem::take(&mut self.moves[ring]);
        let mut keys = std::mem::take(&mut self.queue);
        keys.extend(
            moves
                .iter()
                .zip(0..)
                .map(|(it, i)| rank(it.base + self.options.choice(it.choices.start).estimate, i)),
        );
        let mut queue = BinaryHeap::from(keys);
        for _ in 0..decoder.beam * TRIES_PER_PLACE {
            let Some(mut top) = queue.peek_mut() else { break };
            let index = ranked(*top);
            let it = &mut moves[index as usize];
            let choice = it.choices.start;
            self.extend(decoder, sentence, it, choice);
            it.choices.start += 1;
            if it.choices.is_empty() {
                PeekMut::pop(top);
            } else {
                *top = rank(it.base + self.options.choice(it.choices.start).estimate, index);
            }
        }
        moves.clear();
        self.moves[ring] = moves;
        self.queue = queue.into_vec();
        self.queue.clear();
    }

    #[inline]
    fn extend(&mut self, decoder: &Decoder, sentence: &[&str], it: &Move, id: ChoiceId) {
        let (from, choice) = (&self.survivors.hypotheses[it.from as usize], self.options.choice(id));
        let step = from.step(sentence, it.span);
        let phrase = decoder.phrase(&sentence[it.span.range()], choice.row);
        let mut context = Scores::new(&decoder.weights, &mut []);
        self.state.copy_from_slice(self.survivors.state(it.from));
        decoder.system.features.extend(&mut self.state, &step, &phrase, self.options.notes(id), &mut context);

        let last = Extension {
            from: it.from,
            choice: id,
            span: it.span,
            score: it.jump + choice.score + context.exact,
        };
        let score = from.score + last.score;
        let outlook = score + it.ahead + context.guessed;
        self.stack.add(
            Hypothesis { coverage: step.coverage, last, score, outlook, losers: None },
            &self.state,
            step.is_last(),
        );
    }
}

impl Hypothesis {
    #[inline]
    pub fn step<'a>(&self, sentence: &'a [&'a str], span: Span) -> Step<'a> {
        let coverage: Coverage = self.coverage.with(span);
        Step { sentence, previous_end: self.last.span.end, span, coverage }
    }
}
