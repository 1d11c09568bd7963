//! A damaged table is refused by name or changes no output, and the command that made it makes it again.

mod common;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use beamtune::{Monitor, Result, Translator, Tuner, TuningOptions, storage};
use common::{Folder, repository};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const TRAIN: &str = "train --source demo/train.de --target demo/train.en --out m";

/// A folder with the demo corpus, and a model of it in `m`.
fn trained() -> Folder {
    let folder = Folder::new();
    folder.run("init --demo");
    folder.run(TRAIN);
    folder
}

/// The compiled tables in a folder.
fn tables(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let mut tables: Vec<PathBuf> = files.filter(|path| path.extension() == Some("bin".as_ref())).collect();
    tables.sort();
    assert!(!tables.is_empty());
    tables
}

fn table(folder: &Path, kind: &str) -> PathBuf {
    tables(folder).into_iter().find(|path| name(path).starts_with(kind)).unwrap()
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Changes a file's content and keeps its time, as a failing disk does.
fn overwrite(path: &Path, bytes: &[u8]) {
    let time = path.metadata().unwrap().modified().unwrap();
    fs::write(path, bytes).unwrap();
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

/// Flips one bit in the middle of a file, and returns what the file held before.
fn flip_a_bit(path: &Path) -> Vec<u8> {
    let sound = fs::read(path).unwrap();
    let mut bytes = sound.clone();
    bytes[sound.len() / 2] ^= 1;
    overwrite(path, &bytes);
    sound
}

fn randomly_damaged(sound: &[u8], random: &mut Pcg64) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    // One in four damages starts in or near the header.
    let reach = if random.random_ratio(1, 4) { bytes.len().min(200) } else { bytes.len() };
    let start = random.random_range(0..reach);
    let length = [1, 8, 512, 4096, 65536].choose(random).unwrap();
    let range = start..bytes.len().min(start + length);
    match random.random_range(0..8) {
        0 | 1 => bytes[start] ^= 1 << random.random_range(0..8),
        2 | 3 => bytes[range].fill(0),
        4 => bytes[range].fill_with(|| random.random()),
        5 => bytes.copy_within(range.clone(), random.random_range(0..=sound.len() - range.len())),
        6 => bytes.truncate(start),
        _ => bytes.extend_from_within(range),
    }
    bytes
}

/// All that one of a translator's methods tells about a line. `method` chooses it, and may be any number.
fn answer(model: &Path, line: &str, method: usize) -> Result<String> {
    let translator = Translator::open(model)?;
    Ok(match method % METHODS {
        0 => format!("{:?}", translator.translate(line)?),
        1 => format!("{:?}", translator.translate_batch(&[line, "Hundehaus"], &Monitor::default())?),
        2 => format!("{:?}", translator.k_best(line, 3)?),
        3 => format!("{:?}", translator.explain(line, Some("The dog sleeps."))?),
        _ => {
            let mut symbols = Vec::new();
            translator.lattice(line)?.write_fst(&mut symbols).unwrap();
            String::from_utf8(symbols).unwrap()
        }
    })
}
const METHODS: usize = 5;
const LINE: &str = "Der Hund schläft.";

/// Damages the model's tables `count` times, and returns how often that was refused.
fn refusals(model: &Path, count: usize) -> usize {
    let expected: Vec<String> = (0..METHODS).map(|method| answer(model, LINE, method).unwrap()).collect();
    let tables = tables(model);
    let mut random = Pcg64::seed_from_u64(1);
    let mut refusals = 0;
    for trial in 0..count {
        let path = tables.choose(&mut random).unwrap();
        let sound = fs::read(path).unwrap();
        let damaged = randomly_damaged(&sound, &mut random);
        overwrite(path, &damaged);
        assert_eq!(storage::verify(path).is_ok(), damaged == sound, "trial {trial}");
        match answer(model, LINE, trial) {
            Ok(answer) => assert_eq!(answer, expected[trial % METHODS], "trial {trial}"),
            Err(error) => {
                assert!(error.to_string().starts_with(path.to_str().unwrap()), "trial {trial}: {error}");
                refusals += 1;
            }
        }
        overwrite(path, &sound);
    }
    refusals
}

/// A folder with a copy of a model in `old`. Its tables are of version 1, and it has every kind of table.
fn old_model() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("old")).unwrap();
    for file in fs::read_dir(repository("tests/data/format-1-full")).unwrap().map(|file| file.unwrap()) {
        fs::copy(file.path(), folder.path("old").join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn each_of_a_thousand_damages_is_refused_by_name_or_changes_nothing() {
    let folder = trained();
    folder.run("compile --model m --out c");
    let refusals = refusals(&folder.path("c"), 1000);
    println!("{refusals} refusals");
    // Some damage lies in blocks that the line does not need.
    assert!((500..950).contains(&refusals), "{refusals}");
}

#[test]
fn tables_of_version_1_are_checked_and_compile_brings_them_to_version_2() {
    let folder = old_model();
    assert!(refusals(&folder.path("old"), 100) > 80);
    folder.run("compile --model old --out new");
    assert!(tables(&folder.path("new")).iter().all(|path| fs::read(path).unwrap()[8] == 2));
    assert_eq!(answer(&folder.path("new"), LINE, 2).unwrap(), answer(&folder.path("old"), LINE, 2).unwrap());
    assert!(refusals(&folder.path("new"), 200) > 100);
}

#[test]
fn damage_to_the_description_or_the_weights_never_panics() {
    let folder = old_model();
    folder.run("compile --model old --out new");
    let mut random = Pcg64::seed_from_u64(2);
    for path in ["new/model.yaml", "new/weights.yaml"].map(|name| folder.path(name)) {
        let sound = fs::read(&path).unwrap();
        let mut refusals = 0;
        for trial in 0..300 {
            overwrite(&path, &randomly_damaged(&sound, &mut random));
            refusals += usize::from(answer(&folder.path("new"), LINE, trial).is_err());
        }
        assert!(refusals > 150, "{refusals}");
        overwrite(&path, &sound);
    }
}

#[test]
fn commands_and_tuning_stop_at_damage_and_name_the_file() {
    let folder = trained();
    let expected = folder.run("decode --model m --input demo/test.de");
    let path = table(&folder.path("m"), "phrase-table");
    let mut bytes = fs::read(&path).unwrap();
    // This spares the lengths of the arrays, so the model opens.
    let position = bytes.len() / 2;
    bytes[position] ^= 1;
    overwrite(&path, &bytes);

    for command in ["decode", "decode --k-best 2 --k-best-out list", "explain"] {
        folder.refuses(&format!("{command} --model m --input demo/test.de"), &[name(&path), "damaged"]);
    }
    let output = folder.output("decode --model m --input demo/test.de", "");
    assert!(expected.as_bytes().starts_with(&output.stdout));
    assert!(!folder.path("list").exists());

    let translator = Translator::open(folder.path("m")).unwrap();
    let lines = |name: &str| folder.read(name).lines().map(String::from).collect::<Vec<_>>();
    let tuned =
        Tuner::new(&translator, &lines("demo/dev.de"), &[lines("demo/dev.en")], &TuningOptions::default())
            .and_then(|tuner| tuner.start()?.finish(&Monitor::default()));
    assert!(tuned.unwrap_err().to_string().contains(name(&path)));
}

#[test]
fn train_and_compile_make_a_damaged_table_again_and_never_pass_one_on() {
    let folder = trained();
    folder.run("compile --model m --out c");
    for path in tables(&folder.path("m")) {
        let sound = flip_a_bit(&path);
        if folder.read("m/model.yaml").contains(name(&path)) {
            folder.refuses("compile --model m --out other", &[name(&path), "damaged"]);
        }
        folder.run(TRAIN);
        assert!(fs::read(&path).unwrap() == sound, "{path:?}");
    }
    // The copy shares files with the model, so damage to one is damage to the other.
    folder.run("compile --model m --out c");
    for path in tables(&folder.path("c")) {
        let sound = flip_a_bit(&path);
        folder.run(TRAIN);
        folder.run("compile --model m --out c");
        assert!(fs::read(&path).unwrap() == sound, "{path:?}");
    }
}

#[test]
fn a_run_makes_its_damaged_table_again() {
    let folder = Folder::new();
    folder.run("init --demo");
    let run = "run experiment.yaml --out r --set model.train.recipe=standard --set tuning.max_iterations=1";
    folder.run(run);
    let expected = folder.read("r/test.out");
    for option in ["--fresh", ""] {
        flip_a_bit(&table(&folder.path("r/model"), "phrase-table"));
        folder.run(&format!("{run} {option}"));
        storage::verify(&table(&folder.path("r/model"), "phrase-table")).unwrap();
        assert_eq!(folder.run("decode --model r --input demo/test.de"), expected);
    }
}
