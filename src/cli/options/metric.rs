use crate::metrics::{Options, Smoothing, Tokenizer};

use super::parsers::choice;

/// The options that set up metrics, with sacreBLEU's names.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Metric settings", about = None, long_about = None)]
#[group(id = "metric_settings")]
pub struct MetricSettingsArgs {
    /// How BLEU, WER and exact match split words: 13a, intl, zh, char or none [default: 13a for BLEU, else none]
    #[arg(long, value_name = "NAME")]
    tokenize: Option<Tokenizer>,
    /// Ignore case in BLEU, WER, CER and exact match
    #[arg(long)]
    lowercase: bool,
    /// What BLEU makes of an n-gram order without matches
    #[arg(long, value_parser = choice::<Smoothing>(), default_value_t, value_name = "NAME")]
    smooth_method: Smoothing,
    /// The constant of `floor` and `add-k` [default: 0.1 and 1]
    #[arg(long, value_name = "X")]
    smooth_value: Option<f64>,
    /// Leave out of BLEU the orders that the output is too short to have, as sentence scores always do
    #[arg(long)]
    effective_order: bool,
    /// chrF's longest character n-gram [default: 6]
    #[arg(long, value_name = "N")]
    chrf_char_order: Option<usize>,
    /// chrF's longest word n-gram [default: 0, or 2 for chrf++]
    #[arg(long, value_name = "N")]
    chrf_word_order: Option<usize>,
    /// How many times recall outweighs precision in chrF [default: 2]
    #[arg(long, value_name = "N")]
    chrf_beta: Option<u16>,
    /// Ignore case in chrF
    #[arg(long)]
    chrf_lowercase: bool,
    /// Count white space in chrF's character n-grams
    #[arg(long)]
    chrf_whitespace: bool,
    /// Average chrF's F-scores over all orders, as chrF++.py, NLTK and Moses do
    #[arg(long)]
    chrf_eps_smoothing: bool,
    /// Let case matter to TER
    #[arg(long)]
    ter_case_sensitive: bool,
    /// Split off punctuation before TER
    #[arg(long)]
    ter_normalized: bool,
    /// Remove punctuation before TER
    #[arg(long)]
    ter_no_punct: bool,
    /// Extend the last two options to Chinese and Japanese characters
    #[arg(long)]
    ter_asian_support: bool,
}

impl From<MetricSettingsArgs> for Options {
    fn from(args: MetricSettingsArgs) -> Self {
        Self {
            tokenize: args.tokenize,
            lowercase: args.lowercase,
            smooth_method: args.smooth_method,
            smooth_value: args.smooth_value,
            effective_order: args.effective_order,
            chrf_char_order: args.chrf_char_order,
            chrf_word_order: args.chrf_word_order,
            chrf_beta: args.chrf_beta,
            chrf_lowercase: args.chrf_lowercase,
            chrf_whitespace: args.chrf_whitespace,
            chrf_eps_smoothing: args.chrf_eps_smoothing,
            ter_case_sensitive: args.ter_case_sensitive,
            ter_normalized: args.ter_normalized,
            ter_no_punct: args.ter_no_punct,
            ter_asian_support: args.ter_asian_support,
        }
    }
}
