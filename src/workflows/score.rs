//! Scores translations against references, as sacreBLEU does.

use std::sync::Arc;

use serde::Serialize;

use super::input::{Input, ParallelTexts};
use super::metric::{note_mismatch, own_or_named};
use crate::error::Result;
use crate::metrics::significance::{BOOTSTRAP_SAMPLES, Resampler, confidence_interval};
use crate::metrics::{self, Metric, Statistics, signature_for, trim_ends};
use crate::records::{Event, Monitor, Observer};

/// One metric, and what to report of it.
#[derive(Clone, Debug)]
pub struct ScoreOptions {
    /// One of [`metrics::NAMES`], or a mix such as `bleu:2,ter:1`.
    pub metric: String,
    /// A program's own metric, which is used in place of the named one.
    pub own_metric: Option<Arc<dyn Metric>>,
    /// The metric's settings.
    pub settings: metrics::Options,
    /// Whether to score each sentence as well. BLEU then uses the effective order.
    pub sentence_level: bool,
    /// Whether to add a 95% bootstrap interval.
    pub confidence: bool,
    /// The seed of the bootstrap.
    pub seed: u64,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self {
            metric: "bleu".into(),
            own_metric: None,
            settings: metrics::Options::default(),
            sentence_level: false,
            confidence: false,
            seed: 1,
        }
    }
}

/// The score of a set of translations under one metric.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The number of the system, counted from 1, if standard input held several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<usize>,
    /// The metric's name, such as `BLEU`.
    pub name: String,
    /// The score of the whole set.
    pub score: f64,
    /// The settings behind the score, as sacreBLEU writes them.
    pub signature: String,
    /// The parts of the score, such as BLEU's precisions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
    /// The lower and the upper end of the 95% interval, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// The score of each sentence, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sentences: Vec<f64>,
}

/// Scores translations. As in sacreBLEU, `references` has one list of lines for each reference set.
///
/// [`score_all`] also reads files, takes several metrics, and reports notes on the text.
pub fn score<H: AsRef<str>, R: AsRef<str>>(
    hypotheses: &[H],
    references: &[impl AsRef<[R]>],
    options: &ScoreOptions,
) -> Result<Score> {
    let hypotheses = Input::Lines(to_strings(hypotheses));
    let references = ParallelTexts::Lines(references.iter().map(|set| to_strings(set.as_ref())).collect());
    let mut scores = score_all(&hypotheses, &references, std::slice::from_ref(options), &Monitor::default())?;
    Ok(scores.swap_remove(0))
}

/// Scores translations under several metrics, and returns a score for each in order.
///
/// As in sacreBLEU, files lose the white space at the ends of their lines, and standard input may hold several
/// systems in columns that are separated by tabs. Then the scores of one system follow those of another.
pub fn score_all(
    hypotheses: &Input,
    references: &ParallelTexts,
    options: &[ScoreOptions],
    monitor: &Monitor,
) -> Result<Vec<Score>> {
    let mut metrics = Vec::new();
    for options in options {
        let mut settings = options.settings.clone();
        settings.effective_order |= options.sentence_level;
        metrics.push(own_or_named(&options.own_metric, &options.metric, &settings)?);
    }
    let mut lines = hypotheses.read()?;
    let are_files = !references.paths().is_empty();
    let mut references = references.read_as_references(hypotheses.name(), &mut lines)?;
    if are_files {
        for lines in &mut references {
            trim_ends(lines);
        }
    }
    if lines.is_empty() {
        return Err(hypotheses.place().error("there is no line to score"));
    }
    for warning in metrics.iter().filter_map(|metric| metric.validate(&references).err()) {
        monitor.notify(&Event::Notice(&warning));
    }

    let systems = systems_in(hypotheses, lines)?;
    let mut scores = Vec::new();
    for (index, lines) in systems.iter().enumerate() {
        note_mismatch(lines, &references, monitor);
        let system = (systems.len() > 1).then_some(index + 1);
        for (metric, options) in metrics.iter().zip(options) {
            monitor.check_cancelled()?;
            scores.push(Score { system, ..measure(metric.as_ref(), lines, &references, options) });
            metric.take_failure()?;
        }
    }
    Ok(scores)
}

/// The translations of each system in the `lines` that were read from `input`.
fn systems_in(input: &Input, lines: Vec<String>) -> Result<Vec<Vec<String>>> {
    // A tab in only a few lines is part of their text.
    let has_columns = 2 * lines.iter().filter(|line| line.contains('\t')).count() > lines.len();
    let mut systems = match input {
        Input::Lines(_) => return Ok(vec![lines]),
        Input::StandardInput if has_columns => columns(input, &lines)?,
        _ => vec![lines],
    };
    for lines in &mut systems {
        trim_ends(lines);
    }
    Ok(systems)
}

/// Splits lines at their tabs. A last column that is blank in every line is left out.
fn columns(input: &Input, lines: &[String]) -> Result<Vec<Vec<String>>> {
    let count = lines.iter().map(|line| line.trim_end().split('\t').count()).max().unwrap_or(1);
    let mut columns = vec![Vec::new(); count];
    for (index, line) in lines.iter().enumerate() {
        let cells: Vec<&str> = line.split('\t').collect();
        if cells.len() < count {
            return Err(input.place().line(index + 1).error(format!(
                "tabs separate systems, and another line has {count} where this one has {}; if the tabs are part \
                 of the text, name its file with --hyp",
                cells.len()
            )));
        }
        for (column, cell) in columns.iter_mut().zip(cells) {
            column.push(cell.to_owned());
        }
    }
    Ok(columns)
}

fn to_strings(lines: &[impl AsRef<str>]) -> Vec<String> {
    lines.iter().map(|line| line.as_ref().to_owned()).collect()
}

fn measure(
    metric: &dyn Metric,
    hypotheses: &[String],
    references: &[Vec<String>],
    options: &ScoreOptions,
) -> Score {
    let statistics = Statistics::measure(metric, hypotheses, references);
    let sum = statistics.sum();
    let mut score = Score {
        system: None,
        name: metric.name(),
        score: metric.score(&sum),
        signature: signature_for(metric, references),
        details: metric.details(&sum),
        interval: None,
        sentences: Vec::new(),
    };
    if options.sentence_level {
        for row in statistics.rows() {
            let row: Vec<f64> = row.iter().map(|&count| count.into()).collect();
            score.sentences.push(metric.sentence_score(&row));
        }
    }
    if options.confidence {
        let resampler = Resampler { metric, samples: BOOTSTRAP_SAMPLES, seed: options.seed };
        score.interval = Some(confidence_interval(resampler.bootstrap(&[vec![statistics]]).concat()));
    }
    score
}
