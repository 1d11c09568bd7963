//! Checks the search against Moses' own output on two real models.

mod common;

use beamtune::io::read_lines;
use beamtune::lattice::k_best_file::write_segmentation;
use beamtune::model::Description;
use beamtune::search::{DEFAULT_BEAM, Decoder, System};
use common::{Folder, data};
use rayon::prelude::*;

/// Our best derivation of one sentence beside that of Moses.
struct Comparison {
    is_same: bool,
    our_score: f64,
    moses_score: f64,
}

/// Checks that `wide_beam` reaches classic Moses' mean model score, and that the default beam reaches
/// `at_pop_limit_400`, which is the mean score of Moses2 at that pop limit.
fn agrees_with_moses(model: &str, source: &str, wide_beam: usize, at_pop_limit_400: f64) {
    let description = Description::read(data(&format!("moses/{model}/tuned.ini")).as_ref()).unwrap();
    let weights = beamtune::features::weights(&description).unwrap();
    let system = System::load(description).unwrap();
    let lines = read_lines(data(source).as_ref()).unwrap();
    let moses = read_lines(data(&format!("moses/{model}/test.1best")).as_ref()).unwrap();
    let mean = |scores: Vec<f64>| scores.iter().sum::<f64>() / scores.len() as f64;

    let decoder = Decoder::new(&system, &weights, wide_beam).unwrap();
    let compare = |(line, moses): (&String, &String)| {
        let sentence = decoder.read(line);
        let decoded = decoder.search(&sentence);
        let fields: Vec<_> = moses.split(" ||| ").collect();
        let best = decoded.best();
        let mut spans = Vec::new();
        write_segmentation(&mut spans, &decoded.segments(&best));
        let ours = decoded.candidate_builder()(&best);
        let is_same = ours.text == fields[1].trim() && spans[" ||| ".len()..] == *fields[4].trim().as_bytes();
        if is_same {
            let mut printed = fields[2].split(' ').filter_map(|token| token.parse::<f64>().ok());
            for (value, _) in ours.values.iter().zip(&weights.frozen).filter(|(_, frozen)| !**frozen) {
                let theirs = printed.next().unwrap();
                assert!((value - theirs).abs() <= 1e-5 * theirs.abs().max(1.0), "{moses}\n{ours:?}");
            }
        }
        Comparison { is_same, our_score: best.score, moses_score: fields[3].parse().unwrap() }
    };
    let comparisons: Vec<Comparison> = lines.par_iter().zip(&moses).map(compare).collect();
    let same = comparisons.iter().filter(|comparison| comparison.is_same).count();
    let ours = mean(comparisons.iter().map(|comparison| comparison.our_score).collect());
    let theirs = mean(comparisons.iter().map(|comparison| comparison.moses_score).collect());
    println!("{model}: {ours:.5} against {theirs:.5}; {same} of {} derivations are the same", lines.len());
    assert!(ours >= theirs && same > lines.len() * 9 / 10);

    let decoder = Decoder::new(&system, &weights, DEFAULT_BEAM).unwrap();
    assert!(
        mean(lines.par_iter().map(|line| decoder.search(&decoder.read(line)).best().score).collect())
            >= at_pop_limit_400
    );
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn multi30k_agrees_with_moses() {
    agrees_with_moses("multi30k-de-en", "data/multi30k/test.de", 5000, -40.35682);
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn the_bible_agrees_with_moses() {
    agrees_with_moses("bible-es-en", "data/bible/test.es", 500, -79.86904);
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn tuning_multi30k_gains_and_stops_by_itself_on_any_number_of_threads() {
    let folder = Folder::new();
    let model = data("moses/multi30k-de-en/moses.ini");
    let dev = data("data/multi30k/dev");
    folder.write(
        "run.yaml",
        format!("model: {{moses: {model}}}\ndev: {{source: {dev}.de, references: [{dev}.en]}}"),
    );
    for threads in [1, 2] {
        folder.run(&format!("run run.yaml --threads {threads} --out {threads}"));
    }
    assert_eq!(folder.read("1/weights.yaml"), folder.read("2/weights.yaml"));
    assert_eq!(folder.read("1/dev.out"), folder.read("2/dev.out"));
    let summary = folder.json("2/summary.json");
    assert!(summary["dev"]["score"].as_f64().unwrap() > 40.5, "untuned is 39.06");
    assert_ne!(summary["stop_reason"], "iteration_limit");
}
