//! A glossary and learned pairs, as a translator uses them.

mod common;

use beamtune::{Origin, Translator, TranslatorOptions};
use common::{Folder, repository};

const TRAIN: &str = "train --source train.de --target train.en --out model";

fn demo() -> Folder {
    let folder = Folder::new();
    for name in ["train.de", "train.en"] {
        folder.write(name, std::fs::read(repository("corpora/demo").join(name)).unwrap());
    }
    folder.run(TRAIN);
    folder
}

#[test]
fn terms_get_their_listed_translations() {
    let folder = demo();
    let terms = "Mieter,tenant\nVermieter,landlord\nHund,hound\nalte Hund,old-timer\nRat,council\n";
    let options =
        TranslatorOptions { glossary: Some(folder.write("terms.csv", terms)), ..Default::default() };
    let translator = Translator::open_with(folder.path("model"), &options).unwrap();
    let terms_in = |line: &str| {
        let words = translator.translate(line).unwrap().words.into_iter();
        words.filter(|word| word.origin == Origin::Glossary).map(|word| word.text).collect::<String>()
    };
    assert_eq!(terms_in("Der VERMIETER ruft den MIETER an."), "LANDLORDTENANT");
    assert_eq!(terms_in("Der alte Hund schläft."), "old-timer");
    assert_eq!(terms_in("Die Ratte schläft."), "");
    assert_eq!(terms_in("Mieter schlafen."), "Tenant");
    let completed = translator.complete("Der Hund schläft im Garten.", "The ho").unwrap().translation.text;
    assert!(completed.starts_with("The hound ") && completed.ends_with(" garden."), "{completed}");
    let output = folder.pipe("decode --model model --glossary terms.csv", "Der Hund schläft im Garten.\n");
    assert!(output.starts_with("The hound ") && output.ends_with(" garden.\n"), "{output}");

    folder.write("bad.tsv", "Hund\thound\nKatze\t\nMaus\tmouse\n");
    folder.refuses("decode --model model --glossary bad.tsv", &["bad.tsv", "2", "needs a term"]);
}

#[test]
fn a_pair_counts_at_once_and_for_one_translator() {
    let folder = demo();
    let shared = Translator::open(folder.path("model")).unwrap();
    let mut own = shared.clone();
    own.learn("Ich kaufe eine Quitte.", "I buy a quince.").unwrap();
    assert_eq!(own.translate("Er hat die Quitte.").unwrap().text, "He has the quince.");
    assert!(shared.translate("Er hat die Quitte.").unwrap().text.contains("Quitte"));
    assert!(own.forget("Ich kaufe eine Quitte."));
    assert_eq!(own.translate("Er hat die Quitte.").unwrap(), shared.translate("Er hat die Quitte.").unwrap());

    let long = "Der Hund (3,5) schläft, ".repeat(20);
    for source in ["Er hat %s und 3 Bücher.", &long] {
        let target = "he's got  «3» BOOKS , and %s";
        own.learn(source, target).unwrap();
        assert_eq!(own.translate(source).unwrap().text, target);
        assert_eq!(own.k_best(source, 2).unwrap()[0].text, target);
    }
    assert!(own.learn("Hund", " ").is_err());
}

#[test]
fn stored_pairs_outlast_training_and_can_be_taken_back() {
    let folder = demo();
    folder.write("new.de", "Ich kaufe eine Quitte.\n");
    for target in ["I buy a pear.\n", "I buy a quince.\n"] {
        folder.write("new.en", target);
        folder.run("learn --model model --source new.de --target new.en");
    }
    folder.run(TRAIN);
    assert_eq!(folder.pipe("decode --model model", "Er hat die Quitte.\n"), "He has the quince.\n");
    let listed = folder.run("learn --model model --list");
    assert_eq!(listed, "{\"source\":\"Ich kaufe eine Quitte.\",\"target\":\"I buy a quince.\"}\n");
    folder.run("compile --model model --out copy");
    assert_eq!(folder.run("learn --model copy --list"), "");
    folder.run("learn --model model --source new.de --forget");
    assert_eq!(folder.run("learn --model model --list"), "");
}
