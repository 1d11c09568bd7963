use std::path::PathBuf;

use super::options::{AdditionsArgs, MbrArgs, MetricArgs};
use super::terminal::{Display, print, say};
use crate::Result;
use crate::records::Monitor;
use crate::workflows::{RerankOptions, RerankScores, rerank};

/// Print the entry of each k-best list that some weights prefer
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune rerank --k-best test.kbest --weights weights.yaml --ref test.en"
)]
pub struct Rerank {
    /// The k-best file
    #[arg(long, value_name = "F")]
    k_best: PathBuf,
    /// The weights file [default: use the totals in the lists]
    #[arg(long, value_name = "W")]
    weights: Option<PathBuf>,
    /// Reference files, with which to score the first entries, the chosen ones and the oracle
    #[arg(long = "ref", value_name = "F", num_args = 1..)]
    references: Vec<PathBuf>,
    #[command(flatten)]
    metric: MetricArgs,
    #[command(flatten)]
    mbr: MbrArgs,
    #[command(flatten)]
    additions: AdditionsArgs,
}

impl Rerank {
    pub fn execute(self) -> Result<()> {
        let options = RerankOptions {
            references: self.references,
            metric: self.metric.into(),
            mbr: self.mbr.options(),
            additions: self.additions.into(),
        };
        let reranked =
            rerank(&self.k_best, self.weights.as_deref(), &options, &Monitor::new(Display::default()))?;
        print(&reranked.translations)?;
        if let Some(RerankScores { metric, signature, chosen, first, oracle }) = reranked.scores {
            say(&format!("{metric} {chosen:.2}, first entries {first:.2}, oracle {oracle:.2}  {signature}"));
        }
        Ok(())
    }
}
