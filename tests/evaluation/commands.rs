//! `score`, `compare`, `combine` and the consensus options of `decode` and `rerank`, as a user runs them.

use serde_json::Value;

use crate::common::Folder;

fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::tiny();
    files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    folder
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn score_prints_corpus_and_sentence_scores() {
    let folder =
        with_files(&[("hyp", "\u{feff}a b c\r\nA dog barks."), ("ref", "x\nA dog barks.\n"), ("one", "x\n")]);
    let scored = parse(&folder.run("score --hyp hyp --ref ref --metric ter --json"));
    assert_eq!(scored["score"], 75.0);
    assert!(scored["signature"].as_str().unwrap().starts_with("nrefs:1|case:lc|tok:tercom"));
    let lines = folder.pipe("score --ref ref --metric bleu ter --sentence-level", &folder.read("hyp"));
    assert_eq!(lines, "0.00\t300.00\n100.00\t0.00\n");
    assert!(
        folder
            .run("score --hyp ref --ref ref --metric chrf --confidence")
            .starts_with("chrF2 100.00 [100.00, 100.00]")
    );
    folder.refuses("score --hyp hyp --ref one", &["hyp has 2 lines", "one has 1"]);
    folder.refuses("score --hyp hyp --ref ref --metric blue", &["the nearest is `bleu`"]);
}

#[test]
fn compare_pools_runs_and_keeps_names_as_text() {
    let folder = with_files(&[("a", "a b c d\n"), ("b", "a b c x\n"), ("long", "a\nb\n")]);
    let compare =
        |rest: &str| folder.run(&format!("compare a <b>|\\x_&\x1b=a,b a --ref a --metric wer {rest}"));
    let rows = &parse(&compare("--json"))["rows"];
    let pooled = &rows[1]["scores"][0];
    assert_eq!((&pooled["mean"], &pooled["runs"]), (&12.5.into(), &parse("[0.0, 25.0]")));
    assert!((pooled["spread"].as_f64().unwrap() - 25.0 / 2f64.sqrt()).abs() < 1e-9);
    assert_eq!(rows[2]["scores"][0]["p"], 1.0);
    assert!(compare("").contains(r"<b>|\x_&\u{1b} "));
    assert!(compare("--format markdown").contains(r"| \<b\>\|\\x\_\&\\u{1b} |"));
    assert!(compare("--format latex").contains(r"\textless{}b\textgreater{}\textbar{}\textbackslash{}x\_\&"));
    assert_eq!(compare("--json --threads 1"), compare("--json --threads 3"));
    folder.refuses("compare a long --ref a", &["a has 1 lines", "long has 2"]);
    folder.refuses("compare a b", &["--ref"]);
}

#[test]
fn score_names_decomposed_accents_and_keeps_the_figure() {
    let folder = with_files(&[("composed", "ok\nun café\n"), ("decomposed", "ok\nun cafe\u{301}\n")]);
    let note = |files: &str| {
        String::from_utf8(folder.output(&format!("score --metric chrf {files}"), "").stderr).unwrap()
    };
    assert!(note("--hyp decomposed --ref composed").contains("the translations have decomposed accents"));
    assert!(note("--hyp composed --ref decomposed").contains("the references have decomposed accents"));
    assert!(note("--hyp composed --ref decomposed").contains("line 2"));
    assert_eq!(note("--hyp decomposed --ref decomposed"), "");
    assert!(folder.run("score --metric exact-match --hyp decomposed --ref composed").contains(" 50.00 "));
}

#[test]
fn score_tells_columns_of_systems_from_tabs_in_the_text() {
    let folder = with_files(&[("ref", "a b\nc d\ne f\n")]);
    let score = "score --ref ref --metric wer";
    assert!(folder.pipe(score, "a\tb\nc d\ne f\n").starts_with("WER 0.00"));
    assert!(folder.pipe(score, "a b\t\nc d\t\ne f\t\n").starts_with("WER 0.00"));
    assert!(folder.pipe(score, "a b\t\nc d\tc d\ne f\te f\n").contains("\nSystem 2: WER 33.33"));
    let ragged = folder.output(score, "a b\ta b\nc d\ne f\te f\n");
    assert!(String::from_utf8(ragged.stderr).unwrap().contains("standard input:2: tabs separate systems"));
}

#[test]
fn copies_of_an_output_count_once() {
    let folder =
        with_files(&[("a", "a b\nc d\ne f\n"), ("b", "a x\nc x\ne f\n"), ("copy", "a x\r\nc x\r\ne f")]);
    let compare =
        |systems: &str| parse(&folder.run(&format!("compare {systems} --ref a --metric wer --json")));
    let copies = compare("a,a,a,a,a b,b,copy,b,b");
    assert_eq!(copies["rows"][1]["scores"], compare("a b")["rows"][1]["scores"]);
    assert!(copies["warnings"][1].as_str().unwrap().contains("1 of 5"));
    assert!(folder.run("compare a,a b,copy --ref a").contains("says nothing about the methods"));
    assert!(!folder.run("compare a,b b,a --ref a").contains("(outputs)"));
}

