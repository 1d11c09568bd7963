//! One run, stage by stage.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::confidence::fit_confidence;
use super::context::RunContext;
use super::mbr::MbrStage;
use super::model_cache::ModelCache;
use super::plan::Plan;
use super::preparation::{Preparation, Prepared};
use super::tuning::{TuningResult, result_slot, tune};
use crate::error::Result;
use crate::experiment::config::Config;
use crate::experiment::data::{Dataset, Inputs};
use crate::experiment::directory::RunDirectory;
use crate::experiment::earlier::earlier_models;
use crate::experiment::files;
use crate::experiment::own_inputs::input_files;
use crate::experiment::own_model::ModelFolder;
use crate::experiment::page::write_run_report;
use crate::experiment::recording::Recorder;
use crate::experiment::sets::NewSetFiles;
use crate::metrics::mismatch;
use crate::model::{Description, Weights};
use crate::records::{Event, MbrScale, Observer, SetScore, SparseSummary, Stopwatch, Summary, stage};
use crate::train::export_ini;

/// The folders that a run writes to.
pub struct Folders<'a> {
    /// The folder for the results.
    pub out: &'a Path,
    /// The model folders of other runs, whose tables this run may share.
    pub neighbours: &'a [PathBuf],
    /// The folder that the user named, which owns the cluster jobs.
    pub root: &'a Path,
    /// If the run is part of a study, the name of its variant.
    pub variant: Option<&'a str>,
}

/// Runs an experiment that is not a study, and writes its results to the directory `out`.
pub fn run_alone(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Summary> {
    let folders = Folders { out, neighbours: &[], root: out, variant: None };
    run_with_cache(&config.resolved()?, folders, &mut ModelCache::default(), observer)
}

/// Does one run, which may share its model with other runs through `cache`.
/// Steps that an earlier run with the same inputs finished in the folder are not done again.
pub fn run_with_cache(
    config: &Config,
    folders: Folders,
    cache: &mut ModelCache,
    observer: &dyn Observer,
) -> Result<Summary> {
    let clock = Instant::now();
    let observer = &Stopwatch::new(observer);
    let Folders { out, neighbours, root, variant } = folders;

    // Check everything, and stop here if the results exist already.
    let Plan { description, weights, metric, optimizer, mbr, inputs, fold_lines, identity } =
        Plan::new(config, observer)?;
    let Inputs { corpus, dev, test } = inputs;
    let recorder = Recorder::new(config, &dev, observer)?;
    RunDirectory::check(out, config)?;
    let input_files = input_files(config);
    let set_files = NewSetFiles::new(out, &dev, test.as_ref(), &input_files)?;
    if let Some(summary) = RunDirectory::finished_summary(out, config, identity.run)? {
        announce_reuse(&summary, observer);
        return Ok(summary);
    }
    observer.check_cancelled()?;
    export_to_moses(config, &description, &weights)?;

    // Train or load the model.
    let neighbours = [&earlier_models(root), neighbours].concat();
    let model_folder = ModelFolder { path: out.join(files::MODEL), neighbours };
    let preparation = Preparation {
        config,
        identity: identity.run,
        input_files: &input_files,
        out,
        root,
        model_folder,
        observer,
    };
    let Prepared { directory, system, own_model, folds } = match (corpus, &config.model.train) {
        (Some(corpus), Some(settings)) => preparation.train(corpus, settings, &dev, fold_lines, cache)?,
        _ => preparation.load(description, cache)?,
    };
    set_files.write()?;
    let run = RunContext { config, identity, system, own_model, folds, dev: &dev, directory, root, observer };

    // Tune the weights.
    let TuningResult { best, iterations, stop_reason, recorded } =
        tune(&run, weights.clone(), &optimizer, &recorder)?;
    if let Some(warning) = mismatch(&best.translations, &dev.references) {
        observer.notify(&Event::Notice(&warning));
    }
    run.own_model.write(out, &best.weights)?;
    fit_confidence(&run, &best.weights)?.write(out)?;
    export_to_moses(config, &run.system.description, &best.weights)?;

    // Translate the dev and test sets with them.
    let mut dev_translations = best.translations;
    let mut tuned_mbr = None;
    if let Some(mbr) = &mbr {
        let slot = run.directory.journal.value_slot("mbr", &identity.run);
        let (scale, translations) =
            slot.load_or_make(|| mbr.tune(&run.search(&dev.source), &dev.scorer, &best.weights, observer))?;
        dev_translations = translations;
        tuned_mbr = Some(TunedMbr { stage: mbr, scale });
    }
    run.directory.write_lines(files::DEV_OUTPUT, &dev_translations)?;
    let mut test_score = None;
    if let Some(test) = &test {
        test_score = Some(score_test(&run, test, &best.weights, tuned_mbr.as_ref())?);
    }

    // Write the report, and last of all the summary, which marks the run as finished.
    let mut recording = recorder.finish(&run.dev_searches(), recorded)?;
    if let Some(test) = &test {
        recording.untuned_test_score = match &test_score {
            Some(tuned) if best.steps_taken == 0 && tuned_mbr.is_none() => Some(tuned.score),
            _ => Some(score_untuned(&run, test, &weights)?),
        };
    }
    let mut summary = Summary {
        version: Summary::VERSION,
        metric: metric.name(),
        optimizer: config.optimizer_name().into(),
        seed: config.seed,
        labels: best.weights.labels(),
        weights: best.weights.values.clone(),
        sparse: SparseSummary::new(&best.weights.sparse.by_magnitude()),
        best_after: best.steps_taken,
        dev: dev.score(&dev_translations),
        test: test_score,
        mbr: tuned_mbr.map(|mbr| mbr.scale),
        stop_reason,
        iterations,
        seconds: observer.seconds(),
    };
    metric.take_failure()?;
    summary.seconds.insert("total".into(), clock.elapsed().as_secs_f64());
    write_run_report(out, &summary, recording, variant)?;
    run.directory.finish(&summary, &result_slot(&run))?;
    Ok(summary)
}

/// Minimum Bayes risk decoding, with the scale that was chosen on the dev set.
struct TunedMbr<'a> {
    stage: &'a MbrStage,
    scale: MbrScale,
}

