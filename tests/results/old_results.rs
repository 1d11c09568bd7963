//! Results that version 0.2.0 stored. In the samples, `/old/place` stands for the folder in which they were made.

use std::fs;

use crate::common::{Folder, repository};
use crate::{assert_decodes, copies, files_below, shell};

const RUNS_OF_STUDY: [&str; 2] = ["study/1-mert/seed-1", "study/2-pro/seed-1"];

/// The samples, as if they had been made in a new folder.
fn samples() -> Folder {
    let folder = Folder::new();
    shell(&folder, &format!("cp -R '{}'/. .", repository("tests/data/version-0.2.0").display()));
    let place = folder.path("").canonicalize().unwrap();
    for file in files_below(&place).iter().filter(|file| file.extension().is_some_and(|end| end == "yaml")) {
        let text = fs::read_to_string(file).unwrap();
        fs::write(file, text.replace("/old/place", place.to_str().unwrap())).unwrap();
    }
    folder
}

/// Decodes, compares and reports with `run` and `study`, and changes neither.
fn assert_whole(folder: &Folder) {
    let source = fs::read_to_string(repository("tests/data/version-0.2.0/test.de")).unwrap();
    assert_decodes(folder, "run", 100, &source);
    for run in RUNS_OF_STUDY {
        let source = folder.read(&format!("{run}/sets/test.source"));
        // The model knows only `Zum`. Version 0.2.0 did not find a word in another case, and copied `zum`.
        let expected = folder.read(&format!("{run}/test.out")).replace(" zum ", " for ");
        assert_eq!(folder.pipe(&format!("decode --model {run} --beam 3"), &source), expected, "{run}");
        folder.run(&format!("report {run} --sentences 1,2,3 --out page.html"));
    }
    folder.run("report run --sentences 1,2,3 --out page.html");
    folder.run("report study --out page.html");
    assert!(folder.run("compare run run").contains("30.2"));
    let table: serde_json::Value = serde_json::from_str(&folder.run("compare study --json")).unwrap();
    let stored = folder.json("study/table.json");
    assert_eq!(table["rows"][1]["scores"][0]["runs"], stored["rows"][1]["scores"][0]["runs"]);
}

#[test]
fn old_results_open_as_they_are_and_can_be_moved() {
    let old = samples();
    assert_whole(&old);
    assert_eq!(
        old.run("decode --model compiled --input dev.de"),
        old.run("decode --model tables --input dev.de")
    );
    old.run("compile --model tables --out compiled");
    let new = Folder::new();
    shell(&old, &format!("mv run study '{}'", new.path("").display()));
    assert_whole(&new);
}

#[test]
fn an_old_result_holds_its_own_files_once_its_report_is_written_again() {
    let old = samples();
    old.run("report run");
    old.run("report study");
    assert_eq!(copies(&old, "study", "phrase-table"), 1);
    let new = Folder::new();
    shell(&old, &format!("mv run study '{}'", new.path("").display()));
    drop(old);
    assert_whole(&new);
    new.run("run study/resolved.yaml --out study-again");
    new.run("run run/resolved.yaml --out run-again");
    assert_eq!(new.read("run-again/test.out"), new.read("run/test.out"));
}

#[test]
fn an_old_result_is_kept_whole_when_its_experiment_runs_again() {
    let old = samples();
    old.run("run run.yaml --out run");
    old.run("run study.yaml --out study --set repeats=1");
    let new = Folder::new();
    shell(
        &old,
        &format!("for name in run study; do mv $name/earlier/1 '{}'/$name; done", new.path("").display()),
    );
    drop(old);
    assert_whole(&new);
}
