//! `init`, `train` and `run` on parallel text, as a user meets them.

mod common;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::sync::Mutex;

use beamtune::Error;
use beamtune::records::{Event, Observer};
use beamtune::text::{Mode, Modes};
use beamtune::train::{Settings, TrainingText, train};
use common::{Folder, repository};

const TRAIN: &str = "train --source a --target b";

/// A folder with the first 200 demo pairs as `a` and `b`.
fn corpus() -> Folder {
    let folder = Folder::new();
    for (name, language) in [("a", "de"), ("b", "en")] {
        let text = fs::read_to_string(repository(&format!("corpora/demo/train.{language}"))).unwrap();
        folder.write(name, text.split_inclusive('\n').take(200).collect::<String>());
    }
    folder
}

/// The standard error of a command that must succeed.
fn messages(folder: &Folder, arguments: &str) -> String {
    let output = folder.output(arguments, "");
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments}: {messages}");
    messages
}

/// The names and bytes of a model's files.
fn files(folder: &Folder, dir: &str) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(folder.path(dir)).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn the_demo_learns_and_its_model_takes_ordinary_sentences() {
    let folder = Folder::new();
    folder.run("init --demo");
    folder.run("run experiment.yaml --out run --set tuning.max_iterations=0");
    let noisy_channel = folder.json("run/summary.json")["test"]["score"].as_f64().unwrap();
    folder.run("run experiment.yaml --out run");
    let summary = folder.json("run/summary.json");
    let tuned = summary["test"]["score"].as_f64().unwrap();
    assert!(noisy_channel + 3.0 < tuned && tuned < 90.0, "{noisy_channel} to {tuned}");
    assert!(summary["iterations"].as_array().unwrap().len() >= 3);

    let scored = folder.run("score --hyp run/test.out --ref demo/test.en demo/test.2.en --json");
    let scored: serde_json::Value = serde_json::from_str(&scored).unwrap();
    assert_eq!(scored["signature"], summary["test"]["signature"]);
    assert!((scored["score"].as_f64().unwrap() - tuned).abs() < 0.01);

    folder.run("compile --model run --out copy");
    fs::rename(folder.path("run"), folder.path("moved")).unwrap();
    for model in ["moved", "copy"] {
        assert_eq!(
            folder.run(&format!("decode --model {model} --input demo/test.de")),
            folder.read("moved/test.out")
        );
    }
    for options in ["", "--mbr k-best", "--mbr lattice", "--k-best 3 --k-best-out list"] {
        let output = folder.pipe(&format!("decode --model copy {options}"), "Der Hund schla\u{308}ft.\n\n");
        assert!(
            output.starts_with(char::is_uppercase) && output.contains("sleep") && output.ends_with(".\n\n"),
            "{output}"
        );
        assert!(!output.contains(" .") && !output.contains('￭'), "{output}");
    }
}

#[test]
fn every_form_of_a_corpus_gives_the_same_model_on_any_threads() {
    let folder = corpus();
    folder.run(&format!("{TRAIN} --out plain --threads 1"));
    let source = folder.read("a");
    let target = folder.read("b");
    let tsv: String = source.lines().zip(target.lines()).map(|(a, b)| format!("{a}\t{b}\r\n")).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    write!(gzip, "\u{feff}{}", tsv.trim_end()).unwrap();
    folder.write("pairs.gz", gzip.finish().unwrap());
    folder.run("train --tsv pairs.gz --out tsv --threads 3");
    assert!(files(&folder, "plain") == files(&folder, "tsv"));

    folder.write("a", source.clone() + "\n \n");
    folder.run(&format!("{TRAIN} --out padded"));
    assert!(files(&folder, "plain") == files(&folder, "padded"));
    assert_eq!(folder.run("score --hyp a --ref b"), folder.pipe("score --ref b", &source));

    folder.write(
        "a",
        source.replace('ü', "u\u{308}").replacen(' ', "\u{a0}\u{2003}", 50).replacen(' ', "\u{2028}", 50),
    );
    folder.write(
        "b",
        target.replacen(' ', "\r", 50).replacen(' ', "\u{85}\u{3000}", 50).replacen(' ', "\x0c", 9),
    );
    folder.run(&format!("{TRAIN} --out odd"));
    assert!(files(&folder, "plain") == files(&folder, "odd"));
}