/// Tells the observer that a finished run is reused, and repeats its iterations.
fn announce_reuse(summary: &Summary, observer: &dyn Observer) {
    let notice = "this experiment has finished here, and its results are reused; --fresh runs it again";
    observer.notify(&Event::Notice(notice));
    for iteration in &summary.iterations {
        observer.notify(&Event::Iterated(iteration));
    }
}

/// Writes a `moses.ini` with these weights, if the experiment asks for one.
fn export_to_moses(config: &Config, description: &Description, weights: &Weights) -> Result<()> {
    if let Some(settings) = &config.model.train
        && let Some(folder) = &settings.export_moses
    {
        export_ini(folder, description, weights)?;
    }
    Ok(())
}

/// Translates the test set, writes the translation into the run directory, and scores it.
fn score_test(
    run: &RunContext,
    test: &Dataset,
    weights: &Weights,
    mbr: Option<&TunedMbr>,
) -> Result<SetScore> {
    let translate = || {
        let Some(mbr) = mbr else { return run.translate(&test.source, weights) };
        let search = run.search(&test.source);
        Ok(mbr.stage.translate(&search, weights, &[mbr.scale.scale], run.observer)?.concat())
    };
    let slot = run.directory.journal.value_slot("test", &run.identity.run);
    let translations =
        stage(run.observer, "decode test", Some(test.source.len()), || slot.load_or_make(translate))?;
    run.directory.write_lines(files::TEST_OUTPUT, &translations)?;
    Ok(test.score(&translations))
}

/// The test set's score under the starting weights, which the report shows beside the tuned one.
fn score_untuned(run: &RunContext, test: &Dataset, start: &Weights) -> Result<f64> {
    let slot = run.directory.journal.value_slot("untuned", &run.identity.run);
    let translate = || slot.load_or_make(|| run.translate(&test.source, start));
    let translations = stage(run.observer, "untuned test", Some(test.source.len()), translate)?;
    Ok(test.score(&translations).score)
}
