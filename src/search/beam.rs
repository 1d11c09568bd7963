//! Stack decoding. Stack `n` holds the hypotheses that cover `n` words, and the stacks are filled in order.
//!
//! Scoring an extension in context is the expensive part, so only the most promising are scored at all. They
//! are scored in batches, which lets each feature run a tight loop.

use std::sync::Mutex;

use super::constraint::Constraint;
use super::context::SearchContext;
use super::future_cost::FutureCost;
use super::hypothesis::{Arena, Extension, Hypothesis};
use super::moves::{Move, Moves};
use super::options::{OptionId, TranslationOptions};
use super::prefix_options::PrefixOptions;
use super::prefix_stacks::{PrefixStacks, SyntheticTargets};
use super::sources::SOURCES;
use super::stack::Stack;
use super::weighted_system::WeightedSystem;
use crate::features::{PendingExtension, Phrase, Scores, SentenceData, Target};
use crate::text::{Prefix, Sentence};

const BATCH_SIZE: usize = 64;
/// A user waits for each completion, and reads only its first words. So its beam is this many times narrower.
const COMPLETION_NARROWING: usize = 4;
const LEAST_COMPLETION_BEAM: usize = 10;
/// How many extensions are scored for each place in the beam while a prefix lasts.
const PREFIX_POPS: usize = 3;

/// The working memory of a search, which is reused from one sentence to the next.
#[derive(Default)]
pub(super) struct Search {
    pub options: TranslationOptions,
    /// What each feature has worked out about the sentence.
    pub sentence_data: Vec<SentenceData>,
    /// The hypotheses that survived pruning, stack after stack. The first is the empty hypothesis.
    pub survivors: Arena,
    pub stack: Stack,
    future_cost: FutureCost,
    moves: Moves,
    synthetic: SyntheticTargets,
}

impl Search {
    /// Searches a sentence, and returns whether a translation was found. If so, the last survivor is the goal.
    /// `sentence` holds the forms of `source`.
    pub fn run<C: Constraint>(
        &mut self,
        weighted: &WeightedSystem,
        source: &Sentence,
        sentence: &[&str],
        keep_recombined: bool,
        constraint: &mut C,
    ) -> bool {
        let features = &weighted.system.features;
        let mut start_state = vec![0; features.state_width() + C::STATE_WIDTH];
        features.start(&mut start_state);
        let text = &weighted.system.model.text;
        let longest_spans = SOURCES.iter().map(|option_source| option_source.longest_span(text, source));
        let longest_phrase = longest_spans.fold(weighted.longest_phrase, usize::max);
        let mut collector = self.options.begin_sentence(weighted, source, sentence, longest_phrase);
        for option_source in SOURCES {
            option_source.add_options(text, source, &mut collector);
        }
        self.sentence_data = features.prepare_sentence(sentence);
        self.future_cost.tabulate(&self.options, sentence.len(), weighted.distortion_limit);
        constraint.prepare_options(&mut self.options);
        self.moves.reset(longest_phrase);
        self.stack.reset(start_state.len(), keep_recombined);
        self.survivors.clear(start_state.len());
        self.survivors.push(Hypothesis::default(), &start_state);

        let mut beam = weighted.beam;
        let mut latest_survivors = 0..1;
        let mut after_prefix = Arena::default();
        if let Some(prefix) = constraint.prefix()
            && !sentence.is_empty()
        {
            beam = (beam / COMPLETION_NARROWING).max(beam.min(LEAST_COMPLETION_BEAM));
            after_prefix = self.produce_prefix(weighted, source, prefix, beam, constraint);
            let end = self.survivors.hypotheses.len() as u32;
            latest_survivors = end..end;
        }

        let Self { options, sentence_data, survivors, stack, future_cost, moves, .. } = self;
        for covered in 1..=sentence.len() {
            let context =
                SearchContext { weighted, sentence, options, future_cost, sentence_data, survivors };
            moves.plan(&context, latest_survivors, covered - 1, constraint);
            moves.begin_stack(options, covered);
            fill_stack(&context, stack, moves, pop_limit(beam, covered, sentence.len()), constraint);
            for (&hypothesis, id) in after_prefix.hypotheses.iter().zip(0..) {
                if (hypothesis.coverage.gap() + hypothesis.coverage.covered_ahead()) as usize == covered {
                    stack.add(hypothesis, after_prefix.state(id), covered == sentence.len());
                }
            }
            stack.prune(beam);
            constraint.observe_stack(stack, options, covered);
            latest_survivors = stack.close(survivors);
        }
        !latest_survivors.is_empty()
    }

    /// Fills a stack for each token of the prefix, and returns the hypotheses that have produced all of it.
    fn produce_prefix(
        &mut self,
        weighted: &WeightedSystem,
        source: &Sentence,
        prefix: &Prefix,
        beam: usize,
        constraint: &impl Constraint,
    ) -> Arena {
        let Self { options, sentence_data, survivors, stack, future_cost, synthetic, .. } = self;
        let sentence = &source.forms();
        synthetic.clear();
        let mut stacks = PrefixStacks::new(PrefixOptions::new(weighted, options, source, prefix));
        let mut latest_survivors = 0..1;
        let mut produced = 0;
        loop {
            let context =
                SearchContext { weighted, sentence, options, future_cost, sentence_data, survivors };
            stacks.plan(&context, latest_survivors, produced, constraint);
            produced += 1;
            if produced == prefix.tokens.len() {
                // These are spread over several stacks, so more of them are needed.
                return stacks.score(&context, produced, 4 * PREFIX_POPS * beam, synthetic);
            }
            let scored = stacks.score(&context, produced, PREFIX_POPS * beam, synthetic);
            for (&hypothesis, id) in scored.hypotheses.iter().zip(0..) {
                stack.add(hypothesis, scored.state(id), false);
            }
            stack.prune(beam);
            latest_survivors = stack.close(survivors);
        }
    }

