//! Runs the commands of `docs/lesson.md` and `docs/tutorial.md`.

use std::collections::HashMap;
use std::f64::consts::LN_10;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::common::{Folder, data, repository};

/// Runs each `sh` block of some Markdown, and looks for each line of a `text` block in the output before it.
fn follow(markdown: &str, folder: &Folder) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_beamtune")).parent().unwrap().to_owned();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let path = path.unwrap();
    let mut printed = None;
    for block in markdown.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => {
                let mut shell = Command::new("bash");
                shell.args(["-eo", "pipefail", "-c", script]).env("PATH", &path).current_dir(folder.path(""));
                let output = shell.output().unwrap();
                let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                assert!(output.status.success(), "{script}\n{text}");
                printed = Some(text);
            }
            (_, expected) => {
                let printed = printed.as_ref().unwrap();
                for line in expected.lines() {
                    assert!(printed.contains(line), "no `{line}` in:\n{printed}");
                }
            }
        }
    }
    assert!(printed.is_some());
}

/// The two parts of `docs/lesson.md`.
struct Lesson {
    demo: String,
    homework: String,
}

fn lesson() -> Lesson {
    let page = fs::read_to_string(repository("docs/lesson.md")).unwrap();
    let (demo, homework) = page.split_once("## A homework table").unwrap();
    Lesson { demo: demo.into(), homework: homework.into() }
}

#[test]
fn the_lesson_runs_as_written() {
    let folder = Folder::new();
    follow(&lesson().demo, &folder);
    let bleu = |file| {
        let json = folder.run(&format!("score --json --hyp {file} --ref demo/dev.en demo/dev.2.en"));
        serde_json::from_str::<Value>(&json).unwrap()["score"].as_f64().unwrap()
    };
    assert!(bleu("channel.en") < bleu("guess.en") && bleu("guess.en") < bleu("runs/mert/dev.out"));
}

#[test]
fn the_tutorial_runs_as_written() {
    follow(&fs::read_to_string(repository("docs/tutorial.md")).unwrap(), &Folder::new());
}

#[test]
fn a_homework_table_loads_with_and_without_a_language_model() {
    let folder = Folder::new();
    let nine_words = "un deux trois quatre cinq six sept huit neuf";
    folder.write(
        "tm",
        format!("chat ||| tomcat ||| 0.0\nchat ||| cat ||| -0.5\n{nine_words} ||| nine ||| -0.0\n"),
    );
    folder.write("input", format!("chat \n{nine_words} \n"));
    folder.write("lm", "\\data\\\nngram 1=4\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 cat\n-3 <unk>\n\\end\\\n");
    follow(&lesson().homework, &folder);
    assert_eq!(folder.read("without-lm.en"), "tomcat\nnine\n");
    assert_eq!(folder.read("with-lm.en"), "cat\nnine\n");
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn the_real_homework_table_gives_the_best_monotone_scores() {
    let folder = Folder::new();
    for (name, file) in
        [("tm", "data/dreamt/tm"), ("input", "data/dreamt/input"), ("lm", "moses/bible-es-en/lm.arpa.gz")]
    {
        folder.write(name, fs::read(data(file)).unwrap());
    }
    follow(&lesson().homework, &folder);
    assert_eq!(folder.read("with-lm.en").lines().count(), 48);
    assert_ne!(folder.read("with-lm.en"), folder.read("without-lm.en"));

    let table = folder.read("tm");
    let mut best_pair = HashMap::new();
    for fields in table.lines().map(|line| line.split(" ||| ").collect::<Vec<_>>()) {
        let score = fields[2].parse::<f64>().unwrap() * LN_10;
        best_pair.entry(fields[0]).and_modify(|best: &mut f64| *best = best.max(score)).or_insert(score);
    }
    let explained =
        folder.run("explain --model homework.yaml --noisy-channel --weight LM0=0 --input input --json");
    for (line, json) in folder.read("input").lines().zip(explained.lines()) {
        // The Viterbi algorithm finds the best score of each prefix. An unknown word is copied at a cost of 100.
        let words: Vec<&str> = line.split_whitespace().collect();
        let mut best = vec![0.0];
        for end in 1..=words.len() {
            let mut best_here = f64::NEG_INFINITY;
            for start in 0..end {
                let copied = (start + 1 == end).then_some(-100.0);
                if let Some(score) = best_pair.get(&*words[start..end].join(" ")).copied().or(copied) {
                    best_here = best_here.max(best[start] + score);
                }
            }
            best.push(best_here);
        }
        let score = serde_json::from_str::<Value>(json).unwrap()["best"]["score"].as_f64().unwrap();
        assert!((score - best[words.len()]).abs() < 1e-4, "{line}");
    }
}
