use std::path::{Path, PathBuf};

use super::options::{AdditionsArgs, MetricArgs};
use super::terminal::{Display, print, say};
use crate::Result;
use crate::io::is_standard_output;
use crate::records::Monitor;
use crate::tune::{Learner, optimizers};
use crate::workflows::{Improvement, OptimizeOptions, Optimized, optimize};

/// Learn weights from k-best files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune optimize --k-best dev.kbest --ref dev.en --out weights.yaml")]
pub struct Optimize {
    /// K-best files, all for the same sentences
    #[arg(long, value_name = "F", required = true, num_args = 1..)]
    k_best: Vec<PathBuf>,
    /// Reference files
    #[arg(long = "ref", value_name = "F", required = true, num_args = 1..)]
    references: Vec<PathBuf>,
    /// The weights to start from [default: those that reproduce the lists' totals]
    #[arg(long, value_name = "W")]
    weights: Option<PathBuf>,
    /// A feature or single weight to leave as it is
    #[arg(long, value_name = "NAME")]
    freeze: Vec<String>,
    #[arg(long, value_name = "NAME", help = optimizers::names().join(", "))]
    #[arg(default_value_t = OptimizeOptions::default().optimizer.name().to_owned())]
    optimizer: String,
    /// One of its settings, as in restarts=20, l2=0.5 or held_out=0.1
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    metric: MetricArgs,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = OptimizeOptions::default().seed)]
    seed: u64,
    /// The weights file to write
    #[arg(long, value_name = "W")]
    out: PathBuf,
    #[command(flatten)]
    additions: AdditionsArgs,
}

impl Optimize {
    pub fn execute(self) -> Result<()> {
        let options = OptimizeOptions {
            weights_file: self.weights,
            freeze: self.freeze,
            optimizer: Learner::with_settings(&self.optimizer, &self.set)?,
            metric: self.metric.into(),
            additions: self.additions.into(),
            seed: self.seed,
            out: Some(self.out.clone()),
        };
        let optimized =
            optimize(&self.k_best, &self.references, &options, &Monitor::new(Display::default()))?;
        show(&optimized, &self.out)
    }
}

fn show(optimized: &Optimized, weights_path: &Path) -> Result<()> {
    let Optimized { metric, signature, unreachable, sentences, .. } = optimized;
    say(&format!("no candidate matches a reference in {unreachable} of {sentences} sentences"));
    if let Some(losses) = &optimized.losses {
        say(&losses.to_string());
    }
    if let Some(sparse) = &optimized.sparse {
        say(&sparse.to_string());
    }

    let describe = |Improvement { entries, before, after }, what: &str| {
        format!("{metric} {after:.2} on {entries} {what}, from {before:.2}  {signature}")
    };
    let mut lines = vec![describe(optimized.tuning, "entries")];
    if let Some(held_out) = optimized.held_out {
        lines.push(describe(held_out, "held-out entries"));
    }
    if is_standard_output(weights_path) {
        say(&lines.join("\n"));
        return Ok(());
    }
    print(lines)
}
