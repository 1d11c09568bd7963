//! Every entry of the library, used as a program would use it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use beamtune::consensus::MbrSpace;
use beamtune::io::read_lines;
use beamtune::lattice::k_best_file;
use beamtune::model::NamedWeights;
use beamtune::records::{Event, Verdict};
use beamtune::search::MAX_SENTENCE;
use beamtune::train::{Recipe, Settings};
use beamtune::tune::LoopStep;
use beamtune::tune::optimizers::Pro;
use beamtune::*;

const SENTENCE: &str = "Mann beißt Hund";

fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora").join(path)
}

fn lines(path: &str) -> Vec<String> {
    read_lines(&corpus(path)).unwrap()
}

fn strings(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|&line| line.to_owned()).collect()
}

fn noisy_channel() -> TranslatorOptions {
    TranslatorOptions { noisy_channel: true, ..Default::default() }
}

fn tiny() -> Translator {
    Translator::open_with(corpus("tiny"), &noisy_channel()).unwrap()
}

fn tiny_tuner(options: &TuningOptions) -> Result<Tuner> {
    Tuner::new(&tiny(), &lines("tiny/dev.de"), &[lines("tiny/dev.en")], options)
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}

/// Compiles only if each of the types owns its data and can be shared between threads.
macro_rules! assert_shareable {
    ($($name:ty),*) => {
        const _: () = {
            const fn check<T: Send + Sync + 'static>() {}
            $(check::<$name>();)*
        };
    };
}
assert_shareable![
    Translator,
    TranslatorOptions,
    Translation,
    Tuner,
    TuningOptions,
    TuningResult,
    Monitor,
    Error
];
assert_shareable![DecodeOptions, DecodedLine, ExplainOptions, Input, ParallelTexts, ScoreOptions, Score];
assert_shareable![TrainOptions, Compiled, InitOptions, Initialized, OptimizeOptions, Optimized];
assert_shareable![RerankOptions, Reranked, CombineOptions, Combined, TuningSession];
assert_shareable![Experiment, Outcome, CompareOptions, ReportOptions];

#[test]
fn all_views_of_a_sentence_agree() {
    let translator = tiny();
    let translation = translator.translate(SENTENCE).unwrap();
    assert_eq!(translation.text, "dog bites man");
    let words: Vec<&str> = translation.words.iter().map(|word| word.text.as_str()).collect();
    assert_eq!(words.join(" "), translation.text);

    let list = translator.k_best(SENTENCE, 5).unwrap();
    assert_eq!((list.len(), &list[0].text), (5, &translation.text));
    assert!(list.is_sorted_by(|better, worse| better.score >= worse.score));
    let weighted_sum: f64 = list[0].features.values().map(|feature| feature.contribution()).sum();
    assert!((weighted_sum - translation.score).abs() < 1e-4);

    let lattice = translator.lattice(SENTENCE).unwrap();
    assert_eq!(lattice.text(&lattice.paths().next().unwrap().arcs), translation.text);
    let explanation = translator.explain(SENTENCE, Some(&list[4].text)).unwrap();
    assert_eq!(explanation.runner_up.unwrap().text, list[1].text);
    assert!(matches!(explanation.given, Some(Verdict::ModelError(_))));

    let batch = translator.translate_batch(&["", SENTENCE], &Monitor::default()).unwrap();
    assert_eq!([&batch[0].text, &batch[1].text], ["", &translation.text]);
    assert!(batch[0].score.is_finite());
}

#[test]
fn a_minimum_risk_translation_has_the_score_of_its_best_derivation() {
    let list = tiny().k_best(SENTENCE, 100_000).unwrap();
    let mut differs_from_the_best = false;
    for space in [MbrSpace::KBest, MbrSpace::Lattice] {
        for scale in [0.01, 1.0, 100.0] {
            let mbr = Some(MbrOptions { space, scale: Some(scale), ..Default::default() });
            let options = TranslatorOptions { mbr, ..noisy_channel() };
            let chosen =
                Translator::open_with(corpus("tiny"), &options).unwrap().translate(SENTENCE).unwrap();
            let entry = list.iter().find(|entry| entry.text == chosen.text).unwrap();
            assert!((entry.score - chosen.score).abs() < 1e-6, "{space} at {scale}");
            let words: Vec<&str> = chosen.words.iter().map(|word| word.text.as_str()).collect();
            assert_eq!(words.join(" "), chosen.text);
            differs_from_the_best |= chosen.text != list[0].text;
        }
    }
    assert!(differs_from_the_best);
}