#[test]
fn the_quotes_of_a_spreadsheet_are_told_from_those_of_speech() {
    let folder = Folder::new();
    for (file, target) in [
        ("\"a\"\t\"b\"\n", "b"),
        ("a\t\"\"\"b\"\", c\"\n", "\"b\", c"),
        ("a\t\"b\"\n", "\"b\""),
        ("\"\t\"\"\n", "\"\""),
    ] {
        assert_eq!(
            beamtune::train::read_table(&folder.write("pairs", file), Default::default()).unwrap().target,
            [target]
        );
    }
}

#[test]
fn only_stages_whose_inputs_changed_run_again() {
    let folder = corpus();
    folder.write("more", "A zebra sleeps.\n");
    let reused = |options: &str| {
        let messages = messages(&folder, &format!("{TRAIN} --out m {options}"));
        ["language model", "word alignment", "phrase table"]
            .map(|stage| messages.contains(&format!("reused the {stage}")))
    };
    assert_eq!(reused(""), [false; 3]);
    assert_eq!(reused(""), [true; 3]);
    assert_eq!(reused("--lm-order 3"), [false, true, true]);
    assert_eq!(reused("--lm-order 3 --monolingual more"), [false, true, true]);
    assert_eq!(reused("--lm-order 3 --monolingual more --max-phrase-length 2"), [true, true, false]);
    reused("");
    let whole = files(&folder, "m");
    let table = whole.keys().find(|name| name.to_string_lossy().starts_with("phrase-table")).unwrap();
    fs::write(folder.path("m").join(table), &whole[table][..100]).unwrap();
    assert_eq!(reused(""), [true, true, false]);
    assert!(files(&folder, "m") == whole);
    folder.edit("a", "gestern", "heute");
    assert_eq!(reused(""), [true, false, false]);
    assert_eq!(files(&folder, "m").len(), whole.len());
}

/// Cancels the work as soon as one stage has started.
struct CancelAt {
    stage: &'static str,
    has_started: Mutex<bool>,
}

impl Observer for CancelAt {
    fn notify(&self, event: &Event) {
        if matches!(event, Event::Started { stage, .. } if *stage == self.stage) {
            *self.has_started.lock().unwrap() = true;
        }
    }

