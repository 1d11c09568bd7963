//! Checks the metrics against sacreBLEU's own scores, which `scripts/sacrebleu_cases.py` recorded.

use std::collections::BTreeMap;

use beamtune::metrics::{Options, Scorer, Statistics, by_name};
use clap::Parser;
use serde::Deserialize;
use serde_json::Value;

use crate::common::Folder;

const RECORDS: &str = "tests/data/sacrebleu.jsonl";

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
    Commands(Commands),
}

/// What sacreBLEU's command made of two systems. All figures are for BLEU, chrF and TER in turn.
#[derive(Deserialize)]
struct Commands {
    reference: Vec<String>,
    first: Vec<String>,
    second: Vec<String>,
    /// By the command's options: the first system's scores, and then the second's.
    scores: BTreeMap<String, Vec<f64>>,
    /// By our name for the test.
    p_values: BTreeMap<String, Vec<f64>>,
}

#[test]
fn the_commands_give_the_recorded_scores_and_p_values() {
    let records = beamtune::io::read_lines(RECORDS.as_ref()).unwrap();
    let Record::Commands(recorded) = serde_json::from_str(records.last().unwrap()).unwrap() else {
        panic!("the last record is that of the commands");
    };
    let folder = Folder::new();
    for (name, lines) in [("ref", &recorded.reference), ("a", &recorded.first), ("b", &recorded.second)] {
        folder.write(name, lines.join("\n"));
    }
    let columns: String =
        recorded.first.iter().zip(&recorded.second).map(|(a, b)| format!("{a}\t{b}\n")).collect();
    let shared = "--ref ref --metric bleu chrf ter --json";
    let compare = |options: &str, key: &str| -> Vec<f64> {
        let table: Value =
            serde_json::from_str(&folder.run(&format!("compare a b {shared} {options}"))).unwrap();
        let estimates =
            table["rows"].as_array().unwrap().iter().flat_map(|row| row["scores"].as_array().unwrap());
        estimates.filter_map(|estimate| estimate[key].as_f64()).collect()
    };
    for (options, expected) in &recorded.scores {
        let printed = folder.pipe(&format!("score {shared} {options}"), &columns);
        let score = |line| serde_json::from_str::<Value>(line).unwrap()["score"].as_f64().unwrap();
        assert_close(&printed.lines().map(score).collect::<Vec<_>>(), expected, 1e-3, options);
        assert_close(&compare(&format!("--samples 1 {options}"), "mean"), expected, 1e-3, options);
    }
    // The two programs draw different random numbers, so their p-values agree only within sampling error.
    for (test, expected) in &recorded.p_values {
        let mut expected = expected.clone();
        if test == "randomization" {
            // We count the trials that tie, and sacreBLEU does not. Edits are whole numbers, so TER has many.
            expected[2] += chance_of_a_tie_in_ter(&recorded);
        }
        assert_close(&compare(&format!("--test {test} --samples 10000"), "p"), &expected, 0.025, test);
    }
}

/// The exact probability that swapping sentences at random leaves the two systems equally many edits apart.
fn chance_of_a_tie_in_ter(recorded: &Commands) -> f64 {
    let ter = by_name("ter", &Options::default()).unwrap();
    let references: Vec<_> = recorded.reference.iter().map(|line| vec![line.clone()]).collect();
    let first = Statistics::measure(&*ter, &recorded.first, &references);
    let second = Statistics::measure(&*ter, &recorded.second, &references);
    let mut observed = 0;
    let mut chances = BTreeMap::from([(0, 1.0)]);
    for (first, second) in first.rows().zip(second.rows()) {
        let difference = (first[0] - second[0]) as i32;
        observed += difference;
        for (sum, chance) in std::mem::take(&mut chances) {
            *chances.entry(sum + difference).or_default() += chance / 2.0;
            *chances.entry(sum - difference).or_default() += chance / 2.0;
        }
    }
    chances[&observed] + chances[&-observed]
}

#[track_caller]
fn assert_close(ours: &[f64], expected: &[f64], tolerance: f64, case: &str) {
    let are_close = ours.iter().zip(expected).all(|(ours, expected)| (ours - expected).abs() < tolerance);
    assert!(ours.len() == expected.len() && are_close, "{case}: {ours:?} for {expected:?}");
}

#[test]
fn scores_and_signatures_equal_the_recorded_ones() {
    let mut hypotheses = Vec::new();
    let mut all_references = Vec::new();
    let mut checked = 0;
    for line in beamtune::io::read_lines(RECORDS.as_ref()).unwrap() {
        match serde_json::from_str(&line).unwrap() {
            Record::Case { hypothesis, references } => {
                hypotheses.push(hypothesis);
                all_references.push(references);
            }
            Record::Commands(_) => {}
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
