//! Which extensions are possible, and in which order they are tried.
//!
//! A move is a hypothesis and a span that it may translate next. Moves come off a queue in the order of an
//! estimate, much as in cube pruning (Huang and Chiang 2007). Taking one translation option of a move puts two
//! neighbours on the queue: the span's next option, and the same span for the next best hypothesis at the same
//! source position.

use std::mem;
use std::ops::Range;

use hashbrown::HashMap;

use super::bucket_queue::BucketQueue;
use super::constraint::Constraint;
use super::context::SearchContext;
use super::hypothesis::{HypothesisId, SourcePosition};
use super::options::{OptionId, TranslationOptions};
use crate::features::Scores;
use crate::text::Span;

/// A hypothesis and a span that it may translate next.
pub(super) struct Move {
    pub from: HypothesisId,
    pub span: Span,
    /// The translation options of the span.
    options: Range<OptionId>,
    /// The options that the latest round has selected for scoring. The next one to select is at its end.
    selected: Range<OptionId>,
    /// The future cost of the words that are still open after the span.
    future_cost: f64,
    /// The score of the jump to the span.
    pub jump_score: f64,
    /// The future cost plus the features' estimates for later jumps.
    pub future_estimate: f64,
    /// The estimated total of an extension, without the estimate of its option.
    base_estimate: f64,
}

impl Move {
    /// Scores the jump from a hypothesis to a span.
    #[inline(always)]
    fn new(
        context: &SearchContext,
        from: HypothesisId,
        span: Span,
        options: Range<OptionId>,
        future_cost: f64,
    ) -> Self {
        let hypothesis = context.survivors.get(from);
        let step = hypothesis.step(context.sentence, span);
        let mut scores = Scores::new(&context.weighted.weights, &mut []);
        let features = &context.weighted.system.features;
        features.jump(context.survivors.state(from), context.sentence_data, step, &mut scores);
        let jump_score = scores.exact;
        let future_estimate = future_cost + scores.estimated;
        Self {
            from,
            span,
            selected: options.start..options.start,
            options,
            future_cost,
            jump_score,
            future_estimate,
            base_estimate: hypothesis.score + jump_score + future_estimate,
        }
    }

    /// The options that the latest round has selected for scoring.
    #[inline]
    pub fn selected(&self) -> Range<OptionId> {
        self.selected.clone()
    }

    /// The estimated total that the extension by the next option is expected to have.
    #[inline]
    fn priority(&self, options: &TranslationOptions) -> f64 {
        self.base_estimate + options.get(self.selected.end).estimate
    }
}

/// The moves of a search that are yet to be tried.
#[derive(Default)]
pub(super) struct Moves {
    /// The moves into each of the next few stacks, as a ring buffer whose length is a power of two.
    planned: Vec<Vec<Move>>,
    /// The moves into the stack that is being filled.
    current: Vec<Move>,
    /// Holds indices into `current`.
    queue: BucketQueue,
    /// For each survivor, the next best one at the same source position.
    next_best: Vec<Option<HypothesisId>>,
    /// While a stack is planned, the latest hypothesis that was seen at each source position.
    latest_at: HashMap<SourcePosition, HypothesisId>,
}

impl Moves {
    /// Prepares for a new sentence.
    pub fn reset(&mut self, longest_phrase: usize) {
        self.planned.resize_with((longest_phrase + 1).next_power_of_two(), Vec::new);
        self.next_best.clear();
    }

    /// Plans the moves out of the stack for `covered` words, whose survivors are `stack`, best first.
    ///
    /// Only the best hypothesis at each source position gets a move to every legal span. The others are
    /// chained behind it, and get a move once the hypothesis before them has used it.
    pub fn plan<C: Constraint>(
        &mut self,
        context: &SearchContext,
        stack: Range<HypothesisId>,
        covered: usize,
        constraint: &C,
    ) {
        self.latest_at.clear();
        self.next_best.resize(stack.end as usize, None);
        for from in stack {
            let position = context.survivors.get(from).position();
            // Under a constraint with a state, each hypothesis has its own options, so none are chained.
            if C::STATE_WIDTH == 0
                && let Some(better) = self.latest_at.insert(position, from)
            {
                self.next_best[better as usize] = Some(from);
                continue;
            }
            for room in open_rooms(context, position) {
                for (span, ids) in context.options.within(room) {
                    let ids = constraint.narrow(context.survivors.state(from), context.options, ids);
                    if !ids.is_empty() && constraint.allow_span(position, span) {
                        let future_cost = context.future_cost.of(position.coverage.with(span));
                        let new = Move::new(context, from, span, ids, future_cost);
                        self.planned_for(covered + span.len() as usize).push(new);
                    }
                }
            }
        }
    }

    #[inline]
    fn planned_for(&mut self, covered: usize) -> &mut Vec<Move> {
        let mask = self.planned.len() - 1;
        &mut self.planned[covered & mask]
    }

    /// Puts the moves into the stack for `covered` words on the queue.
    pub fn begin_stack(&mut self, options: &TranslationOptions, covered: usize) {
        let mut spare = mem::take(&mut self.current);
        spare.clear();
        self.current = mem::replace(self.planned_for(covered), spare);

        let priorities = self.current.iter().map(|planned| planned.priority(options));
        let top =
            priorities.clone().fold(f64::MIN, |top, priority| if priority > top { priority } else { top });
        self.queue.reset(top);
        // A bucket gives its newest item first, so pushing in reverse lets the earlier move win a tie.
        for (index, priority) in priorities.enumerate().rev() {
            self.queue.push(index as u32, priority);
        }
    }

    /// Selects the `count` most promising extensions that are left, and returns the moves that have any.
    ///
    /// Extensions of one move take similar branches and read the same memory, so they are quicker to score
    /// together than in the order of the queue.
    pub fn select(&mut self, context: &SearchContext, count: usize) -> impl Iterator<Item = &Move> {
        for current in &mut self.current {
            current.selected.start = current.selected.end;
        }
        for _ in 0..count {
            let Some(index) = self.queue.pop() else { break };
            let best = &mut self.current[index as usize];
            let is_first_option = best.selected.end == best.options.start;
            best.selected.end += 1;
            if best.selected.end < best.options.end {
                self.queue.push(index, best.priority(context.options));
            }
            if is_first_option && let Some(from) = self.next_best[best.from as usize] {
                let new = Move::new(context, from, best.span, best.options.clone(), best.future_cost);
                self.queue.push(self.current.len() as u32, new.priority(context.options));
                self.current.push(new);
            }
        }
        self.current.iter().filter(|current| !current.selected.is_empty())
    }

    /// Whether every extension into the current stack has been selected.
    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty()
    }
}

/// For each word at which the next phrase may start, the room that the phrase has there.
///
/// As in Moses, the distortion limit bounds both the jump to the phrase, and the jump from its end back to the
/// first untranslated word.
#[inline(always)]
pub(super) fn open_rooms(
    context: &SearchContext,
    position: SourcePosition,
) -> impl Iterator<Item = Span> + use<> {
    let SourcePosition { coverage, previous_end } = position;
    let gap = coverage.gap();
    let limit = context.weighted.distortion_limit;
    let first_start = gap.max(previous_end.saturating_sub(limit));
    let last_start = (gap + limit.saturating_sub(1)).min(previous_end + limit);
    (first_start..(last_start + 1).min(context.sentence.len() as u32)).map(move |start| {
        let end = coverage.open_until(start).min(if start == gap { u32::MAX } else { gap + limit });
        Span { start, end }
    })
}
