use std::path::PathBuf;

use crate::model::{Assignment, Description, Weights};
use crate::{Result, features};

/// The options of every command that takes a model.
#[derive(clap::Args)]
pub struct ModelOptions {
    /// A moses.ini, a model directory or a finished run's directory
    #[arg(long, value_name = "M")]
    pub model: PathBuf,
    /// A weights file, to use in place of the model's weights
    #[arg(long, value_name = "W")]
    pub weights: Option<PathBuf>,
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
}

impl ModelOptions {
    /// The model and weights that were asked for. No table is loaded yet.
    pub fn read(&self) -> Result<(Description, Weights)> {
        let mut description = Description::read(&self.model)?;
        description.set_limits(self.distortion_limit, self.table_limit);
        let mut weights = features::weights(&description)?;
        if self.noisy_channel {
            weights = features::noisy_channel(&description, &weights)?;
        }
        if let Some(path) = &self.weights {
            weights.assign(&Assignment::read(path)?)?;
        }
        weights
            .assign(&self.weight.iter().map(|text| Assignment::parse(text)).collect::<Result<Vec<_>>>()?)?;
        Ok((description, weights))
    }
}
