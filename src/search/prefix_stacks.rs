//! The first part of a search that must begin with a prefix (Wuebker, Green, DeNero, Hasan and Luong 2016).
//!
//! While the prefix lasts, stack `n` holds the hypotheses that have produced `n` of its tokens, so that rivals
//! have explained the same words. A hypothesis that has produced them all joins the ordinary stacks.

use std::ops::Range;

use super::constraint::Constraint;
use super::context::SearchContext;
use super::hypothesis::{Arena, Extension, Hypothesis, HypothesisId};
use super::moves::open_rooms;
use super::options::OptionId;
use super::prefix_options::PrefixOptions;
use crate::features::{GivenTarget, PendingExtension, Phrase, Scores, Target};
use crate::text::Span;

/// The ids of synthetic options start here, far above those of a sentence's own options.
const FIRST_SYNTHETIC: OptionId = 1 << 31;
/// The most source words in a synthetic pair.
const LONGEST_SOURCE: u32 = 2;
/// The most target words in a synthetic pair, unless it ends the source and so must take all that are left.
const LONGEST_TARGET: usize = 3;

/// The targets of the synthetic pairs that a search has scored.
#[derive(Default)]
pub(super) struct SyntheticTargets(Vec<GivenTarget>);

impl SyntheticTargets {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The target of an option, if that is synthetic.
    #[inline]
    pub fn get(&self, id: OptionId) -> Option<&GivenTarget> {
        self.0.get(id.checked_sub(FIRST_SYNTHETIC)? as usize)
    }
}

/// An extension that has not been scored yet.
struct Planned {
    from: HypothesisId,
    span: Span,
    pair: Pair,
    /// The total that it is expected to have.
    priority: f64,
}

enum Pair {
    Fitting(OptionId),
    /// A synthetic pair for these tokens of the prefix.
    Synthetic(Range<usize>),
}

/// Plans and scores the extensions that produce a prefix.
pub(super) struct PrefixStacks<'a> {
    options: PrefixOptions<'a>,
    /// The extensions into each stack.
    planned: Vec<Vec<Planned>>,
}

impl<'a> PrefixStacks<'a> {
    pub fn new(options: PrefixOptions<'a>) -> Self {
        Self { planned: (0..=options.fitting.len()).map(|_| Vec::new()).collect(), options }
    }

    /// Plans the extensions of the survivors of the stack for `produced` tokens.
    pub fn plan(
        &mut self,
        context: &SearchContext,
        stack: Range<HypothesisId>,
        produced: usize,
        constraint: &impl Constraint,
    ) {
        let length = self.options.fitting.len();
        let targets =
            Vec::from_iter((produced + 1..=length.min(produced + LONGEST_TARGET)).map(|end| produced..end));
        let estimates =
            Vec::from_iter(targets.iter().map(|target| self.estimate_of_words(context, target.clone())));
        for from in stack {
            let hypothesis = context.survivors.get(from);
            let position = hypothesis.position();
            let ends_source = |span| hypothesis.step(context.sentence, span).is_last();
            let base_estimate = |span| {
                let jump = score_jump(context, from, span);
                hypothesis.score
                    + jump.exact
                    + jump.estimated
                    + context.future_cost.of(position.coverage.with(span))
            };
            for room in open_rooms(context, position) {
                for fitting in &self.options.fitting[produced] {
                    let span = fitting.span;
                    let end = length.min(produced + fitting.target_len);
                    if span.start == room.start
                        && span.end <= room.end
                        && constraint.allow_span(position, span)
                        && (end == length || !ends_source(span))
                    {
                        let priority = base_estimate(span) + context.options.get(fitting.id).estimate;
                        self.planned[end].push(Planned {
                            from,
                            span,
                            pair: Pair::Fitting(fitting.id),
                            priority,
                        });
                    }
                }
                let last_end = room.end.min(room.start + LONGEST_SOURCE).min(context.sentence.len() as u32);
                let spans = (room.start + 1..=last_end).map(|end| Span { start: room.start, end });
                for span in spans.filter(|&span| constraint.allow_span(position, span)) {
                    let base = base_estimate(span);
                    let mut plan = |target: Range<usize>, estimate: f64| {
                        let priority = base + estimate + self.options.synthetic_score(span, target.clone());
                        self.planned[target.end].push(Planned {
                            from,
                            span,
                            pair: Pair::Synthetic(target),
                            priority,
                        });
                    };
                    if ends_source(span) {
                        plan(produced..length, estimates[estimates.len() - 1]);
                        continue;
                    }
                    for (target, &estimate) in targets.iter().zip(&estimates) {
                        plan(target.clone(), estimate);
                    }
                }
            }
        }
    }

