//! Completing what a user has typed, and the confidence of each word.

mod common;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use beamtune::model::Description;
use beamtune::search::{ConfidenceModel, Decoded, Decoder, Evidence, JudgedToken, System};
use beamtune::{Origin, Translator};
use common::{Folder, repository};

static DEMO: LazyLock<Folder> = LazyLock::new(|| {
    let folder = Folder::new();
    for name in ["train.de", "train.en"] {
        folder.write(name, std::fs::read(repository("corpora/demo").join(name)).unwrap());
    }
    folder.run("train --source train.de --target train.en --out model --without network");
    folder
});

fn demo() -> Translator {
    Translator::open(DEMO.path("model")).unwrap()
}

#[test]
fn a_prefix_is_kept_and_the_rest_is_translated() {
    let translator = demo();
    let line = "Der Hund schläft im Garten.";
    let plain = translator.translate(line).unwrap();
    assert_eq!(translator.complete(line, "").unwrap().translation, plain);
    for (end, _) in plain.text.char_indices().chain([(plain.text.len(), ' ')]) {
        assert_eq!(translator.complete(line, &plain.text[..end]).unwrap().translation.text, plain.text);
    }
    for prefix in ["The wombat ", "  tHe  wömbat\u{a0}", "\"The ", "犬 ", " ", "e\u{301}"] {
        let text = translator.complete(line, prefix).unwrap().translation.text;
        assert!(text.starts_with(prefix) && text.ends_with("garden."), "{text}");
    }
    let completion = translator.complete(line, "The do").unwrap();
    assert_eq!(completion.alternatives[0].text, "g");
    let words = completion.translation.words;
    assert_eq!((&*words[1].text, words[1].origin, words[2].origin), ("dog", Origin::Prefix, Origin::Table));
    assert_eq!(words[1].source[0], 4..8);

    let endless = "and so on ".repeat(20);
    assert!(translator.complete(line, &endless).unwrap().translation.text.starts_with(&endless));
    assert_eq!(translator.complete("", "The d").unwrap().translation.text, "The d");
}

#[test]
fn each_protected_piece_occurs_once() {
    let translator = demo();
    let line = "%s hat %d Bücher und der Hund schläft im Garten mit max_size.";
    for prefix in
        ["%", "%s ", "%s has %", "%d ", "max_size ", "max_s", "He has many books and the dog sleeps "]
    {
        let text = translator.complete(line, prefix).unwrap().translation.text;
        assert!(text.starts_with(prefix), "{text}");
        assert_eq!(["%s", "%d", "max_size"].map(|piece| text.matches(piece).count()), [1; 3], "{text}");
    }
}

#[test]
fn the_command_takes_a_prefix_for_each_line() {
    DEMO.write("input", "Der Hund schläft.\nDer Hund schläft.\n");
    DEMO.write("prefixes", "The do\n\n");
    let plain = DEMO.run("decode --model model --input input");
    assert_eq!(DEMO.run("decode --model model --input input --prefix prefixes"), plain);
    DEMO.write("short", "The\n");
    DEMO.refuses("decode --model model --input input --prefix short", &["short", "the input has 2"]);
}

/// The best score of each string, over all derivations that need no synthetic pair.
fn best_scores(decoded: &Decoded) -> BTreeMap<String, f64> {
    let mut lattice = decoded.lattice().clone();
    let is_synthetic = |arc| decoded.target_tokens(&[arc]).iter().any(|token| token.origin == Origin::Prefix);
    lattice
        .rescore(|arc| if is_synthetic(arc) { -1e9 } else { decoded.lattice().arcs()[arc as usize].score });
    let paths = lattice.distinct_paths().take_while(|path| path.score > -1e8);
    paths.map(|path| (lattice.text(&path.arcs), path.score)).collect()
}

/// The unpruned free search, which `search.rs` checks against brute force, lists every translation.
#[test]
fn completions_are_all_the_translations_that_have_the_prefix() {
    let description = Description::read(&repository("corpora/tiny")).unwrap();
    let weights = beamtune::features::weights(&description).unwrap();
    let system = System::load(description).unwrap();
    let decoder = Decoder::new(&system, &weights, 100_000).unwrap();
    for line in std::fs::read_to_string(repository("corpora/tiny/dev.de")).unwrap().lines().take(4) {
        let sentence = decoder.read(&Vec::from_iter(line.split(' ').take(3)).join(" "));
        let all = best_scores(&decoder.search(&sentence));
        for text in all.keys().step_by(all.len().div_ceil(5)) {
            for (end, _) in text.match_indices(' ') {
                let typed = &text[..=end];
                let decoded =
                    decoder.search_with_prefix(&sentence, &system.model.text.read_prefix(&sentence, typed));
                let found = best_scores(&decoded);
                let expected =
                    Vec::from_iter(all.iter().filter(|(text, _)| format!("{text} ").starts_with(typed)));
                assert_eq!(found.len(), expected.len(), "{typed}");
                assert!(expected.iter().all(|&(text, score)| (found[text] - score).abs() < 1e-4), "{typed}");

                let lattice = decoded.lattice();
                let known = typed.split_whitespace().count();
                let mut sums = BTreeMap::new();
                for path in lattice.paths() {
                    *sums.entry(lattice.words_along(&path.arcs).get(known).copied()).or_insert(0.0) +=
                        path.score.exp();
                }
                let total: f64 = sums.values().sum();
                for next in lattice.next_words(known, 1.0, 5) {
                    assert!((next.probability - sums[&next.word] / total).abs() < 1e-6, "{typed}");
                    assert_eq!(lattice.words_along(&next.path.arcs).get(known).copied(), next.word);
                }
            }
        }
    }
}

#[test]
fn fitted_confidences_are_the_shares_of_right_tokens() {
    let token = |posterior: f64, rightness: f64| {
        let mut evidence = Evidence::default();
        evidence[..2].copy_from_slice(&[1.0, posterior]);
        JudgedToken { evidence, rightness }
    };
    let tokens = Vec::from_iter(
        (0..10_000).flat_map(|n| [token(0.0, f64::from(n % 5 == 0)), token(1.0, f64::from(n % 5 != 0))]),
    );
    let model = ConfidenceModel::fit(&tokens);
    assert!((model.probability(&tokens[0].evidence) - 0.2).abs() < 0.01);
    assert!((model.probability(&tokens[1].evidence) - 0.8).abs() < 0.01);
}

#[test]
fn a_run_stores_its_confidences() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out run");
    let decode = "decode --model run --input dev.de --json";
    let fitted = folder.run(decode);
    folder.edit("run/confidence.json", r#""version": 1"#, r#""version": 2"#);
    folder.refuses(decode, &["confidence.json", "newer"]);
    std::fs::remove_file(folder.path("run/confidence.json")).unwrap();
    assert_ne!(folder.run(decode), fitted);
}
