//! A confusion network (Bangalore, Bordel and Riccardi 2001; Rosti et al. 2008): a row of columns, in
//! each of which the systems vote for a word or for none.

use std::sync::Arc;

use ordered_float::OrderedFloat;

use super::agreement::Agreement;
use super::alignment::{Likeness, Step, align, reorder};
use super::mbr::least_risky;
use crate::io::tokens;
use crate::metrics::{self, Metric, Options, Tokenizer};
use crate::text::{Vocabulary, WordId};

/// Keeps every column's votes from adding up to 0.
const LEAST_TRUST: f64 = 1e-9;

/// One translation by one system.
#[derive(Clone, Debug)]
pub struct SystemOutput {
    /// The system's index.
    pub system: usize,
    /// Its part of the system's vote: 1, or less if the system gives a list.
    pub share: f64,
    /// Its tokens, with spaces between them.
    pub text: String,
}

/// The systems to be combined.
#[derive(Clone)]
pub struct SystemWeights {
    trust: Vec<f64>,
    backbone: Option<usize>,
    closeness: Arc<dyn Metric>,
}

/// One arc of a column.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Its word, unless it is the empty arc.
    pub word: Option<WordId>,
    /// How much of each system's vote it has.
    pub votes: Vec<f64>,
}

/// One sentence's translations, aligned.
pub struct Network {
    /// The words of all translations.
    pub words: std::sync::Arc<Vocabulary>,
    /// The first choice of each column is the backbone's.
    pub columns: Vec<Vec<Choice>>,
    pub(super) agreement: Agreement,
}

impl SystemWeights {
    /// `trust` is each system's weight in the choice of backbone and in n-gram agreement.
    /// The backbone, which decides the word
    /// order, is that of the system with index `backbone`, or else the most central translation.
    pub fn new(trust: &[f64], backbone: Option<usize>) -> Self {
        let trust: Vec<f64> = trust.iter().map(|it| it.max(LEAST_TRUST)).collect();
        let options = Options { tokenize: Some(Tokenizer::None), ..Options::default() };
        let closeness = metrics::by_name("bleu", &options).expect("a known metric");
        Self { trust: trust.iter().map(|it| it / trust.iter().sum::<f64>()).collect(), backbone, closeness }
    }

    /// The same systems with other weights.
    pub fn with_trust(&self, trust: &[f64]) -> Self {
        Self::new(trust, self.backbone)
    }

    /// The systems' weights, which add up to 1.
    pub fn trust(&self) -> &[f64] {
        &self.trust
    }

    /// A choice's part of all votes in its column.
    pub fn share(&self, choice: &Choice) -> f64 {
        choice.votes.iter().zip(&self.trust).map(|(votes, trust)| votes * trust).sum()
    }

    /// Aligns one sentence's translations, of which each system's best comes before its others.
    pub fn network(&self, opinions: &[SystemOutput]) -> Network {
        let mut words = Vocabulary::default();
        let number = |opinion: &SystemOutput| tokens(&opinion.text).map(|word| words.intern(word)).collect();
        let sentences: Vec<Vec<WordId>> = opinions.iter().map(number).collect();
        let likeness = Likeness::new(&words);

        let order = self.order(opinions);
        let mut columns = Vec::new();
        let mut cast = vec![0.0; self.trust.len()];
        for &i in &order {
            let sentence = reorder(&sentences[i], &sentences[order[0]], &likeness);
            let steps = align(&sentence, &columns, &likeness);
            columns = merge(columns, &steps, &opinions[i], &cast);
            cast[opinions[i].system] += opinions[i].share;
        }
        Network {
            agreement: Agreement::new(opinions, &sentences, self.trust.len()),
            words: words.into(),
            columns,
        }
    }

    /// The backbone first, and then the others from the closest to it, which align most surely.
    fn order(&self, opinions: &[SystemOutput]) -> Vec<usize> {
        let texts: Vec<&str> = opinions.iter().map(|opinion| opinion.text.as_str()).collect();
        let mut pairs = self.closeness.prepare_pairs(&texts);
        let backbone = opinions.iter().position(|it| Some(it.system) == self.backbone).unwrap_or_else(|| {
            let weights: Vec<f64> = opinions.iter().map(|it| it.share * self.trust[it.system]).collect();
            least_risky(&mut pairs, 1.0, &weights)
        });
        let mut order = Vec::from_iter(0..opinions.len());
        order.sort_by_cached_key(|&i| (i != backbone, OrderedFloat(-pairs(i, backbone))));
        order
    }
}

/// Adds an aligned translation. In a new column, all votes `cast` so far are for no word.
fn merge(
    columns: Vec<Vec<Choice>>,
    steps: &[Step],
    opinion: &SystemOutput,
    cast: &[f64],
) -> Vec<Vec<Choice>> {
    let mut old = columns.into_iter();
    let take = |step: &Step| {
        let mut column = match step.is_new {
            false => old.next().unwrap_or_default(),
            true if cast.iter().all(|&votes| votes == 0.0) => Vec::new(),
            true => vec![Choice { word: None, votes: cast.to_vec() }],
        };
        let chosen = column.iter().position(|choice| choice.word == step.word).unwrap_or_else(|| {
            column.push(Choice { word: step.word, votes: vec![0.0; cast.len()] });
            column.len() - 1
        });
        column[chosen].votes[opinion.system] += opinion.share;
        column
    };
    steps.iter().map(take).collect()
}
