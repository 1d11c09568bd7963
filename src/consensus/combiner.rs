//! Finds the best ways through a confusion network under a linear model, whose weights can be tuned.

use std::cmp::Reverse;
use std::f64::consts::LN_10;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use ordered_float::OrderedFloat;
use priority_queue::PriorityQueue;

use super::agreement::{EDGE, ORDER};
use super::{Choice, Network, SystemWeights};
use crate::lattice::{Arc, Candidate, Lattice, NodeId, Path};
use crate::model::{LanguageModel, LmState, NGrams, Weights};
use crate::text::{JOINER, Span, WordId};

/// The states kept per column. Without a language model there are seldom so many.
const BEAM: usize = 50;
/// What an n-gram counts for beside a word's vote, before tuning.
const AGREEMENT_WEIGHT: f64 = 0.1;

/// Decodes networks.
#[derive(Clone, Copy)]
pub struct Combiner<'a> {
    /// The systems that the networks came from.
    pub panel: &'a SystemWeights,
    /// A model of the target language, over the networks' tokens.
    pub language_model: Option<&'a LanguageModel>,
}

/// Where each feature's values start, in the order of [`Combiner::weights`].
struct Columns {
    bigrams: usize,
    agreement: usize,
    backbone: usize,
    length: usize,
    language_model: usize,
}

/// All that later scores depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    ngram: u32,
    lm: LmState,
}

/// The features of one network. Each reports its values as a column and an amount.
struct Features<'a> {
    combiner: Combiner<'a>,
    network: &'a Network,
    at: Columns,
    lm_ids: Vec<WordId>,
}

impl<'a> Combiner<'a> {
    /// The name under which the panel's trust is kept among the weights. It is no feature.
    pub const TRUST: &'static str = "Trust";

    /// The weights of a plain vote, in which n-grams settle close cases.
    pub fn weights(self) -> Weights {
        let (trust, mut weights) = (self.panel.trust(), Weights::default());
        weights.push("Vote", trust, false);
        weights.push("Bigrams", &vec![0.0; trust.len()], false);
        weights.push("Agreement", &[AGREEMENT_WEIGHT; ORDER], false);
        weights.push("Backbone", &[0.001], false);
        // So that an n-gram which half of the systems have counts for nothing.
        weights.push("Length", &[-AGREEMENT_WEIGHT * ORDER as f64 / 2.0], false);
        if self.language_model.is_some() {
            weights.push("LM", &[0.01], false);
        }
        weights.push(Self::TRUST, trust, true);
        weights
    }

    /// The `k` best distinct translations.
    pub fn k_best(self, network: &'a Network, weights: &Weights, k: usize) -> Vec<Candidate> {
        let features = Features::new(self, network);
        let (lattice, choices) = features.search(&weights.values);
        let read = |path: Path| {
            let (mut values, mut state) = (vec![0.0; weights.values.len()], features.start());
            let mut add = |column: usize, amount: f64| values[column] += amount;
            for (position, &arc) in path.arcs.iter().enumerate() {
                let (choice, mut ngram) = (choices[arc as usize], 0);
                features.of_choice(position, choice, &mut add);
                state = features.advance(state, features.word(position, choice), &mut ngram, &mut add);
                while ngram != 0 {
                    ngram = features.of_ngram(ngram, &mut add);
                }
            }
            Candidate { text: lattice.text(&path.arcs), values, score: path.score, ..Default::default() }
        };
        lattice.distinct_paths().take(k).map(read).collect()
    }
}

impl<'a> Features<'a> {
    fn new(combiner: Combiner<'a>, network: &'a Network) -> Self {
        let systems = combiner.panel.trust().len();
        let (bigrams, agreement, backbone) = (systems, 2 * systems, 2 * systems + ORDER);
        let at = Columns { bigrams, agreement, backbone, length: backbone + 1, language_model: backbone + 2 };
        let lm_ids =
            combiner.language_model.iter().flat_map(|lm| network.words.words().map(|word| lm_id(lm, word)));
        Self { combiner, network, at, lm_ids: lm_ids.collect() }
    }

    fn start(&self) -> State {
        let lm = self.combiner.language_model.map(LanguageModel::start).unwrap_or_default();
        State { ngram: self.network.agreement.start(), lm }
    }

    /// After the last column comes the end of the sentence.
    fn word(&self, position: usize, choice: usize) -> Option<WordId> {
        self.network.columns.get(position).map_or(Some(EDGE), |column| column[choice].word)
    }

