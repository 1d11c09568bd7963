use super::parsers::choice;
use crate::consensus::{MbrSpace, check_scale};
use crate::io::parse_number;
use crate::translator::MbrOptions;

/// The options of every command that can choose by minimum Bayes risk.
#[derive(clap::Args)]
#[command(next_help_heading = "Minimum Bayes risk")]
pub struct MbrArgs {
    /// Print the translation with the best expected score, not the one with the best model score
    #[arg(long, value_parser = choice::<MbrSpace>(), value_name = "SPACE", num_args = 0..=1, default_missing_value = "k-best")]
    mbr: Option<MbrSpace>,
    /// The metric whose expected score counts
    #[arg(long, value_name = "NAME", default_value_t = MbrOptions::default().metric, requires = "mbr")]
    mbr_metric: String,
    /// The number of candidates
    #[arg(long, value_name = "N", default_value_t = MbrOptions::default().size, requires = "mbr")]
    mbr_size: usize,
    /// What scores are multiplied by to give probabilities; `run` tunes it on dev [default: about 16 over the sum of the weights' magnitudes]
    #[arg(long, value_name = "X")]
    #[arg(value_parser = |text: &str| parse_number(text).and_then(check_scale))]
    pub mbr_scale: Option<f64>,
}

impl MbrArgs {
    pub fn options(self) -> Option<MbrOptions> {
        Some(MbrOptions {
            own_metric: None,
            space: self.mbr?,
            metric: self.mbr_metric,
            size: self.mbr_size,
            scale: self.mbr_scale,
        })
    }
}
