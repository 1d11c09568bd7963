use std::path::{Path, PathBuf};

use crate::experiment::{self, Config, Format};
use crate::records::{Observer, SetScore, Summary};
use crate::{Error, Result};

use super::terminal::{Display, Stepper, print, say};

/// Run an experiment: train or load a model, tune it on the dev set and score the test set
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune run experiment.yaml --set tuning.optimizer=pro --out runs/pro")]
pub struct Run {
    /// The experiment's YAML file
    config: PathBuf,
    /// The run directory [default: runs/<config name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The seed of all random choices [default: the config's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Change one setting, as in tuning.k_best=200 or weights.LM0=0.7
    #[arg(long, value_name = "KEY.PATH=VALUE")]
    set: Vec<String>,
    /// Tune again, even if the run directory holds steps that could be reused
    #[arg(long)]
    fresh: bool,
    /// Pause after each decode, merge and optimise, and show what it did to one sentence
    #[arg(long)]
    step: bool,
    /// The line of the dev set to follow; it also comes first in the report
    #[arg(long, value_name = "N")]
    follow: Option<usize>,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let mut config = Config::read(&self.config)?;
        self.set.iter().try_for_each(|assignment| config.set(assignment))?;
        config.seed = self.seed.unwrap_or(config.seed);
        config.fresh = self.fresh || self.step;
        config.report.sentences.splice(..0, self.follow);
        let observer: &dyn Observer = if self.step { &Stepper::default() } else { &Display::default() };
        let out =
            self.out.unwrap_or_else(|| Path::new("runs").join(self.config.file_stem().unwrap_or_default()));
        if config.cluster.is_some() {
            cancel_jobs_on_interrupt(out.clone())?;
        }
        if config.is_study() {
            let table = Format::Text.render(&experiment::run_study(&config, &out, observer)?);
            return print([format!("{table}results: {}", out.display())]);
        }
        let summary = experiment::run(&config, &out, observer)?;
        learning(&summary).for_each(|line| super::terminal::say(&line));
        print(outcome(&summary).chain([format!("results: {}", out.display())]))
    }
}

/// How the last pool stood, and what sparse weights were learned.
fn learning(summary: &Summary) -> impl Iterator<Item = String> {
    let last = summary.iterations.last();
    let unreachable = last.map(|it| it.unreachable).filter(|&count| count > 0);
    let unreachable =
        unreachable.map(|count| format!("no candidate matches a reference in {count} of the dev sentences"));
    let losses = last.and_then(|it| it.losses).map(|losses| format!("on the pool: {losses}"));
    unreachable.into_iter().chain(losses).chain(summary.sparse.as_ref().map(ToString::to_string))
}

/// Without a cluster there is nothing to clean up, since a run may be killed at any moment.
fn cancel_jobs_on_interrupt(out: PathBuf) -> Result<()> {
    let handler = move || {
        _ = experiment::cancel_jobs(&out).inspect_err(|error| say(&format!("error: {error}")));
        std::process::exit(130);
    };
    ctrlc::set_handler(handler).map_err(|error| Error::Refused(error.to_string()))
}

fn outcome(summary: &Summary) -> impl Iterator<Item = String> {
    let count = summary.iterations.len();
    let stopped = format!(
        "stopped after {count} iteration{}: {}",
        if count == 1 { "" } else { "s" },
        summary.stop_reason
    );
    let kept = match summary.best_after {
        0 => "kept the starting weights".to_owned(),
        number => format!("kept the weights from iteration {number}"),
    };
    let line =
        |name: &str, set: &SetScore| format!("{name} {} {:.2}  {}", summary.metric, set.score, set.signature);
    let test = summary.test.as_ref().map(|test| line("test", test));
    let mbr = summary.mbr.as_ref().map(|mbr| format!("translated with {}", mbr.options));
    [stopped, kept].into_iter().chain(mbr).chain([line("dev ", &summary.dev)]).chain(test)
}
