//! Corpora as people have them: tables, translation memories and lexicons, with their flaws, and the sets that are
//! held out of them.

mod common;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use beamtune::io::read_lines;
use beamtune::text::{Appearance, Mode, Modes};
use beamtune::train::{ColumnNames, HoldOut, Settings, TrainingText, read_table};
use common::{Folder, data, repository};

type Pairs = Vec<(String, String)>;

fn pairs(rows: &[(&str, &str)]) -> Pairs {
    rows.iter().map(|&(source, target)| (source.into(), target.into())).collect()
}

fn read_files(source: impl AsRef<Path>, target: impl AsRef<Path>) -> Pairs {
    read_lines(source.as_ref()).unwrap().into_iter().zip(read_lines(target.as_ref()).unwrap()).collect()
}

fn demo() -> Pairs {
    read_files(repository("corpora/demo/train.de"), repository("corpora/demo/train.en"))
}

fn join(pairs: &[(String, String)], row: impl Fn(usize, &str, &str) -> String) -> String {
    pairs.iter().enumerate().map(|(index, (source, target))| row(index + 1, source, target) + "\n").collect()
}

fn tsv(pairs: &[(String, String)]) -> String {
    join(pairs, |_, source, target| format!("{source}\t{target}"))
}

/// The pairs of a file that are not blank, or the message that refuses it.
fn read_named(name: &str, text: &str, columns: &[&str], languages: &[&str]) -> Result<Pairs, String> {
    let folder = Folder::new();
    let owned = |names: &[&str]| Vec::from_iter(names.iter().map(|name| name.to_string()));
    let names = ColumnNames { columns: &owned(columns), languages: &owned(languages), of_training: &[] };
    let text = read_table(&folder.write(name, text), names).map_err(|error| error.to_string())?;
    Ok(text.source.into_iter().zip(text.target).filter(|(source, _)| !source.is_empty()).collect())
}

fn read(name: &str, text: &str) -> Result<Pairs, String> {
    read_named(name, text, &[], &[])
}

#[track_caller]
fn assert_refused<T>(result: Result<T, String>, expected: &[&str]) {
    let message = result.err().expect("a refusal");
    assert!(expected.iter().all(|part| message.contains(part)), "expected {expected:?} in: {message}");
}

/// What a command that must succeed says on standard error.
fn messages(folder: &Folder, arguments: &str) -> String {
    let output = folder.output(arguments, "");
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    messages
}

fn training_text(pairs: &[(String, String)], modes: Modes) -> Result<TrainingText, String> {
    let folder = Folder::new();
    let source = Some(folder.write("source", join(pairs, |_, source, _| source.into())));
    let target = Some(folder.write("target", join(pairs, |_, _, target| target.into())));
    TrainingText::read(&Settings { source, target, ..Settings::default() }, modes)
        .map_err(|error| error.to_string())
}

fn raw() -> Modes {
    Modes::both(Mode::Raw)
}

#[test]
fn every_saved_form_of_a_table_gives_the_same_pairs() {
    let mut clean = demo()[..40].to_vec();
    clean.extend(pairs(&[
        ("Ja, gern; danke.", "Yes, please; thanks."),
        ("Er sagt \"nein\".", "He says \"no\"."),
    ]));
    let quote = |cell: &str, special: &[char]| {
        if cell.contains(special) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() }
    };
    let sheet = |delimiter: char, special: &[char]| {
        join(&clean, |_, source, target| {
            format!("{}{delimiter}{}", quote(source, special), quote(target, special))
        })
    };
    let plain = tsv(&clean);
    let csv = sheet(',', &[',', '"']);
    let numbered = join(&clean, |id, source, target| format!("{id}\t{source}\t{target}"));
    let credit = "CC-BY 2.0 (France) Attribution: tatoeba.org";
    for (name, text) in [
        ("a.csv", csv.clone()),
        ("export", csv.replace('\n', "\r\n")),
        ("a.csv", format!("sep=;\nQuelle;Ziel\n{}", sheet(';', &[';', '"']))),
        ("a.csv", plain.clone()),
        ("a.csv", format!("My sentences,\n,\nGerman,English\n{csv},\n")),
        ("a.tsv", sheet('\t', &[',', '"'])),
        ("a.tsv", sheet('\t', &['"'])),
        ("a.tsv", sheet('\t', &[' '])),
        ("a.tsv", format!("de-DE\ten_US\n{plain}de-DE\ten_US\n")),
        ("a.tsv", format!("Wolof\tFrench\n{plain}")),
        ("a.tsv", format!("Sentences for the course\n\n{plain}")),
        ("a.tsv", format!("Exported on\t1 May\n\nsource\ttarget\n{plain}")),
        (
            "a.tsv",
            format!("target\tsource\n{}", join(&clean, |_, source, target| format!("{target}\t{source}"))),
        ),
        ("a.tsv", format!("Zeile\tVorlage\tFassung\n{numbered}")),
        ("a.tsv", numbered.clone()),
        ("a.tsv", join(&clean, |id, source, target| format!("msg_{id}\t{source}\t{target}\t"))),
        ("a.tsv", join(&clean, |id, source, target| format!("{id}\t{source}\t{}\t{target}", id + 70))),
        ("deu.txt", join(&clean, |id, source, target| format!("{source}\t{target}\t{credit} #{id} (CM)"))),
        ("a.txt", join(&clean, |_, source, target| format!("deu\teng\t{source}\t{target}"))),
    ] {
        assert_eq!(read(name, &text), Ok(clean.clone()), "{text}");
    }
}

