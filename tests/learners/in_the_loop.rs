//! Learners and sparse features with a search behind them.

use beamtune::Result;
use beamtune::lattice::Candidate;
use beamtune::metrics::{self, Scorer};
use beamtune::model::Weights;
use beamtune::records::{Observer, SILENT};
use beamtune::tune::{CandidateSource, Learner, TuningLoop};

use super::common::repository;
use super::*;

#[test]
fn every_learner_beats_the_noisy_channel_in_the_loop_on_any_number_of_threads() {
    let folder = Folder::tiny();
    folder.edit("tiny.yaml", "tuning:", "features: [{type: word-pairs}]\ntuning:");
    let early = "perceptron --set tuning.settings.unreachable=early --set tuning.settings.epochs=50";
    for name in optimizers::names().into_iter().chain([early]) {
        let [one, three] = [1, 3].map(|threads| {
            folder.run(&format!("run tiny.yaml --out run --threads {threads} --set tuning.optimizer={name}"));
            let summary = folder.json("run/summary.json");
            let before = summary["iterations"][0]["decoded_score"].as_f64().unwrap();
            let after = summary["dev"]["score"].as_f64().unwrap();
            assert!(after > before, "{name}: {before} to {after}");
            folder.read("run/weights.yaml")
        });
        assert_eq!(one, three, "{name}");
    }
}

#[test]
fn totals_follow_from_sparse_values_and_the_search_follows_their_weights() {
    let folder = Folder::tiny();
    let kinds = "word-pairs phrase-pairs inserted-words deleted-words target-bigrams cooccurring-words target-pairs length-ratio";
    let features: String = kinds.split(' ').map(|kind| format!("  - type: {kind}\n")).collect();
    folder.write("verbs.txt", "stings\n");
    let model = folder.read("model.yaml") + &features + "  - {type: word-list, path: verbs.txt}\n";
    folder.write("sparse.yaml", model);
    folder.edit("phrase-table", "0.5 0.5 ||| 0-0 1-1", "0.5 0.5 ||| 0-0");
    let sparse = [
        ("pair:Mann~husband", 20.0),
        ("pair:a|b~a|b", 0.5),
        ("phrase:beißt_Hund~bites_dog", 0.25),
        ("insert:a", -0.7),
        ("delete:Hund", 0.3),
        ("bigram:<s>~husband", 1.5),
        ("bigram:a~dog", 0.1),
        ("bigram:a|b~</s>", 9.0),
        ("cooccur:Mann~dog", 0.6),
        ("targets:husband~dog", 0.9),
        ("ratio:1.0", 1.1),
        ("has:verbs", 30.0),
    ];
    let lines: String = sparse.iter().map(|(name, weight)| format!("  {name} {weight}\n")).collect();
    let dense = "Distortion0: 0\nLM0: 0\nWordPenalty0: 0\nTranslationModel0: [0, 0]\nUnknownWordPenalty0: 0";
    folder.write("w.yaml", format!("{dense}\nsparse: |\n{lines}"));

    let decode = "decode --model sparse.yaml --weights w.yaml";
    let line = "Mann beißt Hund a|b\n";
    let best = folder.pipe(decode, line);
    assert!(best.starts_with("husband") && best.contains("stings") && best.ends_with("a|b\n"), "{best}");
    assert_eq!(
        folder.pipe(&format!("{decode} --k-best 1000 --k-best-out lists --all-derivations"), line),
        best
    );
    let lists = beamtune::lattice::k_best_file::read(&[folder.path("lists")]).unwrap();
    let given = lists.weights(&NamedWeights::read(&folder.path("w.yaml")).unwrap()).unwrap();
    for entry in &lists.sentences[0] {
        assert!(
            (given.dot(&entry.values) + given.sparse.dot(entry.sparse.iter()) - entry.score).abs() < 1e-3,
            "{}",
            entry.text
        );
    }
    assert!(sparse.iter().all(|(name, _)| lists.names().any(|listed| listed == *name)));
    assert_eq!(folder.run(RERANK), best);
    folder.refuses("decode --model model.yaml --weights w.yaml", &["no sparse features"]);
}

