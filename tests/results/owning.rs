//! A run or a study works wherever it is, and whatever becomes of the files that it was made from.

use std::fs;

use crate::common::Folder;
use crate::{TRAIN, assert_decodes, copies, files_below, project, shell};

/// A new folder that holds nothing but the result `name`, packed with tar. Its old folder is gone.
fn packed(old: Folder, name: &str) -> Folder {
    let new = Folder::new();
    shell(&old, &format!("tar cf - {name} | tar xf - -C '{}'", new.path("").display()));
    let old_place = old.path("").display().to_string();
    for file in
        files_below(&new.path(name)).iter().filter(|file| file.extension().is_some_and(|end| end == "yaml"))
    {
        assert!(!fs::read_to_string(file).unwrap().contains(&old_place), "{}", file.display());
    }
    new
}

#[test]
fn a_run_on_text_tables_needs_nothing_outside_it() {
    let old = Folder::tiny();
    old.write("animals.txt", "dog\n");
    old.write("start.yaml", "LM0: 0.7\n");
    old.edit("tiny.yaml", "start: noisy-channel", "start: start.yaml");
    old.write(
        "tiny.yaml",
        old.read("tiny.yaml") + "report: {sample: 1}\nfeatures: [{type: word-list, path: animals.txt}]\n",
    );
    old.run("run tiny.yaml --out r");
    old.run("compile --model r --out r2");
    shell(&old, "mv r2 r/compiled");
    let source = old.read("test.de");
    let folder = packed(old, "r");
    assert_decodes(&folder, "r", 100, &source);
    assert_eq!(folder.pipe("decode --model r/compiled", &source), folder.read("r/test.out"));
    folder.run("compare r r");
    folder.run("report r --sentences 1,2,3");
    folder.run("run r/resolved.yaml --out again");
    folder.run("run r/resolved.yaml --out r");
    assert_eq!(folder.read("again/weights.yaml"), folder.read("r/earlier/1/weights.yaml"));
    assert_eq!(folder.read("again/weights.yaml"), folder.read("r/weights.yaml"));
}

#[test]
fn a_study_and_each_of_its_runs_need_nothing_outside_them() {
    for config in ["study.yaml", "loaded.yaml --set repeats=2"] {
        let old = project();
        old.run(&format!("{TRAIN} --out m"));
        old.run(&format!("run {config} --out s"));
        let source = old.read("test.de");
        let folder = packed(old, "s");
        assert_eq!(copies(&folder, "s", "phrase-table"), 1);
        assert_eq!(copies(&folder, "s", "test.en"), 1);
        assert_eq!(folder.run("compare s --format markdown"), folder.read("s/table.md"));
        folder.run("run s/resolved.yaml --out again");
        assert_eq!(folder.read("again/table.md"), folder.read("s/table.md"));

        shell(&folder, "mv s/1-*/seed-2 r; rm -r s again");
        assert_decodes(&folder, "r", 5, &source);
        folder.run("report r --sentences 1,2,3");
        folder.run("run r/resolved.yaml --out again");
        assert_eq!(folder.read("again/test.out"), folder.read("r/test.out"));
    }
}

#[test]
fn an_earlier_study_stays_whole_and_shares_the_tables_that_did_not_change() {
    let folder = project();
    folder.run("run study.yaml --out s");
    let table = folder.read("s/table.md");
    folder.run("run study.yaml --out s --set model.train.lm_order=3");
    folder.run("run study.yaml --out s --seed 7");
    assert_eq!(copies(&folder, "s", "phrase-table"), 1);
    assert_eq!(copies(&folder, "s", "truecaser"), 1);
    assert_eq!(copies(&folder, "s", "language-model"), 3);
    shell(&folder, "mv s/earlier/1 first; rm -r s");
    assert_eq!(folder.run("compare first --format markdown"), table);
    for run in ["1-a/seed-1", "1-a/seed-2", "2-b/seed-1"] {
        assert_decodes(&folder, &format!("first/{run}"), 5, &folder.read("test.de"));
        assert!(folder.path(&format!("first/{run}/report.html")).exists());
    }
}