#[test]
fn cells_that_are_quoted_for_their_commas_or_line_breaks_lose_the_quotes() {
    let commas = read("a", "\"Ja, gern.\"\t\"Yes, please.\"\nNein.\tNo.\n");
    assert_eq!(commas, Ok(pairs(&[("Ja, gern.", "Yes, please."), ("Nein.", "No.")])));
    let breaks = read("a", "Nein.\tNo.\n\"Guten\r\nTag.\"\tHello.\n");
    assert_eq!(breaks, Ok(pairs(&[("Nein.", "No."), ("Guten Tag.", "Hello.")])));
}

#[test]
fn quoted_speech_and_a_first_pair_that_looks_like_a_header_stay() {
    for rows in [
        pairs(&[("\"Ja, gern.\"", "\"Yes, please.\""), ("Nein, nie.", "No, never.")]),
        pairs(&[("\"Komm her.", "„Come here."), ("Jetzt.\"", "Now.“")]),
        pairs(&[("\"Ja\", sagt er.", "\"Yes,\" he says."), ("„Nein.“", "\"No.\"")]),
        pairs(&[("Deutsch", "German"), ("Haus", "house")]),
        pairs(&[("Text", "text"), ("Quelle", "source"), ("es", "it")]),
        pairs(&[("1", "one"), ("2", "two"), ("3", "three")]),
    ] {
        assert_eq!(read("a", &tsv(&rows)), Ok(rows));
    }
}

#[test]
fn an_ambiguous_table_says_how_to_name_its_columns() {
    let text = "id,German,English,French\n1,Haus,house,maison\n2,Hund,dog,chien\n";
    assert_refused(read("a.csv", text), &["column 4 (`French`)", "--columns 1,2", "columns: [1, 2]"]);
    let expected = Ok(pairs(&[("maison", "Haus"), ("chien", "Hund")]));
    assert_eq!(read_named("a.csv", text, &["4", "german"], &[]), expected);
    assert_eq!(read_named("a.csv", text, &[], &["fr", "de"]), expected);
    assert_eq!(read_named("a.csv", "x,y\nHaus,maison\nHund,chien\n", &["y", "x"], &[]), expected);
    for names in [["5", "2"], ["2", "2"], ["0", "1"], ["German", "Polish"]] {
        assert_refused(read_named("a.csv", text, &names, &[]), &["does not name two of the columns"]);
    }
    assert_refused(read_named("a.csv", text, &["2"], &[]), &["name either two"]);
    assert_refused(read("a.csv", "id,German,English\n1,,house\n2,,dog\n"), &["--columns"]);
}

#[test]
fn a_broken_row_is_refused_with_its_line() {
    assert_refused(read("a.csv", "a,b\n\n\"c\nd\",e\nf,g,h\n"), &["a.csv:5", "needs quotation marks"]);
    assert_refused(read("a.csv", "a,b\n\"c,d\ne,f\n"), &["a.csv:2", "opens with a quotation mark"]);
    assert_refused(
        read("a", "\"a \"\"b\"\"\"\t\"\"\"c\"\"\"\n\"d\te\n"),
        &["a:2", "opens with a quotation mark"],
    );
    assert_refused(read("a.csv", &",x".repeat(2000)), &["a.csv:1"]);
}

