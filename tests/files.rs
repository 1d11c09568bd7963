//! Tests that text, k-best lists and YAML are read in the forms in which people and other tools save them.

mod common;

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use beamtune::Place;
use beamtune::experiment::Config;
use beamtune::io::Reader;
use beamtune::lattice::k_best_file;
use common::{Folder, repository};

/// The text of the files in `tests/data/compressed`. Each of those is two archives joined with `cat`.
const TEXT: &str = "Mann beißt Hund\n\nHund beißt Mann\n";

fn read(bytes: &[u8]) -> Result<String, String> {
    let reader = Reader::new(Cursor::new(bytes.to_vec()), Place::named("f"));
    reader.and_then(Reader::text).map_err(|error| error.to_string())
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(repository("tests/data/compressed").join(name)).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn compressed_and_marked_text_reads_like_the_clean_file() {
    let (first, second) = TEXT.split_at(TEXT.find("\n\n").unwrap() + 1);
    let skippable_frame = b"\x50\x2a\x4d\x18\x02\0\0\0ab".to_vec();
    let forms = [
        sample("joined.xz"),
        sample("joined.bz2"),
        sample("joined.zst"),
        [skippable_frame.clone(), sample("joined.zst"), skippable_frame].concat(),
        [gzip(first.as_bytes()), gzip(second.as_bytes()), vec![0; 100_000]].concat(),
        [gzip(TEXT.as_bytes()), vec![0]].concat(),
        utf16(TEXT, u16::to_le_bytes),
        gzip(&utf16(TEXT, u16::to_be_bytes)),
        [utf16(first, u16::to_le_bytes), utf16(second, u16::to_le_bytes)].concat(),
        format!("\u{feff}{first}\u{feff}{second}\u{feff}").into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(read(form).as_deref(), Ok(TEXT), "form {index}");
    }
    for plain in ["", "a", "é", "BZ ist eine Zeitung\n", "x^2\n"] {
        assert_eq!(read(plain.as_bytes()).as_deref(), Ok(plain));
    }
}

#[test]
fn a_damaged_archive_never_gives_other_text() {
    for archive in ["joined.gz", "joined.xz", "joined.bz2", "joined.zst"].map(sample) {
        let message = read(&archive[..archive.len() - 3]).unwrap_err();
        assert!(message.contains("cut short"), "{message}");
        for position in 6..archive.len() {
            let mut damaged = archive.clone();
            damaged[position] ^= 4;
            assert!(read(&damaged).ok().is_none_or(|text| text == TEXT), "byte {position} of {archive:?}");
        }
    }
}

#[test]
fn bombs_and_archives_of_several_files_are_refused() {
    assert!(read(&sample("bomb.zst")).unwrap_err().contains("more than 200 times its size"));
    let endless = Reader::new(io::repeat(b'a'), Place::named("f")).unwrap().text();
    assert_eq!(endless.unwrap_err().to_string(), "f:1: a line may have up to 128 MB");
    assert!(read(b"PK\x03\x04\x14\0\0\0").unwrap_err().contains("a .zip file"));

    let folder = Folder::new();
    folder.write("long.yaml", gzip("# comment\n".repeat(200_000).as_bytes()));
    folder.refuses("run long.yaml", &["the limit is 1 MB"]);
}

#[test]
fn a_short_first_line_is_yielded_before_more_arrives() {
    struct Silent;
    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("this read would wait for ever");
        }
    }
    for line in ["", "a", "é"] {
        let source = Cursor::new(format!("{line}\n")).chain(Silent);
        assert_eq!(Reader::new(source, Place::named("f")).unwrap().lines().next().unwrap().unwrap(), line);
    }
}

#[test]
fn lists_of_marian_and_fairseq_are_read_with_their_totals() {
    let forms = [
        "0 ||| a dog ||| 0-0 1-1 ||| F0= -0.9 ||| -0.3\n1 ||| a man |||  ||| F0= -1.5 ||| -0.5\n",
        "0 ||| a dog ||| WordScores= -0.4 -0.5 ||| F0= -0.9 ||| -0.3\n\
         1 ||| a man ||| 0.9,0.1 0.2,0.8 ||| WordScores= -1 -0.2 -0.3 ||| F0= -1.5 ||| -0.5\n",
        "0 ||| a dog ||| -0.3\n1 ||| a man ||| -0.5 ||| 0-0\n",
        "2024-03-01 10:00:00 | INFO | fairseq_cli.generate | loading model(s)\n\
         S-1\tein Mann\nT-1\ta man\nH-1\t-0.5\ta man\nD-1\t-0.5\tA man\nP-1\t-0.4 -0.6\n\
         S-0\tein Hund\nH-0\t-0.3\ta dog\nGenerate test with beam=5: BLEU4 = 1.0\n",
    ];
    for form in forms {
        assert!(k_best_file::is_k_best_text(form), "{form}");
        let lists = k_best_file::parse(form, Path::new("f")).unwrap();
        let entries: Vec<_> = lists
            .sentences
            .iter()
            .flatten()
            .map(|entry| (&*entry.text, entry.score, entry.values.len()))
            .collect();
        assert_eq!(entries, [("a dog", -0.3, 1), ("a man", -0.5, 1)], "{form}");
    }
    assert!(!k_best_file::is_k_best_text("H-bombs are loud\n"));
    assert!(k_best_file::parse("0 ||| a ||| -1 ||| -2\n", Path::new("f")).is_err());
}