    /// What the features expect of some tokens of the prefix, whichever source words they come from.
    fn estimate_of_words(&self, context: &SearchContext, target: Range<usize>) -> f64 {
        let features = &context.weighted.system.features;
        let given = self.options.synthetic_target(Span::default(), target);
        let phrase = Phrase { source: &context.sentence[..1], target: Target::Given(&given) };
        let mut scores = Scores::new(&context.weighted.weights, &mut []);
        features.phrase(&phrase, &mut vec![0; features.phrase_data_width()], &mut scores);
        scores.exact + scores.estimated
    }

    /// Scores the `count` most promising extensions into the stack for `produced` tokens.
    pub fn score(
        &mut self,
        context: &SearchContext,
        produced: usize,
        count: usize,
        synthetic: &mut SyntheticTargets,
    ) -> Arena {
        let mut planned = std::mem::take(&mut self.planned[produced]);
        if planned.len() > count {
            planned.select_nth_unstable_by(count, |a, b| b.priority.total_cmp(&a.priority));
            planned.truncate(count);
        }
        let features = &context.weighted.system.features;
        let mut scored = Arena::default();
        scored.clear(context.survivors.state_width());
        let mut next_state = vec![0; context.survivors.state_width()];
        let mut phrase_data = vec![0; features.phrase_data_width()];
        for Planned { from, span, pair, .. } in planned {
            let source = &context.sentence[span.range()];
            let (option, phrase, synthetic_score) = match pair {
                Pair::Fitting(id) => (id, context.options.phrase(context.weighted, source, id), 0.0),
                Pair::Synthetic(target) => {
                    let id = FIRST_SYNTHETIC + synthetic.0.len() as OptionId;
                    let given = synthetic.0.push_mut(self.options.synthetic_target(span, target.clone()));
                    (
                        id,
                        Phrase { source, target: Target::Given(given) },
                        self.options.synthetic_score(span, target),
                    )
                }
            };
            let mut scores = Scores::new(&context.weighted.weights, &mut []);
            phrase_data.fill(0);
            features.phrase(&phrase, &mut phrase_data, &mut scores);
            let phrase_score = scores.exact + synthetic_score;
            let previous = context.survivors.get(from);
            let step = previous.step(context.sentence, span);
            let mut pending =
                [PendingExtension::new(step, phrase, context.survivors.state(from), &phrase_data)];
            features.extend(&mut pending, context.sentence_data, &mut next_state, &mut scores);
            let jump = score_jump(context, from, span);
            let last = Extension { from, option, span, score: jump.exact + phrase_score + pending[0].exact };
            let score = previous.score + last.score;
            let future = context.future_cost.of(step.coverage) + jump.estimated + pending[0].estimated;
            let hypothesis = Hypothesis {
                coverage: step.coverage,
                last,
                score,
                estimated_total: score + future,
                recombined: None,
            };
            scored.push(hypothesis, &next_state);
        }
        scored
    }
}

fn score_jump<'a>(context: &SearchContext<'a>, from: HypothesisId, span: Span) -> Scores<'a> {
    let step = context.survivors.get(from).step(context.sentence, span);
    let mut scores = Scores::new(&context.weighted.weights, &mut []);
    context.weighted.system.features.jump(
        context.survivors.state(from),
        context.sentence_data,
        step,
        &mut scores,
    );
    scores
}
