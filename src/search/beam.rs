//! The search proper. Stack `n` holds the hypotheses that cover `n` words, and stacks are filled in order.
//!
//! Scoring an extension in context is the expensive part, so only the most promising are scored at all.
//! They come off a queue, ordered by an estimate, much as in cube pruning (Huang and Chiang 2007): taking a
//! translation of a span offers the next translation, and the same span to the next hypothesis at that place.

use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use hashbrown::HashMap;

use super::Decoder;
use super::future::Future;
use super::options::{ChoiceId, Options};
use super::stack::{Arena, Extension, Hypothesis, HypothesisId, Stack, rank, ranked};
use crate::features::{Phrase, Reading, Scores, Step};
use crate::text::{Coverage, Span};

/// Extensions that are scored for each hypothesis that a stack may keep. Many of them recombine.
const TRIES_PER_PLACE: usize = 5;

/// Constrains or watches a search. The ordinary search has `()`, which compiles to nothing.
pub(super) trait Guide {
    /// How many words of state it keeps, after the features'.
    const STATE_WIDTH: usize = 0;

    /// Whether an extension is allowed. If it is, this fills in the guide's state after it.
    fn allow(&mut self, _state: &[u32], _step: &Step, _phrase: &Phrase, _next: &mut [u32]) -> bool {
        true
    }

    /// Sees the stack for `covered` words once it is pruned.
    fn inspect(&mut self, _search: &Search, _covered: usize) {}
}

impl Guide for () {}

/// A hypothesis and a span that it may translate next.
#[derive(Clone)]
struct Move {
    from: HypothesisId,
    span: Span,
    choices: Range<ChoiceId>,
    /// The first of them that is yet to be tried.
    next: ChoiceId,
    /// The future cost of what the span leaves open.
    future: f64,
    /// The score of the jump to the span.
    jump: f64,
    /// The future cost and the features' guesses at later jumps.
    ahead: f64,
    /// The outlook of an extension, less the estimate of its choice.
    base: f64,
}

/// The memory of a search, which serves one sentence after another.
#[derive(Default)]
pub(super) struct Search {
    pub options: Options,
    pub readings: Vec<Reading>,
    pub survivors: Arena,
    pub stack: Stack,
    future: Future,
    /// For each survivor, the next best at the same place.
    runners_up: Vec<Option<HypothesisId>>,
    last_at: HashMap<(Coverage, u32), HypothesisId>,
    /// The moves into each of the next few stacks, as a ring.
    moves: Vec<Vec<Move>>,
    queue: BinaryHeap<u64>,
}

impl Search {
    /// Returns whether a translation was found. If so, the last survivor is the goal.
    pub fn run<G: Guide>(
        &mut self,
        decoder: &Decoder,
        sentence: &[&str],
        keep_recombined: bool,
        guide: &mut G,
    ) -> bool {
        let state_width = decoder.system.features.state_width() + G::STATE_WIDTH;
        self.options.collect(decoder, sentence);
        self.readings = decoder.system.features.read(sentence);
        self.future.tabulate(&self.options, sentence.len(), decoder.distortion_limit);
        self.moves.resize(decoder.longest_phrase + 1, Vec::new());
        self.runners_up.clear();
        self.stack.reset(state_width, keep_recombined);
        self.survivors.clear(state_width);
        self.survivors.next_state().fill(0);
        decoder.system.features.start(self.survivors.next_state());
        self.survivors.hypotheses.push(Hypothesis::default());

        let mut newest = 0..1;
        for covered in 1..=sentence.len() {
            self.plan_moves(decoder, sentence, newest, covered - 1);
            self.fill_stack(decoder, sentence, covered, guide);
            self.stack.prune(decoder.beam);
            guide.inspect(self, covered);
            newest = self.stack.close(&mut self.survivors);
        }
        !newest.is_empty()
    }

