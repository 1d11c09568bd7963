//! Placeholders, tags, addresses and numbers come out unchanged, once each, and in order where that matters.

use std::sync::LazyLock;

use beamtune::{Origin, Translator, TranslatorOptions};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::common::repository;
use crate::{DEMO, Model, demo_pairs, fill};

const ORDERED: [&str; 7] = ["%s", "%d", "%-5.2f", "{file}", "${HOME}", "\\v", "<br/>"];
const FREE: [&str; 9] = [
    "--force",
    "max_size",
    "/etc/Haus",
    "https://x.org/Haus/Buch?id=3",
    "haus@buch.de",
    "417",
    "2027-01-05",
    "getHund",
    "-x",
];
const WORDS: [&str; 14] = [
    "der", "Hund", "ist", "nicht", "im", "Haus", "hat", "ein", "Buch", "gelesen", "und", ",", "Xylo", "zwei",
];

/// The demo, and sentences in which placeholders and quotes change places or vanish.
static MESSAGES: LazyLock<Model> = LazyLock::new(|| {
    let frames = [
        "{} %s hat %d => %2$d has the {} %1$s",
        "ein {} ist %s => a {} is",
        "das {} (%s) ist \"nicht\" da => the {} »%s« is not here",
        "zwei {} => 2 {} %s",
        "--all und {} => {} and --all-option",
    ];
    Model::train(
        "--without network",
        &(demo_pairs() + &fill(&frames, &[("Hund", "dog"), ("Haus", "house"), ("Buch", "book")])),
    )
});

fn check_generated_lines(translator: &Translator) {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..300 {
        let count = rng.random_range(0..6);
        let pieces = Vec::from_iter([&ORDERED[..], &FREE].concat().sample(&mut rng, count).copied());
        let mut items = pieces.clone();
        items.extend((0..rng.random_range(1..14)).map(|_| *WORDS.choose(&mut rng).unwrap()));
        items.shuffle(&mut rng);
        let mut items = Vec::from_iter(items.into_iter().map(String::from));
        let (open, close) = *[("(", ")"), ("<b>", "</b>"), ("[", "]"), ("", "")].choose(&mut rng).unwrap();
        let first = rng.random_range(0..items.len());
        let last = rng.random_range(first..items.len());
        items[first].insert_str(0, open);
        items[last].push_str(close);
        let line = items.join(" ");

        for entry in translator.k_best(&line, 5).unwrap() {
            let text = &entry.text;
            for piece in pieces.iter().chain([&open, &close]).filter(|piece| !piece.is_empty()) {
                assert_eq!(text.matches(piece).count(), 1, "{piece}: {line} => {text}");
            }
            assert_eq!(text.matches('%').count(), line.matches('%').count(), "{line} => {text}");
            let order = |text: &str| {
                let mut present = Vec::from_iter(
                    ORDERED.into_iter().chain(["<b>", "</b>"]).filter(|piece| text.contains(piece)),
                );
                present.sort_by_key(|piece| text.find(piece));
                present
            };
            assert_eq!(order(text), order(&line), "{line} => {text}");
            assert!(text.find(open) <= text.find(close), "{line} => {text}");
            assert_eq!(text.matches('»').count(), text.matches('«').count(), "{line} => {text}");
        }
    }
}

#[test]
fn each_piece_comes_out_exactly_once() {
    check_generated_lines(&MESSAGES.translator);
}

#[test]
fn that_holds_under_any_weights_and_limits() {
    for (distortion_limit, beam) in [(1, 1), (3, 2), (-1, 5)] {
        let options = TranslatorOptions {
            distortion_limit: Some(distortion_limit),
            beam: Some(beam),
            ..Default::default()
        };
        let translator = Translator::open_with(MESSAGES.folder.path("model"), &options).unwrap();
        let weights = translator.weights();
        let inverted = weights.with_values(weights.values.iter().map(|weight| -weight).collect());
        check_generated_lines(&translator.with_weights(inverted).unwrap());
    }
}

#[test]
fn that_holds_for_a_model_of_format_version_1() {
    check_generated_lines(&Translator::open(repository("tests/data/format-1-full")).unwrap());
}

#[test]
fn a_line_of_unknown_words_comes_back_unchanged() {
    let words = ["Xylo", "qwop", "ZZYX", "Ωμέγα", "joab", "%s", "7", "東京", "👨\u{200d}👩\u{200d}👧"];
    let mut rng = Pcg64::seed_from_u64(2);
    for _ in 0..300 {
        let mut line = String::from(*["", " ", "\t"].choose(&mut rng).unwrap());
        for _ in 0..rng.random_range(1..12) {
            line += words.choose(&mut rng).unwrap();
            line += [" ", " ", "\t"].choose(&mut rng).unwrap();
        }
        assert_eq!(DEMO.translate(&line), line);
    }
}

