//! `beamtune compare`: prints a table of several systems.

use std::path::PathBuf;

use super::options::{MetricSettingsArgs, choice, up_to};
use super::terminal::print;
use crate::Result;
use crate::experiment::{CompareOptions, ComparedSystem, TableFormat, compare};
use crate::metrics::significance::Test;
use crate::records::Monitor;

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
    #[arg(long, value_parser = choice::<Test>(), default_value = "randomization", value_name = "NAME")]
    test: Test,
    /// The test's trials [default: 10000, or 1000 for the bootstrap]
    #[arg(long, value_name = "N", value_parser = up_to(CompareOptions::MAX_SAMPLES))]
    samples: Option<usize>,
    /// The seed of all resampling
    #[arg(long, value_name = "N", default_value_t = CompareOptions::DEFAULT_SEED)]
    seed: u64,
    /// How to print the table
    #[arg(long, value_parser = choice::<TableFormat>(), default_value = "text", value_name = "NAME")]
    format: TableFormat,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    options: MetricSettingsArgs,
}

impl Compare {
    pub fn execute(self) -> Result<()> {
        let systems: Vec<_> = self.systems.iter().map(|argument| ComparedSystem::parse(argument)).collect();
        let options = CompareOptions {
            references: self.references,
            metrics: self.metric,
            own_metrics: Vec::new(),
            metric_options: self.options.into(),
            use_dev: self.dev,
            test: self.test,
            samples: self.samples,
            seed: self.seed,
        };
        let table = compare(&systems, &options, &Monitor::default())?;
        let format = if self.json { TableFormat::Json } else { self.format };
        print(format.render(&table).lines())
    }
}
