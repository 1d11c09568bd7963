//! A [`Network`]'s scores: how much context adds to the log probability of each target word and the move
//! to it, and the log probability of those moves out of context.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use crate::error::Result;
use crate::features::WordMap;
use crate::features::{AnyFeature, Feature, Kind, Phrase, Scores, SentenceData, Step};
use crate::model::{FeatureSpec, Model};
use crate::parts::network::table::Network;
use crate::parts::network::table::{HISTORY, Move, total};
use crate::storage;

struct Judge {
    network: Network,
    rows: WordMap,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Context {
    /// The rows of the last words, the latest first.
    history: [u32; HISTORY],
    position: u32,
}

impl Judge {
    fn build(spec: &FeatureSpec, model: &Model) -> Result<AnyFeature> {
        Ok(AnyFeature::new(Self { network: storage::open(spec.file()?)?, rows: WordMap::new(model) }))
    }
}

impl Feature for Judge {
    type State = Context;
    type PhraseData = ();
    const SCORES_JUMPS: bool = false;

    fn read(&self, sentence: &[&str]) -> SentenceData {
        Box::new(self.network.read(sentence))
    }

    #[inline(always)]
    fn extend(
        &self,
        before: &Context,
        step: &Step,
        phrase: &Phrase,
        (): &(),
        scores: &mut Scores,
    ) -> Context {
        let Some([new, last]) = step.reading::<[Vec<f32>; 2]>() else { return *before };
        let (words, moves, width) = (&*self.network.words, &*self.network.moves, self.network.width());
        let at = |index: usize| index * width..(index + 1) * width;
        let (mut context, links) = (*before, phrase.links());
        for (t, row) in self.rows.of(phrase, 0, |word| self.network.target.of(word)).enumerate() {
            let linked = links.iter().filter(|it| usize::from(it[1]) == t);
            let it = Move::follow(&mut context.position, linked.map(|it| step.span.start + u32::from(it[0])));
            let of_word = |row: u32, place: usize| &words[at(row as usize * (1 + HISTORY) + place)];
            let [a, b, c] = context.history;
            let inputs = [
                &new[at(it.to as usize)],
                &last[at(it.from as usize)],
                &moves[at(it.kind as usize)],
                of_word(a, 1),
                of_word(b, 2),
                of_word(c, 3),
            ];
            scores.add(0, activation(&inputs, of_word(row, 0)).into());
            scores.add(1, self.network.priors[it.kind as usize].into());
            context.history = [row, a, b];
        }
        context
    }
}

/// The product of `output` with the rectified sum of the inputs.
#[multiversion(targets("x86_64+avx2"))]
fn activation(inputs: &[&[f32]; 3 + HISTORY], output: &[f32]) -> f32 {
    let output = output.as_chunks::<16>().0;
    let input = |i: usize| &inputs[i].as_chunks::<16>().0[..output.len()];
    let [a, b, c, d, e, f] = [input(0), input(1), input(2), input(3), input(4), input(5)];
    let mut sums = [0.0; 16];
    for i in 0..output.len() {
        for lane in 0..16 {
            let sum = (a[i][lane] + b[i][lane]) + (c[i][lane] + d[i][lane]) + (e[i][lane] + f[i][lane]);
            sums[lane] += if sum > 0.0 { sum } else { 0.0 } * output[i][lane];
        }
    }
    total(sums)
}

inventory::submit!(Kind {
    name: super::KIND,
    label: "Network",
    weights: |spec| Kind::with_table(spec, &[0.8, 0.5]),
    tuned: true,
    in_noisy_channel: false,
    build: Judge::build,
});