    fn of_choice(&self, position: usize, choice: usize, mut add: impl FnMut(usize, f64)) {
        if let Some(Choice { word, votes }) = self.network.columns.get(position).map(|column| &column[choice])
        {
            votes.iter().enumerate().for_each(|(system, &vote)| add(system, vote));
            add(self.at.backbone, f64::from(choice == 0));
            add(self.at.length, f64::from(word.is_some()));
        }
    }

    /// Reports one n-gram, and returns its suffix, which occurs wherever it does.
    fn of_ngram(&self, id: u32, mut add: impl FnMut(usize, f64)) -> u32 {
        let ngram = &self.network.agreement.ngrams[id as usize];
        for (system, (&support, trust)) in ngram.support.iter().zip(self.combiner.panel.trust()).enumerate() {
            add(self.at.agreement + ngram.length - 1, trust * f64::from(support));
            if ngram.length == 2 {
                add(self.at.bigrams + system, support.into());
            }
        }
        ngram.suffix
    }

    /// The state after `word`. Sets `ngram` to the longest that the word ends.
    fn advance(
        &self,
        mut state: State,
        word: Option<WordId>,
        ngram: &mut u32,
        mut add: impl FnMut(usize, f64),
    ) -> State {
        let Some(word) = word else { return state };
        (*ngram, state.ngram) = self.network.agreement.step(state.ngram, word);
        if let Some(lm) = self.combiner.language_model {
            let log10;
            (log10, state.lm) = lm.score(state.lm, *self.lm_ids.get(word as usize).unwrap_or(&NGrams::END));
            add(self.at.language_model, f64::from(log10) * LN_10);
        }
        state
    }

    /// A beam search, column by column. Returns its lattice and each arc's choice.
    fn search(&self, weights: &[f64]) -> (Lattice, Vec<usize>) {
        let mut ngram_scores = vec![0.0];
        for id in 1..self.network.agreement.ngrams.len() {
            let mut score = 0.0;
            let suffix = self.of_ngram(id as u32, |column, amount| score += weights[column] * amount);
            ngram_scores.push(score + ngram_scores[suffix as usize]);
        }
        let (mut lattice, mut choices) = (Lattice::new(&self.network.words), Vec::new());
        let mut beam: Vec<(State, NodeId, f64)> = vec![(self.start(), 0, 0.0)];
        for position in 0..=self.network.columns.len() {
            let column = self.network.columns.get(position);
            let mut arrivals: IndexMap<State, Vec<(Arc, usize)>, DefaultHashBuilder> = IndexMap::default();
            // Each state by the best way to it. Ties go to the first.
            let mut ranking = PriorityQueue::<_, _, DefaultHashBuilder>::default();
            for choice in 0..column.map_or(1, Vec::len) {
                let mut own = 0.0;
                self.of_choice(position, choice, |column, amount| own += weights[column] * amount);
                for &(state, from, so_far) in &beam {
                    let (mut score, mut ngram) = (own, 0);
                    let add = |column: usize, amount: f64| score += weights[column] * amount;
                    let next = self.advance(state, self.word(position, choice), &mut ngram, add);
                    score += ngram_scores[ngram as usize];
                    let key = if column.is_some() { next } else { beam[0].0 };
                    let entry = arrivals.entry(key);
                    ranking.push_increase(key, (OrderedFloat(so_far + score), Reverse(entry.index())));
                    let span = Span { start: position as u32, end: position as u32 + 1 };
                    entry.or_default().push((Arc { from, span, score }, choice));
                }
            }
            beam.clear();
            for (state, (OrderedFloat(best), _)) in ranking.into_sorted_iter().take(BEAM) {
                for &(arc, choice) in &arrivals[&state] {
                    lattice.push_arc(arc, column.and_then(|column| column[choice].word).as_slice());
                    choices.push(choice);
                }
                beam.push((state, lattice.close_node(), best));
            }
        }
        (lattice, choices)
    }
}

/// The model may have been made with another tokeniser, or from lowercased text.
fn lm_id(lm: &LanguageModel, word: &str) -> WordId {
    let bare = word.trim_matches(JOINER);
    let ids = [word, bare, &bare.to_lowercase()].map(|form| lm.word_id(form));
    ids.into_iter().find(|&id| id != NGrams::UNKNOWN).unwrap_or(NGrams::UNKNOWN)
}
