//! `decode`, `run`, `optimize` and `rerank`, run as a user runs them.

mod common;

use std::io::{BufRead, BufReader, Write};

use common::Folder;

const MONOTONE: &str = "decode --model . --distortion-limit 0";

#[test]
fn a_piped_line_is_answered_before_the_input_ends() {
    let folder = Folder::tiny();
    let mut child = folder.command(MONOTONE).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, answer) in [("Hund", "a dog"), ("", ""), ("Mann", "a man")] {
        writeln!(input, "{line}").unwrap();
        assert_eq!(output.next().unwrap().unwrap(), answer);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn lines_of_any_length_keep_their_order_on_any_number_of_threads() {
    let folder = Folder::tiny();
    let lengths = [5000, 0, 1, 63, 64, 65, 128, 129];
    let line =
        |length: usize| ["Hund", "beißt", "x"].into_iter().cycle().take(length).collect::<Vec<_>>().join(" ");
    let input = lengths.map(line).join("\n");
    for limit in [3, 63, -1] {
        let decode = |threads| {
            let options =
                format!("--beam 5 --distortion-limit {limit} --threads {threads} --k-best 5 --k-best-out k");
            (folder.pipe(&format!("decode --model . {options}"), &input), folder.read("k"))
        };
        let one = decode(1);
        assert_eq!(
            one.0.lines().map(|line| line.matches('x').count()).collect::<Vec<_>>(),
            lengths.map(|n| n / 3)
        );
        assert!(one == decode(3));
    }
}

#[test]
fn awkward_tokens_survive_lists_and_reranking() {
    let folder = Folder::tiny();
    let input = "| a|b ||| &#124; [X] ((( <b> <s> </s> <unk> %7C%7C%7C\n\n";
    assert_eq!(folder.pipe(&format!("{MONOTONE} --k-best 3 --k-best-out k"), input), input);
    assert!(folder.read("k").ends_with("\n1 |||  ||| Distortion0= 0 LM0= 0 WordPenalty0= 0 TranslationModel0= 0 0 UnknownWordPenalty0= 0 ||| 0\n"));
    folder.write("w.yaml", "LM0: 1\n");
    assert_eq!(folder.run("rerank --k-best k --weights w.yaml"), input);
}

#[test]
fn lists_give_segmentation_and_alignment_on_request() {
    let folder = Folder::tiny();
    let options = "--noisy-channel --k-best 2 --k-best-out k --segmentation --alignment";
    folder.pipe(&format!("decode --model . {options}"), "Mann beißt Hund");
    assert!(folder.read("k").ends_with("||| 2=0-1 1=2 0=3 ||| 2-1 1-2 0-3\n"), "a dog bites man");
}

#[test]
fn a_run_tunes_and_its_directory_is_a_model() {
    let folder = Folder::tiny();
    for optimizer in ["mert", "pro"] {
        folder.run(&format!("run tiny.yaml --set tuning.optimizer={optimizer} --out {optimizer}"));
        let summary = folder.json(&format!("{optimizer}/summary.json"));
        assert!(summary["iterations"][0]["decoded_score"].as_f64().unwrap() < 50.0);
        assert_eq!(summary["dev"]["score"].as_f64().unwrap().round(), 100.0, "{optimizer}");
        assert_ne!(summary["stop_reason"], "iteration_limit");
        let again = folder.run(&format!("decode --model {optimizer} --input test.de"));
        assert_eq!(again, folder.read(&format!("{optimizer}/test.out")));
    }
    folder.run("run mert/resolved.yaml --threads 1 --out again");
    assert_eq!(folder.read("again/weights.yaml"), folder.read("mert/weights.yaml"));
}

#[test]
fn iteration_limits_are_exact() {
    let folder = Folder::tiny();
    for limit in 0..=2 {
        folder.run(&format!(
            "run tiny.yaml --set tuning.max_iterations={limit} --set tuning.optimizer=pro --out {limit}"
        ));
        let summary = folder.json(&format!("{limit}/summary.json"));
        assert_eq!(summary["iterations"].as_array().unwrap().len(), limit);
        assert_eq!(summary["stop_reason"], "iteration_limit");
    }
    folder.run("run tiny.yaml --set tuning.k_best=1000");
    let summary = folder.json("runs/tiny/summary.json");
    assert_eq!(summary["iterations"].as_array().unwrap().len(), 2);
}

#[test]
fn a_frozen_weight_keeps_its_value() {
    let folder = Folder::tiny();
    for optimizer in ["mert", "pro"] {
        let settings = "--set weights.LM0=0.25 --set tuning.freeze=LM0";
        folder.run(&format!("run tiny.yaml {settings} --set tuning.optimizer={optimizer}"));
        assert!(folder.read("runs/tiny/weights.yaml").contains("\nLM0: 0.25\n"));
    }
}

#[test]
fn results_are_never_lost() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml");
    let weights = folder.read("runs/tiny/weights.yaml");
    folder.run("run tiny.yaml --set tuning.max_iterations=0");
    assert_eq!(folder.read("runs/tiny/earlier/1/weights.yaml"), weights);
    folder.refuses("run tiny.yaml --out .", &["model.yaml", "another folder"]);
    folder.refuses("decode --model . --input dev.de --k-best 1 --k-best-out dev.de", &["also an input"]);
}

