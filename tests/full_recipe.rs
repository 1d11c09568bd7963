//! The parts of the full recipe, each on a made-up language whose truth is known.

mod common;

use beamtune::features;
use beamtune::model::{Description, load_language_model};
use beamtune::parts::operations::{self, for_each_operation};
use beamtune::search::{Decoder, System};
use common::{Folder, repository};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const TRAIN: &str = "train --source a --target b --text tokenized";

fn corpus(pairs: impl IntoIterator<Item = (String, String)>) -> Folder {
    let folder = Folder::new();
    let (sources, targets): (String, String) =
        pairs.into_iter().map(|(source, target)| (source + "\n", target + "\n")).unzip();
    folder.write("a", sources);
    folder.write("b", targets);
    folder
}

fn demo() -> Folder {
    let folder = Folder::new();
    folder.run("init --demo");
    folder
}

/// A source word of five letters, and its translation.
fn word(id: usize) -> (String, String) {
    let letter = |from: &str, at: usize| from.chars().nth(at).unwrap();
    let first = letter("bdfgklmnprst", id % 12);
    let second = letter("bdfgklmnprst", id / 12);
    (format!("{first}a{second}{first}o"), format!("T{id}"))
}

#[test]
fn the_full_recipe_beats_the_standard_one_on_the_demo() {
    let folder = demo();
    let score = |recipe: &str| {
        let options = "--set tuning.start=model --set tuning.max_iterations=3 --set tuning.k_best=30";
        folder
            .run(&format!("run experiment.yaml --out {recipe} --set model.train.recipe={recipe} {options}"));
        folder.json(&format!("{recipe}/summary.json"))["test"]["score"].as_f64().unwrap()
    };
    let [standard, full] = ["standard", "full"].map(score);
    assert!(full > standard, "{full} against {standard}");

    folder.run("compile --model full --out copy");
    let expected = folder.read("full/test.out");
    std::fs::remove_dir_all(folder.path("full")).unwrap();
    assert_eq!(folder.run("decode --model copy --input demo/test.de"), expected);
}

#[test]
fn scores_in_context_do_not_depend_on_where_phrases_end() {
    let folder = demo();
    folder.run("train --source demo/train.de --target demo/train.en --out m");
    let description = Description::read(&folder.path("m")).unwrap();
    let path = description.feature(operations::KIND).unwrap().unwrap().required_path().unwrap();
    let operations = load_language_model(path, beamtune::records::SILENT).unwrap();
    let weights = features::weights(&description).unwrap();
    let column = |label: &str| weights.labels().iter().position(|name| name.starts_with(label)).unwrap();
    let system = System::load(description).unwrap();
    let decoder = Decoder::new(&system, &weights, 30).unwrap();

    let mut walked = 0;
    let mut compared = 0;
    for line in folder.read("demo/dev.de").lines().take(30).map(|line| decoder.read(line)) {
        let decoded = decoder.search(&line);
        let source = line.forms();
        let mut seen = std::collections::HashMap::new();
        for (path, entry) in decoded.k_best_of(decoded.lattice().paths(), 100) {
            assert!((weights.dot(&entry.values) - entry.score).abs() < 1e-3);
            let links = decoded.segments(&path).into_iter().flat_map(|segment| segment.links);
            let mut links: Vec<_> = links.map(|link| link.map(|at| at as usize)).collect();
            links.sort_by_key(|&[s, t]| [t, s]);
            let target = decoded.lattice().text(&path.arcs);
            let values = ["Network0", "ClassLM0"].map(|label| entry.values[column(label)]);
            if let Some(other) = seen.insert((target.clone(), links.clone()), values) {
                assert!((0..2).all(|i| (other[i] - values[i]).abs() < 1e-3), "{target}");
                compared += 1;
            }
            // An unlinked word at a phrase's edge is written at another moment than in training.
            let target = Vec::from_iter(target.split(' '));
            let is_all_linked =
                |side: usize, length| (0..length).all(|at| links.iter().any(|link| link[side] == at));
            if is_all_linked(0, source.len()) && is_all_linked(1, target.len()) {
                let mut names = Vec::new();
                for_each_operation(&source, &target, &links, |name| names.push(name.to_owned()));
                let whole = operations.score_sentence(names.iter().map(String::as_str)) * 10f64.ln();
                assert!((whole - entry.values[column("Operations0")]).abs() < 1e-3, "{names:?}");
                walked += 1;
            }
        }
    }
    assert!(walked > 100 && compared > 100, "{walked}, {compared}");
}

#[test]
fn the_network_sees_a_cue_that_no_phrase_or_ngram_does() {
    // Two cues have the same translation, and decide that of a word three places before them.
    let mut random = Pcg64::seed_from_u64(1);
    let mut pair = || {
        let [(a, x), (b, y)] = [(); 2].map(|()| word(random.random_range(0..100)));
        let is_river = random.random();
        let (cue, sense) = if is_river { ("nass", "shore") } else { ("reich", "fund") };
        (format!("bank {a} {b} {cue}"), format!("{sense} {x} {y} there"))
    };
    let folder = corpus((0..3000).map(|_| pair()));
    let test = Vec::from_iter((0..100).map(|_| pair()));
    let right = |options: &str| {
        folder.run(&format!("{TRAIN} --out m {options}"));
        let output = folder.pipe(
            "decode --model m",
            &test.iter().map(|(source, _)| source.clone() + "\n").collect::<String>(),
        );
        output.lines().zip(&test).filter(|(line, pair)| *line == pair.1).count()
    };
    let with = right("");
    let without = right("--without network");
    assert!(with >= 95 && without < 75, "{with} against {without}");
}

