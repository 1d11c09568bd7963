//! The `align` command, on text whose true links are known.

mod common;

use common::{Folder, data, repository};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// Writes `NAME.source`, `NAME.target` and `NAME.gold`: a cipher in which two neighbours change places.
fn write_cipher(folder: &Folder, name: &str, pairs: usize) {
    let mut rng = Pcg64::seed_from_u64(pairs as u64);
    let spell = |word: usize, first: u8| {
        String::from_iter([word % 8, word / 8].map(|digit| char::from(first + digit as u8)))
    };
    let [mut source, mut target, mut gold] = [const { String::new() }; 3];
    for _ in 0..pairs {
        let words = rand::seq::index::sample(&mut rng, 60, 8).into_vec();
        let mut order = Vec::from_iter(0..8);
        let at = rng.random_range(0..7);
        order.swap(at, at + 1);
        source += &(Vec::from_iter(words.iter().map(|&word| spell(word, b'a'))).join(" ") + "\n");
        target += &(Vec::from_iter(order.iter().map(|&s| spell(words[s], b'n'))).join(" ") + "\n");
        gold += &(Vec::from_iter((0..8).map(|s| format!("{s}-{}", order[s]))).join(" ") + "\n");
    }
    for (extension, text) in [("source", source), ("target", target), ("gold", gold)] {
        folder.write(&format!("{name}.{extension}"), text);
    }
}

fn messages(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(folder.output(arguments, "").stderr).unwrap()
}

#[test]
fn a_cipher_is_recovered_from_few_pairs_and_from_many() {
    let folder = Folder::new();
    for pairs in [200, 2500] {
        write_cipher(&folder, "c", pairs);
        for options in ["--threads 1", "--threads 3", "--symmetrize grow-diag-final-and"] {
            let links = folder.run(&format!("align --source c.source --target c.target {options}"));
            assert!(links == folder.read("c.gold"), "{pairs} {options}");
        }
    }
}

#[test]
fn a_stored_model_aligns_a_pair_alone_as_among_others() {
    let folder = Folder::new();
    write_cipher(&folder, "train", 400);
    write_cipher(&folder, "new", 20);
    folder
        .run("train --source train.source --target train.target --text tokenized --recipe standard --out m");
    let links = folder.run("align --model m --source new.source --target new.target");
    assert_eq!(links, folder.read("new.gold"));
    let last = |name: &str| folder.read(name).lines().last().unwrap().to_owned();
    folder.write("one", format!("{} ||| {}\n", last("new.source"), last("new.target")));
    assert_eq!(folder.run("align --model m --input one").trim_end(), last("new.gold"));
    folder.write("unknown", "Xylophon 1984 ||| 1984 xylophone\n");
    assert_eq!(folder.run("align --model m --input unknown"), "0-1 1-0\n");
}

#[test]
fn a_table_without_links_is_refused() {
    let folder = Folder::tiny();
    let table = folder.read("phrase-table");
    let without_links =
        table.lines().map(|line| Vec::from_iter(line.split("|||").take(3)).join("|||") + "\n");
    folder.write("phrase-table", String::from_iter(without_links));
    folder
        .refuses("align --model . --source dev.de --target dev.en", &["no word links", "leave out --model"]);
}

#[test]
fn positions_count_the_words_of_the_text_mode() {
    let folder = Folder::new();
    let demo = repository("corpora/demo");
    for name in ["train.de", "train.en"] {
        std::fs::copy(demo.join(name), folder.path(name)).unwrap();
    }
    folder.run("train --source train.de --target train.en --recipe standard --out m");
    folder.write("pair", "Hund, Katze. ||| Dog, cat.\n");
    assert_eq!(
        folder.run("align --model m --input pair --json").trim_end(),
        r#"{"source":["Hund",",","Katze","."],"target":["Dog",",","cat","."],"links":[[0,0],[1,1],[2,2],[3,3]]}"#
    );
    assert_eq!(folder.run("align --model m --input pair --text tokenized"), "0-0 1-1\n");
    folder.write("letters", "a b ||| ab\n");
    assert_eq!(folder.run("align --input letters --text characters"), "0-0 1-1\n");
}

#[test]
fn every_pair_has_its_line() {
    let folder = Folder::new();
    let long = "word ".repeat(1001);
    folder.write("pairs", format!("\nalone |||\n||| alone\n{long}||| word\na|||b ||| a|||b\n"));
    assert_eq!(folder.run("align --input pairs"), "\n\n\n\n0-0\n");
    assert!(messages(&folder, "align --input pairs").contains("1 of 5, first in line 4"));
    folder.write("empty", "");
    assert_eq!(folder.run("align --source empty --target empty"), "");
    folder.refuses("align --source pairs --target empty", &["5 lines", "parallel"]);
    folder.write("pairs", "a ||| b\nc d\n");
    folder.refuses("align --input pairs", &["pairs:2", "|||"]);
}

#[test]
fn gold_links_are_scored_from_the_right_base_or_refused() {
    let folder = Folder::new();
    folder.write("pairs", "Anna Berlin 1984 ||| Anna Berlin 1984\n");
    let command = "align --input pairs --gold gold";
    // Of the three links, one is sure and one possible, and one of the two sure links is missed.
    for gold in ["0-0 1p1 2-1\n", "1-1 2?2 3-2 1?1\n\n"] {
        folder.write("gold", gold);
        let said = messages(&folder, command);
        assert!(said.contains("alignment error 40.00  precision 66.67  recall 50.00"), "{said}");
    }
    for (gold, cause) in [
        ("1-1\n", "--gold-base"),
        ("0-0 3-3\n", "gold:1"),
        ("1:1\n", "`1:1` is no link"),
        ("0-0\n0-0\n", "parallel"),
        ("", "--partial-gold"),
    ] {
        folder.write("gold", gold);
        folder.refuses(command, &[cause]);
    }
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn the_error_on_peoples_links_is_below_eflomals() {
    for (pair, eflomal) in [("enfr", 17.05), ("roen", 37.49)] {
        let file = |name: &str| beamtune::Input::File(data(&format!("data/alignment/{pair}/{name}")).into());
        let text = beamtune::SentencePairs::Sides { source: file("source"), target: file("target") };
        let gold = Some(beamtune::Gold { links: file("gold"), ..Default::default() });
        let options = beamtune::AlignOptions { gold, ..Default::default() };
        let score = beamtune::align(&text, &options, &Default::default()).unwrap().score.unwrap();
        assert!(score.error_rate < eflomal, "{pair}: {score:?}");
    }
}
