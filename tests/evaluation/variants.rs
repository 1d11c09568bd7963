//! Experiments with variants, repeats and minimum Bayes risk.

use crate::common::{Folder, repository};

fn tiny_with(more: &str) -> Folder {
    let folder = Folder::tiny();
    folder.write("tiny.yaml", folder.read("tiny.yaml") + more);
    folder
}

#[test]
fn each_variant_runs_with_each_seed_on_one_loaded_model() {
    let folder = tiny_with(
        "repeats: 2\nvariants:\n  untuned: {tuning.max_iterations: 0}\n  ../a b:\n    tuning: {optimizer: pro}\n    search: {beam: 7}\n",
    );
    let output = folder.output("run tiny.yaml --out out --seed 5", "");
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches("load model").count(), 1);
    let table = folder.json("out/table.json");
    let summary = folder.json("out/2-a-b/seed-6/summary.json");
    assert_eq!((&summary["optimizer"], &table["rows"][1]["name"]), (&"pro".into(), &"../a b".into()));
    assert_eq!(table["rows"][1]["scores"][0]["runs"][1], summary["test"]["score"]);
    assert!(
        folder.read("out/2-a-b/seed-6/resolved.yaml").contains("k_best: 10\n"),
        "other keys are inherited"
    );

    assert_eq!(folder.run("compare out --seed 5 --format markdown"), folder.read("out/table.md"));
    let by_folder = folder.run("compare out/1-untuned out/2-a-b --seed 5 --json");
    let by_folder: serde_json::Value = serde_json::from_str(&by_folder).unwrap();
    assert_eq!(by_folder["rows"][1]["scores"], table["rows"][1]["scores"]);
    folder.run("run out/resolved.yaml --out again");
    assert_eq!(folder.read("again/table.tex"), folder.read("out/table.tex"));
}

#[test]
fn variants_are_repeated_unless_one_run_is_asked_for() {
    let folder = tiny_with("variants: {first: {}, second: {seed: 7}}\n");
    assert!(folder.run("run tiny.yaml --out three").contains("test BLEU"));
    assert_eq!(folder.json("three/table.json")["rows"][1]["outputs"].as_array().unwrap().len(), 3);
    assert!(folder.read("three/resolved.yaml").contains("repeats: 3\n"));

    folder.run("run tiny.yaml --out one --set repeats=1");
    let printed = folder.run("run one/resolved.yaml --out again");
    assert_eq!(folder.json("again/table.json")["rows"][1]["outputs"].as_array().unwrap().len(), 1);
    for table in [printed, folder.read("one/table.md"), folder.read("one/table.tex")] {
        assert!(table.contains("p (outputs)") && table.contains("says nothing about the methods"), "{table}");
    }
    assert!(folder.read("one/report.html").contains(r#""compares_methods":[false,false]"#));
}

#[test]
fn a_table_says_when_it_is_from_the_dev_set() {
    let folder = tiny_with("metrics: bleu\n");
    assert!(folder.run("run tiny.yaml --out out --set test=null").contains("dev BLEU"));
    assert!(folder.run("compare out").contains("the dev set, which was tuned on"));
    // Version 1 of the format has no `set`.
    folder.edit("out/table.json", "\"version\": 2,\n  \"set\": \"dev\",", "\"version\": 1,");
    folder.run("report out --out old.html");
    assert!(folder.read("old.html").contains(r#""set":"dev""#));
}

#[test]
fn a_fault_in_the_last_variant_is_found_with_its_line_before_the_first_runs() {
    let line = Folder::tiny().read("tiny.yaml").lines().count() + 5;
    for (change, complaint) in [
        ("tuning.optimiser: pro", "the nearest is `optimizer`"),
        ("tuning: {optimizer: pr0}", "the nearest is `pro`"),
        ("repeats: 2", "set it at the top"),
        ("tuning.k_best: 0", "must be from 1"),
    ] {
        let folder = tiny_with(&format!("variants:\n  a: {{}}\n  b:\n    seed: 2\n    {change}\n"));
        folder.refuses("run tiny.yaml --out out", &[&format!("tiny.yaml:{line}:"), complaint]);
        assert!(!folder.path("out").exists());
    }
    let folder = tiny_with("variants: {a: {}, b: {test: {source: dev.de, references: dev.en}}}\n");
    folder.refuses("run tiny.yaml", &["the same references"]);
}

#[test]
fn decode_repeats_what_a_run_chose_by_mbr() {
    for space in ["k-best", "lattice"] {
        let folder = tiny_with(&format!("mbr: {{space: {space}}}\n"));
        folder.run("run tiny.yaml --out out --set tuning.max_iterations=0");
        let summary = folder.json("out/summary.json");
        let tried = summary["mbr"]["tried"].as_array().unwrap().iter().map(|pair| pair[1].as_f64().unwrap());
        assert_eq!(summary["dev"]["score"], tried.fold(0.0, f64::max));
        let options = summary["mbr"]["options"].as_str().unwrap();
        assert_eq!(
            folder.run(&format!("decode --model out --input dev.de {options}")),
            folder.read("out/dev.out")
        );
    }
}

#[test]
fn the_shipped_comparisons_run() {
    for (name, rows) in [("features", 7), ("optimizers", 3)] {
        let folder = Folder::new();
        let config = repository(&format!("configs/{name}.yaml"));
        let quickly = "--out out --set repeats=1 --set tuning.max_iterations=0 --set search.beam=2";
        assert!(folder.command(&format!("run {quickly}")).arg(config).output().unwrap().status.success());
        assert_eq!(folder.json("out/table.json")["rows"].as_array().unwrap().len(), rows);
    }
}
