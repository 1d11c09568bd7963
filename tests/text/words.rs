//! Models of single words: spelling and pronunciation.

use crate::Model;

const SPELLING: &str = "vnd => und\nvns => uns\nvon => von\nſagen => sagen\nſo => so\nden => den\nſonne => sonne\nvnden => unden";
const SOUNDS: &str = "wat => ʋ ɑ t\ntaw => t ɑ ʋ\nat => ɑ t\nta => t ɑ\nwa => ʋ ɑ\nw => d ʌ b ə l j u ʔ\n가 => k ɑ\n난 => n ɑ n\n나 => n ɑ";

#[test]
fn running_text_is_translated_word_by_word() {
    let model = Model::train("--text characters", SPELLING);
    model.check(&[
        (" Vnd ſo,  ſagen (1543) VNS. ", " Und so,  sagen (1543) UNS. "),
        ("vnd www.vnd.de", "und www.vnd.de"),
        ("", ""),
    ]);
    let list = model.translator.k_best("vnd ſo", 5).unwrap();
    assert_eq!(list[0].text, "und so");
    assert!(list.len() > 1 && list.is_sorted_by(|a, b| a.score >= b.score));
    let best_path = model.translator.lattice("vnd ſo").unwrap().paths().next().unwrap();
    assert!((best_path.score - list[0].score).abs() < 1e-9);
}

#[test]
fn sounds_hold_no_letters() {
    let model = Model::train("--text characters,tokenized", SOUNDS);
    model.check(&[("w", "d ʌ b ə l j u ʔ"), ("TAT", "t ɑ t"), ("간", "k ɑ n"), ("tát, wat!", "t ɑ t ʋ ɑ t")]);
    let output = model.folder.output("decode --model model", "taж\n");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "t ɑ\n");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("standard input:1: the model has never seen `ж`")
    );
}

#[test]
fn init_knows_a_pronunciation_dictionary() {
    let folder = crate::common::Folder::new();
    folder.write("words.tsv", SOUNDS.replace(" => ", "\t").replace("ta\t", "ta wa\t"));
    folder.run("init --tsv words.tsv");
    let config = folder.read("experiment.yaml");
    assert!(
        config.contains("\ntext: characters,tokenized\n")
            && config.contains("\ntuning: {metric: exact-match}\n"),
        "{config}"
    );
}