#[test]
fn tuning_gives_weights_that_reach_the_references() {
    for optimizer in [None, Some(Learner::new(Pro::default()))] {
        let options = TuningOptions { optimizer, ..Default::default() };
        let tuned = tiny_tuner(&options).unwrap().tune(&Monitor::default()).unwrap();
        assert!((tuned.score - 100.0).abs() < 1e-6, "{options:?}");
        let translator = tiny().with_weights(tuned.weights().clone()).unwrap();
        assert_eq!(translator.translate(SENTENCE).unwrap().text, "a man bites a dog");
    }
}

#[test]
fn tuning_step_by_step_ends_as_tuning_at_once_does() {
    let tuner = tiny_tuner(&TuningOptions::default()).unwrap();
    let monitor = Monitor::default();
    let cancelled = Monitor::default();
    cancelled.cancel();
    let mut session = tuner.start().unwrap();
    for step in [LoopStep::Decode, LoopStep::Merge, LoopStep::Optimise] {
        assert!(matches!(session.step(&cancelled), Err(Error::Cancelled)));
        assert_eq!(session.step(&monitor).unwrap(), Some(step));
    }
    assert_eq!(session.state().iterations().len(), 1);
    assert_eq!(session.finish(&monitor).unwrap().weights(), tuner.tune(&monitor).unwrap().weights());
}

#[test]
fn cancelling_stops_work_that_is_under_way() {
    let handle: Arc<OnceLock<Monitor>> = Arc::default();
    let cancel_at_first_step = {
        let handle = handle.clone();
        move |event: &Event| {
            if matches!(event, Event::Stepped) {
                handle.get().unwrap().cancel();
            }
        }
    };
    let monitor = handle.get_or_init(|| Monitor::new(cancel_at_first_step));
    let folder = tempfile::tempdir().unwrap();
    let k_best = Some(KBestOutput::new(folder.path().join("lists"), 5));
    let input = Input::Lines(vec![SENTENCE.into(); 1000]);
    let mut emitted = 0;
    let result =
        decode(corpus("tiny"), &input, &DecodeOptions { k_best, ..Default::default() }, monitor, |_| {
            emitted += 1;
            Ok(())
        });
    assert!(matches!(result, Err(Error::Cancelled)));
    assert_eq!(emitted, 1);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "no partial file is left");

    assert!(matches!(tiny().translate_batch(&[SENTENCE], monitor), Err(Error::Cancelled)));
    assert!(matches!(tiny_tuner(&TuningOptions::default()).unwrap().tune(monitor), Err(Error::Cancelled)));
}

#[test]
fn decoded_lists_can_be_optimized_and_reranked() {
    let folder = tempfile::tempdir().unwrap();
    let lists = folder.path().join("dev.kbest");
    let weights = folder.path().join("weights.yaml");
    let monitor = Monitor::default();
    let options = DecodeOptions {
        translator: noisy_channel(),
        k_best: Some(KBestOutput::new(&lists, 1000)),
        lattices: Some(LatticeOutput::new(folder.path().join("lattices"))),
        prefixes: None,
    };
    let mut decoded = Vec::new();
    decode(corpus("tiny"), &Input::File(corpus("tiny/dev.de")), &options, &monitor, |line| {
        decoded.push(line.translation.text.to_owned());
        Ok(())
    })
    .unwrap();
    assert_eq!((decoded.len(), decoded[0].as_str()), (3, "dog bites man"));
    assert!(folder.path().join("lattices/2.dot").exists());

    let references = vec![corpus("tiny/dev.en")];
    let options = OptimizeOptions { out: Some(weights.clone()), ..Default::default() };
    let optimized = optimize(std::slice::from_ref(&lists), &references, &options, &monitor).unwrap();
    assert!(optimized.tuning.after > optimized.tuning.before);

    let reranked =
        rerank(&lists, Some(&weights), &RerankOptions { references, ..Default::default() }, &monitor)
            .unwrap();
    assert_eq!(reranked.scores.unwrap().chosen, optimized.tuning.after);
    let in_memory = k_best_file::read(&[lists]).unwrap().sentences;
    assert_eq!(rerank_lists(&in_memory, &optimized.weights, None, &monitor).unwrap(), reranked.translations);
}