#[test]
fn a_training_sentence_is_translated_without_what_only_it_supplied() {
    let folder = Folder::new();
    // A word with digits would be copied, so the line's number is written in letters.
    let letters = |i: usize| String::from_iter([i / 10, i % 10].map(|digit| char::from(b'a' + digit as u8)));
    for (side, own) in [("de", "Wort"), ("en", "word")] {
        let text = std::fs::read_to_string(repository(&format!("corpora/demo/train.{side}"))).unwrap();
        let lines =
            text.lines().take(40).enumerate().map(|(i, line)| format!("{own}{} {line}\n", letters(i)));
        folder.write(side, lines.collect::<String>());
    }
    let config = "model: {train: {source: de, target: en, hold_out: 0}}\ndev: {source: de, references: en}\n";
    folder.write(
        "own.yaml",
        format!("{config}tuning: {{max_iterations: 1, optimizer: crf}}\nsearch: {{beam: 5}}"),
    );
    let leaks = |settings: &str| {
        folder.run(&format!("run own.yaml --out run {settings}"));
        let output = folder.read("run/dev.out").to_lowercase();
        output
            .lines()
            .enumerate()
            .filter(|(i, line)| line.split(' ').any(|word| word == format!("word{}", letters(*i))))
            .count()
    };
    assert!(leaks("--set tuning.folds=0") > 30);
    assert_eq!(leaks(""), 0);
    folder.refuses("run own.yaml --set tuning.folds=1", &["from 2 to"]);
}

/// A search that hides a trap: far enough in the direction that its lists recommend, it finds only rubbish.
pub struct Cliff;

impl CandidateSource for Cliff {
    fn len(&self) -> usize {
        20
    }

    fn k_best(&self, weights: &Weights, k: usize, _: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let list = |sentence: usize| {
            let wanted = 0.2 + 0.03 * sentence as f64;
            let mut entries = vec![("a b c d x y", [0.0, 0.0]), ("a b c d e f", [-wanted, 1.0])];
            if weights.values[1] > 0.6 * weights.values[0] {
                entries = vec![("x x x x x x", [-60.0, 100.0])];
            }
            let entry = |(text, values): (&str, [f64; 2])| Candidate {
                text: text.into(),
                score: weights.dot(&values),
                values: values.into(),
                ..Default::default()
            };
            let mut list: Vec<_> = entries.into_iter().map(entry).collect();
            list.sort_by(|a, b| b.score.total_cmp(&a.score));
            list.truncate(k);
            list
        };
        Ok((0..self.len()).map(list).collect())
    }
}

#[test]
fn a_step_that_decodes_badly_is_taken_back_and_the_loop_recovers() {
    let references = vec![vec!["a b c d e f".to_owned()]; Cliff.len()];
    let scorer = Scorer::new(metrics::by_name("bleu", &Default::default()).unwrap(), &references);
    let mut start = Weights::default();
    start.push("f", &[1.0, 0.1], false);
    for name in list_optimizers() {
        let learner = Learner::named(name).unwrap();
        let tuner = TuningLoop {
            source: &Cliff,
            scorer: &scorer,
            learner: &learner,
            k_best: 9,
            max_iterations: 25,
            seed: 1,
            observer: SILENT,
        };
        let tuned = tuner.tune(start.clone()).unwrap();
        let scores: Vec<_> = tuned
            .iterations
            .iter()
            .map(|iteration| (iteration.decoded_score, iteration.taken_back))
            .collect();
        assert!(scores.iter().all(|&(score, taken_back)| score > 0.0 || taken_back), "{name}: {scores:?}");
        assert!(name != "mert" || scores[1] == (0.0, true), "the trap was missed: {scores:?}");
        assert!(tuned.best.score > scores[0].0, "{name}: {scores:?}");
    }
}

#[test]
fn sparse_features_at_weight_zero_change_nothing_under_a_table_limit() {
    let folder = Folder::tiny();
    folder.write("sparse.yaml", folder.read("model.yaml") + "  - type: word-pairs\n");
    let [dense, sparse] = ["model.yaml", "sparse.yaml"].map(|model| {
        folder.run(&format!(
            "decode --model {model} --table-limit 2 --input dev.de --k-best 999 --k-best-out lists"
        ));
        let text_and_total = |line: &str| line.split("|||").skip(1).step_by(2).collect::<String>();
        folder.read("lists").lines().map(text_and_total).collect::<Vec<_>>()
    });
    assert!(dense.len() > 20 && dense == sparse);
}
