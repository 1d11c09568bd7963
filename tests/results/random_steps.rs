//! Users' steps in random order. Every run that ever finished must go on giving its translations.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use beamtune::{Translator, TranslatorOptions};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::common::Folder;
use crate::{TRAIN, files_below, project, shell};

const STEPS: usize = 14;
const EDITED_WEIGHTS: &str = "LM0: 0.125\n";

/// What a finished run is known by, wherever it goes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Finished {
    weights: String,
    translations: String,
}

/// The runs below `results/` that have a summary. Each must decode, and do so as before unless it was edited.
fn finished_runs(folder: &Folder) -> BTreeSet<Finished> {
    let is_kept =
        |file: &Path| file.ends_with("summary.json") && !file.to_str().unwrap().contains(".partial");
    let mut runs = BTreeSet::new();
    for summary in files_below(&folder.path("results")).iter().filter(|file| is_kept(file)) {
        let dir = summary.parent().unwrap();
        let weights = fs::read_to_string(dir.join("weights.yaml")).unwrap();
        let options = TranslatorOptions { beam: Some(5), ..Default::default() };
        let translator = Translator::open_with(dir, &options).unwrap();
        let translate = |line| translator.translate(line).unwrap().text + "\n";
        let source = folder.read("test.de");
        let translations: String = source.lines().map(translate).collect();
        if weights != EDITED_WEIGHTS {
            assert_eq!(translations, fs::read_to_string(dir.join("test.out")).unwrap(), "{}", dir.display());
        }
        runs.insert(Finished { weights, translations });
    }
    runs
}

fn take_random_steps(seed: u64) {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let folder = project();
    folder.run(&format!("{TRAIN} --out m"));
    folder.run("run loaded.yaml --out results/0");
    let mut places = vec!["results/0".to_owned()];
    let mut expected = finished_runs(&folder);
    let mut history = Vec::new();
    for step in 1..=STEPS {
        let index = random.random_range(0..places.len());
        let place = places[index].clone();
        let new_place = format!("results/{step}");
        let order = random.random_range(2..5);
        let configs = [
            "loaded.yaml".into(),
            format!("trained.yaml --set model.train.lm_order={order}"),
            "study.yaml".into(),
            format!("{place}/resolved.yaml"),
        ];
        let change = ["", "--seed 2", "--fresh", "--set tuning.k_best=3"].choose(random).unwrap();
        let run = format!("run {} {change} --out {place}", configs.choose(random).unwrap());
        let kind = *["run", "run", "run", "kill", "kill", "train", "compile", "move", "copy", "edit"]
            .choose(random)
            .unwrap();
        history.push(format!("{kind} {place} ({run})"));
        match kind {
            "run" => {
                let output = folder.output(&run, "");
                let message = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.success() || message.contains("was edited"), "{history:#?}: {message}");
            }
            "kill" => {
                let mut child = folder.command(&run).spawn().unwrap();
                thread::sleep(Duration::from_millis(random.random_range(0..200)));
                child.kill().unwrap();
                child.wait().unwrap();
            }
            "train" => {
                folder.run(&format!("{TRAIN} --out m --lm-order {order}"));
                folder.refuses(&format!("{TRAIN} --out {place}/model"), &["part of the result"]);
            }
            "compile" => {
                folder.run(&format!("compile --model m --out compiled-{step}"));
                folder.refuses(&format!("compile --model m --out {place}"), &["another folder"]);
            }
            "move" => {
                shell(&folder, &format!("mv {place} {new_place}"));
                places[index] = new_place;
            }
            "copy" => {
                shell(&folder, &format!("cp -R {place} {new_place}; rm -r {place}"));
                places[index] = new_place;
            }
            _ if folder.path(&place).join("summary.json").exists() => {
                // The user replaces these weights, so the edit is what must be kept from here on.
                let weights = folder.read(&format!("{place}/weights.yaml"));
                expected.retain(|run| run.weights != weights);
                folder.write(&format!("{place}/weights.yaml"), EDITED_WEIGHTS);
            }
            _ => {
                folder.run(&format!("run trained.yaml --out {new_place}"));
                places.push(new_place);
            }
        }
        let present = finished_runs(&folder);
        assert!(expected.is_subset(&present), "seed {seed}: {history:#?}");
        expected = present;
    }
}

#[test]
fn no_sequence_of_steps_loses_a_result() {
    (0..3).for_each(take_random_steps);
}

#[test]
#[ignore = "slow"]
fn no_sequence_of_steps_loses_a_result_in_twenty_tries() {
    (3..23).for_each(take_random_steps);
}