#[test]
fn a_trained_model_translates_alike_once_it_is_compiled_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let trained = folder.path().join("trained");
    let compiled = folder.path().join("compiled");
    let monitor = Monitor::default();
    let settings = Settings {
        source: Some(corpus("demo/train.de")),
        target: Some(corpus("demo/train.en")),
        recipe: Some(Recipe::Standard),
        ..Default::default()
    };
    train(&trained, &TrainOptions { settings, ..Default::default() }, &monitor).unwrap();
    assert!(
        compile(&trained, &compiled, &TranslatorOptions::default(), &monitor).unwrap().phrase_pairs > 100
    );

    let [first, second] = [trained, compiled].map(|model| {
        let translations = Translator::open(model).unwrap().translate_batch(&lines("demo/test.de"), &monitor);
        translations.unwrap().into_iter().map(|translation| translation.text).collect::<Vec<_>>()
    });
    assert_eq!(first, second);
    let references = [lines("demo/test.en"), lines("demo/test.2.en")];
    let bleu = |lines: &[String]| score(lines, &references, &ScoreOptions::default()).unwrap().score;
    assert!(bleu(&first) > bleu(&lines("demo/test.de")) + 10.0);
}

#[test]
fn an_experiment_leaves_a_run_that_can_be_opened_compared_and_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let monitor = Monitor::default();
    let text =
        "model: {path: .}\ndev: {source: dev.de, references: dev.en}\ntuning: {start: noisy-channel}\n";
    let outcome = Experiment::from_text(text, corpus("tiny"))
        .unwrap()
        .run(folder.path().join("run"), &monitor)
        .unwrap();
    let Results::Run(summary) = outcome.results else { panic!("expected a single run") };

    // A tuner has the same defaults as an experiment.
    let tuned = tiny_tuner(&TuningOptions::default()).unwrap().tune(&monitor).unwrap();
    assert_eq!((tuned.score, &tuned.signature), (summary.dev.score, &summary.dev.signature));
    let reopened = Translator::open(&outcome.folder).unwrap();
    assert_eq!(reopened.translate(SENTENCE).unwrap().text, "a man bites a dog");

    let systems = [ComparedSystem::parse(outcome.folder.to_str().unwrap())];
    let table = compare(&systems, &CompareOptions::default(), &monitor).unwrap();
    assert_eq!(table.rows[0].scores[0].mean, summary.dev.score);
    assert!(report(&outcome.folder, &ReportOptions::default()).unwrap().is_file());
}

#[test]
fn explanations_arrive_in_order() {
    let options =
        ExplainOptions { translator: noisy_channel(), given: Some(Input::File(corpus("tiny/dev.en"))) };
    let mut sources = Vec::new();
    explain(
        corpus("tiny"),
        &Input::Lines(lines("tiny/dev.de")),
        &options,
        &Monitor::default(),
        |explanation| {
            assert!(explanation.given.is_some());
            sources.push(explanation.tokens.join(" "));
            Ok(())
        },
    )
    .unwrap();
    assert_eq!(sources, lines("tiny/dev.de"));
}

#[test]
fn references_come_as_one_list_for_each_set() {
    // The first hypothesis is in the first set, the third is in the second, and the second is in neither.
    let references = [["a b c d", "x x x x", "x"], ["x x x x", "e f g h", "i j"]];
    let options = ScoreOptions { metric: "exact-match".into(), sentence_level: true, ..Default::default() };
    assert_eq!(
        score(&["a b c d", "e f g y", "i j"], &references, &options).unwrap().sentences,
        [100.0, 0.0, 100.0]
    );
    assert_refused(score(&["a b c d"], &references, &options), "reference set 1 has 3");
}

