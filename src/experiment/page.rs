//! Writes a result's report: the recording of a run, and the page that is made from it.

use std::path::{Path, PathBuf};

use super::config::{Config, ReportConfig};
use super::data::Inputs;
use super::files::{self, read_json};
use super::recording::{Replay, choose_sentences, dev_hash};
use super::sets::stored_set;
use super::upgrade::{needs_upgrade, upgrade};
use crate::error::{Error, Place, Result};
use crate::features;
use crate::io::{
    FolderLock, check_output, is_same_path, is_standard_output, parent_folder, regex, write_atomically,
    write_text,
};
use crate::model::{Description, Weights};
use crate::records::{Comparison, RecordedSentence, Recording, SILENT, Summary};
use crate::report::{comparison_page, run_page};
use crate::search::System;
use crate::tune::Decoding;

/// The options of [`report`].
#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    /// Lines of the dev set to show first, counted from 1. Those that the run did not record are decoded
    /// again, with the run's model.
    pub sentences: Vec<usize>,
    /// Where to write the page. The default is `report.html` in the result's folder.
    pub out: Option<PathBuf>,
}

/// Writes the page of the finished run or study in `dir` again, and returns the page's path.
///
/// Unless the page goes elsewhere, a result of version 0.2.0 also gets its own copy of each file that it needs.
pub fn report(dir: impl AsRef<Path>, options: &ReportOptions) -> Result<PathBuf> {
    let dir = dir.as_ref();
    let own_page = dir.join(files::PAGE);
    let path = options.out.clone().unwrap_or_else(|| own_page.clone());
    if !(path.ends_with(files::PAGE) && is_same_path(parent_folder(&path), dir)) && path != own_page {
        check_page_path(&path)?;
    }
    let table = dir.join(files::TABLE_JSON);
    let page = if dir.join(files::SUMMARY).exists() {
        rebuild_run_page(dir, &options.sentences)?
    } else if !table.exists() {
        return Err(Place::file(dir).error(format!("no finished run here: there is no {}", files::SUMMARY)));
    } else if options.sentences.is_empty() {
        comparison_page(&read_json(&table, Comparison::VERSION)?)
    } else {
        return Err(Place::file(dir).error("holds many runs; to see sentences, name the folder of one"));
    };
    if options.out.is_none() && needs_upgrade(dir) {
        let _lock = FolderLock::take(dir)?;
        // A result whose outside files are gone cannot be made whole, but it still gets its page.
        _ = upgrade(dir);
    }
    write_text(&path, &page)?;
    Ok(path)
}

/// Writes the recording and the page of a run that has just finished.
pub fn write_run_report(
    dir: &Path,
    summary: &Summary,
    recording: Recording,
    variant: Option<&str>,
) -> Result<()> {
    write_atomically(&dir.join(files::RECORDING), |out| Ok(serde_json::to_writer(out, &recording)?))?;
    write_text(&dir.join(files::PAGE), &run_page(summary, recording, variant))
}

/// Refuses a path at which the page cannot be written, or would replace a file of another kind.
fn check_page_path(out: &Path) -> Result<()> {
    let is_page = regex(r"\.html?(\.gz)?$").is_match(&out.to_string_lossy());
    if out.is_file() && !is_page && !is_standard_output(out) {
        return Err(Place::file(out).error("exists and is not a page; name an .html file"));
    }
    check_output(out, [])
}

/// The page of a finished run, on which these lines of the dev set come first.
fn rebuild_run_page(dir: &Path, lines: &[usize]) -> Result<String> {
    let summary: Summary = read_json(&dir.join(files::SUMMARY), Summary::VERSION)?;
    let recording_path = dir.join(files::RECORDING);
    let mut recording: Recording = read_json(&recording_path, Recording::VERSION)?;
    if !recording.is_consistent_with(&summary) {
        return Err(Place::file(&recording_path).error(format!("does not belong to this {}", files::SUMMARY)));
    }
    let is_missing = |line: &usize| recording.sentences.iter().all(|sentence| sentence.line != *line);
    let missing: Vec<usize> = lines.iter().copied().filter(is_missing).collect();
    if !missing.is_empty() {
        let sentences = decode_again(dir, &recording, missing)?;
        recording.sentences.extend(sentences);
    }
    for sentence in &mut recording.sentences {
        sentence.is_named |= lines.contains(&sentence.line);
    }
    let position = |line| lines.iter().position(|&named| named == line).unwrap_or(lines.len());
    recording.sentences.sort_by_key(|sentence| position(sentence.line));
    Ok(run_page(&summary, recording, variant_of(dir).as_deref()))
}

/// The name of the variant that the run in `dir` belongs to, if it lies in a finished study.
fn variant_of(dir: &Path) -> Option<String> {
    let dir = dir.canonicalize().ok()?;
    let study = dir.parent()?.parent()?;
    let table: Comparison = read_json(&study.join(files::TABLE_JSON), Comparison::VERSION).ok()?;
    let is_ours = |output: &String| study.join(output).parent() == Some(&dir);
    table.rows.into_iter().find(|row| row.outputs.iter().any(is_ours)).map(|row| row.name)
}

/// Decodes lines of the dev set under the weights of each iteration of the run in `dir`.
fn decode_again(dir: &Path, recording: &Recording, lines: Vec<usize>) -> Result<Vec<RecordedSentence>> {
    if recording.has_sparse || recording.has_folds {
        let cause = "with sparse weights or folds, only a new run can add sentences: set `report.sentences`";
        return Err(Place::file(dir).error(cause));
    }
    let mut config = Config::read(&dir.join(files::CONFIG))?;
    // Only the dev set is read, as the run stored it.
    config.dev = Some(stored_set(dir, "dev", config.dev.as_ref()));
    config.test = None;
    config.model.train = None;
    let dev = Inputs::read(&config, &config.metric()?, SILENT)?.dev;
    let wanted = ReportConfig { sentences: lines, sample: 0 };
    let sample = choose_sentences(&wanted, &dev.source).map_err(Error::Refused)?;
    let description = Description::read(dir)?;
    let model_weights = features::weights(&description)?;
    if dev_hash(&dev) != recording.dev_hash || model_weights.labels() != recording.labels {
        return Err(Place::file(dir).error("the dev set or the features have changed since this run"));
    }
    let frames = &recording.frames;
    let weights: Vec<Weights> =
        frames.iter().map(|frame| model_weights.with_values(frame.weights.clone())).collect();
    let system = &System::load(description)?;
    let searches = &[Decoding { system, sentences: &dev.source, beam: recording.beam }];
    Replay { searches, config: &config, dev: &dev, weights: &weights, frames }.sentences(&sample, SILENT)
}
