//! Tests killed and cancelled runs, changed inputs, stored formats, limits and damaged files.

mod common;
#[path = "../.fuzz/src/parsers.rs"]
mod parsers;

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use beamtune::Error;
use beamtune::experiment::{Experiment, Results};
use beamtune::records::{Event, Monitor};
use common::{Folder, repository};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const RESULTS: [&str; 4] = ["weights.yaml", "dev.out", "test.out", "report.json"];
/// The demo, made small enough to be run many times.
const DEMO: &str =
    "run experiment.yaml --set search.beam=10 --set tuning.k_best=20 --set tuning.max_iterations=4";

fn demo() -> Folder {
    let folder = Folder::new();
    folder.run("init --demo");
    folder
}

fn results(folder: &Folder, out: &str) -> [String; 4] {
    RESULTS.map(|name| folder.read(&format!("{out}/{name}")))
}

/// The standard error of a command that must succeed.
fn messages(folder: &Folder, arguments: &str) -> String {
    let output = folder.output(arguments, "");
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    messages
}

/// The finished steps in a run's journal and model folder, with the times when they were written.
fn steps(folder: &Folder, out: &str) -> Vec<(PathBuf, SystemTime)> {
    let files = ["journal", "model"]
        .into_iter()
        .flat_map(|name| folder.path(out).join(name).read_dir())
        .flatten()
        .flatten();
    // These two tables are learned whenever the corpus is read.
    let is_always_written = |name: &str| name.starts_with("truecaser") || name.starts_with("conventions");
    let is_step = |name: &str| name.contains('-') && !name.ends_with(".partial") && !is_always_written(name);
    let steps = files.filter(|file| is_step(file.file_name().to_str().unwrap()));
    steps.filter_map(|file| Some((file.path(), file.metadata().ok()?.modified().ok()?))).collect()
}

fn killed_runs_resume(count: u64) {
    let folder = demo();
    let start = Instant::now();
    folder.run(&format!("{DEMO} --out unbroken"));
    let duration = start.elapsed();
    let expected = results(&folder, "unbroken");
    for seed in 0..count {
        let command = format!("{DEMO} --out {seed}");
        let mut child = folder.command(&command).spawn().unwrap();
        thread::sleep(duration.mul_f64(Pcg64Mcg::seed_from_u64(seed).random()));
        child.kill().unwrap();
        child.wait().unwrap();

        // A step that was done again would be written again.
        let before = steps(&folder, &seed.to_string());
        let mut child = folder.command(&command).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            let now = steps(&folder, &seed.to_string());
            for (path, written) in &now {
                let earlier = before.iter().find(|(earlier_path, _)| earlier_path == path);
                assert!(earlier.is_none_or(|(_, first_written)| first_written == written), "seed {seed}");
            }
            thread::sleep(Duration::from_millis(5));
        }
        assert!(
            child.wait().unwrap().success() && results(&folder, &seed.to_string()) == expected,
            "seed {seed}"
        );
    }
}

#[test]
fn killed_runs_resume_to_the_same_bytes() {
    killed_runs_resume(5);
}

#[test]
#[ignore = "slow"]
fn fifty_killed_runs_resume_to_the_same_bytes() {
    killed_runs_resume(50);
}

#[test]
fn a_cancelled_run_goes_on_to_the_same_bytes() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out unbroken");
    let experiment = Experiment::read(folder.path("tiny.yaml")).unwrap();

    // The observer cancels its own monitor after the first iteration.
    let shared = Arc::new(OnceLock::<Monitor>::new());
    let seen_by_observer = shared.clone();
    let monitor = shared.get_or_init(|| {
        Monitor::new(move |event: &Event| {
            if matches!(event, Event::Iterated(_)) {
                seen_by_observer.get().unwrap().cancel();
            }
        })
    });
    assert!(matches!(experiment.run(folder.path("out"), monitor), Err(Error::Cancelled)));
    assert!(!folder.path("out/summary.json").exists());
    assert!(!steps(&folder, "out").is_empty());

    let out = folder.path("out");
    thread::spawn(move || experiment.run(out, &Monitor::default())).join().unwrap().unwrap();
    assert_eq!(results(&folder, "out"), results(&folder, "unbroken"));
}

