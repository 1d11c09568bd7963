use clap::{Args, ValueEnum};

use super::Tokenizer;
use super::tokenizer::Preparation;

pub(super) const LONGEST_CHRF_ORDER: usize = 20;

/// The metrics' settings. Names and defaults are sacreBLEU's.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Metric settings", about = None, long_about = None)]
#[group(id = "metric_settings")]
pub struct Options {
    /// How BLEU, WER and exact match split words: 13a, intl, zh, char or none [default: 13a for BLEU, else none]
    #[arg(long, value_name = "NAME")]
    pub tokenize: Option<Tokenizer>,
    /// Ignore case, as TER does anyway
    #[arg(long, alias = "chrf-lowercase")]
    pub lowercase: bool,
    /// What BLEU makes of an n-gram order without matches
    #[arg(long, value_enum, default_value_t, value_name = "NAME")]
    pub smooth_method: Smoothing,
    /// The constant of `floor` and `add-k` [default: 0.1 and 1]
    #[arg(long, value_name = "X")]
    pub smooth_value: Option<f64>,
    /// Leave out of BLEU the orders that the output is too short to have, as sentence scores always do
    #[arg(long)]
    pub effective_order: bool,
    /// chrF's longest character n-gram [default: 6]
    #[arg(long, value_name = "N")]
    pub chrf_char_order: Option<usize>,
    /// chrF's longest word n-gram [default: 0, or 2 for chrf++]
    #[arg(long, value_name = "N")]
    pub chrf_word_order: Option<usize>,
    /// How many times recall outweighs precision in chrF [default: 2]
    #[arg(long, value_name = "N")]
    pub chrf_beta: Option<u16>,
    /// Count white space in chrF's character n-grams
    #[arg(long)]
    pub chrf_whitespace: bool,
    /// Average chrF's F-scores over all orders, as chrF++.py, NLTK and Moses do
    #[arg(long)]
    pub chrf_eps_smoothing: bool,
    /// Let case matter to TER
    #[arg(long, conflicts_with = "lowercase")]
    pub ter_case_sensitive: bool,
    /// Split off punctuation before TER
    #[arg(long)]
    pub ter_normalized: bool,
    /// Remove punctuation before TER
    #[arg(long)]
    pub ter_no_punct: bool,
    /// Extend the last two options to Chinese and Japanese characters
    #[arg(long)]
    pub ter_asian_support: bool,
}

/// BLEU's smoothing methods (Chen and Cherry 2014).
#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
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
    pub(super) fn check(&self) -> Result<(), String> {
        if self.smooth_value.is_some_and(|value| !value.is_finite() || value < 0.0) {
            return Err("the smoothing value must be a number of 0 or more".into());
        }
        if self.chrf_char_order == Some(0)
            || self.chrf_char_order.max(self.chrf_word_order) > Some(LONGEST_CHRF_ORDER)
        {
            return Err(format!(
                "chrF's orders go up to {LONGEST_CHRF_ORDER}, and for characters start at 1"
            ));
        }
        Ok(())
    }

    pub(super) fn preparation(&self, default: Tokenizer) -> Preparation {
        Preparation { tokenizer: self.tokenize.unwrap_or(default), lowercase: self.lowercase }
    }
}