#[test]
fn a_bad_experiment_is_refused_before_it_starts() {
    let faults = [
        ("k_best", "kbest", &["tiny.yaml:7", "nearest is `k_best`"][..]),
        ("optimizer: mert", "optimizer: mart", &["tiny.yaml:7", "nearest is `mert`"]),
        ("k_best: 10", "k_best: 0", &["tiny.yaml:7", "from 1 to"]),
        ("[test.en]", "[dev.en]", &["test.de has 1", "dev.en has 3"]),
        ("source: dev.de", "source: gone.de", &["gone.de"]),
        ("k_best: 10", "freeze: [LM]", &["tiny.yaml:7", "nearest is `LM0`"]),
    ];
    for (old, new, expected) in faults {
        let folder = Folder::tiny();
        folder.edit("tiny.yaml", old, new);
        folder.refuses("run tiny.yaml", expected);
        assert!(!folder.path("runs").exists());
    }
    let folder = Folder::tiny();
    folder.refuses("run tiny.yaml --set search.baem=3", &["--set search.baem=3", "nearest is `beam`"]);
    folder.write("dev.en", "Anna\nJohn Smith\nJ R Ewing\n");
    folder.refuses("run tiny.yaml", &["BLEU", "chrf"]);
    assert_eq!(folder.output("decode --model . --beam 0", "").status.code(), Some(2));
}

#[test]
fn a_flat_metric_is_reported_as_that() {
    let folder = Folder::tiny();
    folder.write("dev.en", "p q r s\n".repeat(3));
    folder.run("run tiny.yaml");
    assert_eq!(folder.json("runs/tiny/summary.json")["stop_reason"], "flat_metric");
}

#[test]
fn optimize_starts_from_the_totals_and_rerank_reproduces_it() {
    let folder = Folder::tiny();
    let best = folder.run("decode --model . --noisy-channel --input dev.de --k-best 100 --k-best-out k");
    folder.write("best", best);
    folder.run("optimize --k-best k --ref best --metric chrf --out same.yaml");
    let lm =
        folder.read("same.yaml").lines().find_map(|line| line.strip_prefix("LM0: ")?.parse::<f64>().ok());
    assert!(
        (lm.unwrap() - 1.0).abs() < 1e-3 && folder.read("same.yaml").contains("UnknownWordPenalty0: 1.0")
    );

    let once = folder.run("optimize --k-best k --ref dev.en --out w.yaml");
    assert_eq!(folder.run("optimize --k-best k k --ref dev.en --out twice.yaml"), once);
    assert_eq!(folder.run("rerank --k-best k --weights w.yaml"), folder.read("dev.en"));
}

#[test]
fn other_systems_lists_are_read() {
    let folder = Folder::new();
    folder.write("ref", "the house is small\n");
    let marian = "0 ||| a home is tiny ||| F0= -1.4 ||| -0.35\n0 ||| the house is small ||| F0= -2.4 ||| -0.6 ||| 0-0\n";
    let course = "100001 ||| a home is tiny ||| p(e)=-3 p(e|f)=-2\n100001 ||| the house is small ||| p(e)=-3.1 p(e|f)=-2\n";
    for lists in [marian, course] {
        folder.write("k", lists);
        folder.run("optimize --k-best k --ref ref --out w.yaml");
        assert_eq!(folder.run("rerank --k-best k --weights w.yaml"), folder.read("ref"));
    }
    folder.write("k", format!("{marian}2 ||| it is ||| F0= -1 ||| -1\n"));
    folder.refuses("optimize --k-best k --ref ref --out w.yaml", &["k:3", "id 1 is skipped"]);
}
