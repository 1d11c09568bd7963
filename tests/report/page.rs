//! Tests what a run records for its page, and the `report` command.

use beamtune::records::{ClimbOutcome, Fate, RecordedCandidate, Recording, Summary};
use beamtune::report::{MAX_BYTES, run_page};
use serde_json::Value;

use crate::common::Folder;

/// Runs the tiny experiment into the folder `run`. Its dev set is so small that every sentence is recorded.
fn run(folder: &Folder, options: &str) -> (Summary, Recording) {
    folder.run(&format!("run tiny.yaml --out run {options}"));
    let summary = folder.json("run/summary.json");
    let recording = folder.json("run/report.json");
    (serde_json::from_value(summary).unwrap(), serde_json::from_value(recording).unwrap())
}

fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn dot(weights: &[f64], values: &[f32]) -> f64 {
    weights.iter().zip(values).map(|(weight, &value)| weight * f64::from(value)).sum()
}

fn moved(origin: &[f64], direction: &[f64], distance: f64) -> Vec<f64> {
    origin.iter().zip(direction).map(|(weight, component)| weight + distance * component).collect()
}

#[test]
fn decoding_again_gives_back_the_pool_and_the_translations() {
    let folder = Folder::tiny();
    let (summary, recording) = run(&folder, "");
    for (frame, iteration) in summary.iterations.iter().enumerate() {
        let candidates = recording.sentences.iter().flat_map(|sentence| &sentence.candidates);
        assert_eq!(candidates.filter(|candidate| candidate.since <= frame).count(), iteration.pool_size);
        assert!(recording.frames[frame].oracle.unwrap() >= iteration.pool_score);
    }
    let tuned =
        recording.sentences.iter().map(|sentence| sentence.attempts[summary.best_after].text.clone() + "\n");
    assert_eq!(tuned.collect::<String>(), folder.read("run/dev.out"));
}

#[test]
fn the_drawn_search_holds_the_best_path_and_all_three_fates() {
    let (_, recording) = run(&Folder::tiny(), "--set search.beam=3");
    let mut fates = Vec::new();
    for attempt in recording.sentences.iter().flat_map(|sentence| &sentence.attempts) {
        let shown: Vec<_> = attempt.stacks.iter().flat_map(|stack| &stack.shown).collect();
        assert!(shown.iter().enumerate().all(|(i, hypothesis)| hypothesis.parent < Some(i)));
        assert!(attempt.stacks.iter().all(|stack| stack.kept <= 3 && (stack.pruned == 0 || stack.kept == 3)));
        let best: Vec<&str> = shown
            .iter()
            .filter(|hypothesis| hypothesis.fate == Fate::Best)
            .map(|hypothesis| &*hypothesis.phrase.words)
            .collect();
        assert_eq!(best.join(" "), attempt.text);
        fates.extend(shown.iter().map(|hypothesis| hypothesis.fate));
    }
    assert!([Fate::Kept, Fate::Recombined, Fate::Pruned].iter().all(|fate| fates.contains(fate)));
}

#[test]
fn every_step_of_the_climb_scores_what_its_winners_score() {
    let folder = Folder::tiny();
    let (_, recording) = run(&folder, "");
    let climb = recording.frames[0].climb.as_ref().unwrap();
    let score_of = |weights: Vec<f64>| {
        let winners = recording.sentences.iter().map(|sentence| {
            let pool = sentence.candidates.iter().filter(|candidate| candidate.since == 0).rev();
            pool.max_by(|a, b| dot(&weights, &a.values).total_cmp(&dot(&weights, &b.values)))
                .unwrap()
                .text
                .clone()
                + "\n"
        });
        folder.write("winners", winners.collect::<String>());
        let score = folder.run("score --hyp winners --ref dev.en --tokenize none --json");
        serde_json::from_str::<Value>(&score).unwrap()["score"].as_f64().unwrap()
    };
    assert_eq!(climb.origin, recording.frames[0].weights);
    assert!(climb.after > climb.before && (climb.before - recording.frames[0].score).abs() < 0.01);
    let mut origin = climb.origin.clone();
    let mut score = climb.before;
    for step in &climb.moves {
        let direction = &climb.directions[step.direction];
        assert!((step.before - score).abs() < 0.01);
        if step.after != step.before {
            assert!((score_of(moved(&origin, direction, step.distance)) - step.after).abs() < 0.01);
            // Distances are rounded, so a step must have some width to be hit.
            let ends = step.steps.iter().skip(1).map(|&[from, _]| from).chain([step.end]);
            for (&[from, score], _) in
                step.steps.iter().zip(ends).filter(|&(&[from, _], to)| to - from > 2e-4)
            {
                assert!((score_of(moved(&origin, direction, from + 1e-4)) - score).abs() < 0.01, "at {from}");
            }
        }
        origin = moved(&origin, direction, step.distance);
        score = step.after;
    }
    assert!((score_of(origin) - climb.after).abs() < 0.01 && (score - climb.after).abs() < 0.01);
}

