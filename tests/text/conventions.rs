//! Case, quotes and spaces come from the input and the corpus.

use crate::{DEMO, Model, fill};

const FRENCH: [(&str, &str); 4] =
    [("file", "fichier"), ("folder", "dossier"), ("disk", "disque"), ("link", "lien")];

#[test]
fn a_word_is_found_in_any_case_and_the_output_follows_the_input() {
    DEMO.check(&[
        ("Der Hund schläft.", "The dog is sleeping."),
        ("DER HUND SCHLÄFT.", "THE DOG IS SLEEPING."),
        ("der hund schläft.", "the dog is sleeping."),
        ("Der HUND schläft.", "The DOG is sleeping."),
    ]);
    let model = Model::train(
        "",
        &fill(
            &["open the {} => ouvrir le {}", "Close the {} => Fermer le {}", "close {} => fermer {}"],
            &FRENCH,
        ),
    );
    model.check(&[
        ("Disk", "Disque"),
        ("Open The File", "Ouvrir le fichier"),
        ("close the link", "fermer le lien"),
    ]);
}

#[test]
fn a_corpus_without_capitals_gets_none() {
    Model::train("", &fill(&["Open the {} => ouvrir le {}", "The {} => le {}"], &FRENCH))
        .check(&[("Open the disk", "ouvrir le disque")]);
}

#[test]
fn capitals_are_those_of_the_corpus() {
    let nouns = [("workers", "işçiler"), ("people", "insanlar"), ("lights", "ışıklar")];
    let pairs = fill(&["Many {} came. => Çok {} geldi.", "The {} left. => O {} gitti."], &nouns)
        + "Needles came. => İğneler geldi.";
    Model::train("", &pairs)
        .check(&[("Workers came.", "İşçiler geldi."), ("Lights left.", "Işıklar gitti.")]);

    let nouns = [("Meter", "metres"), ("Tage", "days"), ("Leute", "people")];
    let model = Model::train(
        "",
        &fill(&["Es sind etwa 5 {}. => It is approx. 5 {}.", "Es sind zehn {}. => It is ten {}."], &nouns),
    );
    model.check(&[
        ("Es sind etwa zehn Tage.", "It is approx. ten days."),
        ("Es sind zehn Tage. Es sind zehn Meter.", "It is ten days. It is ten metres."),
    ]);
    assert!(DEMO.translate("... und der Hund schläft.").contains("and the dog "));
}

#[test]
fn a_corpus_that_mixes_styles_gives_each_line_that_of_its_kind() {
    let frames =
        ["open \"{}\" => ouvrir «{}»", "close \"{}\" => fermer «{}»", "merge \"{}\" => fusionner '{}'"];
    Model::train("", &(fill(&frames, &FRENCH) + "the branch => la branche"))
        .check(&[("open \"branch\"", "ouvrir «branche»"), ("merge \"branch\"", "fusionner 'branche'")]);
}

#[test]
fn either_style_finds_the_word_and_the_output_has_the_corpus_style() {
    let frames = [
        "it's the {} => c’est le {}",
        "open \"{}\" => ouvrir «\u{a0}{}\u{a0}»",
        "error: {} => erreur\u{a0}: {}",
        "open the {} => ouvrir le {}",
    ];
    Model::train("", &fill(&frames, &FRENCH)).check(&[
        ("it’s the disk", "c’est le disque"),
        ("open “disk”", "ouvrir «\u{a0}disque\u{a0}»"),
        ("error: open 'link'", "erreur\u{a0}: ouvrir «\u{a0}lien\u{a0}»"),
    ]);
}

#[test]
fn a_question_opens_as_the_corpus_opens_it() {
    let nouns = [("dog", "perro"), ("cat", "gato"), ("book", "libro")];
    let model = Model::train(
        "",
        &fill(&["Where is the {}? => ¿Dónde está el {}?", "You see the {}. => Ves el {}."], &nouns),
    );
    model.check(&[("You see the cat?", "¿Ves el gato?"), ("Where is the dog.", "Dónde está el perro.")]);
}

#[test]
fn zero_width_spaces_part_words() {
    let nouns = [("ឆ្កែ", "dog"), ("ឆ្មា", "cat"), ("គោ", "cow")];
    let pairs = fill(&["{}\u{200b}រត់ => {} runs", "{}\u{200b}ដេក => {} sleeps"], &nouns) + "ត្រី => fish\n";
    Model::train("", &pairs).check(&[("ត្រី\u{200b}ដេក", "fish sleeps")]);
    let reversed =
        pairs.lines().filter_map(|line| line.split_once(" => ")).map(|(km, en)| format!("{en} => {km}\n"));
    Model::train("", &String::from_iter(reversed)).check(&[("fish sleeps", "ត្រី\u{200b}ដេក")]);
}

#[test]
fn copied_runs_keep_their_spacing_in_a_script_without_spaces() {
    let nouns = [("狗", "dog"), ("猫", "cat"), ("鱼", "fish"), ("马", "horse")];
    let pairs =
        fill(&["我喜欢{}。 => I like {}.", "他有{}。 => He has {}.", "我有{}。 => I have {}."], &nouns);
    let reversed =
        pairs.lines().filter_map(|line| line.split_once(" => ")).map(|(zh, en)| format!("{en} => {zh}\n"));
    let to_chinese = Model::train("--text raw,characters", &String::from_iter(reversed));
    let to_english = Model::train("--text characters,raw", &pairs);
    for run in ["Linux", "3.5", "8,000", "New York", "10 20"] {
        let (chinese, english) = (format!("他有{run}。"), format!("He has {run}."));
        to_english.check(&[(&chinese, &english)]);
        to_chinese.check(&[(&english, &chinese)]);
    }
}
