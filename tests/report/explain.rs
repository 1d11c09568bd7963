//! `explain` and `run --step`, on the tiny model.

use serde_json::{Value, json};

use crate::assert_harmless;
use crate::common::Folder;

const SENTENCE: &str = "Mann beißt Hund\n";

/// The JSON and the text that `explain` prints for a given translation.
fn explain(folder: &Folder, options: &str, sentence: &str, given: &str) -> (Value, String) {
    folder.write("given", given);
    let command = format!("explain --model . --noisy-channel --ref given {options}");
    (
        serde_json::from_str(&folder.pipe(&format!("{command} --json"), sentence)).unwrap(),
        folder.pipe(&command, sentence),
    )
}

/// Every derivation of the sentence with its score, best first.
fn all_derivations(folder: &Folder) -> Vec<(String, f64)> {
    let decode =
        "decode --model . --noisy-channel --beam 1000 --all-derivations --k-best 100000 --k-best-out all";
    folder.pipe(decode, SENTENCE);
    let entry = |fields: Vec<&str>| (fields[1].trim().to_owned(), fields[3].trim().parse().unwrap());
    folder.read("all").lines().map(|line| entry(line.split("|||").collect())).collect()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn the_figures_equal_those_of_all_derivations() {
    let folder = Folder::tiny();
    let all = all_derivations(&folder);
    let (explanation, text) = explain(&folder, "", SENTENCE, "man bites dog");
    let runner_up = all.iter().find(|(text, _)| *text != all[0].0).unwrap();
    for (found, (text, score)) in [(&explanation["best"], &all[0]), (&explanation["runner_up"], runner_up)] {
        assert_eq!(found["text"], **text);
        assert_near(&found["score"], *score);
    }
    let scores: Vec<f64> =
        all.iter().filter(|(text, _)| text == "man bites dog").map(|(_, score)| *score).collect();
    assert!(scores.len() > 1);
    assert_near(&explanation["given"]["count"], scores.len() as f64);
    assert_near(&explanation["given"]["best"]["score"], scores[0]);
    assert_near(&explanation["given"]["log_sum"], scores.iter().map(|score| score.exp()).sum::<f64>().ln());
    assert!(["Runner-up:", "loses", "share", "Model error"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn each_kind_of_error_is_told_from_the_others() {
    let folder = Folder::tiny();
    let verdict = |options, given| explain(&folder, options, SENTENCE, given).0["given"].clone();
    assert_eq!(verdict("", "dog bites man")["verdict"], "chosen");
    assert_eq!(verdict("", "a man bites a dog")["verdict"], "model_error");

    let cut = verdict("--table-limit 1", "man stings dog");
    assert_eq!(
        (&cut["verdict"], &cut["cut"]),
        (&json!("table_limit"), &json!([{"span": [1, 2], "words": "stings", "origin": "table"}]))
    );
    let far = verdict("--distortion-limit 0", "dog bites man");
    assert_eq!((&far["verdict"], &far["longest_jump"]), (&json!("distortion_limit"), &json!(2)));

    let (explanation, text) = explain(&folder, "", SENTENCE, "man eats dog");
    assert_eq!(
        [&explanation["given"]["unmatched_source"], &explanation["given"]["unmatched_target"]],
        [&json!([1]); 2]
    );
    assert!(text.contains("Unreachable") && text.contains(" eats\n") && text.contains(" beißt\n"), "{text}");
    // Every word can be produced, but not twice.
    assert_eq!(verdict("", "man bites dog dog")["produced"], 3);
    assert_eq!(explain(&folder, "", SENTENCE, "\n").0["given"]["verdict"], "unreachable");
}

#[test]
fn a_garden_path_is_a_search_error() {
    let folder = Folder::new();
    folder.write("table", "a ||| x ||| 0.6\na ||| y ||| 0.4\nb ||| z ||| 1\n");
    let unigrams = "-99 <s> 0\n-1 </s>\n-1 x 0\n-1 y 0\n-3 z 0\n";
    folder.write(
        "lm",
        format!(
            "\\data\\\nngram 1=5\nngram 2=2\n\\1-grams:\n{unigrams}\\2-grams:\n-0.1 y z\n-9 x z\n\\end\\\n"
        ),
    );
    let features = "[{type: phrase-table, path: table, scores: 1}, {type: language-model, path: lm}]";
    folder.write("model.yaml", format!("distortion_limit: 0\nfeatures: {features}\n"));
    let (explanation, text) = explain(&folder, "--beam 1", "a b", "y z");
    assert_eq!([&explanation["best"]["text"], &explanation["given"]["verdict"]], ["x z", "search_error"]);
    assert!(text.contains("Search error"));
    assert_eq!(explain(&folder, "--beam 2", "a b", "y z").0["given"]["verdict"], "chosen");
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::tiny();
    folder.refuses("explain --model . --input dev.de --ref test.en", &["dev.de", "test.en"]);
    folder.write("long", "Hund ".repeat(251));
    folder.refuses("explain --model . --input long --translation dog", &["long:1", "250"]);
    assert!(folder.pipe("explain --model .", "\n").contains("no other translation"));
    folder.refuses("run tiny.yaml --step --follow 4", &["lines 1 to 3", "no sentence 4"]);
}

#[test]
fn stepping_shows_each_stage_and_changes_no_result() {
    let folder = Folder::tiny();
    let steps = |keys| {
        String::from_utf8(folder.output("run tiny.yaml --step --follow 2 --out stepped", keys).stderr)
            .unwrap()
    };
    let text = steps("");
    let stages = [
        "Iteration 1, decode",
        "sentence 2",
        "Merge:",
        "oracle",
        "Optimise:",
        "winner",
        "Iteration 2, decode",
    ];
    assert!(stages.map(|stage| text.find(stage).expect(stage)).is_sorted(), "{text}");
    assert_eq!(steps("\nr\n").matches("Press Enter").count(), 2);
    folder.run("run tiny.yaml --out plain");
    assert_eq!(folder.read("stepped/weights.yaml"), folder.read("plain/weights.yaml"));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let folder = Folder::tiny();
    let word = "\u{1b}[2J\u{7}\u{9b}31m\u{7f}";
    let sentence = format!("Mann {word} Hund\n");
    let given = format!("man {word} {word}");
    let (explanation, text) = explain(&folder, "", &sentence, &given);
    assert_eq!(explanation["tokens"][1], word);
    assert!(text.contains(r"\u{1b}[2J"));
    assert_harmless(&text);
    assert_harmless(&folder.pipe("explain --model . --json", &sentence));

    folder.edit("dev.de", "Mann", &format!("{word} Mann"));
    folder.edit("dev.en", "man", &format!("man\r{word}"));
    let steps = String::from_utf8(folder.output("run tiny.yaml --step --follow 1", "").stderr).unwrap();
    assert!(steps.contains(r"\u{1b}[2J"));
    assert_harmless(&steps);
}
