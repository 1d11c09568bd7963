//! A confusion network (Bangalore, Bordel and Riccardi 2001; Rosti et al. 2008) is a row of columns. In each
//! column, every system votes for a word or for none. One translation, the backbone, decides the word order,
//! and the others are aligned with it.

use std::sync::Arc;

use ordered_float::OrderedFloat;

use super::agreement::Agreement;
use super::alignment::{Step, align, reorder};
use super::column::ColumnArc;
use super::mbr::minimum_risk_candidate;
use super::similarity::WordSimilarity;
use super::system_output::SystemOutput;
use crate::io::tokens;
use crate::metrics::{self, Metric, Options, Tokenizer};
use crate::text::{Vocabulary, WordId};

/// Every system is trusted at least this much, so that the votes in a column never add up to 0.
const MIN_TRUST: f64 = 1e-9;

/// How far each of the combined systems is trusted, and which of them gives the backbone.
#[derive(Clone)]
pub struct SystemWeights {
    trust: Vec<f64>,
    backbone: Option<usize>,
    /// Measures how close two translations are.
    bleu: Arc<dyn Metric>,
}

/// The confusion network of one sentence's translations.
pub struct Network {
    /// The words of all translations.
    pub words: Arc<Vocabulary>,
    /// The arcs of each column. The first arc of a column is that of the backbone.
    pub columns: Vec<Vec<ColumnArc>>,
    pub(super) agreement: Agreement,
}

impl SystemWeights {
    /// `trust` is each system's weight in the choice of the backbone and in n-gram agreement. If `backbone`
    /// is the index of a system, that system decides the word order. Otherwise the translation that is
    /// closest to all the others does.
    pub fn new(trust: &[f64], backbone: Option<usize>) -> Self {
        let trust: Vec<f64> = trust.iter().map(|weight| weight.max(MIN_TRUST)).collect();
        let options = Options { tokenize: Some(Tokenizer::None), ..Options::default() };
        let bleu = metrics::by_name("bleu", &options).expect("a known metric");
        let total: f64 = trust.iter().sum();
        Self { trust: trust.iter().map(|weight| weight / total).collect(), backbone, bleu }
    }

    /// Returns the same systems with other weights.
    pub fn with_trust(&self, trust: &[f64]) -> Self {
        Self::new(trust, self.backbone)
    }

    /// Returns the systems' weights, which add up to 1.
    pub fn trust(&self) -> &[f64] {
        &self.trust
    }

    /// Returns an arc's share of all the votes in its column, with each system weighted by its trust.
    pub fn share(&self, arc: &ColumnArc) -> f64 {
        arc.votes.iter().zip(&self.trust).map(|(votes, trust)| votes * trust).sum()
    }

    /// Builds the network of one sentence. Each system's best translation must come before its other ones.
    pub fn network(&self, outputs: &[SystemOutput]) -> Network {
        let mut words = Vocabulary::default();
        let word_ids = |output: &SystemOutput| tokens(&output.text).map(|word| words.intern(word)).collect();
        let sentences: Vec<Vec<WordId>> = outputs.iter().map(word_ids).collect();
        let similarity = WordSimilarity::new(&words);

        let order = self.alignment_order(outputs);
        let mut columns = Vec::new();
        let mut earlier_votes = vec![0.0; self.trust.len()];
        for &i in &order {
            let sentence = reorder(&sentences[i], &sentences[order[0]], &similarity);
            let steps = align(&sentence, &columns, &similarity);
            columns = add_translation(columns, &steps, &outputs[i], &earlier_votes);
            earlier_votes[outputs[i].system] += outputs[i].share;
        }
        Network {
            agreement: Agreement::new(outputs, &sentences, self.trust.len()),
            words: words.into(),
            columns,
        }
    }

    /// Returns the order in which to align the outputs. The backbone comes first. Those closest to it come
    /// next, because their alignments are the most reliable.
    fn alignment_order(&self, outputs: &[SystemOutput]) -> Vec<usize> {
        let texts: Vec<&str> = outputs.iter().map(|output| output.text.as_str()).collect();
        let mut pairs = self.bleu.prepare_pairs(&texts);
        let backbone =
            outputs.iter().position(|output| Some(output.system) == self.backbone).unwrap_or_else(|| {
                let weights: Vec<f64> =
                    outputs.iter().map(|output| output.share * self.trust[output.system]).collect();
                minimum_risk_candidate(&mut pairs, 1.0, &weights)
            });
        let mut order = Vec::from_iter(0..outputs.len());
        order.sort_by_cached_key(|&i| (i != backbone, OrderedFloat(-pairs(i, backbone))));
        order
    }
}

/// Adds an aligned translation to the columns. The translations that were added before it have no word in a
/// new column, so their `earlier_votes` go to its empty arc.
fn add_translation(
    columns: Vec<Vec<ColumnArc>>,
    steps: &[Step],
    output: &SystemOutput,
    earlier_votes: &[f64],
) -> Vec<Vec<ColumnArc>> {
    let mut old = columns.into_iter();
    let next_column = |step: &Step| {
        let mut column = if !step.is_new_column {
            old.next().unwrap_or_default()
        } else if earlier_votes.iter().all(|&votes| votes == 0.0) {
            Vec::new()
        } else {
            vec![ColumnArc { word: None, votes: earlier_votes.to_vec() }]
        };
        let chosen = column.iter().position(|arc| arc.word == step.word).unwrap_or_else(|| {
            column.push(ColumnArc { word: step.word, votes: vec![0.0; earlier_votes.len()] });
            column.len() - 1
        });
        column[chosen].votes[output.system] += output.share;
        column
    };
    steps.iter().map(next_column).collect()
}