#[test]
fn an_experiment_in_json_text_finds_its_files_and_those_of_its_variants() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out from-file");
    let text = r#"{
        "model": {"path": "model.yaml"},
        "dev": {"source": "dev.de", "references": "dev.en"},
        "tuning": {"k_best": 10, "start": "noisy-channel"},
        "variants": {"only": {"test": {"source": "test.de", "references": "test.en"}}}
    }"#;
    let mut experiment = Experiment::from_text(text, folder.path("")).unwrap();
    experiment.set("tuning.optimizer=mert").unwrap();
    let outcome = experiment.run(folder.path("study"), &Monitor::default()).unwrap();
    assert!(matches!(outcome.results, Results::Study(table) if table.rows.len() == 1));
    assert_eq!(results(&folder, "study/1-only/seed-1"), results(&folder, "from-file"));

    let error = Experiment::from_text(r#"{"tunning": {}}"#, "").unwrap_err();
    assert!(error.to_string().contains("the nearest is `tuning`"), "{error}");
}

#[test]
fn a_stopped_run_leaves_a_model_and_keeps_other_runs_out() {
    let folder = Folder::tiny();
    // The run waits for a key after each stage.
    let mut child = folder.command("run tiny.yaml --step").spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap()).unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    lines.find(|line| line.as_ref().unwrap().starts_with("Merge")).unwrap().unwrap();
    folder.refuses("run tiny.yaml", &["another command is using"]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.pipe("decode --model runs/tiny", "Mann beißt Hund"), "dog bites man\n");
    folder.run("run tiny.yaml");
}

#[test]
fn only_what_depends_on_a_change_is_done_again() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml");
    assert!(messages(&folder, "run tiny.yaml").contains("results are reused"));
    assert!(!folder.path("runs/tiny/earlier").exists());

    folder.write("test.de", "Mann sieht Hund\n");
    assert!(messages(&folder, "run tiny.yaml").contains("reused the tuning"));
    assert_eq!(folder.read("runs/tiny/test.out"), "a man sees a dog\n");
    assert_eq!(folder.read("runs/tiny/earlier/1/test.out"), "a dog sees a man\n");

    for (file, old, new) in [("dev.en", "a man sees", "the man sees"), ("phrase-table", "0.9 0.3", "0.8 0.3")]
    {
        folder.edit(file, old, new);
        assert!(!messages(&folder, "run tiny.yaml").contains("reused"), "{file}");
    }
    assert!(!messages(&folder, "run tiny.yaml --fresh").contains("reused"));
    folder.refuses("run tiny.yaml --set tuning.start=runs/tiny/weights.yaml", &["also an input"]);
}

#[test]
fn a_run_directory_of_format_one_opens_after_being_moved() {
    let folder = Folder::new();
    let stored = repository("tests/data/format-1");
    for part in ["", "model"] {
        fs::create_dir_all(folder.path("moved").join(part)).unwrap();
        for file in stored.join(part).read_dir().unwrap().flatten().filter(|file| file.path().is_file()) {
            fs::copy(file.path(), folder.path("moved").join(part).join(file.file_name())).unwrap();
        }
    }
    let source = "Der Hund beißt den Mann.\n";
    assert_eq!(folder.pipe("decode --model moved", source), folder.read("moved/test.out"));
    assert_eq!(folder.pipe("decode --model moved/model", source), "The dog bites the man.\n");
    folder.run("report moved");
    assert!(folder.read("moved/report.html").contains("bites"));

    folder.edit("moved/summary.json", "\"version\": 1", "\"version\": 2");
    folder.refuses("report moved", &["summary.json", "newer"]);
    folder.edit("moved/model.yaml", "version: 1", "version: 3");
    folder.refuses("decode --model moved", &["model.yaml:1", "newer"]);
}