#[test]
fn a_run_that_goes_back_to_an_earlier_setting_shares_its_table() {
    let folder = project();
    for order in [2, 3, 2] {
        folder.run(&format!("run trained.yaml --out r --set model.train.lm_order={order}"));
    }
    assert_eq!(copies(&folder, "r", "language-model"), 2);
}

#[test]
fn compiled_text_tables_are_stored_once() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out s --set repeats=2");
    folder.run("run tiny.yaml --out s --set repeats=3 --set tuning.k_best=5");
    assert_eq!(copies(&folder, "s", "phrase-table"), 1);
}

#[test]
fn a_run_outlives_the_model_that_it_started_from() {
    let folder = project();
    folder.run(&format!("{TRAIN} --out m"));
    folder.run("run loaded.yaml --out r");
    assert_eq!(copies(&folder, "", "phrase-table"), 1);
    folder.run(&format!("{TRAIN} --out m --lm-order 2 --max-phrase-length 1"));
    assert_decodes(&folder, "r", 5, &folder.read("test.de"));
    folder.refuses(&format!("{TRAIN} --out r/model"), &["part of the result"]);
}

#[test]
fn a_damaged_run_is_repaired() {
    let folder = project();
    folder.run("run trained.yaml --out r");
    let weights = folder.read("r/weights.yaml");
    for damage in [
        "truncate -s 100 r/model/phrase-table*",
        "rm r/model/language-model*",
        "rm -r r/inputs",
        "rm r/test.out",
    ] {
        shell(&folder, damage);
        folder.run("run trained.yaml --out r");
        assert_decodes(&folder, "r", 5, &folder.read("test.de"));
        folder.run("compare r r");
    }
    assert!(folder.read("r/weights.yaml") == weights && !folder.path("r/earlier").exists());
}

#[test]
fn edited_weights_are_noticed_and_kept() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out r");
    let tuned = folder.read("r/weights.yaml");
    let edited = "LM0: 9\n";
    folder.write("r/weights.yaml", edited);
    folder.refuses("run tiny.yaml --out r", &["weights.yaml", "edited"]);
    shell(&folder, "rm r/report.html");
    folder.refuses("run tiny.yaml --out r", &["weights.yaml", "edited"]);
    assert_eq!(folder.read("r/weights.yaml"), edited);
    for (number, command) in [(1, "run tiny.yaml --out r --fresh"), (2, "run tiny.yaml --out r")] {
        folder.run(command);
        assert_eq!(folder.read(&format!("r/earlier/{number}/weights.yaml")), edited);
        assert_eq!(folder.read("r/weights.yaml"), tuned);
        folder.write("r/weights.yaml", edited);
        shell(&folder, "rm r/journal/checksums");
    }
}

#[test]
fn sets_of_the_run_itself_stay_when_they_are_named() {
    let folder = project();
    let held_out = "run trained.yaml --out r --set model.train.hold_out=5 --set dev=null";
    folder.run(held_out);
    let source = folder.read("r/sets/dev.source");
    let own = "--set dev.source=r/sets/dev.source --set dev.references=r/sets/dev.reference";
    for seed in 2..4 {
        folder.run(&format!("run trained.yaml --out r {own} --seed {seed}"));
        assert_eq!(folder.read("r/sets/dev.source"), source);
    }
    let as_test = own.replace("set dev.", "set test.");
    folder.refuses(&format!("{held_out} --set model.train.hold_out=6 {as_test}"), &["also an input"]);
}

#[test]
fn compile_repairs_its_own_model_and_replaces_no_other() {
    let folder = Folder::tiny();
    folder.run("compile --model . --out c");
    let expected = folder.run("decode --model c --input dev.de");
    shell(&folder, "truncate -s 40 c/lm0.bin");
    folder.run("compile --model . --out c");
    assert_eq!(folder.run("decode --model c --input dev.de"), expected);
    folder.refuses("compile --model . --out c --distortion-limit 0", &["another model"]);
    folder.edit("phrase-table", "0.9 0.3", "0.8 0.3");
    folder.refuses("compile --model . --out c", &["another model"]);
    assert!(!folder.path("c/compiled.partial").exists());
}