#[test]
fn any_mixture_of_marks_is_translated() {
    let parts = [
        "\"",
        "'",
        "«",
        "»",
        "“",
        "”",
        "(",
        ")",
        "<b>",
        "</b>",
        "%",
        "s",
        "\t",
        " ",
        " ",
        "-",
        "--",
        ".",
        "Hund",
        "3",
        "\\n",
        "_",
        "/",
        "￭",
        "▁",
        "⟦number⟧",
        "\u{200b}",
        "\u{ad}",
        "\u{301}",
        "\u{a0}",
        "\r",
        "?",
        ":",
        "{",
        "}",
        "$",
        "é",
    ];
    let mut rng = Pcg64::seed_from_u64(3);
    for _ in 0..3000 {
        let line: String = (0..rng.random_range(0..16)).map(|_| *parts.choose(&mut rng).unwrap()).collect();
        let translation = MESSAGES.translator.translate(&line).unwrap();
        let mut ranges = translation.words.iter().flat_map(|word| &word.source).chain(&translation.omitted);
        assert!(ranges.all(|range| range.end <= line.chars().count()), "{line:?}");
        assert_eq!(translation.text.matches('\t').count(), line.matches('\t').count(), "{line:?}");
    }
}

#[test]
fn the_ends_of_a_line_and_its_tabs_are_kept() {
    DEMO.check(&[
        ("  der Hund\tdie Katze ", "  the dog\tthe cat "),
        ("der Hund      die Katze", "the dog      the cat"),
        ("<b>Der Hund</b> und die Katze", "<b>The dog</b> and the cat"),
    ]);
    assert!(
        DEMO.translate("https://x.org/Haus/Buch?id=3 zu finden").contains("https://x.org/Haus/Buch?id=3")
    );
}

#[test]
fn one_placeholder_teaches_about_another() {
    let model = Model::train(
        "",
        &fill(
            &["the {} %s => {} de %s", "the {} => {}"],
            &[("size", "taille"), ("name", "nom"), ("end", "fin")],
        ),
    );
    model.check(&[("the size {0}", "taille de {0}")]);
}

#[test]
fn a_word_in_angle_brackets_is_a_tag_unless_the_corpus_translates_it() {
    let frames = ["{} <file> => {} <fichier>", "{} the file => {} le fichier", "{} <br> => {} <br>"];
    let model =
        Model::train("", &fill(&frames, &[("open", "ouvrir"), ("close", "fermer"), ("read", "lire")]));
    model.check(&[("open <file>", "ouvrir <fichier>"), ("<file>open</file>", "<file>ouvrir</file>")]);
}

#[test]
fn a_number_changes_its_form_only_as_the_corpus_shows() {
    let frames = ["{} 2,5 Meter => {} 2.5 metres", "{} 1.000 Meter => {} 1,000 metres"];
    let model = Model::train("", &fill(&frames, &[("etwa", "about"), ("nur", "only"), ("fast", "almost")]));
    model.check(&[
        ("nur 3,75 Meter", "only 3.75 metres"),
        ("nur 8.400 Meter", "only 8,400 metres"),
        ("nur 1.2.3 Meter", "only 1.2.3 metres"),
    ]);
    assert!(DEMO.translate("Er hat 3,5 Äpfel.").contains("3,5"));
}

#[test]
fn users_add_patterns_of_their_own() {
    let line = "Der Hund liest das Buch.\n";
    let kept = DEMO.folder.pipe("decode --model model --protect Bu.h", line);
    assert!(kept.contains("Buch") && kept.contains("dog"), "{kept}");
    DEMO.folder.refuses("decode --model model --protect (", &["--protect", "no regular expression"]);
    let model = Model::train("--protect Hund --recipe standard", &demo_pairs());
    assert!(model.translate("Der Hund schläft.").starts_with("The Hund"));
}

#[test]
fn json_gives_each_word_its_source_and_origin() {
    let output = DEMO.folder.pipe("decode --model model --json --k-best 2", "Ünä hat %d Bücher.\n");
    let json: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!(json["translation"], "Ünä has %d books.");
    assert_eq!(json["k_best"][0]["score"], json["score"]);
    let words = json["words"].as_array().unwrap();
    let shown = Vec::from_iter(
        words.iter().map(|word| format!("{} {} {}", word["text"], word["source"], word["origin"])),
    );
    assert_eq!(
        shown.join(", ").replace('"', ""),
        "Ünä [[0,3]] copied, has [[4,7]] table, %d [[8,10]] copied, books [[11,17]] table, . [[17,18]] table"
    );
    assert!(words.iter().all(|word| (0.0..=1.0).contains(&word["confidence"].as_f64().unwrap())));
}

#[test]
fn a_word_that_nothing_translates_is_reported() {
    let folder = crate::common::Folder::tiny();
    folder.write("phrase-table", "ja Hund ||| dog ||| 1 1 ||| 1-0\n");
    let translator = Translator::open(folder.path("")).unwrap();
    let translation = translator.translate("ja Hund Xylo").unwrap();
    assert_eq!(Vec::from_iter(translation.omitted.iter().map(|range| [range.start, range.end])), [[0, 2]]);
    assert_eq!(translation.words.iter().filter(|word| word.origin == Origin::Copied).count(), 1);
    let explained = folder.pipe("explain --model .", "ja Hund Xylo\n");
    assert!(explained.contains("omits ja") && explained.contains("copied"), "{explained}");
}
