//! Scores a translation with a [`Network`]. The first value is how much context adds to the log probability
//! of each target word and the move to it. The second is the log probability of those moves out of context.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use super::matrices::sum_lanes;
use super::table::{HISTORY, Move, Network, SourceInputs};
use crate::error::Result;
use crate::features::{AnyFeature, Feature, FeatureKind, Phrase, Scores, SentenceData, Step, WordMap};
use crate::model::{FeatureSpec, Model};

/// The `type` of the feature in YAML.
pub const KIND: &str = "network";

struct NetworkFeature {
    network: Network,
    /// The network's row for each target word of the phrase table.
    rows: WordMap,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct NetworkState {
    /// The rows of the last target words, the latest first.
    history: [u32; HISTORY],
    /// The source position at which the last word left off.
    position: u32,
}

impl NetworkFeature {
    fn build(spec: &FeatureSpec, model: &Model) -> Result<AnyFeature> {
        Ok(AnyFeature::new(Self { network: model.open_table(spec)?, rows: WordMap::new(model) }))
    }
}

impl Feature for NetworkFeature {
    type State = NetworkState;
    type PhraseData = ();
    const SCORES_JUMPS: bool = false;

    fn prepare_sentence(&self, sentence: &[&str]) -> SentenceData {
        Box::new(self.network.source_inputs(sentence))
    }

    #[inline(always)]
    fn extend(
        &self,
        state: &NetworkState,
        step: &Step,
        phrase: &Phrase,
        (): &(),
        scores: &mut Scores,
    ) -> NetworkState {
        let mut state = *state;
        let Some(source) = step.sentence_data::<SourceInputs>() else { return state };
        let words = &self.network.words;
        let moves = &*self.network.moves;
        let width = self.network.width();
        let links = phrase.links();
        let row_range = |index: usize| index * width..(index + 1) * width;
        // Place 0 has a word's output vector, and the places after it have its inputs as history.
        let word_vector = |row: u32, place: usize| &words[row_range(row as usize * (1 + HISTORY) + place)];
        for (position, row) in self.rows.of(phrase, 0, |word| self.network.target.row_of(word)).enumerate() {
            let own_links = links.iter().filter(|&&[_, target]| usize::from(target) == position);
            let sources = own_links.map(|&[source, _]| step.span.start + u32::from(source));
            let movement = Move::follow(&mut state.position, sources);
            let [last, second_last, third_last] = state.history;
            let inputs = [
                &source.to[row_range(movement.to as usize)],
                &source.from[row_range(movement.from as usize)],
                &moves[row_range(movement.kind as usize)],
                word_vector(last, 1),
                word_vector(second_last, 2),
                word_vector(third_last, 3),
            ];
            scores.add(0, activation(&inputs, word_vector(row, 0)).into());
            scores.add(1, self.network.priors[movement.kind as usize].into());
            state.history = [row, last, second_last];
        }
        state
    }
}

/// The dot product of `output` with the hidden layer, which is the rectified sum of the inputs.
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
    sum_lanes(sums)
}

inventory::submit!(FeatureKind {
    name: KIND,
    label: "Network",
    weights: |spec| FeatureKind::with_table(spec, &[0.8, 0.5]),
    tuned: true,
    in_noisy_channel: false,
    build: NetworkFeature::build,
});
