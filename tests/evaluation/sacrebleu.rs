//! Checks the metrics against sacreBLEU's own scores, which `scripts/sacrebleu_cases.py` recorded.

use beamtune::metrics::{Options, Scorer, Statistics, by_name};
use clap::Parser;
use serde::Deserialize;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Arguments {
    metric: String,
    #[command(flatten)]
    options: beamtune::cli::MetricSettingsArgs,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Record {
    Case { hypothesis: String, references: Vec<String> },
    Scores { arguments: String, heading: String, corpus: f64, sentences: Vec<f64> },
}

#[test]
fn scores_and_signatures_equal_the_recorded_ones() {
    let mut hypotheses = Vec::new();
    let mut all_references = Vec::new();
    let mut checked = 0;
    for line in beamtune::io::read_lines("tests/data/sacrebleu.jsonl".as_ref()).unwrap() {
        match serde_json::from_str(&line).unwrap() {
            Record::Case { hypothesis, references } => {
                hypotheses.push(hypothesis);
                all_references.push(references);
            }
            Record::Scores { arguments, heading, corpus, sentences } => {
                let Arguments { metric, options } = Arguments::parse_from(arguments.split(' '));
                let metric = by_name(&metric, &Options::from(options)).unwrap();
                let statistics = Statistics::measure(&*metric, &hypotheses, &all_references);
                for (i, (row, expected)) in statistics.rows().zip(sentences).enumerate() {
                    let ours = metric.score(&row.iter().map(|&x| x.into()).collect::<Vec<_>>());
                    let case = (&hypotheses[i], &all_references[i]);
                    assert!((ours - expected).abs() < 1e-3, "{arguments}: {ours} for {expected} in {case:?}");
                    checked += 1;
                }
                let first: Vec<_> = all_references.iter().map(|all| all[..1].to_vec()).collect();
                let scorer = Scorer::new(metric.clone(), &first);
                assert!((scorer.corpus_score(&hypotheses) - corpus).abs() < 1e-9, "{arguments}");
                let ours = format!("{}|{}", metric.name(), scorer.signature());
                assert_eq!(ours.split("|version").next(), Some(&*heading));
            }
        }
    }
    assert!(checked > 1000);
}