    /// The phrase pair that an option, which may be synthetic, makes with its source words.
    #[inline]
    pub fn phrase<'a>(
        &'a self,
        weighted: &'a WeightedSystem,
        source: &'a [&'a str],
        id: OptionId,
    ) -> Phrase<'a> {
        match self.synthetic.get(id) {
            Some(given) => Phrase { source, target: Target::Given(given) },
            None => self.options.phrase(weighted, source, id),
        }
    }
}

/// Finished searches, whose memory and scored options later searches reuse.
#[derive(Default)]
pub(super) struct SearchPool(Mutex<Vec<Search>>);

impl SearchPool {
    /// An idle search, or a new one if there is none.
    pub fn take(&self) -> Search {
        self.0.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default()
    }

    pub fn put_back(&self, search: Search) {
        if let Ok(mut idle) = self.0.lock() {
            idle.push(search);
        }
    }
}

/// How many extensions are scored for the stack for `covered` words of a sentence's `length`.
///
/// Most extensions recombine, so several are scored for each place in the beam. A wide beam spends less on the
/// first stacks, where few close rivals exist yet, and on the last, where no future cost can be misjudged.
fn pop_limit(beam: usize, covered: usize, length: usize) -> usize {
    let first_places = beam.min(30);
    let most_per_further_place = if covered == length { 2 } else { 7 };
    5 * first_places + (beam - first_places) * (covered * 3 / 4).clamp(1, most_per_further_place)
}

/// Scores about `pop_limit` of the most promising extensions that the constraint allows, and adds them to
/// the stack.
fn fill_stack(
    context: &SearchContext,
    stack: &mut Stack,
    moves: &mut Moves,
    pop_limit: usize,
    constraint: &mut impl Constraint,
) {
    let width = context.survivors.state_width();
    let mut remaining = pop_limit;
    let mut round_size = pop_limit;
    while remaining > 0 && !moves.is_exhausted() {
        let mut batch = Batch::new(width);
        for chosen in moves.select(context, round_size) {
            let step = context.survivors.get(chosen.from).step(context.sentence, chosen.span);
            let source = &context.sentence[chosen.span.range()];
            let state = context.survivors.state(chosen.from);
            for option in chosen.selected() {
                let phrase = context.options.phrase(context.weighted, source, option);
                let next_state = &mut batch.next_states[batch.pending.len() * width..][..width];
                if constraint.allow(state, &step, &phrase, next_state) {
                    batch.origins.push(Origin { chosen, option });
                    batch.pending.push(PendingExtension::new(
                        step,
                        phrase,
                        state,
                        context.options.phrase_data(option),
                    ));
                    remaining = remaining.saturating_sub(1);
                }
                if batch.pending.len() == BATCH_SIZE {
                    batch.score_into(stack, context);
                }
            }
        }
        batch.score_into(stack, context);
        // Another round is needed only when a constraint has refused extensions. Each round looks at every
        // move, so rounds double in size to keep their number small.
        round_size *= 2;
    }
}

/// Extensions that are scored together.
struct Batch<'a> {
    origins: Vec<Origin<'a>>,
    pending: Vec<PendingExtension<'a>>,
    /// A row for each extension, which receives the state after it.
    next_states: Vec<u32>,
}

/// The move and the translation option that make up an extension.
#[derive(Clone, Copy)]
struct Origin<'a> {
    chosen: &'a Move,
    option: OptionId,
}

impl Batch<'_> {
    #[inline]
    fn new(state_width: usize) -> Self {
        Self {
            origins: Vec::with_capacity(BATCH_SIZE),
            pending: Vec::with_capacity(BATCH_SIZE),
            next_states: vec![0; BATCH_SIZE * state_width],
        }
    }

    /// Scores the extensions in context, adds the resulting hypotheses to the stack, and empties the batch.
    fn score_into(&mut self, stack: &mut Stack, context: &SearchContext) {
        let Self { origins, pending, next_states } = self;
        let width = context.survivors.state_width();
        let mut scores = Scores::new(&context.weighted.weights, &mut []);
        context.weighted.system.features.extend(pending, context.sentence_data, next_states, &mut scores);
        for (index, (&Origin { chosen, option }, scored)) in origins.iter().zip(&*pending).enumerate() {
            let last = Extension {
                from: chosen.from,
                option,
                span: chosen.span,
                score: chosen.jump_score + context.options.get(option).score + scored.exact,
            };
            let score = context.survivors.get(chosen.from).score + last.score;
            let hypothesis = Hypothesis {
                coverage: scored.step.coverage,
                last,
                score,
                estimated_total: score + chosen.future_estimate + scored.estimated,
                recombined: None,
            };
            stack.add(hypothesis, &next_states[index * width..][..width], scored.step.is_last());
        }
        origins.clear();
        pending.clear();
    }
}
