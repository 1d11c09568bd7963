//! The operation sequence model: how likely this way of translating is, word by word and across phrases.
//! The values are its log probability, and the numbers of jumps, deleted words and inserted words.

use std::f64::consts::LN_10;

use bytemuck::{Pod, Zeroable};

use crate::error::Result;
use crate::features::Recent;
use crate::features::{AnyFeature, Feature, Kind, Phrase, Scores, SentenceData, Step};
use crate::model::{FeatureSpec, LanguageModel, LmState, Model, NGrams};
use crate::parts::operations::sequence::{JUMPS, Operations, jump};
use crate::storage;
use crate::text::WordId;

/// No context reaches past so many operations.
const HEAD: usize = 4;

struct OperationModel {
    lm: LanguageModel,
    jumps: [WordId; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Position {
    context: LmState,
    cursor: u32,
}

/// A phrase pair's operations. A jump to its first one is not among them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sequence {
    length: u32,
    head: [WordId; HEAD],
    /// The score of those after the head, and the state after all.
    rest: f32,
    after_last: LmState,
    /// Where in the source phrase it begins and ends.
    cursors: [u32; 2],
}

impl OperationModel {
    fn build(spec: &FeatureSpec, _: &Model) -> Result<AnyFeature> {
        let lm: LanguageModel = storage::open(spec.file()?)?;
        Ok(AnyFeature::new(Self { jumps: JUMPS.map(|name| lm.word_id(name)), lm }))
    }
}

impl Feature for OperationModel {
    type State = Position;
    type PhraseData = Sequence;
    const RANKS_TABLE: bool = false;
    const SCORES_JUMPS: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) -> Sequence {
        let target: Vec<&str> = phrase.target().collect();
        let mut links: Vec<_> = phrase.links().iter().map(|link| link.map(usize::from)).collect();
        links.sort_unstable_by_key(|&[s, t]| [t, s]);
        let mut it = Sequence::zeroed();
        // If the first operation would be a jump, it merges with the jump to the phrase.
        let entry = links.first().filter(|first| first[1] == 0 && links.iter().any(|link| link[0] == 0));
        it.cursors[0] = entry.map_or(0, |link| link[0] as u32);
        let mut is_skipped = it.cursors[0] > 0;
        let end = Operations::walk([phrase.source, &target], &links, |name| {
            if std::mem::take(&mut is_skipped) {
                return;
            }
            let id = self.lm.word_id(name);
            let (log10, after) = self.lm.score(it.after_last, id);
            scores.guess(0, f64::from(log10) * LN_10);
            match it.head.get_mut(it.length as usize) {
                Some(slot) => *slot = id,
                None => it.rest += log10,
            }
            (it.length, it.after_last) = (it.length + 1, after);
            let kinds = [!name.contains('\t'), name.ends_with('\t'), name.starts_with('\t')];
            kinds.iter().position(|&is| is).inspect(|kind| scores.add(1 + kind, 1.0));
        });
        it.cursors[1] = end as u32;
        it
    }

    fn read(&self, _: &[&str]) -> SentenceData {
        Recent::new()
    }

    fn start(&self) -> Position {
        Position { context: self.lm.start(), cursor: 0 }
    }

    #[inline(always)]
    fn extend(
        &self,
        from: &Position,
        step: &Step,
        _: &Phrase,
        it: &Sequence,
        scores: &mut Scores,
    ) -> Position {
        let (mut context, mut sum, recent) = (from.context, it.rest, step.reading());
        let mut score = |context: &mut LmState, id| {
            let log10;
            (log10, *context) = Recent::score(recent, &self.lm, *context, id);
            sum += log10;
        };
        let was_done = |at: usize| !step.span.range().contains(&at) && step.coverage.contains(at as u32);
        if let Some(kind) = jump(from.cursor as usize, (step.span.start + it.cursors[0]) as usize, was_done) {
            score(&mut context, self.jumps[kind]);
            scores.add(1, 1.0);
        }
        it.head.iter().take(it.length as usize).for_each(|&id| score(&mut context, id));
        if it.length as usize > HEAD {
            context = it.after_last;
        }
        if step.is_last() {
            score(&mut context, NGrams::END);
        }
        scores.add(0, f64::from(sum) * LN_10);
        Position { context, cursor: step.span.start + it.cursors[1] }
    }
}

inventory::submit!(Kind {
    name: super::KIND,
    label: "Operations",
    weights: |spec| Kind::with_table(spec, &[0.15, 0.15, -0.35, 0.05]),
    tuned: true,
    in_noisy_channel: false,
    build: OperationModel::build,
});
