//! Tests that a finished result is never lost: it holds its own files, and no command writes over them.
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod old_results;
mod outputs;
mod owning;
mod random_steps;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Folder, repository};

/// Trains on a few lines of the demo, and tunes briefly.
const TRAINED: &str = "model: {train: {source: train.de, target: train.en, recipe: standard}}
dev: {source: dev.de, references: [dev.en]}
test: {source: test.de, references: [test.en]}
search: {beam: 5}
tuning: {k_best: 5, max_iterations: 1}
report: {sample: 1}
";
const VARIANTS: &str = "repeats: 2\nvariants: {a: {}, b: {model.train.lm_order: 2}}\n";
const TRAIN: &str = "train --source train.de --target train.en --recipe standard";

/// A folder with a small corpus, the run `trained.yaml`, the study `study.yaml`, and `loaded.yaml`, which tunes
/// the model `m`.
fn project() -> Folder {
    let folder = Folder::new();
    for (set, count) in [("train", 120), ("dev", 8), ("test", 8)] {
        for language in ["de", "en"] {
            let text = fs::read_to_string(repository(&format!("corpora/demo/{set}.{language}"))).unwrap();
            folder.write(
                &format!("{set}.{language}"),
                text.split_inclusive('\n').take(count).collect::<String>(),
            );
        }
    }
    folder.write("trained.yaml", TRAINED);
    folder.write("study.yaml", format!("{TRAINED}{VARIANTS}"));
    folder.write("loaded.yaml", format!("model: {{path: m}}\n{}", TRAINED.split_once('\n').unwrap().1));
    folder
}

fn shell(folder: &Folder, script: &str) {
    let status = Command::new("sh").args(["-ec", script]).current_dir(folder.path("")).status().unwrap();
    assert!(status.success(), "{script}");
}

/// Every file below a folder.
fn files_below(path: &Path) -> Vec<PathBuf> {
    let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|entry| if entry.is_dir() { files_below(&entry) } else { vec![entry] }).collect()
}

/// How many copies there are on disk of the files below `dir` whose names start with `prefix`.
fn copies(folder: &Folder, dir: &str, prefix: &str) -> usize {
    let mut files = files_below(&folder.path(dir));
    files.retain(|file| file.file_name().unwrap().to_str().unwrap().starts_with(prefix));
    files.iter().map(|file| file.metadata().unwrap().ino()).collect::<BTreeSet<_>>().len()
}

/// Checks that the run in `dir` translates `source` as it translated its test set.
#[track_caller]
fn assert_decodes(folder: &Folder, dir: &str, beam: usize, source: &str) {
    let decoded = folder.pipe(&format!("decode --model {dir} --beam {beam}"), source);
    assert_eq!(decoded, folder.read(&format!("{dir}/test.out")), "{dir}");
}
