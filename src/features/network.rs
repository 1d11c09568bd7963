//! A [`Network`]'s scores: how much context adds to the log probability of each target word and the move
//! to it, and the log probability of those moves out of context.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use super::{AnyFeature, Feature, Kind, Phrase, Reading, Scores, Step};
use crate::error::Result;
use crate::model::network::{HISTORY, Move, total};
use crate::model::{FeatureSpec, Model, Network};
use crate::storage;

struct Judge {
    network: Network,
    /// The network's row for each target word of the phrase table.
    rows: Vec<u32>,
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
        let network: Network = storage::open(spec.file()?)?;
        let rows = model.table.target_words().words().map(|word| network.target.of(word)).collect();
        Ok(AnyFeature::new(Self { network, rows }))
    }
}

impl Feature for Judge {
    type State = Context;
    type Note = ();

    fn read(&self, sentence: &[&str]) -> Reading {
        Box::new(self.network.read(sentence))
    }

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
        let (mut context, links, target) =
            (*before, phrase.links(), phrase.entry.map(|entry| entry.target()));
        for t in 0..phrase.target_len() {
            let row = target
                .map_or_else(|| self.network.target.of(phrase.source[t]), |ids| self.rows[ids[t] as usize]);
            let mut linked = links
                .iter()
                .filter(|it| usize::from(it[1]) == t)
                .map(|it| step.span.start + 1 + u32::from(it[0]));
            let it = Move::new(context.position, linked.next());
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
            context = Context { history: [row, a, b], position: linked.next_back().unwrap_or(it.to) };
        }
        context
    }
}

/// The product of `output` with the rectified sum of the inputs.
#[multiversion(targets("x86_64+avx2"))]
fn activation(inputs: &[&[f32]; 3 + HISTORY], output: &[f32]) -> f32 {
    let output = output.as_chunks::<16>().0;
    let [a, b, c, d, e, f] = inputs.map(|input| &input.as_chunks::<16>().0[..output.len()]);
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
    name: FeatureSpec::NETWORK,
    label: "Network",
    weights: |spec| Kind::with_table(spec, &[0.8, 0.5]),
    tuned: true,
    in_noisy_channel: false,
    build: Judge::build,
});
