use std::path::PathBuf;

use super::options::MetricSettingsArgs;
use super::terminal::{Display, print, say};
use crate::Result;
use crate::records::Monitor;
use crate::workflows::{self, Input, ParallelTexts, ScoreOptions, score_all};

/// Score translations against references, as sacreBLEU does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune score --hyp test.out --ref test.en --metric bleu chrf ter")]
pub struct Score {
    /// The translations [default: standard input, where tabs separate several systems]
    #[arg(long, value_name = "F")]
    hyp: Option<PathBuf>,
    /// Reference files
    #[arg(long = "ref", value_name = "F", required = true, num_args = 1..)]
    references: Vec<PathBuf>,
    /// bleu, chrf, chrf++, ter, wer, cer, exact-match, or a mix such as bleu:2,ter:1
    #[arg(long, value_name = "NAME", num_args = 1.., default_values_t = [ScoreOptions::default().metric])]
    metric: Vec<String>,
    /// Print each line's scores, separated by tabs
    #[arg(long, conflicts_with = "confidence")]
    sentence_level: bool,
    /// Add a 95% bootstrap interval
    #[arg(long)]
    confidence: bool,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = ScoreOptions::default().seed)]
    seed: u64,
    /// Print a JSON object for each metric, one to a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: MetricSettingsArgs,
}

impl Score {
    pub fn execute(self) -> Result<()> {
        let options_of = |metric| ScoreOptions {
            metric,
            own_metric: None,
            settings: self.settings.clone().into(),
            sentence_level: self.sentence_level,
            confidence: self.confidence,
            seed: self.seed,
        };
        let options: Vec<ScoreOptions> = self.metric.into_iter().map(options_of).collect();
        let hypotheses = self.hyp.map_or(Input::StandardInput, Input::File);
        let references = ParallelTexts::Files(self.references);
        let scores = score_all(&hypotheses, &references, &options, &Monitor::new(Display::default()))?;
        if self.json {
            print(scores.iter().map(|score| serde_json::json!(score)))
        } else if self.sentence_level {
            show_sentences(&scores)
        } else {
            print(scores.iter().map(describe))
        }
    }
}

/// Prints a line for each sentence, with a column for each metric.
fn show_sentences(scores: &[workflows::Score]) -> Result<()> {
    for score in scores {
        say(&format!("{}  {}", title(score), score.signature));
    }
    let row = |sentence: usize| {
        let cells: Vec<String> =
            scores.iter().map(|score| format!("{:.2}", score.sentences[sentence])).collect();
        cells.join("\t")
    };
    let sentence_count = scores.first().map_or(0, |score| score.sentences.len());
    print((0..sentence_count).map(row))
}

/// The metric's name, after the system's number if there are several systems.
fn title(score: &workflows::Score) -> String {
    match score.system {
        Some(number) => format!("System {number}: {}", score.name),
        None => score.name.clone(),
    }
}

fn describe(score: &workflows::Score) -> String {
    let mut line = format!("{} {:.2}", title(score), score.score);
    if let Some([low, high]) = score.interval {
        line += &format!(" [{low:.2}, {high:.2}]");
    }
    if let Some(details) = &score.details {
        line += &format!("  {details}");
    }
    format!("{line}  {}", score.signature)
}