#[test]
fn a_climb_says_what_became_of_it() {
    for optimizer in ["mert", "powell"] {
        let (summary, recording) = run(&Folder::tiny(), &format!("--set tuning.optimizer={optimizer}"));
        assert!(recording.frames[0].climb.is_some());
        for (frame, iteration) in recording.frames.iter().zip(&summary.iterations) {
            let Some(climb) = &frame.climb else { continue };
            let proposed = match climb.outcome {
                ClimbOutcome::Proposed => climb.after,
                ClimbOutcome::Restart { score } => score,
                ClimbOutcome::Discarded => climb.before,
            };
            assert!((proposed - iteration.pool_score).abs() < 1e-6);
            assert_eq!(climb.outcome == ClimbOutcome::Discarded, iteration.weight_change < 1e-9);
        }
    }
}

#[test]
fn the_terminal_names_the_decoding_whose_weights_were_kept() {
    let folder = Folder::tiny();
    let printed = folder.run("run tiny.yaml --out run");
    let summary: Summary = serde_json::from_value(folder.json("run/summary.json")).unwrap();
    let kept = summary.iterations.iter().find(|iteration| iteration.weights == summary.weights).unwrap();
    assert!(printed.contains(&format!("kept the weights that iteration {} decoded", kept.number)));
    let printed = folder.run("run tiny.yaml --out short --set tuning.max_iterations=1");
    assert!(printed.contains("kept the weights of the final decoding, after iteration 1"));
}

#[test]
fn the_untuned_test_score_is_that_of_a_run_without_tuning() {
    let folder = Folder::tiny();
    let test = "--set test.source=dev.de --set test.references=[dev.en]";
    let (tuned, recording) = run(&folder, test);
    let (untuned, _) = run(&folder, &format!("{test} --set tuning.max_iterations=0"));
    let score = untuned.test.unwrap().score;
    assert!(score < tuned.test.unwrap().score);
    assert_eq!(recording.untuned_test_score, Some(score));
}

#[test]
fn a_run_of_a_study_names_its_variant_also_when_its_page_is_rebuilt() {
    let folder = Folder::tiny();
    folder.edit("tiny.yaml", "tuning:", "variants: {'plain one': {seed: 1}}\nrepeats: 1\ntuning:");
    folder.run("run tiny.yaml --out study");
    let page = folder.read("study/1-plain-one/seed-1/report.html");
    assert_eq!(data_of(&page)["variant"], "plain one");
    folder.run("report study/1-plain-one/seed-1 --out again.html");
    assert!(folder.read("again.html") == page);
}

#[test]
fn the_pairs_are_differences_of_the_pools_candidates() {
    let (_, recording) = run(&Folder::tiny(), "--set tuning.optimizer=pro");
    let pairs = recording.frames[0].pairs.as_ref().unwrap();
    for pair in &pairs.sample {
        let candidates = &recording.sentences[pair.line - 1].candidates;
        let [better, worse] = pair
            .texts
            .each_ref()
            .map(|text| candidates.iter().find(|candidate| candidate.text == *text).unwrap());
        assert_eq!(
            pair.difference,
            better.values.iter().zip(&worse.values).map(|(a, b)| a - b).collect::<Vec<_>>()
        );
        assert!(pair.scores[0] > pair.scores[1]);
    }
    let right = pairs.sample.iter().filter(|pair| dot(&pairs.fitted, &pair.difference) > 0.0).count();
    assert!(2 * right > pairs.sample.len());
}

