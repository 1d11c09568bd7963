//! Tests what the metrics do beyond sacreBLEU, and the significance tests.

use std::sync::Arc;

use beamtune::metrics::significance::{Resampler, Test, confidence_interval};
use beamtune::metrics::{Metric, NAMES, Options, Scorer, Statistics, by_name, mismatch};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn metric(name: &str) -> Arc<dyn Metric> {
    by_name(name, &Options::default()).unwrap()
}

fn lines(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|&line| line.into()).collect()
}

fn statistics(name: &str, hypothesis: &str, references: &[&str]) -> Vec<f64> {
    Statistics::measure(&*metric(name), &lines(&[hypothesis]), &[lines(references)]).sum()
}

fn score(name: &str, hypothesis: &str, references: &[&str]) -> f64 {
    metric(name).sentence_score(&statistics(name, hypothesis, references))
}

fn random_line(random: &mut Pcg64Mcg, length: usize) -> String {
    (0..length).map(|_| ["a ", "b ", "cd ", "e, "][random.random_range(0..4)]).collect()
}

#[test]
fn error_rates_count_edits_to_the_nearest_reference() {
    assert_eq!(score("wer", "b c d a", &["a b c d"]), 50.0);
    assert_eq!(score("ter", "b c d a", &["a b c d"]), 25.0);
    assert_eq!(score("wer", "a b", &["a b c", "v w x y z", " "]), 25.0);
    assert_eq!(score("cer", "sitting", &["kitten"]), 50.0);
    assert_eq!(score("cer", " žab  a", &["zaba"]), 50.0);
    assert_eq!(score("exact-match", "a  b", &["a", "a b"]), 100.0);
    assert_eq!(score("exact-match", "", &["a", ""]), 0.0);
}

#[test]
fn a_blank_reference_is_absent_and_a_length_tie_goes_to_the_shorter() {
    assert_eq!(statistics("bleu", "a", &["", "a b c d"])[8], 4.0);
    assert_eq!(statistics("bleu", "a b c", &["a b c d", "a b"])[8], 2.0);
    let scorer = Scorer::new(metric("bleu"), &[lines(&["a", ""]), lines(&["a", "b"])]);
    assert!(scorer.signature().starts_with("nrefs:var|"));
}

#[test]
fn tuning_bleu_smooths_precisions_and_length() {
    let ours = metric("bleu").tuning_score(&statistics("bleu", "a b x", &["a b c"]));
    let expected = 100.0 * (2.0 / 3.0 * 2.0 / 3.0 * 0.5f64).powf(0.25) * (1.0 - 4.0 / 3.0f64).exp();
    assert!((ours - expected).abs() < 1e-9);
    let plain = metric("bleu").uncorrected_tuning_score(&statistics("bleu", "a b x", &["a b c"]));
    assert!((plain - 100.0 * (2.0 / 3.0 * 2.0 / 3.0 * 0.5f64).powf(0.25)).abs() < 1e-9);
}

#[test]
fn a_mix_subtracts_error_rates() {
    let [mix, bleu, ter] = ["bleu:3,ter", "bleu", "ter"].map(|name| score(name, "a b c x e", &["a b c d e"]));
    assert!((mix - (3.0 * bleu - ter) / 4.0).abs() < 1e-9);
    for bad in ["blue", "bleu,", "bleu:0", "bleu:nan", "bleu:1:2"] {
        assert!(by_name(bad, &Options::default()).is_err(), "{bad}");
    }
}

#[test]
fn hopeless_settings_are_named() {
    assert!(metric("bleu").validate(&[lines(&["ada lovelace"])]).unwrap_err().contains("chrf"));
    assert_eq!(metric("bleu").validate(&[lines(&["a b c d"])]), Ok(()));
    let against_raw = |line: &str| mismatch(&lines(&[line; 10]), &vec![lines(&["A dog."]); 10]);
    assert!(against_raw("A dog .").unwrap().starts_with("the translations look tokenised"));
    assert!(against_raw("a dog.").unwrap().contains("lowercased"));
    assert_eq!(against_raw("The cat."), None);
}

