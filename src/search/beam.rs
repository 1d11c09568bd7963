//! The search proper. Stack `n` holds the hypotheses that cover `n` words, and stacks are filled in order.
//!
//! Scoring an extension in context is the expensive part, so only the most promising are scored at all. They
//! are scored in batches, which lets each feature run a tight loop.

use super::Decoder;
use super::future::Future;
use super::guide::Guide;
use super::moves::{Move, Moves, Scene};
use super::options::{ChoiceId, Options};
use super::stack::{Arena, Extension, Hypothesis, Stack};
use crate::features::{Pending, Scores, SentenceData};

const BATCH: usize = 64;

/// How many extensions a stack scores. Most of them recombine, so there are several for each place in the beam.
///
/// A wide beam spends less on the first stacks, before close rivals have piled up, and on the last, which has
/// no future to be wrong about.
fn tries(beam: usize, covered: usize, length: usize) -> usize {
    let narrow = beam.min(30);
    5 * narrow + (beam - narrow) * (covered * 3 / 4).clamp(1, if covered == length { 2 } else { 7 })
}

/// The memory of a search, which serves one sentence after another.
#[derive(Default)]
pub(super) struct Search {
    pub options: Options,
    pub readings: Vec<SentenceData>,
    pub survivors: Arena,
    pub stack: Stack,
    future: Future,
    moves: Moves,
}

/// Extensions that are scored together.
struct Batch<'a> {
    origins: Vec<(&'a Move, ChoiceId)>,
    pending: Vec<Pending<'a>>,
    /// A row of states for each.
    next: Vec<u32>,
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
        let features = &decoder.system.features;
        let mut start = vec![0; features.state_width() + G::STATE_WIDTH];
        features.start(&mut start);
        self.options.collect(decoder, sentence);
        self.readings = features.read(sentence);
        self.future.tabulate(&self.options, sentence.len(), decoder.distortion_limit);
        guide.arrange(&mut self.options);
        self.moves.reset(decoder.longest_phrase);
        self.stack.reset(start.len(), keep_recombined);
        self.survivors.clear(start.len());
        self.survivors.push(Hypothesis::default(), &start);

        let mut newest = 0..1;
        for covered in 1..=sentence.len() {
            let Self { options, readings, survivors, stack, future, moves } = self;
            let scene = Scene { decoder, sentence, options, future, readings, survivors };
            moves.plan(&scene, newest, covered - 1, guide);
            moves.open(options, covered);
            scene.fill(stack, moves, tries(decoder.beam, covered, sentence.len()), guide);
            stack.prune(decoder.beam);
            guide.inspect(self, covered);
            newest = self.stack.close(&mut self.survivors);
        }
        !newest.is_empty()
    }
}

impl Scene<'_> {
    fn fill(&self, stack: &mut Stack, moves: &mut Moves, mut tries: usize, guide: &mut impl Guide) {
        let (width, mut count) = (self.survivors.width(), tries);
        while tries > 0 && !moves.is_exhausted() {
            let mut batch = Batch {
                origins: Vec::with_capacity(BATCH),
                pending: Vec::with_capacity(BATCH),
                next: vec![0; BATCH * width],
            };
            for (it, choices) in moves.pick(self, count) {
                let step = self.survivors.hypotheses[it.from as usize].step(self.sentence, it.span);
                let (source, states) = (&self.sentence[it.span.range()], self.survivors.state(it.from));
                for choice in choices {
                    let phrase = self.decoder.phrase(source, self.options.choice(choice).row);
                    let next = &mut batch.next[batch.pending.len() * width..][..width];
                    if guide.allow(states, &step, &phrase, next) {
                        batch.origins.push((it, choice));
                        batch.pending.push(Pending::new(step, phrase, states, self.options.notes(choice)));
                        tries = tries.saturating_sub(1);
                    }
                    if batch.pending.len() == BATCH {
                        self.score(&mut batch, stack);
                    }
                }
            }
            self.score(&mut batch, stack);
            // Only a guide's refusals bring another round. Each looks at every move, so there must be few.
            count *= 2;
        }
    }

    /// Moves a batch to the stack.
    fn score(&self, Batch { origins, pending, next }: &mut Batch, stack: &mut Stack) {
        let (scores, width) = (&mut Scores::new(&self.decoder.weights, &mut []), self.survivors.width());
        self.decoder.system.features.extend(pending, self.readings, next, scores);
        for (i, (&(it, choice), scored)) in origins.iter().zip(&*pending).enumerate() {
            let score = it.jump + self.options.choice(choice).score + scored.exact;
            let last = Extension { from: it.from, choice, span: it.span, score };
            let score = self.survivors.hypotheses[it.from as usize].score + last.score;
            let outlook = score + it.ahead + scored.guessed;
            let new = Hypothesis { coverage: scored.step.coverage, last, score, outlook, losers: None };
            stack.add(new, &next[i * width..][..width], scored.step.is_last());
        }
        origins.clear();
        pending.clear();
    }
}