#[test]
fn report_writes_the_same_page_again_and_adds_named_sentences() {
    let folder = Folder::tiny();
    run(&folder, "");
    let whole = folder.json("run/report.json");
    run(&folder, "--set report.sample=1");
    let page = folder.read("run/report.html");
    std::fs::remove_file(folder.path("run/report.html")).unwrap();
    folder.run("report run");
    assert!(folder.read("run/report.html") == page);

    folder.run("report run --sentences 3 --out three.html");
    let sentences = &data_of(&folder.read("three.html"))["recording"]["sentences"];
    assert_eq!([&sentences[0]["line"], &sentences[1]["line"]], [3, 1]);
    assert!(["candidates", "attempts"].iter().all(|part| sentences[0][part] == whole["sentences"][2][part]));

    folder.refuses("report run --sentences 4", &["no sentence 4"]);
    folder.refuses("report run --out dev.en", &["dev.en", "not a page"]);
    folder.refuses("report .", &["no finished run"]);
    // The run holds its own copy of the dev set.
    folder.edit("dev.en", "man", "woman");
    folder.run("report run --sentences 3 --out again.html");
    assert!(folder.read("again.html") == folder.read("three.html"));
    folder.edit("run/report.json", r#""version":1"#, r#""version":2"#);
    folder.refuses("report run", &["report.json", "newer"]);
}

#[test]
fn a_page_stays_small_and_names_what_it_left_out() {
    let (summary, mut recording) = run(&Folder::tiny(), "");
    // Each of these characters takes six bytes in the page.
    for candidate in recording.sentences.iter_mut().filter_map(|sentence| sentence.candidates.first_mut()) {
        candidate.text = "<".repeat(MAX_BYTES / 15);
    }
    let page = run_page(&summary, recording, None);
    assert!(page.len() <= MAX_BYTES);
    assert_eq!(data_of(&page)["left_out"], serde_json::json!([3]));
}

#[test]
fn markup_in_a_corpus_stays_inside_the_data() {
    let folder = Folder::tiny();
    let markup = "</script><b> <!-- body --> {{x}}";
    folder.edit("dev.de", "Mann", markup);
    run(&folder, "--follow 1");
    let page = folder.read("run/report.html");
    assert!(data_of(&page)["recording"]["sentences"][0]["source"].as_str().unwrap().starts_with(markup));
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
fn sparse_weights_count_in_the_recorded_ranking_and_in_explanations() {
    let folder = Folder::tiny();
    folder.edit("tiny.yaml", "tuning:", "features: [{type: word-pairs}]\ntuning:");
    let (summary, recording) = run(&folder, "--set tuning.optimizer=mira --set tuning.settings.min_count=1");
    let frame = summary.best_after;
    let weights = &recording.frames[frame].weights;
    let mut sparse_rows = 0;
    for (sentence, tuned) in recording.sentences.iter().zip(folder.read("run/dev.out").lines()) {
        let explained = folder.pipe("explain --model run --json", &sentence.source);
        let best = &serde_json::from_str::<Value>(&explained).unwrap()["best"];
        let score = best["score"].as_f64().unwrap();
        let features = best["features"].as_object().unwrap();
        let product =
            |feature: &Value| feature["value"].as_f64().unwrap() * feature["weight"].as_f64().unwrap();
        assert!((features.values().map(product).sum::<f64>() - score).abs() < 1e-4);
        sparse_rows += features.len() - weights.len();

        let total = |candidate: &&RecordedCandidate| {
            dot(weights, &candidate.values) + f64::from(candidate.sparse[frame])
        };
        let winner = sentence.candidates.iter().max_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
        assert_eq!([&winner.text, &sentence.attempts[frame].text], [tuned; 2]);
        assert!((total(&winner) - score).abs() < 1e-4);
    }
    assert!(sparse_rows > 0);
}