#[test]
fn scoring_pairs_in_bulk_equals_scoring_each() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let texts: Vec<_> = [0, 1, 2, 3, 5, 9, 30, 90].map(|length| random_line(&mut random, length)).into();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    for name in NAMES.into_iter().chain(["bleu,ter"]) {
        let metric = metric(name);
        let mut pairs = metric.prepare_pairs(&texts);
        for (a, b) in (0..texts.len()).flat_map(|a| (0..texts.len()).map(move |b| (a, b))) {
            assert!((pairs(a, b) - score(name, texts[a], &[texts[b]])).abs() < 1e-9, "{name} {a} {b}");
        }
    }
}

/// Simulates `count` runs of a system that picks the last `errors` words of each sentence at random.
fn runs(random: &mut Pcg64Mcg, count: usize, errors: usize) -> Vec<Statistics> {
    let references = vec![lines(&["a b cd a a b b cd cd a"]); 60];
    let start: String = references[0][0].split_inclusive(' ').take(10 - errors).collect();
    let run = |_| {
        let output: Vec<_> =
            references.iter().map(|_| start.clone() + &random_line(random, errors)).collect();
        Statistics::measure(&*metric("bleu"), &output, &references)
    };
    (0..count).map(run).collect()
}

#[test]
fn a_system_equals_itself_and_beats_a_worse_one() {
    let bleu = metric("bleu");
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    let resampler = Resampler { metric: &*bleu, samples: 199, seed: 1 };
    let good = runs(random, 3, 3);
    let bad = runs(random, 2, 6);
    for test in [Test::Randomization, Test::Bootstrap, Test::TwoSidedBootstrap] {
        assert_eq!(resampler.p_value(test, &good, &good), 1.0);
        assert_eq!(resampler.p_value(test, &good, &bad), 0.005);
    }
    let [low, high] = confidence_interval(resampler.bootstrap(&[good[..1].to_vec()]).concat());
    let score = bleu.score(&good[0].sum());
    assert!(low < score && score < high && high - low < 10.0);
}

#[test]
fn chance_is_significant_one_time_in_twenty() {
    let bleu = metric("bleu");
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    for (test, count) in [(Test::Randomization, 1), (Test::Randomization, 3), (Test::TwoSidedBootstrap, 1)] {
        let false_positives = (0..400).filter(|&seed| {
            let first = runs(random, count, 5);
            let second = runs(random, count, 5);
            Resampler { metric: &*bleu, samples: 200, seed }.p_value(test, &first, &second) < 0.05
        });
        let false_positives = false_positives.count();
        assert!((10..=32).contains(&false_positives), "{test:?} of {count}: {false_positives} in 400");
    }
}

#[test]
fn a_difference_within_the_spread_of_the_runs_is_not_significant() {
    let bleu = metric("bleu");
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    let [first, second]: [Vec<_>; 2] = [[1, 8, 2], [7, 2, 8]]
        .map(|errors| errors.into_iter().flat_map(|errors| runs(random, 1, errors)).collect());
    assert!(
        Resampler { metric: &*bleu, samples: 199, seed: 1 }.p_value(Test::Randomization, &first, &second)
            > 0.1
    );
}

#[test]
fn runs_that_nearly_agree_are_no_more_evidence_than_one() {
    let wer = metric("wer");
    let references = vec![lines(&["a b c d e f g h"]); 105];
    // Five runs that get the same sentences wrong, and each add a word to one other sentence.
    let near_copies = |wrong: std::ops::Range<usize>| {
        let run = |number: usize| {
            let mut output = references.concat();
            output[wrong.clone()].fill("x".into());
            output[100 + number] += " x";
            Statistics::measure(&*wer, &output, &references)
        };
        (0..5).map(run).collect::<Vec<_>>()
    };
    let first = near_copies(0..44);
    let second = near_copies(44..100);
    let resampler = Resampler { metric: &*wer, samples: 2000, seed: 1 };
    // By the sign test, a split of 44 to 56 has p = 0.27.
    for count in [1, 5] {
        let p = resampler.p_value(Test::Randomization, &first[..count], &second[..count]);
        assert!((p - 0.27).abs() < 0.08, "{count} runs: {p}");
    }
}
