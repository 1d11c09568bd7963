//! A whole experiment from one YAML file: load the model, tune on dev, score the test set, keep the results.

mod config;
mod dataset;
mod run_directory;

use std::path::Path;
use std::time::Instant;

pub use config::{Config, ModelSource, SearchConfig, SetFiles, TuningConfig};
use dataset::Dataset;
use run_directory::RunDirectory;

use crate::error::Result;
use crate::metrics::mismatch;
use crate::records::{Event, Observer, Stopwatch, Summary, stage};
use crate::search::System;
use crate::tune::{Decoding, Tuner};

/// Runs an experiment, and writes its results to the directory `out`.
pub fn run(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Summary> {
    let (clock, observer) = (Instant::now(), &Stopwatch::new(observer));

    // All that the user can get wrong is checked before the first long step.
    let description = config.description()?;
    let (weights, metric, optimizer) = (config.weights(&description)?, config.metric()?, config.optimizer()?);
    let dev = Dataset::read(config.dev_files()?, &metric)?;
    let test = config.test.as_ref().map(|files| Dataset::read(files, &metric)).transpose()?;
    if let Some(objection) = metric.objection(&dev.references) {
        return Err(config.place_of("dev").error(objection));
    }
    RunDirectory::check(out)?;

    let system = stage(observer, "load model", None, || System::load(description))?;
    let directory = RunDirectory::open(out, config, observer)?;
    let decoding = |sentences| Decoding { system: &system, sentences, beam: config.search.beam };
    let tuner = Tuner {
        source: &decoding(&dev.source),
        scorer: &dev.scorer,
        optimizer: &*optimizer,
        k_best: config.tuning.k_best,
        max_iterations: config.tuning.max_iterations,
        seed: config.seed,
        observer,
    };
    let tuned = tuner.tune(weights)?;
    let best = &tuned.best;
    if let Some(mismatch) = mismatch(&best.translations, &dev.references) {
        observer.notify(&Event::Notice(&mismatch));
    }
    system.description.write(out, &best.weights)?;
    directory.write_lines(RunDirectory::DEV, &best.translations)?;

    let score_test = |test: &Dataset| {
        let translate =
            || Decoding { sentences: &test.source, ..decoding(&[]) }.translate(&best.weights, observer);
        let translations = stage(observer, "decode test", Some(test.source.len()), translate)?;
        directory.write_lines(RunDirectory::TEST, &translations).map(|()| test.score(&translations))
    };
    let mut summary = Summary {
        version: Summary::VERSION,
        metric: metric.name(),
        optimizer: config.tuning.optimizer.clone(),
        seed: config.seed,
        labels: best.weights.labels(),
        weights: best.weights.values.clone(),
        best_after: best.after,
        dev: dev.score(&best.translations),
        test: test.as_ref().map(score_test).transpose()?,
        stop_reason: tuned.stop_reason,
        iterations: tuned.iterations,
        seconds: observer.seconds(),
    };
    summary.seconds.insert("total".into(), clock.elapsed().as_secs_f64());
    directory.write_summary(&summary)?;
    Ok(summary)
}