const MEMORY: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="de"><note>A note</note></header><body>
<tu><prop type="x">no text</prop>
  <tuv xml:lang="EN-US"><seg>Open <ph x="1">%s</ph> &amp; <bpt i="1">&lt;b&gt;</bpt>go<ept i="1">&lt;/b&gt;</ept></seg></tuv>
  <tuv xml:lang="de-DE"><seg>&#xD6;ffne <ph>%s</ph> <hi>und</hi> <![CDATA[<b>geh</b>]]></seg></tuv></tu>
<tu><tuv lang="de-DE"><seg>Nur deutsch</seg></tuv><tuv lang="en-US"><seg/></tuv></tu>
<tu><tuv xml:lang="de-DE"><seg>Die
    Farbe</seg></tuv><tuv xml:lang="en-GB"><seg>The colour</seg></tuv></tu>
</body></tmx>"#;

#[test]
fn a_translation_memory_keeps_its_codes_and_starts_from_its_source_language() {
    let expected = pairs(&[("Öffne %s und <b>geh</b>", "Open %s & <b>go</b>"), ("Die Farbe", "The colour")]);
    assert_eq!(read("memory", MEMORY), Ok(expected.clone()));
    assert_eq!(
        read_named("memory", MEMORY, &[], &["en-GB", "German"]),
        Ok(pairs(&[("The colour", "Die Farbe")]))
    );

    let three = MEMORY.replace("</body>", "<tu><tuv xml:lang='fr'><seg>Oui</seg></tuv></tu></body>");
    assert_refused(read("memory", &three), &["`fr`", "--languages"]);
    assert_eq!(read_named("memory", &three, &[], &["de", "en"]), Ok(expected));
}

#[test]
fn a_damaged_or_boundless_memory_is_refused_with_its_line() {
    assert_refused(read("m", MEMORY.trim_end_matches("</body></tmx>")), &["m:10", "cut short"]);
    assert_refused(read("m", &MEMORY.replace("</hi>", "")), &["m:6", "invalid XML", "</hi>"]);
    assert_refused(read("m", &MEMORY.replace("<hi>", &"<hi>".repeat(100))), &["m:6", "the limit is 64"]);
    let entity = MEMORY.replace("SYSTEM \"tmx14.dtd\"", "[<!ENTITY a \"aa\">]").replace("&amp;", "&a;");
    assert_refused(read("m", &entity), &["m:5", "`&a;`"]);
    assert_refused(read("m", "<?xml version=\"1.0\"?><xliff/>"), &["`xliff`", "TMX"]);
}

#[test]
fn a_lexicon_in_the_form_of_cmudict_gives_words_and_sounds() {
    let lexicon = ";;; A lexicon, with notes\n;;;\nread  R EH1 D\nread(2)  R IY1 D # present, not past\n\
                   #sign  S AY1 N\n\nrome  R OW1 M # place\n";
    let expected =
        pairs(&[("read", "R EH1 D"), ("read", "R IY1 D"), ("#sign", "S AY1 N"), ("rome", "R OW1 M")]);
    for gap in ["  ", " ", "\t"] {
        assert_eq!(read("dict", &lexicon.replace("  ", gap)), Ok(expected.clone()));
    }
    assert_refused(read("dict", &format!("{lexicon}word\n")), &["dict:8", "its sounds"]);
}

#[test]
fn init_keeps_the_names_and_the_sets_of_a_run_follow_them() {
    let folder = Folder::new();
    let table = |pairs: &[(String, String)]| {
        format!(
            "en\tde\tfr\n{}",
            join(pairs, |id, source, target| format!("{target}\t{source}\tmot {id} ici"))
        )
    };
    folder.write("all.tsv", table(&demo()[..200]));
    let mut dev = pairs(&[("Der Hund schläft hier.", "The dog sleeps here."), ("", "")]);
    dev.push((dev[0].0.clone(), "The dog is sleeping here.".into()));
    folder.write("dev.tsv", table(&dev));
    folder.refuses("init --tsv all.tsv", &["--columns"]);
    folder.run("init --tsv all.tsv --languages de,en");

    let run = "run experiment.yaml --out run --set tuning.max_iterations=0 --set model.train.recipe=standard";
    let notes = messages(&folder, &format!("{run} --set dev.tsv=dev.tsv"));
    assert!(
        notes.contains("all.tsv: the source is column 2 (`de`) and the target is column 1 (`en`)"),
        "{notes}"
    );
    assert!(notes.contains("1 of 3 dev sources are blank"), "{notes}");
    assert_eq!(folder.read("run/sets/dev.source"), "Der Hund schläft hier.\n\nDer Hund schläft hier.\n");
    assert_eq!(folder.read("run/sets/dev.reference"), "The dog sleeps here.\n\nThe dog sleeps here.\n");
    assert_eq!(
        folder.read("run/sets/dev.reference2"),
        "The dog is sleeping here.\n\nThe dog is sleeping here.\n"
    );
    folder.refuses(&format!("{run} --set dev.tsv=dev.tsv --set dev.columns=[2,9]"), &["`2,9`"]);
}

