//! An unseen word is guessed at only where the corpus shows that such guesses are right.

use beamtune::Origin;

use crate::Model;
use crate::common::{Folder, data};

#[test]
fn an_inflection_is_guessed_and_a_name_is_copied() {
    let stems = Vec::from_iter(
        "bcdfglmp".chars().flat_map(|first| "aeiou".chars().map(move |vowel| format!("{first}{vowel}rtal"))),
    );
    let mut pairs = String::new();
    for (index, stem) in stems.iter().enumerate() {
        pairs += &format!(
            "un {stem} => a thing{index}\nel {stem} => the thing{index}\nmi {stem} => my thing{index}\n"
        );
        if index > 0 {
            pairs += &format!("dos {stem}es => two thing{index}\n");
        }
    }
    let model = Model::train("--text tokenized --without network", &pairs);
    let guessed = model.translator.translate("dos bartales").unwrap();
    assert_eq!((&*guessed.text, guessed.words[1].origin), ("two thing0", Origin::Guessed));
    model.check(&[("mi bartalia", "my bartalia")]);

    let list = model.translator.k_best("dos bartales", 20).unwrap();
    assert!(list.iter().any(|entry| entry.text == "two bartales"), "the copy competes");
    let explained = model.folder.pipe("explain --model model", "dos bartales\n");
    assert!(
        explained.contains("Source:       dos bartales") && explained.contains("read as `bartal`"),
        "{explained}"
    );
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn names_and_number_words_survive_in_real_captions() {
    let folder = Folder::new();
    let (source, target) = (data("data/multi30k/raw/train.de.gz"), data("data/multi30k/raw/train.en.gz"));
    folder.run(&format!("train --source {source} --target {target} --without network --out model"));
    let names = [
        "Martina",
        "Hamburg",
        "Sabine",
        "Dortmund",
        "Katharina",
        "Mannheim",
        "Jonas",
        "Wagner",
        "Bremen",
        "Julia",
    ];
    let output = folder
        .pipe("decode --model model", &names.map(|name| format!("Ein Mann spielt mit {name}.\n")).concat());
    assert!(output.lines().zip(names).all(|(line, name)| line.contains(name)), "{output}");
    let numbers =
        [("Achtzig", "Eighty"), ("Siebzig", "Seventy"), ("Neunzehn", "Nineteen"), ("Sechzehn", "Sixteen")];
    let output = folder
        .pipe("decode --model model", &numbers.map(|(word, _)| format!("{word} Kinder spielen.\n")).concat());
    assert!(
        output.lines().zip(numbers).all(|(line, (word, right))| line.contains(word) || line.contains(right)),
        "{output}"
    );
}
