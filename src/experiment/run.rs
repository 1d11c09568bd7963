//! One run, stage by stage.

use std::path::Path;
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folds::Folds;
use super::journal::{Identity, Journal};
use super::mbr::MbrStage;
use super::recording::{Recorder, write_report};
use super::run_directory::RunDirectory;
use super::tuning::Outcome;
use super::{Config, Dataset, Inputs, ModelCache, Plan};
use crate::error::Result;
use crate::metrics::mismatch;
use crate::model::Weights;
use crate::records::{Event, MbrScale, Observer, SetScore, SparseSummary, Stopwatch, Summary, stage};
use crate::search::System;
use crate::train::{export_ini, train};
use crate::tune::Decoding;

/// Runs an experiment, and writes its results to the directory `out`. What an earlier run with the same inputs
/// finished there is not done again.
pub fn run(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Summary> {
    let folders = Folders { out, model: &out.join(RunDirectory::MODEL), root: out };
    run_sharing(&config.resolved()?, folders, &mut ModelCache::default(), observer)
}

pub(super) struct Folders<'a> {
    /// For the results.
    pub out: &'a Path,
    /// For a model that is trained.
    pub model: &'a Path,
    /// The one that the user named, which owns the cluster jobs.
    pub root: &'a Path,
}

/// A run whose model is ready.
pub(super) struct Run<'a> {
    pub config: &'a Config,
    pub identity: Identity,
    pub system: &'a std::sync::Arc<System>,
    pub folds: Folds,
    pub dev: &'a Dataset,
    pub directory: RunDirectory<'a>,
    pub root: &'a Path,
    pub observer: &'a dyn Observer,
}

/// A run that may share its model with others, through the `shelf`.
pub(super) fn run_sharing(
    config: &Config,
    folders: Folders,
    shelf: &mut ModelCache,
    observer: &dyn Observer,
) -> Result<Summary> {
    let (clock, observer) = (Instant::now(), &Stopwatch::new(observer));
    let Plan { description, weights, metric, optimizer, mbr, inputs, folds, identity } =
        Plan::new(config, observer)?;
    let (Inputs { corpus, dev, test }, Folders { out, model, root }) = (inputs, folders);
    let recorder = Recorder::new(config, &dev, observer)?;
    RunDirectory::check(out, config)?;
    if let Some(summary) = RunDirectory::finished(out, config, identity.run) {
        observer.notify(&Event::Notice(
            "this experiment has finished here, and its results are reused; --fresh runs it again",
        ));
        summary.iterations.iter().for_each(|iteration| observer.notify(&Event::Iterated(iteration)));
        return Ok(summary);
    }
    let export = config.model.train.as_ref().and_then(|settings| settings.export_moses.as_deref());
    export.map(|dir| export_ini(dir, &description, &weights)).transpose()?;

    // A model that fails to load leaves the directory alone, but training needs it first.
    let open = || RunDirectory::open(out, config, identity.run, observer);
    let (system, folds, directory) = match corpus.zip(config.model.train.as_ref()) {
        None => (shelf.load(description, observer)?, Folds::default(), open()?),
        Some((corpus, settings)) => {
            let (directory, folds) =
                (open()?, Folds::train(config, (&corpus, &dev), folds, model, observer)?);
            (shelf.load(config.adapt(train(corpus, settings, model, observer)?), observer)?, folds, directory)
        }
    };
    directory.write_set("dev", &dev)?;
    test.iter().try_for_each(|test| directory.write_set("test", test))?;
    let run = Run { config, identity, system, folds, dev: &dev, directory, root, observer };

    let Outcome { best, iterations, stop_reason, frames } = run.tune(weights, &optimizer, &recorder)?;
    mismatch(&best.translations, &dev.references)
        .inspect(|mismatch| observer.notify(&Event::Notice(mismatch)));
    system.description.write(out, &best.weights)?;
    export.map(|dir| export_ini(dir, &system.description, &best.weights)).transpose()?;

    let tune_scale = |mbr: &MbrStage| {
        run.once("mbr", || mbr.tune(&run.decoding(&dev.source), &dev.scorer, &best.weights, observer))
    };
    let (scale, by_mbr) = mbr.as_ref().map(tune_scale).transpose()?.unzip();
    let translations = by_mbr.unwrap_or(best.translations);
    run.directory.write_lines(RunDirectory::DEV, &translations)?;
    let test = test
        .map(|test| run.score_test(&test, &best.weights, mbr.as_ref().zip(scale.as_ref())))
        .transpose()?;

    let recording = recorder.finish(&run.dev_searches(), frames)?;
    let mut summary = Summary {
        version: Summary::VERSION,
        metric: metric.name(),
        optimizer: config.optimizer_name().into(),
        seed: config.seed,
        labels: best.weights.labels(),
        weights: best.weights.values.clone(),
        sparse: SparseSummary::new(&best.weights.sparse.strongest()),
        best_after: best.after,
        dev: dev.score(&translations),
        test,
        mbr: scale,
        stop_reason,
        iterations,
        seconds: observer.seconds(),
    };
    summary.seconds.insert("total".into(), clock.elapsed().as_secs_f64());
    write_report(out, &summary, recording)?;
    run.directory.tidy(run.outcome_path())?;
    run.directory.write_summary(&summary).map(|()| summary)
}

impl Run<'_> {
    pub fn decoding<'s>(&'s self, sentences: &'s [String]) -> Decoding<'s> {
        Decoding { system: self.system, sentences, beam: self.config.beam() }
    }

    pub fn dev_searches(&self) -> Vec<Decoding<'_>> {
        self.folds.searches(self.decoding(&self.dev.source))
    }

    /// A step after tuning, which a resumed run does not repeat.
    fn once<T: Serialize + DeserializeOwned>(
        &self,
        step: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        Journal::recall(&self.directory.journal.path(step, &self.identity.run), work)
    }

    fn score_test(
        &self,
        test: &Dataset,
        weights: &Weights,
        mbr: Option<(&MbrStage, &MbrScale)>,
    ) -> Result<SetScore> {
        let translate = || match mbr {
            Some((mbr, tuned)) => mbr
                .translate(&self.decoding(&test.source), weights, &[tuned.scale], self.observer)
                .map(|it| it.concat()),
            None => self.translate(&test.source, weights),
        };
        let translations =
            stage(self.observer, "decode test", Some(test.source.len()), || self.once("test", translate))?;
        self.directory.write_lines(RunDirectory::TEST, &translations).map(|()| test.score(&translations))
    }
}