/// The pairs after one side has lost the line with this index.
fn slipped(pairs: &[(String, String)], index: usize, in_source: bool) -> Pairs {
    let (mut source, mut target): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
    if in_source { &mut source } else { &mut target }.remove(index);
    source.into_iter().zip(target).collect()
}

/// Checks that the corpus passes, and that each slip of it is stopped within a few lines of its start.
fn check_slips(pairs: &[(String, String)], modes: Modes) {
    training_text(pairs, modes).unwrap();
    for (index, in_source) in [(0, false), (pairs.len() / 2, true)] {
        let message = training_text(&slipped(pairs, index, in_source), modes).err().expect("a refusal");
        let line: usize =
            message.split("source:").nth(1).unwrap().split(':').next().unwrap().parse().unwrap();
        assert!(message.contains("slipped") && line.abs_diff(index + 1) <= 8, "{index}: {message}");
    }
}

#[test]
fn sides_that_have_slipped_stop_training_unless_that_is_allowed() {
    check_slips(&demo(), raw());
    let folder = Folder::new();
    folder.write("a.tsv", tsv(&slipped(&demo()[..300], 0, true)));
    let train = "train --tsv a.tsv --out m --recipe standard";
    folder.refuses(
        train,
        &["a.tsv:1: ", "the source in line 1 goes with the target in line 2", "--allow-slips"],
    );
    assert!(!folder.path("m").exists());
    assert!(messages(&folder, &format!("{train} --allow-slips")).contains("slipped"));
}

#[test]
fn a_sound_corpus_whose_lengths_mislead_is_not_stopped() {
    // Each target is as long as the next source, but its words belong to its own.
    let dots = |index: usize| ".".repeat(index * index % 41);
    let row = |(index, (source, target)): (usize, (String, String))| {
        (format!("{source:90}.{}", dots(index)), format!("{target:90}.{}", dots(index + 1)))
    };
    training_text(&Vec::from_iter(demo().into_iter().enumerate().map(row)), raw()).unwrap();
}

#[test]
#[ignore = "needs the real corpora"]
fn no_real_corpus_is_stopped_until_it_slips() {
    let mut corpora = Vec::new();
    for (folder, source, target) in [
        ("multi30k", "de", "en"),
        ("multi30k/raw", "de.gz", "en.gz"),
        ("bible", "es", "en"),
        ("kyoto", "ja.gz", "en.gz"),
        ("software/de", "en", "de"),
        ("software/fr", "en", "fr"),
    ] {
        let path = |side| data(&format!("data/{folder}/train.{side}"));
        corpora.push(read_files(path(source), path(target)));
    }
    for folder in ["data/g2p", "data/spelling"].iter().flat_map(|kind| fs::read_dir(data(kind)).unwrap()) {
        let text = read_table(&folder.unwrap().path().join("train.tsv"), ColumnNames::default()).unwrap();
        assert_eq!(text.notes, [""; 0]);
        corpora.push(text.source.into_iter().zip(text.target).collect());
    }
    for pairs in corpora {
        let (source, target): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
        check_slips(&pairs, Appearance::of(&source, &target).modes);
    }
}

#[test]
fn fillers_and_long_untranslated_lines_are_skipped_and_counted() {
    let mut corpus = demo()[..300].to_vec();
    for index in 0..12 {
        corpus[index * 20].1 = "n/a".into();
    }
    let copied = "Der alte Mann liest heute ein langes Buch.";
    corpus.extend(pairs(&[(copied, copied), ("Anna Berg", "Anna Berg")]));
    corpus.extend(
        ["Ja.", "Jawohl.", "Doch.", "Klar.", "Gewiss.", "Sicher.", "Genau."]
            .map(|yes| (yes.into(), "Yes.".into())),
    );
    corpus.extend(vec![corpus[1].clone(); 20]);
    let summary = training_text(&corpus, raw()).unwrap().summary();
    assert_eq!(summary, "316 of 329 pairs used, 12 skipped as filler, 1 skipped as untranslated");

    // In correcting text, a line without a mistake is rightly the same on both sides.
    let corrected = Vec::from_iter(demo().into_iter().map(|(_, line)| (line.replace("dog", "dgo"), line)));
    assert_eq!(training_text(&corrected, raw()).unwrap().summary(), "1500 of 1500 pairs used");
}