#[test]
fn reranking_without_weights_uses_the_totals() {
    let folder = Folder::new();
    let texts = ["we saw it there", "a dog bites a man", "a dog bites a man now", "a dog bites a man too"];
    let lists = |totals: [f64; 4]| -> String {
        texts.iter().zip(totals).map(|(text, total)| format!("0 ||| {text} ||| {total}\n")).collect()
    };
    folder.write("close", lists([-1.0, -1.1, -1.2, -1.2]));
    folder.write("clear", lists([-1.0, -9.0, -9.0, -9.0]));
    assert_eq!(folder.run("rerank --k-best close"), "we saw it there\n");
    assert_eq!(folder.run("rerank --k-best close --mbr"), "a dog bites a man\n");
    assert_eq!(folder.run("rerank --k-best clear --mbr"), "we saw it there\n");
    folder.write("bare", folder.read("clear").replace("||| -", "||| F= -"));
    assert_eq!(folder.run("rerank --k-best bare --mbr"), "a dog bites a man\n");
    folder.refuses("rerank --k-best bare", &["bare", "--weights"]);
    folder.refuses("rerank --k-best close --scores close", &["--weights"]);
}

fn config(text: &str) -> Config {
    Config::from_text(text, Path::new("")).unwrap()
}

#[test]
fn yaml_numbers_in_place_of_text_are_taken_as_written() {
    let mut read =
        config("cluster: {partition: [a, 07], account: 2001.10, time: 30}\ndev: {references: [2016]}");
    let cluster = read.cluster.clone().unwrap();
    assert_eq!(
        [cluster.partition, cluster.account, cluster.time].map(Option::unwrap),
        ["a,07", "2001.10", "30"]
    );
    assert!(read.dev.as_ref().unwrap().references[0].ends_with("2016"));
    read.set("cluster.account=1.50").unwrap();
    assert_eq!(read.cluster.unwrap().account.unwrap(), "1.50");

    let single = config("dev: {source: 2016.10, references: 2016.20}").dev.unwrap();
    assert!(single.source.unwrap().ends_with("2016.10") && single.references[0].ends_with("2016.20"));
    assert_eq!(config("cluster: {partition: null}").cluster.unwrap().partition, None);
}

#[test]
fn merge_keys_are_followed() {
    let merged = config(
        "dev: &dev {source: a, references: 1.10}\ntest:\n  source: b\n  <<: *dev\n\
         variants:\n  x: &x {seed: 2, text: raw}\n  y: &y {<<: *x, seed: 3}\n  z: {<<: [*y, *x]}\n",
    );
    let test = merged.test.unwrap();
    assert!(test.source.unwrap().ends_with("b") && test.references[0].ends_with("1.10"));
    assert_eq!(merged.variants["z"], config("variants: {z: {seed: 3, text: raw}}").variants["z"]);

    let error = Config::from_text("dev: &dev {source: a}\ntest:\n  <<: *dev\n  sorce: b\n", Path::new(""));
    assert!(error.unwrap_err().to_string().starts_with("experiment:4: test.sorce: unknown key `sorce`"));
}

#[test]
fn a_misspelt_key_of_a_feature_is_named_with_its_own_line() {
    let folder = Folder::tiny();
    let features = "  - {type: foreign-characters, name: A, characters: a}\n  \
                    - type: foreign-characters\n    name: B\n    charcters: b\n";
    folder.write("bad.yaml", folder.read("tiny.yaml") + "features:\n" + features);
    folder.refuses("run bad.yaml", &["bad.yaml:12:", "charcters"]);
    let variants =
        "variants:\n a:\n  features: [{type: foreign-characters, characters: a}]\n b:\n  features:\n";
    folder.write("study.yaml", folder.read("tiny.yaml") + variants + features);
    folder.refuses("run study.yaml", &["study.yaml:16:", "charcters"]);
    folder.write("model.yaml", folder.read("model.yaml") + features);
    folder.refuses("decode --model .", &["model.yaml:12:", "charcters"]);
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_read_once_or_refused() {
    let with_pipe = |name: &str| {
        let folder = Folder::tiny();
        let (path, text) = (folder.path(name), folder.read(name));
        std::fs::remove_file(&path).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        std::thread::spawn(move || std::fs::write(path, text));
        folder
    };
    let refusal = ["read more than once"];
    with_pipe("dev.de").refuses("run tiny.yaml --set repeats=2", &refusal);
    with_pipe("dev.de").refuses("run tiny.yaml --set test.source=dev.de", &refusal);
    with_pipe("lm.arpa").refuses("run tiny.yaml", &refusal);
    with_pipe("dev.de").run("run tiny.yaml");
    let translation = Folder::tiny().pipe("decode --model .", TEXT);
    assert_eq!(with_pipe("lm.arpa").pipe("decode --model .", TEXT), translation);
}
