use crate::consensus::{Mbr, Space, check_scale, usual_scale};
use crate::io::parse_number;
use crate::model::Weights;
use crate::{Place, Result};

/// The options of every command that can choose by minimum Bayes risk.
#[derive(clap::Args)]
#[command(next_help_heading = "Minimum Bayes risk")]
pub struct MbrOptions {
    /// Print the translation with the best expected score, not the one with the best model score
    #[arg(long, value_parser = super::choice::<Space>(), value_name = "SPACE", num_args = 0..=1, default_missing_value = "k-best")]
    pub mbr: Option<Space>,
    /// The metric whose expected score counts
    #[arg(long, value_name = "NAME", default_value = "bleu", requires = "mbr")]
    mbr_metric: String,
    /// The number of candidates
    #[arg(long, value_name = "N", default_value_t = Mbr::DEFAULT_SIZE, requires = "mbr")]
    mbr_size: usize,
    /// What scores are multiplied by to give probabilities; `run` tunes it on dev [default: about 16 over the sum of the weights' magnitudes]
    #[arg(long, value_name = "X")]
    #[arg(value_parser = |text: &str| parse_number(text).and_then(check_scale))]
    mbr_scale: Option<f64>,
}

impl MbrOptions {
    pub fn scale(&self, weights: &Weights) -> f64 {
        self.mbr_scale.unwrap_or_else(|| usual_scale(weights))
    }

    pub fn read(&self) -> Result<Option<Mbr>> {
        let mbr = self.mbr.map(|space| Mbr::new(space, &self.mbr_metric, self.mbr_size));
        mbr.transpose().map_err(|cause| Place::named("--mbr").error(cause))
    }
}
