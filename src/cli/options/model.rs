use std::path::PathBuf;

use crate::Result;
use crate::model::NamedWeights;
use crate::translator::TranslatorOptions;

/// The options of every command that takes a model.
#[derive(clap::Args)]
pub struct ModelArgs {
    /// A moses.ini, a model directory or a finished run's directory
    #[arg(long, value_name = "M")]
    pub model: PathBuf,
    /// A weights file, to use in place of the model's weights
    #[arg(long, value_name = "W")]
    weights: Option<PathBuf>,
    /// Start from the plain noisy channel: the LM and p(f|e) at 1, the other weights at 0
    #[arg(long, conflicts_with = "weights")]
    noisy_channel: bool,
    /// Set one feature's weights, as in LM0=0.7 or 'TranslationModel0[2]=0.1'
    #[arg(long, value_name = "NAME=VALUE")]
    weight: Vec<String>,
    /// The longest jump between phrases: 0 is monotone, -1 sets no limit [default: the model's]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    distortion_limit: Option<i64>,
    /// Translations per source phrase; 0 is all [default: the model's]
    #[arg(long, value_name = "N")]
    table_limit: Option<usize>,
    /// Keep the matches of this regular expression unchanged, as placeholders and addresses are
    #[arg(long, value_name = "REGEX")]
    protect: Vec<String>,
}

impl ModelArgs {
    pub fn options(&self) -> Result<TranslatorOptions> {
        Ok(TranslatorOptions {
            noisy_channel: self.noisy_channel,
            weights_file: self.weights.clone(),
            weights: self.weight.iter().map(|text| NamedWeights::parse(text)).collect::<Result<_>>()?,
            distortion_limit: self.distortion_limit,
            table_limit: self.table_limit,
            protect: self.protect.clone(),
            ..TranslatorOptions::default()
        })
    }
}
