use std::path::{Path, PathBuf};

use crate::io::Reader;
use crate::metrics::significance::{BOOTSTRAP_SAMPLES, Resampler, interval};
use crate::metrics::{self, Metric, Options, Statistics, references_of, signature_for};
use crate::{Place, Result};
use serde::Serialize;

use super::options::metric_named;
use super::terminal::{print, say};

/// Score translations against references, as sacreBLEU does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune score --hyp test.out --ref test.en --metric bleu chrf ter")]
pub struct Score {
    /// The translations [default: standard input]
    #[arg(long, value_name = "F")]
    hyp: Option<PathBuf>,
    /// Reference files
    #[arg(long = "ref", value_name = "F", required = true, num_args = 1..)]
    references: Vec<PathBuf>,
    /// bleu, chrf, chrf++, ter, wer, cer, exact-match, or a mix such as bleu:2,ter:1
    #[arg(long, value_name = "NAME", num_args = 1.., default_value = "bleu")]
    metric: Vec<String>,
    /// Print each line's scores, separated by tabs
    #[arg(long, conflicts_with = "confidence")]
    sentence_level: bool,
    /// Add a 95% bootstrap interval
    #[arg(long)]
    confidence: bool,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print a JSON object for each metric, one to a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: super::options::MetricSettingsArgs,
}

#[derive(Serialize)]
struct Scored {
    name: String,
    score: f64,
    signature: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sentences: Vec<f64>,
}

impl Score {
    pub fn execute(self) -> Result<()> {
        let mut options = Options::from(self.options.clone());
        options.effective_order |= self.sentence_level;
        let metrics =
            self.metric.iter().map(|name| metric_named(name, &options)).collect::<Result<Vec<_>>>()?;
        let mut hypotheses =
            Reader::open_or_stdin(self.hyp.as_deref())?.lines().collect::<Result<Vec<_>>>()?;
        let name = self.hyp.as_deref().unwrap_or(Path::new("standard input"));
        let references = references_of((name, &mut hypotheses), &self.references)?;
        if hypotheses.is_empty() {
            return Err(Place::file(name).error("there is no line to score"));
        }
        let objections = metrics.iter().filter_map(|metric| metric.objection(&references));
        objections
            .chain(metrics::mismatch(&hypotheses, &references))
            .for_each(|note| say(&format!("note: {note}")));

        let all: Vec<Scored> =
            metrics.iter().map(|metric| self.score(&**metric, &hypotheses, &references)).collect();
        if self.json {
            print(all.iter().map(|scored| serde_json::json!(scored)))
        } else if self.sentence_level {
            all.iter().for_each(|scored| say(&format!("{}  {}", scored.name, scored.signature)));
            let line = |i: usize| {
                all.iter().map(|it| format!("{:.2}", it.sentences[i])).collect::<Vec<_>>().join("\t")
            };
            print((0..hypotheses.len()).map(line))
        } else {
            print(all.iter().map(|Scored { name, score, signature, details, interval, .. }| {
                let interval =
                    interval.map(|[low, high]| format!(" [{low:.2}, {high:.2}]")).unwrap_or_default();
                let details = details.as_ref().map(|details| format!("  {details}")).unwrap_or_default();
                format!("{name} {score:.2}{interval}{details}  {signature}")
            }))
        }
    }

    fn score(&self, metric: &dyn Metric, hypotheses: &[String], references: &[Vec<String>]) -> Scored {
        let statistics = Statistics::measure(metric, hypotheses, references);
        let of_row =
            |row: &[f32]| metric.sentence_score(&row.iter().map(|&it| it.into()).collect::<Vec<_>>());
        let (sum, resampler) =
            (statistics.sum(), Resampler { metric, samples: BOOTSTRAP_SAMPLES, seed: self.seed });
        Scored {
            name: metric.name(),
            score: metric.score(&sum),
            signature: signature_for(metric, references),
            details: metric.details(&sum),
            sentences: if self.sentence_level { statistics.rows().map(of_row).collect() } else { Vec::new() },
            interval: self.confidence.then(|| interval(resampler.bootstrap(&[vec![statistics]]).concat())),
        }
    }
}
