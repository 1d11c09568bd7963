//! Tests what a run records for its page, and the `report` command.

use beamtune::records::{Fate, RecordedCandidate, Recording, Summary};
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
fn every_step_of_the_line_search_scores_what_its_winners_score() {
    let folder = Folder::tiny();
    let (_, recording) = run(&folder, "");
    let search = recording.frames[0].line_search.as_ref().unwrap();
    let score_at = |distance: f64| {
        let weights: Vec<f64> =
            search.origin.iter().zip(&search.direction).map(|(w, d)| w + distance * d).collect();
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
    assert!(search.after > search.before && (score_at(search.distance) - search.after).abs() < 0.01);
    for &[from, score] in &search.steps {
        assert!((score_at(from + 1e-4) - score).abs() < 0.01, "at {from}");
    }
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
    folder.edit("dev.en", "man", "woman");
    folder.refuses("report run --sentences 3", &["changed"]);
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
    let page = run_page(&summary, recording);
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