#[test]
fn notes_go_to_the_monitor() {
    let notes: Arc<Mutex<Vec<String>>> = Arc::default();
    let heard = notes.clone();
    let monitor = Monitor::new(move |event: &Event| {
        if let Event::Notice(note) = event {
            heard.lock().unwrap().push(note.to_string());
        }
    });
    let hypotheses = Input::Lines(lines("demo/test.en").iter().map(|line| line.to_lowercase()).collect());
    let references = ParallelTexts::Files(vec![corpus("demo/test.en")]);
    score_all(&hypotheses, &references, &[ScoreOptions::default()], &monitor).unwrap();
    assert!(notes.lock().unwrap().concat().contains("look lowercased"));
}

#[test]
fn the_majority_wins_a_combination_and_a_minimum_risk_choice() {
    let monitor = Monitor::default();
    let each_with_one_fault =
        ["A dog bites a man today.", "A cat bites the man today.", "A dog sees the man today."];
    let systems = ParallelTexts::Lines(each_with_one_fault.iter().map(|&line| vec![line.into()]).collect());
    let combined = combine(&systems, &CombineOptions::default(), &monitor).unwrap();
    assert_eq!(combined.translations, ["A dog bites the man today."]);

    let candidates = [strings(&["w x y z", "a b c d", "a b c d"])];
    let choose = |scores| minimum_risk(&candidates, scores, &MbrOptions::default(), &monitor).unwrap();
    assert_eq!(choose(None), ["a b c d"]);
    assert_eq!(choose(Some(&[vec![0.0, -9.0, -9.0]])), ["w x y z"]);
}

#[test]
fn init_writes_the_demo_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let options = InitOptions { demo: true, out: folder.path().join("demo.yaml"), ..Default::default() };
    assert!(init(&options).unwrap().has_corpus);
    assert_eq!(read_lines(&folder.path().join("demo/dev.de")).unwrap(), lines("demo/dev.de"));
    assert_refused(init(&InitOptions { demo: false, ..options }), "is there already");
}

#[test]
fn what_the_command_line_could_not_pass_is_refused() {
    let monitor = Monitor::default();
    let too_long = "Hund ".repeat(MAX_SENTENCE + 1);
    assert_refused(tiny().translate(&too_long), "tokens in one line");
    assert_refused(tiny().translate_batch(&[SENTENCE, &too_long], &monitor), "the input:2");
    assert_refused(tiny().k_best(SENTENCE, 0), "from 1");
    let mut weights = tiny().weights().clone();
    weights.values[0] = f64::NAN;
    assert_refused(tiny().with_weights(weights), "must be a number");
    let options =
        TranslatorOptions { weights: vec![NamedWeights::parse("LM9=1").unwrap()], ..Default::default() };
    assert_refused(Translator::open_with(corpus("tiny"), &options), "the nearest is `LM0`");
    assert_refused(tiny_tuner(&TuningOptions { k_best: Some(0), ..Default::default() }), "from 1");
    assert_refused(optimize(&[], &[], &OptimizeOptions::default(), &monitor), "at least one");
    assert_refused(minimum_risk(&[vec![]], None, &MbrOptions::default(), &monitor), "no entries");
    let systems = ParallelTexts::Lines(vec![strings(&["a"]), strings(&["a", "b"])]);
    assert_refused(combine(&systems, &CombineOptions::default(), &monitor), "must be parallel");
    let options = CombineOptions { backbone: Some(2), ..Default::default() };
    assert_refused(combine(&systems, &options, &monitor), "from 0 to 1");
}

#[cfg(feature = "cli")]
#[test]
fn one_process_can_run_several_command_lines() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("experiment.yaml");
    let out = out.to_str().unwrap();
    assert_eq!(cli::run(["beamtune", "init", "--out", out]), 0);
    assert_eq!(cli::run(["beamtune", "init", "--out", out]), 0);
    assert_eq!(cli::run(["beamtune", "init", "--demo", "--out", out]), 1);
    assert_eq!(cli::run(["beamtune", "init", "--no-such-option"]), 2);
}
