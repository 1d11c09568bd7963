//! The settings of the metrics.

use super::tokenizer::{Preprocessing, Tokenizer};

pub(super) const MAX_CHRF_ORDER: usize = 20;

/// The settings of all metrics. The names and the defaults are those of sacreBLEU.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How BLEU, WER and exact match split text into words. If unset, BLEU uses [`Tokenizer::V13a`], and the
    /// others split at white space only.
    pub tokenize: Option<Tokenizer>,
    /// Whether BLEU, WER, CER and exact match ignore case. chrF and TER have settings of their own.
    pub lowercase: bool,
    /// How BLEU treats an n-gram order that has no matches.
    pub smooth_method: Smoothing,
    /// The smoothing constant. If unset, it is 0.1 for [`Smoothing::Floor`] and 1 for [`Smoothing::AddK`].
    pub smooth_value: Option<f64>,
    /// Whether corpus BLEU leaves out the orders that the output is too short to have. Sentence scores always
    /// leave them out.
    pub effective_order: bool,
    /// The length of chrF's longest character n-grams. If unset, it is 6.
    pub chrf_char_order: Option<usize>,
    /// The length of chrF's longest word n-grams. If unset, it is 0 for `chrf` and 2 for `chrf++`.
    pub chrf_word_order: Option<usize>,
    /// How many times more recall counts than precision in chrF. If unset, it is 2.
    pub chrf_beta: Option<u16>,
    /// Whether chrF ignores case.
    pub chrf_lowercase: bool,
    /// Whether white space is part of chrF's character n-grams.
    pub chrf_whitespace: bool,
    /// Whether chrF is the mean of the F-scores of all orders, as in chrF++.py, NLTK and Moses. Otherwise it
    /// is the F-score of the mean precision and the mean recall.
    pub chrf_eps_smoothing: bool,
    /// Whether TER tells upper case from lower case.
    pub ter_case_sensitive: bool,
    /// Whether TER splits punctuation off words.
    pub ter_normalized: bool,
    /// Whether TER removes punctuation.
    pub ter_no_punct: bool,
    /// Whether `ter_normalized` and `ter_no_punct` also apply to Chinese and Japanese characters.
    pub ter_asian_support: bool,
}

/// BLEU's smoothing methods (Chen and Cherry 2014).
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Smoothing {
    /// The score is 0
    None,
    /// It gets a constant number of matches
    Floor,
    /// A constant is added to matches and totals above order 1
    AddK,
    /// The first such order gets half a match, the next a quarter
    #[default]
    Exp,
}

impl Options {
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.smooth_value.is_some_and(|value| !value.is_finite() || value < 0.0) {
            return Err("the smoothing value must be a number of 0 or more".into());
        }
        if self.chrf_char_order.max(self.chrf_word_order) > Some(MAX_CHRF_ORDER) {
            return Err(format!("chrF's orders go up to {MAX_CHRF_ORDER}"));
        }
        if self.chrf_char_order == Some(0) && self.chrf_word_order.unwrap_or(0) == 0 {
            return Err("with a character order of 0, chrF must be given a word order above 0".into());
        }
        Ok(())
    }

    /// How a metric should preprocess text, given the tokeniser that it uses unless another is set.
    pub(super) fn preprocessing(&self, default: Tokenizer) -> Preprocessing {
        Preprocessing { tokenizer: self.tokenize.unwrap_or(default), lowercase: self.lowercase }
    }
}