#[test]
fn an_overlong_line_costs_no_other_line_its_translation() {
    let folder = Folder::tiny();
    let long = ["x"; 50_001].join(" ");
    let output =
        folder.output("decode --model . --k-best 1 --k-best-out k", &format!("Hund\n{long}\nMann\n"));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("a dog\n{long}\na man\n"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("input:2: 50001 tokens"));
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(folder.read("k").lines().count(), 3);
    folder.write("test.de", long);
    folder.refuses("run tiny.yaml", &["tiny.yaml:6", "line 1", "limit is 50000"]);
}

#[test]
fn too_many_features_and_an_endless_reference_are_refused() {
    let folder = Folder::new();
    folder.write("k", (0..3000).map(|i| format!("0 ||| a ||| f{i}= 1 ||| 0\n")).collect::<String>());
    folder.write("r", "a\n");
    folder.refuses("optimize --k-best k --ref r --out w", &["k:2001", "limit is 2000"]);
    folder.write("long", "a ".repeat(300_000));
    folder.refuses("score --hyp r --ref long --metric cer", &["long:1", "limit is 500000"]);
}

#[test]
fn an_earlier_run_still_translates_after_the_model_is_trained_again() {
    let folder = demo();
    folder.run(&format!("{DEMO} --out run"));
    folder.run(&format!("{DEMO} --out run --set model.train.lm_order=2"));
    let decoded = folder.run("decode --model run/earlier/1 --beam 10 --input demo/test.de");
    assert_eq!(decoded, folder.read("run/earlier/1/test.out"));
}

#[test]
fn monstrous_yaml_is_refused() {
    let folder = Folder::tiny();
    let aliases =
        (1..30).map(|i| format!("  a{i}: &a{i} [*a{0}, *a{0}, *a{0}]\n", i - 1)).collect::<String>();
    let monsters = [
        (format!("weights: {}", "[".repeat(500_000)), "nested"),
        (format!("weights:\n  a0: &a0 1\n{aliases}"), "repetition"),
        ("# padding\n".repeat(200_000), "limit"),
    ];
    for (text, cause) in monsters {
        folder.write("tiny.yaml", text);
        folder.refuses("run tiny.yaml", &["tiny.yaml", cause]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_and_a_closed_pipe_end_cleanly() {
    let folder = Folder::tiny();
    folder.refuses(
        "decode --model . --input dev.de --k-best 9 --k-best-out /dev/full",
        &["/dev/full", "No space"],
    );
    folder.write("long.de", "Mann beißt Hund\n".repeat(20_000));
    let mut child = folder.command("decode --model . --input long.de").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn no_damage_to_a_file_makes_its_parser_panic() {
    let pieces = [
        "",
        "\n",
        " ",
        "\t",
        "|||",
        "-",
        "=",
        "0",
        "9999999999",
        "1e308",
        "-1",
        "[",
        "]",
        "\"",
        "\\",
        "é",
        "<s>",
    ];
    for (name, sample) in parsers::SAMPLES {
        let bench = parsers::Bench::new();
        let mut refused = 0;
        bench.read(name, sample.as_bytes()).unwrap();
        for seed in 0..300 {
            let random = &mut Pcg64Mcg::seed_from_u64(seed);
            let mut bytes = sample.as_bytes().to_vec();
            for _ in 0..random.random_range(1..4) {
                let from = random.random_range(0..=bytes.len());
                let to = bytes.len().min(from + *[0, 1, 3, 20].choose(random).unwrap());
                bytes.splice(from..to, pieces.choose(random).unwrap().bytes());
            }
            refused += usize::from(bench.read(name, &bytes).is_err());
        }
        assert!((1..300).contains(&refused), "{name}: {refused}");
    }
}