#[test]
fn unseen_compounds_and_inflections_are_read_but_names_and_numbers_are_copied() {
    let mut random = Pcg64::seed_from_u64(2);
    let pair = |i: usize| {
        let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| word(random.random_range(0..100)));
        match i % 20 {
            0 => (format!("{a}s{b} {c}"), format!("{x} {y} {z}")),
            1 if x.len() == 3 => (format!("{a}en {c}"), format!("{x} {z}")),
            2 => (
                format!("{} {c}", a.replace('a', "A").to_uppercase() + &b),
                format!("{} {z}", a.to_uppercase() + &b),
            ),
            _ => (format!("{a} {b} {c}"), format!("{x} {y} {z}")),
        }
    };
    let folder = corpus((0..2000).map(pair));
    let [(a, x), (b, y)] = [3, 7].map(word);
    let copied = format!("B{}en\n{a}42\n1984\nxylophon\n", &word(0).0[1..]);
    let input = format!("{a}s{b}\n{a}en\n{copied}");
    folder.run(&format!("{TRAIN} --out m"));
    assert_eq!(folder.pipe("decode --model m", &input), format!("{x} {y}\n{x}\n{copied}"));
    folder.run(&format!("{TRAIN} --out m --without compounds,inflections"));
    assert_eq!(folder.pipe("decode --model m", &input), input);
}

#[test]
fn a_rule_over_tags_reorders_words_that_never_met_and_explain_says_so() {
    let mut random = Pcg64::seed_from_u64(3);
    let pair = |_| {
        let [noun, adjective, verb] =
            [1..30, 30..60, 60..90].map(|ids| word(*Vec::from_iter(ids).choose(&mut random).unwrap()));
        (format!("{} {} {}", noun.0, adjective.0, verb.0), format!("{} {} {}", adjective.1, noun.1, verb.1))
    };
    let alone = (0..90).map(word);
    let folder = corpus((0..600).map(pair).chain(alone));
    let tag = |id: usize| format!("{}\t{}\n", word(id).0, ["NOUN", "ADJ", "VERB"][id / 30]);
    folder.write("tags", (0..90).map(tag).collect::<String>());
    folder.run(&format!("{TRAIN} --out m --recipe standard --tags tags"));
    let [noun, adjective] = [0, 30].map(word);
    let line = format!("{} {}", noun.0, adjective.0);
    let translate = |weight: &str| {
        folder.pipe(&format!("decode --model m --weight LM0=0 --weight Rules0={weight}"), &line)
    };
    assert_eq!([translate("[0,0]"), translate("[5,0]")], ["T0 T30\n", "T30 T0\n"]);
    let explained = folder.pipe("explain --model m --weight Rules0=[5,0]", &line);
    assert!(
        explained.contains("Rule NOUN ADJ -> ADJ NOUN (")
            && explained.contains(&format!("-> {} {}", adjective.0, noun.0)),
        "{explained}"
    );
}

#[test]
fn spelling_remembers_a_word_that_breaks_every_rule_and_takes_a_word_list() {
    let regular = (0..100).map(|id| (word(id).0.repeat(2), word(id).0.repeat(2).replace('a', "e")));
    let folder = corpus(regular.chain([("babbodabdo".into(), "babbodebdo".into())]));
    folder.write("list", "bebbo\n");
    folder.run("train --source a --target b --text characters --word-lists list --out m");
    let output = folder.pipe("decode --model m --k-best 1 --k-best-out k", "babbodabdo\ndabdobabbo\n");
    assert_eq!(output, "babbodebdo\ndebdobebbo\n");
    assert!(folder.read("k").contains("Memory0= 1 1 0 LM1=") && folder.read("k").contains("LM2="));
}

#[test]
fn parts_that_cannot_work_are_refused_by_name() {
    let folder = corpus([word(1)]);
    folder.write("empty", "\n");
    for (options, expected) in [
        ("--recipe full --export-moses x", "cannot load a model with smoothing, classes, operations"),
        ("--with network --export-moses x", "cannot load a model with network;"),
        ("--with rules --without rules", "`rules` cannot be added"),
        ("--word-lists empty", "empty: the file has no words"),
        ("--tags a", "a:1: expected two columns"),
    ] {
        folder.refuses(&format!("{TRAIN} --out m {options}"), &[expected]);
    }
    folder.write("x.yaml", "text: characters\nmodel:\n  train: {source: a, target: b, with: compounds}\n");
    folder.refuses("run x.yaml", &["x.yaml:3", "not characters"]);
    folder.edit("x.yaml", "compounds", "[netwrok]");
    folder.refuses("run x.yaml", &["x.yaml:3", "`network`"]);
    assert!(!folder.path("m").exists() && !folder.path("x").exists());
}

#[test]
fn a_stored_model_with_every_part_opens() {
    let model = repository("tests/data/format-1-full");
    let folder = Folder::new();
    folder.pipe(
        &format!("decode --model {} --k-best 1 --k-best-out k", model.display()),
        "Der Hund beißt den Mann.\n",
    );
    let parts = |text: &str| {
        Vec::from_iter(
            text.split_whitespace().map(|field| field.parse::<f64>().map_err(|_| field.to_owned())),
        )
    };
    let found = parts(&folder.read("k"));
    let expected = parts(&std::fs::read_to_string(model.join("expected")).unwrap());
    let is_same = |pair: (&Result<f64, _>, &Result<f64, _>)| match pair {
        (Ok(a), Ok(b)) => (a - b).abs() < 1e-2,
        (a, b) => a == b,
    };
    assert!(found.len() == expected.len() && found.iter().zip(&expected).all(is_same), "{found:?}");
}
