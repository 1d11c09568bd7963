//! A whole experiment from one YAML file: train or load the model, tune on dev, score the test set.

mod comparison;
mod config;
mod dataset;
mod entrants;
mod explain;
mod folds;
mod inputs;
mod mbr;
mod plan;
mod recording;
mod run_directory;
mod study;
mod table;
mod variants;

use std::path::Path;
use std::time::Instant;

pub use comparison::{Contender, Judge};
pub use config::{Config, ModelSource, SearchConfig, TuningConfig};
use dataset::Dataset;
pub use dataset::SetFiles;
pub use entrants::{Entrants, read_table};
pub use explain::Explainer;
use folds::Folds;
use inputs::Inputs;
pub use mbr::MbrConfig;
use plan::{Plan, Shelf};
use recording::Recorder;
pub use recording::{ReportConfig, rebuild_report};
use run_directory::RunDirectory;
pub use study::run_study;
pub use table::Format;

use crate::error::Result;
use crate::metrics::mismatch;
use crate::records::{Event, Observer, SparseSummary, Stopwatch, Summary, stage};
use crate::train::{export_ini, train};
use crate::tune::{Decoding, Tuner};

/// Runs an experiment, and writes its results to the directory `out`.
pub fn run(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Summary> {
    run_sharing(&config.resolved()?, out, &out.join(RunDirectory::MODEL), &mut Shelf::default(), observer)
}

/// A run that may share its model with others: trained in `model_dir`, and loaded on the `shelf`.
fn run_sharing(
    config: &Config,
    out: &Path,
    model_dir: &Path,
    shelf: &mut Shelf,
    observer: &dyn Observer,
) -> Result<Summary> {
    let (clock, observer) = (Instant::now(), &Stopwatch::new(observer));
    let Plan { description, weights, metric, optimizer, mbr, inputs, folds } = Plan::new(config, observer)?;
    let Inputs { corpus, dev, test } = inputs;
    let recorder = Recorder::new(config, &dev, observer)?;
    RunDirectory::check(out)?;
    let export = config.model.train.as_ref().and_then(|settings| settings.export_moses.as_deref());
    export.map(|dir| export_ini(dir, &description, &weights)).transpose()?;

    // A model that fails to load leaves the directory alone, but training needs it first.
    let (system, folds, directory) = match corpus.zip(config.model.train.as_ref()) {
        None => {
            (shelf.load(description, observer)?, Folds::default(), RunDirectory::open(out, config, observer)?)
        }
        Some((corpus, settings)) => {
            let directory = RunDirectory::open(out, config, observer)?;
            let folds = Folds::train(config, (&corpus, &dev), folds, model_dir, observer)?;
            (
                shelf.load(config.adapt(train(corpus, settings, model_dir, observer)?), observer)?,
                folds,
                directory,
            )
        }
    };
    directory.write_set("dev", &dev)?;
    test.iter().try_for_each(|test| directory.write_set("test", test))?;
    let decoding = |sentences| Decoding { system, sentences, beam: config.search.beam };
    let searches = folds.searches(decoding(&dev.source));
    let tuner = Tuner {
        source: &searches,
        scorer: &dev.scorer,
        optimizer: &optimizer,
        k_best: config.k_best(),
        max_iterations: config.tuning.max_iterations,
        seed: config.seed,
        observer: &recorder,
    };
    let tuned = tuner.tune_watched(weights, &|moment| recorder.watch(moment))?;
    let best = &tuned.best;
    if let Some(mismatch) = mismatch(&best.translations, &dev.references) {
        observer.notify(&Event::Notice(&mismatch));
    }
    system.description.write(out, &best.weights)?;
    export.map(|dir| export_ini(dir, &system.description, &best.weights)).transpose()?;
    let tune_scale =
        |mbr: &mbr::MbrStage| mbr.tune(&decoding(&dev.source), &dev.scorer, &best.weights, observer);
    let (scale, by_mbr) = mbr.as_ref().map(tune_scale).transpose()?.unzip();
    let dev_translations = by_mbr.as_ref().unwrap_or(&best.translations);
    directory.write_lines(RunDirectory::DEV, dev_translations)?;

    let score_test = |test: &Dataset| {
        let set = Decoding { sentences: &test.source, ..decoding(&[]) };
        let translate = || match mbr.as_ref().zip(scale.as_ref()) {
            Some((mbr, tuned)) => {
                mbr.translate(&set, &best.weights, &[tuned.scale], observer).map(|it| it.concat())
            }
            None => set.translate(&best.weights, observer),
        };
        let translations = stage(observer, "decode test", Some(test.source.len()), translate)?;
        directory.write_lines(RunDirectory::TEST, &translations).map(|()| test.score(&translations))
    };
    let recording = recorder.finish(&searches)?;
    let mut summary = Summary {
        version: Summary::VERSION,
        metric: metric.name(),
        optimizer: config.tuning.optimizer.clone(),
        seed: config.seed,
        labels: best.weights.labels(),
        weights: best.weights.values.clone(),
        sparse: SparseSummary::new(&best.weights.sparse.strongest()),
        best_after: best.after,
        dev: dev.score(dev_translations),
        test: test.as_ref().map(score_test).transpose()?,
        mbr: scale,
        stop_reason: tuned.stop_reason,
        iterations: tuned.iterations,
        seconds: observer.seconds(),
    };
    summary.seconds.insert("total".into(), clock.elapsed().as_secs_f64());
    recording::write_report(out, &summary, recording)?;
    directory.write_summary(&summary)?;
    Ok(summary)
}
