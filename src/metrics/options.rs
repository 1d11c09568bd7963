use super::Tokenizer;
use super::tokenizer::Preparation;

pub(super) const LONGEST_CHRF_ORDER: usize = 20;

/// The metrics' settings. Names and defaults are sacreBLEU's.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How BLEU, WER and exact match split words: 13a, intl, zh, char or none [default: 13a for BLEU, else none]
    pub tokenize: Option<Tokenizer>,
    /// Ignore case, as TER does anyway
    pub lowercase: bool,
    /// What BLEU makes of an n-gram order without matches
    pub smooth_method: Smoothing,
    /// The constant of `floor` and `add-k` [default: 0.1 and 1]
    pub smooth_value: Option<f64>,
    /// Leave out of BLEU the orders that the output is too short to have, as sentence scores always do
    pub effective_order: bool,
    /// chrF's longest character n-gram [default: 6]
    pub chrf_char_order: Option<usize>,
    /// chrF's longest word n-gram [default: 0, or 2 for chrf++]
    pub chrf_word_order: Option<usize>,
    /// How many times recall outweighs precision in chrF [default: 2]
    pub chrf_beta: Option<u16>,
    /// Count white space in chrF's character n-grams
    pub chrf_whitespace: bool,
    /// Average chrF's F-scores over all orders, as chrF++.py, NLTK and Moses do
    pub chrf_eps_smoothing: bool,
    /// Let case matter to TER
    pub ter_case_sensitive: bool,
    /// Split off punctuation before TER
    pub ter_normalized: bool,
    /// Remove punctuation before TER
    pub ter_no_punct: bool,
    /// Extend the last two options to Chinese and Japanese characters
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
