//! `beamtune run`: runs an experiment and shows its outcome.

use std::path::PathBuf;
use std::process;

use super::terminal::{Display, Stepper, print, say};
use crate::experiment::{Experiment, Results, TableFormat};
use crate::records::{Monitor, Observer, SetScore, Summary};
use crate::{Error, Result};

/// The exit code that shells give to a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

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
        let mut experiment = Experiment::read(&self.config)?;
        for assignment in &self.set {
            experiment.set(assignment)?;
        }
        if let Some(seed) = self.seed {
            experiment.set_seed(seed);
        }
        if let Some(line) = self.follow {
            experiment.follow(line);
        }
        // A step that is reused would have nothing to show.
        experiment.set_fresh(self.fresh || self.step);

        let monitor =
            if self.step { Monitor::new(Stepper::default()) } else { Monitor::new(Display::default()) };
        // Without a cluster there is nothing to clean up, because a run may be killed at any moment.
        if experiment.uses_cluster() {
            cancel_on_interrupt(monitor.clone())?;
        }
        let out = self.out.as_deref().unwrap_or(experiment.default_out());
        let outcome = match experiment.run(out, &monitor) {
            Err(Error::Cancelled) => process::exit(INTERRUPTED),
            result => result?,
        };

        let mut lines = match &outcome.results {
            Results::Study(table) => TableFormat::Text.render(table).lines().map(String::from).collect(),
            Results::Run(summary) => {
                say_what_was_learned(summary);
                summary_lines(summary)
            }
        };
        lines.push(format!("results: {}", outcome.folder.display()));
        print(lines)
    }
}

/// Makes Ctrl-C cancel the run, and with it the cluster jobs. A second Ctrl-C ends the process at once.
fn cancel_on_interrupt(monitor: Monitor) -> Result<()> {
    let handler = move || {
        if monitor.check_cancelled().is_err() {
            process::exit(INTERRUPTED);
        }
        monitor.cancel();
    };
    keeping_ignored_signals(|| ctrlc::set_handler(handler)).map_err(|error| Error::Refused(error.to_string()))
}

/// Calls `set_handler`, and then ignores again the signals that were ignored, as a hang-up is under `nohup`.
#[cfg(unix)]
fn keeping_ignored_signals<T>(set_handler: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal installs no code. The standard library cannot ask whether one is ignored.
    #[allow(unsafe_code)]
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    let signals = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];
    let ignored: Vec<_> = signals.into_iter().filter(|&signal| ignore(signal) == libc::SIG_IGN).collect();
    let result = set_handler();
    for signal in ignored {
        ignore(signal);
    }
    result
}

#[cfg(not(unix))]
fn keeping_ignored_signals<T>(set_handler: impl FnOnce() -> T) -> T {
    set_handler()
}

/// Tells how the last pool stood, and which sparse weights were learned.
fn say_what_was_learned(summary: &Summary) {
    if let Some(last) = summary.iterations.last() {
        if last.unreachable > 0 {
            say(&format!("no candidate matches a reference in {} of the dev sentences", last.unreachable));
        }
        if let Some(losses) = last.losses {
            say(&format!("on the pool: {losses}"));
        }
    }
    if let Some(sparse) = &summary.sparse {
        say(&sparse.to_string());
    }
}

/// Tells why tuning stopped, which weights were kept, and what they score.
fn summary_lines(summary: &Summary) -> Vec<String> {
    let count = summary.iterations.len();
    let plural = if count == 1 { "" } else { "s" };
    let mut lines = vec![format!("stopped after {count} iteration{plural}: {}", summary.stop_reason)];
    lines.push(match summary.best_after {
        0 => "kept the starting weights".to_owned(),
        steps if steps == count => format!("kept the weights of the final decoding, after iteration {count}"),
        steps => format!("kept the weights that iteration {} decoded", steps + 1),
    });
    if let Some(mbr) = &summary.mbr {
        lines.push(format!("translated with {}", mbr.options));
    }
    let score_line =
        |name: &str, set: &SetScore| format!("{name} {} {:.2}  {}", summary.metric, set.score, set.signature);
    lines.push(score_line("dev ", &summary.dev));
    if let Some(test) = &summary.test {
        lines.push(score_line("test", test));
    }
    lines
}