    fn check_cancelled(&self) -> beamtune::Result<()> {
        if *self.has_started.lock().unwrap() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

#[test]
fn a_cancelled_stage_stores_nothing() {
    let folder = corpus();
    let settings = Settings {
        source: Some(folder.path("a")),
        target: Some(folder.path("b")),
        with: vec!["rules".parse().unwrap()],
        ..Settings::default()
    };
    let stages = [
        "language model",
        "word forms",
        "word alignment",
        "phrase table",
        "operation model",
        "word classes",
        "network",
        "reordering rules",
    ];
    for stage in stages {
        let text = TrainingText::read(&settings, Modes::both(Mode::Raw)).unwrap();
        let observer = CancelAt { stage, has_started: Mutex::new(false) };
        let result = train(text, &settings, &folder.path("m"), &observer);
        assert!(matches!(result, Err(Error::Cancelled)), "{stage}");
        let prefix = stage.replace(' ', "-");
        assert!(
            !files(&folder, "m").keys().any(|name| name.to_string_lossy().starts_with(&prefix)),
            "{stage}"
        );
    }
}

#[test]
fn unusable_pairs_are_counted_and_shift_nothing() {
    let folder = Folder::new();
    folder.write("a", format!("\nx\n{}\nx\n{}", "x ".repeat(5000), "eins\nzwei\n".repeat(100)));
    folder.write("b", format!("y\n \ny\n{}\n{}", "y ".repeat(40), "one\ntwo\n".repeat(100)));
    let tally =
        "200 of 204 pairs used, 2 skipped as empty, 1 skipped as overlong, 1 skipped as badly matched";
    assert!(messages(&folder, &format!("{TRAIN} --out m --text tokenized")).contains(tally));
    assert_eq!(folder.pipe("decode --model m", "zwei\n\neins\nx\n"), "two\n\none\nx\n");
}

#[test]
fn awkward_tokens_survive_training_export_and_lists() {
    let folder = Folder::new();
    let awkward = "|\na|b\n|||\n&#124;\n[X]\n(((\n<b>\n<s>\n</s>\n<unk>\n%7C\n";
    let source: String = (0..awkward.lines().count()).map(|i| format!("w{i}\n")).collect();
    folder.write("a", source.clone() + awkward);
    folder.write("b", awkward.to_owned() + &source);
    for mode in ["tokenized", "raw"] {
        folder.run(&format!("{TRAIN} --out {mode} --text {mode} --export-moses {mode}-moses"));
        let output = folder.run(&format!("decode --model {mode} --input a --k-best 2 --k-best-out list"));
        // In raw text, `w0` is an identifier.
        assert!(output.starts_with(if mode == "raw" { &source } else { awkward }), "{output}");
        folder.run(&format!("compile --model {mode} --out {mode}-copy"));
        assert_eq!(folder.run(&format!("rerank --k-best list --weights {mode}-copy/weights.yaml")), output);
    }
    assert_eq!(folder.run("decode --model tokenized-moses/moses.ini --input a"), folder.read("b"));
}

#[test]
fn an_export_translates_like_the_run_that_made_it() {
    let folder = corpus();
    folder.run("init --source a --target b --text tokenized");
    folder.run(
        "run experiment.yaml --out run --set model.train.export_moses=moses --set tuning.max_iterations=2",
    );
    assert_eq!(
        folder.run("decode --model moses/moses.ini --input run/sets/test.source"),
        folder.read("run/test.out")
    );
    folder.write("moses/moses.ini", "my own");
    folder.refuses(&format!("{TRAIN} --out m --export-moses moses"), &["moses.ini that no export wrote"]);
    folder.refuses(&format!("{TRAIN} --out run"), &["holds a run"]);
}

#[test]
fn given_alignments_are_used_and_checked() {
    let folder = Folder::new();
    folder.write("a", "\nrot haus\n");
    folder.write("b", "skipped\nred house\n");
    let train = format!("{TRAIN} --out m --text tokenized --alignment links");
    folder.write("links", "\n1-0 0-1\n");
    folder.run(&train);
    assert_eq!(folder.pipe("decode --model m", "rot\n"), "house\n");
    for (links, expected) in [
        ("\n0-2\n", "links:2: `0-2`"),
        ("\n0:1\n", "links:2"),
        ("\n", "links has 1"),
        ("\n\n", "no phrase pair"),
    ] {
        folder.write("links", links);
        folder.refuses(&train, &[expected]);
    }
    folder.refuses(&format!("{TRAIN} --out m --alignment links"), &["--alignment", "raw text"]);
}

#[test]
fn held_out_sets_follow_the_seed_and_leave_no_duplicates_behind() {
    let folder = corpus();
    for name in ["a", "b"] {
        folder.write(name, folder.read(name).repeat(2));
    }
    folder.run("init --source a --target b");
    let run = |options: &str| {
        messages(&folder, &format!("run experiment.yaml --set tuning.max_iterations=0 {options}"))
    };
    let notes = run("--out sized --set model.train.hold_out=40");
    assert!(notes.contains("80 held out, 80 left out as duplicates"), "{notes}");
    let notes = run("--out one");
    assert!(!notes.contains("also stand"), "{notes}");
    let [dev, test] = ["dev", "test"].map(|set| folder.read(&format!("one/sets/{set}.source")));
    assert!(dev.lines().all(|line| !test.lines().any(|other| other == line)));
    run("--out same");
    run("--out other --seed 2");
    assert!(folder.read("same/sets/dev.source") == dev && folder.read("other/sets/dev.source") != dev);

    let notes = run("--out seen --set dev.source=a --set dev.references=b --set model.train.hold_out=0");
    assert!(notes.contains("400 of 400 dev sources also stand in the training text"), "{notes}");

    let notes = run("--out study --set repeats=2");
    assert!(notes.contains("reused the phrase table"), "{notes}");
    assert_eq!(folder.read("study/1-mira/seed-2/sets/test.source"), test);
}

#[test]
fn spelling_is_learned_by_characters() {
    let folder = Folder::new();
    let syllables = ["vn", "ta", "ſe", "ri", "mo", "ſt", "ve"];
    let words = (0..343).map(|i| [i / 49, i / 7 % 7, i % 7].map(|at| syllables[at]).concat());
    let modern =
        |old: &str| old.strip_prefix("vn").map_or(old.into(), |rest| format!("un{rest}")).replace('ſ', "s");
    folder.write(
        "words.tsv",
        words.map(|old| format!("{old}\t{}\n", modern(&old))).collect::<String>().repeat(2),
    );
    folder.run("init --tsv words.tsv");
    let notes = messages(&folder, "run experiment.yaml --out run");
    assert!(!notes.contains("duplicates"), "{notes}");
    assert!(folder.read("run/model.yaml").contains("distortion_limit: 0"));
    assert_eq!(folder.json("run/summary.json")["metric"], "CER");
    assert_eq!(folder.pipe("decode --model run", "vnſetavn\n\nrix\n"), "unsetavn\n\nrix\n");
    folder.refuses("run experiment.yaml --set tuning.metric=bleu", &["BLEU is 0", "cer"]);
}

#[test]
fn the_smallest_texts_train_in_every_mode() {
    let folder = Folder::new();
    for copies in [1, 30] {
        folder.write("a", "Guten Tag!\n".repeat(copies));
        folder.write("b", "Good day!\n".repeat(copies));
        for mode in ["raw", "tokenized", "characters", "characters,raw", "raw,characters"] {
            folder.run(&format!("{TRAIN} --out m --text {mode} --lm-order 10"));
            assert_eq!(folder.pipe("decode --model m", "Guten Tag!\n"), "Good day!\n", "{mode}");
        }
    }
    folder.run("init --source a --target b");
    folder.refuses("run experiment.yaml", &["too few distinct pairs", "`dev`"]);
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let folder = corpus();
    folder.write("short", "one\n");
    folder.write("blank", "\n\n");
    folder.write("latin", b"ok\nbei\xdft\n");
    folder.write("three.tsv", "a\tb\nc\td\te\n");
    for (options, expected) in [
        ("--source a --target short", "a has 200 lines but short has 1"),
        ("--source latin --target blank", "latin:2: invalid UTF-8"),
        ("--source blank --target blank", "nothing to train on"),
        ("--source a --target b --monolingual missing", "missing"),
        ("--source a --target b --lm-order 11", "--lm-order: lm_order must be from 1 to 10"),
        ("--tsv three.tsv", "three.tsv:2: expected two columns"),
        ("--tsv a", "a:1: expected two columns"),
    ] {
        folder.refuses(&format!("train {options} --out m"), &[expected]);
    }
    folder.run("init --source a --target b");
    folder.refuses("init --demo", &["experiment.yaml: is there already"]);
    folder.refuses("run experiment.yaml --out m --set text=charcters", &["nearest is `characters`"]);
    folder.refuses("run experiment.yaml --out m --set weights.LM1=1", &["nearest is `LM0`"]);
    assert!(!folder.path("m").exists() && !folder.path("demo").exists());
}

#[test]
fn a_wrong_text_mode_is_named() {
    let folder = corpus();
    assert!(
        messages(&folder, &format!("{TRAIN} --out m --text tokenized")).contains("does not look tokenised")
    );
    folder.write("x.yaml", "model: {path: m}\ndev: {source: a, references: b}\ntext: raw\n");
    folder.refuses("run x.yaml", &["x.yaml:3", "takes `tokenized` text"]);
}