#[test]
fn combine_takes_and_gives_raw_text() {
    let folder = with_files(&[
        ("a", "it does not go home\n\n\"Well,\" she said (twice): 3.5 km!\n"),
        ("b", "he goes not to the home\n\n\"Well,\" he said (twice): 3.5 miles!\n"),
        ("c", "he does not go house\n\n\"Good,\" he said (twice): 3.5 km!\n"),
    ]);
    let combined = folder.run("combine a b c --network-out columns");
    assert_eq!(combined, "he does not go home\n\n\"Well,\" he said (twice): 3.5 km!\n");
    assert!(folder.read("columns").starts_with("0\t0\the 0.667\tit 0.333\n"));
    assert_eq!(folder.run("combine a b c --prefer b=5"), folder.read("b"));
    assert_eq!(folder.run("combine a b --backbone 2"), folder.read("b"));
    folder.refuses("combine a b --backbone 3", &["from 1 to 2"]);
    folder.refuses("combine a b --network-out a", &["also an input"]);
    folder.refuses("combine a test.en", &["a has 3 lines", "test.en has 1"]);
}

#[test]
fn combine_shares_a_vote_among_a_list_and_can_ask_a_language_model() {
    let list = "0 ||| a dog ||| F= 0 ||| -1\n0 ||| a man ||| F= 0 ||| -1\n";
    let folder = with_files(&[("list", list), ("man", "a man\n"), ("odd", "a zebra\n")]);
    assert_eq!(folder.run("combine odd list man --network-out columns"), "a man\n");
    assert!(folder.read("columns").contains("\tman 0.500\tzebra 0.333\tdog 0.167\n"));
    assert_eq!(folder.run("combine odd man"), "a zebra\n");
    assert_eq!(folder.run("combine odd man --lm lm.arpa"), "a man\n");
}

#[test]
fn tuning_learns_to_trust_the_one_good_system() {
    let lines = |word: &str| {
        (0..12).map(|i| format!("we saw {word}{i} near the old {word} house\n")).collect::<String>()
    };
    let folder =
        with_files(&[("good", &lines("cat")), ("bad", &lines("fog")), ("x", "a b c\n"), ("y", "a z c\n")]);
    assert_eq!(folder.run("combine x x y"), "a b c\n");
    assert_eq!(folder.run("combine x x y --dev bad bad good --ref good --weights-out w.yaml"), "a z c\n");
    assert_eq!(folder.run("combine bad bad good --weights w.yaml"), lines("cat"));
    folder.refuses("combine x x y --dev bad good --ref good", &["each of the 3 systems"]);
}

#[test]
fn a_weak_majority_does_not_impose_its_word_order() {
    let folder =
        with_files(&[("good", "the old dog barks at night\n"), ("bad", "at night barks the old dog\n")]);
    assert_eq!(folder.run("combine bad bad good --ref good --weights-out w.yaml"), folder.read("good"));
    assert_eq!(folder.run("combine bad bad good --weights w.yaml"), folder.read("good"));
}

#[test]
fn rerank_adds_up_the_derivations_of_a_string() {
    let list = "0 ||| a ||| F= -1 ||| -1\n0 ||| b ||| F= -1.5 ||| -1.5\n0 ||| b ||| F= -1.6 ||| -1.6\n";
    let folder = with_files(&[("list", list), ("w.yaml", "F: 1")]);
    let rerank = "rerank --k-best list --weights w.yaml --mbr --mbr-metric exact-match --mbr-scale";
    assert_eq!(folder.run(&format!("{rerank} 1")), "b\n");
    assert_eq!(folder.run(&format!("{rerank} 5")), "a\n");
}

#[test]
fn decode_writes_a_lattice_whose_cheapest_path_is_its_translation() {
    let folder = Folder::tiny();
    let decode = "decode --model model.yaml --k-best 1 --k-best-out best --lattice-out graphs";
    let output = folder.pipe(decode, "Hund beißt Mann\n\n");
    let fst = folder.read("graphs/0.fst.txt");
    let best = folder.read("best");
    let arcs: Vec<Vec<&str>> = fst.lines().map(|line| line.split('\t').collect()).collect();
    let mut open = vec![("0", String::new(), 0.0)];
    let mut whole = Vec::new();
    while let Some((state, words, cost)) = open.pop() {
        for arc in arcs.iter().filter(|arc| arc[0] == state) {
            match arc[..] {
                [_, to, word, more] => {
                    open.push((to, format!("{words} {word}"), cost + more.parse::<f64>().unwrap()))
                }
                _ => whole.push((cost, words.clone())),
            }
        }
    }
    let (cost, words) = whole.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert_eq!(words.trim(), output.trim());
    let total: f64 = best.lines().next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    assert!((cost + total).abs() < 1e-3);
    assert_eq!(folder.read("graphs/1.fst.txt"), "0\n");
    folder.refuses(decode, &["graphs", "not empty"]);
    folder.refuses("decode --model model.yaml --mbr lattice --mbr-metric ter", &["BLEU only"]);
}

#[test]
fn blank_lines_at_the_end_of_any_system_change_nothing() {
    let folder = Folder::new();
    let texts =
        [("a", "a b c d e\nf g h i\n"), ("b", "a b c x e\nf g h i\n"), ("ref", "a b c d e\nf g h j\n")];
    let outputs = |padded: &[&str]| {
        for (name, text) in texts {
            folder.write(name, [text, if padded.contains(&name) { "\n \n" } else { "" }].concat());
        }
        let combined = folder.run("combine a b --ref ref");
        [folder.run("compare a b --ref ref"), combined.trim_end().to_owned()]
    };
    let clean = outputs(&[]);
    for padded in [&["a"][..], &["b"], &["ref"], &["a", "b"]] {
        assert_eq!(outputs(padded), clean, "{padded:?}");
    }
}
