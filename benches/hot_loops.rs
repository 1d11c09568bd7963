//! The loops that most time goes to, on the demo corpus: `cargo bench`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use beamtune::io::{read_lines, tokens};
use beamtune::metrics::{self, Scorer};
use beamtune::model::Weights;
use beamtune::records::SILENT;
use beamtune::search::{Decoder, System};
use beamtune::text::{Mode, Modes};
use beamtune::train::{self, Aligner, Recipe, Sentences, Settings, TrainingText, kneser_ney};
use beamtune::tune::{CandidateSource, Decoding, Lines, Pool, line_search};
use beamtune::{features, model::LanguageModel};
use divan::{Bencher, black_box};

fn demo(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/demo").join(name)
}

fn lines(name: &str) -> Vec<String> {
    read_lines(&demo(name)).unwrap()
}

fn numbered(name: &str) -> Sentences {
    Sentences::new(&lines(name))
}

fn system(recipe: Recipe) -> (Arc<System>, Weights) {
    let source = Some(demo("train.de"));
    let target = Some(demo("train.en"));
    let settings = Settings { source, target, recipe: Some(recipe), ..Settings::default() };
    let text = TrainingText::read(&settings, Modes::both(Mode::Raw)).unwrap();
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{recipe:?}"));
    let model = train::train(text, &settings, &dir, SILENT).unwrap();
    let weights = features::weights(&model).unwrap();
    (System::load(model).unwrap(), weights)
}

fn scorer(metric: &str) -> Scorer {
    let references: Vec<_> = lines("dev.en").into_iter().map(|line| vec![line]).collect();
    Scorer::new(metrics::by_name(metric, &Default::default()).unwrap(), &references)
}

#[divan::bench]
fn language_model(bencher: Bencher) {
    let lm = LanguageModel::new(&kneser_ney::estimate(&numbered("train.en"), 5));
    let text = lines("dev.en");
    let ids: Vec<_> = text.iter().flat_map(|line| tokens(line)).map(|word| lm.word_id(word)).collect();
    bencher
        .counter(ids.len())
        .bench(|| ids.iter().fold(lm.start(), |state, &id| black_box(lm.score(state, id)).1));
}

#[divan::bench(args = [Recipe::Standard, Recipe::Full], sample_count = 10)]
fn search(bencher: Bencher, recipe: Recipe) {
    let (system, weights) = system(recipe);
    let text = lines("dev.de");
    let decoder = Decoder::new(&system, &weights, system.default_beam()).unwrap();
    let translate = |line: &String| decoder.translate(&decoder.read(line)).len();
    bencher.counter(text.len()).bench(|| text.iter().map(translate).sum::<usize>());
}

#[divan::bench]
fn hundred_best(bencher: Bencher) {
    let (system, weights) = system(Recipe::Standard);
    let decoder = Decoder::new(&system, &weights, 100).unwrap();
    let text = lines("dev.de");
    let line = decoder.read(&text[0]);
    let decoded = decoder.search(&line);
    bencher.bench_local(|| decoded.k_best(100));
}

#[divan::bench]
fn one_line_search(bencher: Bencher) {
    let (system, weights) = system(Recipe::Standard);
    let text = lines("dev.de");
    let scorer = scorer("bleu");
    let mut pool = Pool::new(&scorer, text.len(), weights.values.len());
    pool.merge(
        Decoding { system: &system, sentences: &text, beam: 100 }.k_best(&weights, 100, SILENT).unwrap(),
    );
    let heights = Lines::new(&pool, &weights.values);
    let slopes = Lines::new(&pool, &vec![1.0; weights.values.len()]);
    bencher.counter(pool.size()).bench(|| line_search(&pool, &heights, &slopes, 1.0));
}

#[divan::bench(args = ["bleu", "chrf", "ter"])]
fn metric(bencher: Bencher, name: &str) {
    let scorer = scorer(name);
    let hypotheses = lines("dev.2.en");
    bencher.counter(hypotheses.len()).bench(|| scorer.corpus_score(&hypotheses));
}

#[divan::bench(args = [false, true], sample_count = 10)]
fn alignment_with_hmm(bencher: Bencher, hmm: bool) {
    let sides = ["train.de", "train.en"].map(numbered);
    bencher.bench(|| train::align(&sides, Aligner { iterations: 4, hmm }));
}

fn main() {
    divan::main();
}