fn words() -> Vec<String> {
    let syllables = ["vn", "ta", "se", "ri", "mo", "st", "ve"];
    (0..343).map(|i| [i / 49, i / 7 % 7, i % 7].map(|at| syllables[at]).concat()).collect()
}

#[test]
fn word_pairs_keep_every_row() {
    let sounds = |word: &str| Vec::from_iter(word.chars().map(String::from)).join(" ");
    let mut lexicon = Vec::from_iter(words().into_iter().map(|word| (word.clone(), sounds(&word))));
    lexicon.push(("w".into(), sounds("dabeljuudabelju")));
    lexicon.extend(words().into_iter().step_by(30).map(|word| (word, sounds("oo"))));
    let modes = Modes { source: Mode::Characters, target: Mode::Tokenized };
    assert_eq!(training_text(&lexicon, modes).unwrap().summary(), "356 of 356 pairs used");
}

#[test]
fn a_first_training_on_characters_reuses_nothing() {
    let folder = Folder::new();
    folder.write(
        "a",
        tsv(&Vec::from_iter(words().into_iter().map(|word| (word.clone(), word.replace('v', "u"))))),
    );
    let train = "train --tsv a --text characters --out m";
    assert!(!messages(&folder, train).contains("reused"));
    assert!(messages(&folder, train).contains("reused the language model"));
}

/// The sources of the dev set and of the test set.
fn held_out(pairs: &[(String, String)], size: Option<usize>, seed: u64) -> [HashSet<String>; 2] {
    let sets =
        training_text(pairs, raw()).unwrap().hold_out(HoldOut { dev: true, test: true, size, seed }).unwrap();
    [sets.dev, sets.test].map(|set| set.unwrap().source.into_iter().collect())
}

#[test]
fn held_out_sets_are_chosen_by_content() {
    let demo = demo();
    let [dev, test] = held_out(&demo, None, 1);
    assert!(dev.is_disjoint(&test) && [&dev, &test].iter().all(|set| (120..180).contains(&set.len())));

    let mut copies = [&demo[..]; 3].concat();
    copies.reverse();
    assert_eq!(held_out(&copies, None, 1), [dev.clone(), test.clone()]);
    let [earlier_dev, earlier_test] = held_out(&demo[700..], None, 1);
    assert!(earlier_dev.is_subset(&dev) && earlier_test.is_subset(&test));

    assert_ne!(held_out(&demo, None, 2)[0], dev);
    assert_eq!(held_out(&demo, Some(40), 1).map(|set| set.len()), [40, 40]);
}

#[test]
fn a_held_out_source_has_all_its_translations_and_none_is_trained_on() {
    let demo = demo()[..300].to_vec();
    let others = demo.iter().map(|(source, target)| (source.clone(), format!("Well, {target}")));
    let mut text = training_text(&[demo.clone(), others.collect()].concat(), raw()).unwrap();
    let dev =
        text.hold_out(HoldOut { dev: true, test: false, size: Some(20), seed: 1 }).unwrap().dev.unwrap();
    assert_eq!(dev.source.len(), 20);
    for (source, references) in dev.source.iter().zip(&dev.references) {
        let (_, target) = demo.iter().find(|(other, _)| other == source).unwrap();
        assert_eq!(references, &[target.clone(), format!("Well, {target}")]);
    }
    assert_eq!(text.overlap(&dev.source), 0);
}

#[test]
fn frequent_words_of_running_text_are_held_out_and_still_trained_on() {
    let with_and = |word: String| [(word.clone(), word), ("vnd".into(), "und".into())];
    let running = Vec::from_iter(words().into_iter().flat_map(with_and));
    let mut text = training_text(&running, Modes::both(Mode::Characters)).unwrap();
    let dev =
        text.hold_out(HoldOut { dev: true, test: false, size: Some(100), seed: 1 }).unwrap().dev.unwrap();
    let frequent = dev.source.iter().filter(|word| *word == "vnd").count();
    assert!((30..70).contains(&frequent), "{frequent}");
    assert_eq!(text.overlap(&dev.source), frequent);
}