    /// Lines up a stack's survivors by place, and offers every legal span to the best of each place.
    fn plan_moves(
        &mut self,
        decoder: &Decoder,
        sentence: &[&str],
        stack: Range<HypothesisId>,
        covered: usize,
    ) {
        self.last_at.clear();
        self.runners_up.resize(stack.end as usize, None);
        for from in stack {
            let (coverage, previous_end) = self.survivors.hypotheses[from as usize].place();
            if let Some(better) = self.last_at.insert((coverage, previous_end), from) {
                self.runners_up[better as usize] = Some(from);
                continue;
            }
            // Moses' rule: the limit bounds the jump to the span, and that from its end back to the gap.
            let (gap, limit) = (coverage.gap(), decoder.distortion_limit);
            let last_start =
                (gap + limit.saturating_sub(1)).min(previous_end + limit).min(sentence.len() as u32 - 1);
            for start in (gap.max(previous_end.saturating_sub(limit))..=last_start)
                .filter(|&at| !coverage.contains(at))
            {
                let room = coverage.open_until(start).min(if start == gap { u32::MAX } else { gap + limit });
                for (span, choices) in
                    self.options.starting_at(start).take_while(|(span, _)| span.end <= room)
                {
                    let new = self.offer(
                        decoder,
                        sentence,
                        from,
                        span,
                        choices,
                        self.future.of(coverage.with(span)),
                    );
                    let ring = (covered + span.len() as usize) % self.moves.len();
                    self.moves[ring].push(new);
                }
            }
        }
    }

    #[inline]
    fn offer(
        &self,
        decoder: &Decoder,
        sentence: &[&str],
        from: HypothesisId,
        span: Span,
        choices: Range<ChoiceId>,
        future: f64,
    ) -> Move {
        let hypothesis = &self.survivors.hypotheses[from as usize];
        let mut scores = Scores::new(&decoder.weights, &mut []);
        decoder.system.features.jump(
            (self.survivors.state(from), &self.readings),
            hypothesis.step(sentence, span),
            &mut scores,
        );
        let (jump, ahead) = (scores.exact, future + scores.guessed);
        Move {
            from,
            span,
            next: choices.start,
            choices,
            future,
            jump,
            ahead,
            base: hypothesis.score + jump + ahead,
        }
    }

    fn fill_stack(&mut self, decoder: &Decoder, sentence: &[&str], covered: usize, guide: &mut impl Guide) {
        let ring = covered % self.moves.len();
        let (mut moves, mut queue) = (std::mem::take(&mut self.moves[ring]), std::mem::take(&mut self.queue));
        queue.extend(moves.iter().zip(0..).map(|(it, index)| self.priority(it, index)));

        let mut tries = decoder.beam * TRIES_PER_PLACE;
        while tries > 0 {
            let Some(mut top) = queue.peek_mut() else { break };
            let (index, new_index) = (ranked(*top), moves.len() as u32);
            let it = &mut moves[index as usize];
            let runner_up = self.runners_up[it.from as usize].filter(|_| it.next == it.choices.start);
            tries -= usize::from(self.extend(decoder, sentence, it, guide));
            it.next += 1;
            if it.next < it.choices.end {
                *top = self.priority(it, index);
                drop(top);
            } else {
                PeekMut::pop(top);
            }
            if let Some(from) = runner_up {
                let new = self.offer(decoder, sentence, from, it.span, it.choices.clone(), it.future);
                queue.push(self.priority(&new, new_index));
                moves.push(new);
            }
        }
        moves.clear();
        queue.clear();
        (self.moves[ring], self.queue) = (moves, queue);
    }

    #[inline]
    fn priority(&self, it: &Move, index: u32) -> u64 {
        rank(it.base + self.options.choice(it.next).estimate, index)
    }

    /// Scores a move's next choice and adds the result to the stack, if the guide allows it.
    #[inline]
    fn extend(&mut self, decoder: &Decoder, sentence: &[&str], it: &Move, guide: &mut impl Guide) -> bool {
        let (from, choice) = (&self.survivors.hypotheses[it.from as usize], self.options.choice(it.next));
        let (step, phrase) =
            (from.step(sentence, it.span), decoder.phrase(&sentence[it.span.range()], choice.row));
        let (state, next) = (self.survivors.state(it.from), self.stack.arena.next_state());
        if !guide.allow(state, &step, &phrase, next) {
            return false;
        }
        let mut context = Scores::new(&decoder.weights, &mut []);
        decoder.system.features.extend(
            (state, &self.readings),
            step,
            &phrase,
            self.options.notes(it.next),
            next,
            &mut context,
        );

        let last = Extension {
            from: it.from,
            choice: it.next,
            span: it.span,
            score: it.jump + choice.score + context.exact,
        };
        let score = from.score + last.score;
        let outlook = score + it.ahead + context.guessed;
        self.stack
            .add(Hypothesis { coverage: step.coverage, last, score, outlook, losers: None }, step.is_last());
        true
    }
}
