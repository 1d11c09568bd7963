//! Which extensions are possible, and in which order they are tried.
//!
//! They come off a queue by an estimate, much as in cube pruning (Huang and Chiang 2007): taking a translation
//! of a span offers the next translation, and the same span to the next hypothesis at that place.

use std::ops::Range;

use hashbrown::HashMap;

use super::Decoder;
use super::future::Future;
use super::guide::Guide;
use super::options::{ChoiceId, Options};
use super::queue::Queue;
use super::stack::{Arena, HypothesisId};
use crate::features::{Scores, SentenceData};
use crate::text::{Coverage, Span};

/// What a search knows while it fills a stack.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub decoder: &'a Decoder,
    pub sentence: &'a [&'a str],
    pub options: &'a Options,
    pub future: &'a Future,
    pub readings: &'a [SentenceData],
    pub survivors: &'a Arena,
}

/// A hypothesis and a span that it may translate next.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: HypothesisId,
    pub span: Span,
    /// The first of the span's choices, and one past the last.
    choices: [ChoiceId; 2],
    /// The same for those that have been picked, and are yet to be tried.
    picked: [ChoiceId; 2],
    /// The future cost of what the span leaves open.
    future: f64,
    /// The score of the jump to the span.
    pub jump: f64,
    /// The future cost and the features' guesses at later jumps.
    pub ahead: f64,
    /// The outlook of an extension, less the estimate of its choice.
    base: f64,
}

impl Move {
    /// The outlook that its next choice is expected to have.
    #[inline]
    fn estimate(&self, options: &Options) -> f64 {
        self.base + options.choice(self.picked[1]).estimate
    }
}

#[derive(Default)]
pub(super) struct Moves {
    /// Those into each of the next few stacks, as a ring.
    planned: Vec<Vec<Move>>,
    /// Those into the stack that is being filled.
    current: Vec<Move>,
    queue: Queue,
    /// For each survivor, the next best at the same place.
    runners_up: Vec<Option<HypothesisId>>,
    last_at: HashMap<(Coverage, u32), HypothesisId>,
}

impl Moves {
    /// Forgets the last sentence.
    pub fn reset(&mut self, longest_phrase: usize) {
        self.planned.resize((longest_phrase + 1).next_power_of_two(), Vec::new());
        self.runners_up.clear();
    }

    /// Lines up the survivors of the stack for `covered` words by place, and offers every legal span to the
    /// best of each place.
    pub fn plan<G: Guide>(&mut self, scene: &Scene, stack: Range<HypothesisId>, covered: usize, guide: &G) {
        self.last_at.clear();
        self.runners_up.resize(stack.end as usize, None);
        for from in stack {
            let (coverage, previous_end) = scene.survivors.hypotheses[from as usize].place();
            // Under a guide with a state, each hypothesis has choices of its own.
            if G::STATE_WIDTH == 0
                && let Some(better) = self.last_at.insert((coverage, previous_end), from)
            {
                self.runners_up[better as usize] = Some(from);
                continue;
            }
            // Moses' rule: the limit bounds the jump to the span, and that from its end back to the gap.
            let (gap, limit) = (coverage.gap(), scene.decoder.distortion_limit);
            let first = gap.max(previous_end.saturating_sub(limit));
            let last = (gap + limit.saturating_sub(1)).min(previous_end + limit);
            for start in first..(last + 1).min(scene.sentence.len() as u32) {
                let room = coverage.open_until(start).min(if start == gap { u32::MAX } else { gap + limit });
                for (span, choices) in scene.options.within(Span { start, end: room }) {
                    let Range { start, end } =
                        guide.narrow(scene.survivors.state(from), scene.options, choices);
                    if start < end {
                        let new = scene.offer(from, span, [start, end], scene.future.of(coverage.with(span)));
                        self.planned_for(covered + span.len() as usize).push(new);
                    }
                }
            }
        }
    }

    #[inline]
    fn planned_for(&mut self, covered: usize) -> &mut Vec<Move> {
        let last = self.planned.len() - 1;
        &mut self.planned[covered & last]
    }

    /// Turns to the moves into the stack for `covered` words.
    pub fn open(&mut self, options: &Options, covered: usize) {
        let mut spare = std::mem::take(&mut self.current);
        spare.clear();
        self.current = std::mem::replace(self.planned_for(covered), spare);
        let estimates = self.current.iter().map(|it| it.estimate(options)).enumerate();
        self.queue.reset(estimates.clone().fold(f64::MIN, |top, (_, it)| if it > top { it } else { top }));
        estimates.rev().for_each(|(index, estimate)| self.queue.push(index as u32, estimate));
    }

    /// Picks the `count` most promising extensions of those that are left, and gives them move by move.
    /// Extensions of one move take like branches and read the same memory, so they are quicker in a row.
    pub fn pick(&mut self, scene: &Scene, count: usize) -> impl Iterator<Item = (&Move, Range<ChoiceId>)> {
        self.current.iter_mut().for_each(|it| it.picked[0] = it.picked[1]);
        for _ in 0..count {
            let Some(index) = self.queue.pop() else { break };
            let it = &mut self.current[index as usize];
            let is_first = it.picked[1] == it.choices[0];
            it.picked[1] += 1;
            if it.picked[1] < it.choices[1] {
                self.queue.push(index, it.estimate(scene.options));
            }
            if is_first && let Some(from) = self.runners_up[it.from as usize] {
                let new = scene.offer(from, it.span, it.choices, it.future);
                self.queue.push(self.current.len() as u32, new.estimate(scene.options));
                self.current.push(new);
            }
        }
        self.current
            .iter()
            .map(|it| (it, it.picked[0]..it.picked[1]))
            .filter(|(_, picked)| !picked.is_empty())
    }

    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty()
    }
}

impl Scene<'_> {
    #[inline(always)]
    fn offer(&self, from: HypothesisId, span: Span, choices: [ChoiceId; 2], future: f64) -> Move {
        let hypothesis = &self.survivors.hypotheses[from as usize];
        let (step, mut scores) =
            (hypothesis.step(self.sentence, span), Scores::new(&self.decoder.weights, &mut []));
        self.decoder.system.features.jump(self.survivors.state(from), self.readings, step, &mut scores);
        let (jump, ahead) = (scores.exact, future + scores.guessed);
        let base = hypothesis.score + jump + ahead;
        Move { from, span, choices, picked: [choices[0]; 2], future, jump, ahead, base }
    }
}
