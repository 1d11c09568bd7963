use std::path::PathBuf;

use super::terminal::print;
use crate::experiment::{Entrants, Format, Judge};
use crate::metrics::Options;
use crate::metrics::significance::Test;
use crate::{Error, Result};

use super::options::{metric_named, up_to};

/// Put systems in one table, with intervals and p-values against the first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  beamtune compare runs/mert runs/pro\n  \
    beamtune compare old=a1.out,a2.out new=b1.out,b2.out --ref test.en --format latex")]
pub struct Compare {
    /// An output file or a run directory; several runs of one system as [NAME=]A,B,C
    #[arg(value_name = "SYSTEM", required = true)]
    systems: Vec<String>,
    /// Reference files [default: those of the first run directory]
    #[arg(long = "ref", value_name = "F", num_args = 1..)]
    references: Vec<PathBuf>,
    /// The table's metrics [default: those of the first run directory, or bleu chrf ter]
    #[arg(long, value_name = "NAME", num_args = 1..)]
    metric: Vec<String>,
    /// Compare the run directories' dev sets, even if they have test sets
    #[arg(long)]
    dev: bool,
    /// Where the p-values come from
    #[arg(long, value_parser = super::options::choice::<Test>(), default_value = "randomization", value_name = "NAME")]
    test: Test,
    /// The test's trials [default: 10000, or 1000 for the bootstrap]
    #[arg(long, value_name = "N", value_parser = up_to(1_000_000))]
    samples: Option<usize>,
    /// The seed of all resampling
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How to print the table
    #[arg(long, value_parser = super::options::choice::<Format>(), default_value = "text", value_name = "NAME")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    options: super::options::MetricSettingsArgs,
}

impl Compare {
    pub fn execute(mut self) -> Result<()> {
        let mut options = Options::from(self.options.clone());
        let entrants = Entrants::find(&self.systems, self.dev)?;
        if self.references.is_empty() {
            let cause = "give the references with --ref; only a run directory knows its own";
            self.references = entrants.references()?.ok_or_else(|| Error::Refused(cause.into()))?;
        }
        if self.metric.is_empty() {
            self.metric = entrants.metrics();
        }
        options.tokenize = options.tokenize.or(entrants.tokenizer());
        let metrics =
            self.metric.iter().map(|name| metric_named(name, &options)).collect::<Result<Vec<_>>>()?;
        let judge = Judge {
            metrics,
            references: self.references,
            test: self.test,
            samples: self.samples,
            seed: self.seed,
        };
        let format = if self.json { Format::Json } else { self.format };
        print(format.render(&judge.compare(&entrants.contenders)?).lines())
    }
}
