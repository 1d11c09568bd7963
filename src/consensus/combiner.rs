//! Finds the best paths through a confusion network under a linear model, whose weights can be tuned.

use std::cmp::Reverse;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use ordered_float::OrderedFloat;
use priority_queue::PriorityQueue;

use super::agreement::{EMPTY, ORDER};
use super::features::{NetworkFeatures, State};
use super::network::{Network, SystemWeights};
use crate::lattice::{Arc, Candidate, Lattice, NodeId, Path};
use crate::model::{LanguageModel, Weights};
use crate::text::Span;

/// The number of states kept for each column. Without a language model there are seldom so many.
const BEAM_SIZE: usize = 50;
/// The weight of n-gram agreement before tuning, where the votes for a word have a total weight of 1.
const AGREEMENT_WEIGHT: f64 = 0.1;

/// Decodes confusion networks.
#[derive(Clone, Copy)]
pub struct Combiner<'a> {
    /// How far each of the combined systems is trusted.
    pub system_weights: &'a SystemWeights,
    /// A model of the target language, over the networks' tokens.
    pub language_model: Option<&'a LanguageModel>,
}

/// The best partial path that ends in some state.
struct Hypothesis {
    state: State,
    node: NodeId,
    score: f64,
}

/// An arc of the lattice, and the index within its column of the network's arc that it stands for.
struct Arrival {
    arc: Arc,
    choice: usize,
}

/// The paths that the beam search kept.
struct SearchGraph {
    lattice: Lattice,
    /// For each arc of the lattice, the index within its column of the network's arc that it stands for.
    choices: Vec<usize>,
}

impl<'a> Combiner<'a> {
    /// The name under which the trust in each system is stored among the weights. It is not a feature.
    pub const TRUST: &'static str = "Trust";

    /// Returns the weights of a plain vote, in which n-gram agreement settles close cases.
    pub fn weights(self) -> Weights {
        let trust = self.system_weights.trust();
        let mut weights = Weights::default();
        weights.push("Vote", trust, false);
        weights.push("Bigrams", &vec![0.0; trust.len()], false);
        weights.push("Agreement", &[AGREEMENT_WEIGHT; ORDER], false);
        weights.push("Backbone", &[0.001], false);
        // With this length penalty, n-grams that half of the systems have add nothing to the score.
        weights.push("Length", &[-AGREEMENT_WEIGHT * ORDER as f64 / 2.0], false);
        if self.language_model.is_some() {
            weights.push("LM", &[0.01], false);
        }
        weights.push(Self::TRUST, trust, true);
        weights
    }

    /// Returns the `k` best distinct translations in a network.
    pub fn k_best(self, network: &'a Network, weights: &Weights, k: usize) -> Vec<Candidate> {
        let features = NetworkFeatures::new(network, self.system_weights.trust(), self.language_model);
        let SearchGraph { lattice, choices } = beam_search(network, &features, &weights.values);
        // The search keeps only weighted sums, so each path is scored again to get its feature values.
        let to_candidate = |path: Path| {
            let mut values = vec![0.0; weights.values.len()];
            let mut add = |index: usize, amount: f64| values[index] += amount;
            let mut state = features.start();
            for (position, &arc) in path.arcs.iter().enumerate() {
                let choice = choices[arc as usize];
                features.score_arc(position, choice, &mut add);
                let extension = features.extend(state, features.word(position, choice), &mut add);
                state = extension.state;
                let mut ngram = extension.ngram;
                while ngram != EMPTY {
                    ngram = features.score_ngram(ngram, &mut add);
                }
            }
            Candidate { text: lattice.text(&path.arcs), values, score: path.score, ..Default::default() }
        };
        lattice.distinct_paths().take(k).map(to_candidate).collect()
    }
}

/// Returns, for each n-gram id, the weighted score of the n-gram together with all its suffixes.
fn ngram_scores(network: &Network, features: &NetworkFeatures, weights: &[f64]) -> Vec<f64> {
    let mut scores = vec![0.0];
    for id in 1..network.agreement.ngrams.len() {
        let mut score = 0.0;
        let suffix = features.score_ngram(id as u32, |index, amount| score += weights[index] * amount);
        scores.push(score + scores[suffix as usize]);
    }
    scores
}

/// Searches the network one column at a time, with a last step for the end of the sentence.
fn beam_search(network: &Network, features: &NetworkFeatures, weights: &[f64]) -> SearchGraph {
    let ngram_scores = ngram_scores(network, features, weights);
    let mut lattice = Lattice::new(&network.words);
    let mut choices = Vec::new();
    let mut beam = vec![Hypothesis { state: features.start(), node: 0, score: 0.0 }];
    for position in 0..=network.columns.len() {
        let column = network.columns.get(position);
        let span = Span { start: position as u32, end: position as u32 + 1 };
        let mut arrivals: IndexMap<State, Vec<Arrival>, DefaultHashBuilder> = IndexMap::default();
        // Ranks the states by the score of the best path to each. A tie goes to the state that was reached first.
        let mut ranking = PriorityQueue::<_, _, DefaultHashBuilder>::default();
        for choice in 0..column.map_or(1, Vec::len) {
            let mut arc_score = 0.0;
            features.score_arc(position, choice, |index, amount| arc_score += weights[index] * amount);
            for hypothesis in &beam {
                let mut score = arc_score;
                let add = |index: usize, amount: f64| score += weights[index] * amount;
                let extension = features.extend(hypothesis.state, features.word(position, choice), add);
                score += ngram_scores[extension.ngram as usize];
                // At the end of the sentence all paths get the same state, so that they meet in one goal node.
                let state = if column.is_some() { extension.state } else { beam[0].state };
                let entry = arrivals.entry(state);
                ranking
                    .push_increase(state, (OrderedFloat(hypothesis.score + score), Reverse(entry.index())));
                entry.or_default().push(Arrival { arc: Arc { from: hypothesis.node, span, score }, choice });
            }
        }
        beam.clear();
        for (state, (OrderedFloat(score), _)) in ranking.into_sorted_iter().take(BEAM_SIZE) {
            for &Arrival { arc, choice } in &arrivals[&state] {
                lattice.push_arc(arc, column.and_then(|column| column[choice].word).as_slice());
                choices.push(choice);
            }
            beam.push(Hypothesis { state, node: lattice.close_node(), score });
        }
    }
    SearchGraph { lattice, choices }
}
