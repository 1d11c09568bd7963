//! The report's two files in a run directory: the recording, and the page that is made from it.

use std::path::{Path, PathBuf};

use super::{Replay, ReportConfig};
use crate::error::{Error, Place, Result};
use crate::experiment::run_directory::{CONFIG, SUMMARY, read_json};
use crate::experiment::study::TABLE;
use crate::experiment::{Config, Dataset, Inputs, read_table};
use crate::io::{write_text, write_whole};
use crate::model::Description;
use crate::records::{Recording, SILENT, Summary};
use crate::search::System;
use crate::tune::Decoding;
use crate::{features, report};

pub(in crate::experiment) const PAGE: &str = "report.html";
pub(in crate::experiment) const RECORDING: &str = "report.json";

pub(in crate::experiment) fn write_report(dir: &Path, summary: &Summary, recording: Recording) -> Result<()> {
    write_whole(&dir.join(RECORDING), |out| Ok(serde_json::to_writer(out, &recording)?))?;
    write_text(&dir.join(PAGE), &report::run_page(summary, recording))
}

/// Writes the page of a finished run or study again, to `out` or to its usual place, and returns its path.
/// Dev `sentences` that the recording lacks are decoded again, which needs the run's model and data.
pub fn rebuild_report(dir: &Path, sentences: &[usize], out: Option<&Path>) -> Result<PathBuf> {
    let page = if dir.join(SUMMARY).exists() {
        let summary: Summary = read_json(&dir.join(SUMMARY), Summary::VERSION)?;
        let mut recording: Recording = read_json(&dir.join(RECORDING), Recording::VERSION)?;
        if !recording.fits(&summary) {
            return Err(Place::file(&dir.join(RECORDING)).error(format!("does not belong to this {SUMMARY}")));
        }
        if !sentences.is_empty() {
            put_first(&mut recording, sentences, dir)?;
        }
        report::run_page(&summary, recording)
    } else if dir.join(TABLE).exists() && sentences.is_empty() {
        report::comparison_page(&read_table(&dir.join(TABLE))?)
    } else if dir.join(TABLE).exists() {
        return Err(Place::file(dir).error("holds many runs; to see sentences, name the folder of one"));
    } else {
        return Err(Place::file(dir).error(format!("no finished run here: there is no {SUMMARY}")));
    };
    let path = out.map_or(dir.join(PAGE), Path::to_owned);
    write_text(&path, &page).map(|()| path)
}

fn put_first(recording: &mut Recording, lines: &[usize], dir: &Path) -> Result<()> {
    let is_new = |line: &usize| recording.sentences.iter().all(|sentence| sentence.line != *line);
    let new = ReportConfig { sentences: lines.iter().copied().filter(is_new).collect(), sample: 0 };
    if !new.sentences.is_empty() {
        if recording.has_sparse || recording.has_folds {
            let cause =
                "with sparse weights or folds, only a new run can add sentences: set `report.sentences`";
            return Err(Place::file(dir).error(cause));
        }
        let config = Config::read(&dir.join(CONFIG))?.resolved()?;
        let dev = Inputs::read(&config, &config.metric()?, SILENT)?.dev;
        let sample = new.choose(&dev.source).map_err(Error::Refused)?;
        let description = Description::read(dir)?;
        let weights = features::weights(&description)?;
        if hash(&dev) != recording.dev_hash || weights.labels() != recording.labels {
            return Err(Place::file(dir).error("the dev set or the features have changed since this run"));
        }
        let weights: Vec<_> =
            recording.frames.iter().map(|it| weights.with_values(it.weights.clone())).collect();
        let system = &System::load(description)?;
        let searches = &[Decoding { system, sentences: &dev.source, beam: recording.beam }];
        let replay =
            Replay { searches, config: &config, dev: &dev, weights: &weights, frames: &recording.frames };
        recording.sentences.extend(replay.sentences(&sample)?);
    }
    recording.sentences.iter_mut().for_each(|sentence| sentence.is_named |= lines.contains(&sentence.line));
    let place = |line| lines.iter().position(|&named| named == line).unwrap_or(lines.len());
    recording.sentences.sort_by_key(|sentence| place(sentence.line));
    Ok(())
}

pub(super) fn hash(dev: &Dataset) -> String {
    let lines = dev.source.iter().chain(dev.references.iter().flatten());
    let hash = lines.fold(0, |hash, line| xxhash_rust::xxh3::xxh3_64_with_seed(line.as_bytes(), hash));
    format!("{hash:016x}")
}
