//! Checks each gradient against finite differences, and each sum over a lattice against all its paths.

use std::cell::Cell;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::crf::Example;
use super::shared::arcs::push_arcs;
use super::shared::online::AveragedWeights;
use super::{Background, Mira, Pro, Sampling, expected_bleu, logistic, maxent, pro};
use crate::lattice::{Candidate, log_sum_exp};
use crate::metrics::{self, Scorer};
use crate::model::{Description, FeatureSpec, SparseCounter, Weights};
use crate::records::SILENT;
use crate::search::{Decoded, Decoder, System};
use crate::tune::line_search::lattice_envelope;
use crate::tune::loss::{LossAndGradient, total_loss};
use crate::tune::{CorrectEntries, Loss, Pool, Rows, Task, Unreachable};

const REFERENCE: &str = "a b c d e f";

fn scorer(metric: &str, sentences: usize) -> Scorer {
    Scorer::new(
        metrics::by_name(metric, &Default::default()).unwrap(),
        &vec![vec![REFERENCE.into()]; sentences],
    )
}

fn random_vector(random: &mut Pcg64Mcg, width: usize) -> Vec<f64> {
    (0..width).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// Five lists of damaged references, with five random dense values and their words as sparse features.
fn random_pool(scorer: &Scorer, random: &mut Pcg64Mcg) -> Pool {
    let mut entry = || {
        let words: Vec<_> = REFERENCE.split(' ').chain(["x"]).filter(|_| random.random_bool(0.8)).collect();
        let mut counter = SparseCounter::default();
        for word in &words {
            counter.add(word, 1.0);
        }
        let terms = counter.take();
        let sparse = counter.finish([terms]).next().unwrap();
        Candidate { text: words.join(" "), values: random_vector(random, 5), sparse, score: 0.0 }
    };
    let mut pool = Pool::new(scorer, 5, 5);
    pool.merge((0..5).map(|_| (0..12).map(|_| entry()).collect()).collect());
    pool
}

#[track_caller]
fn assert_gradient(name: &str, point: &[f64], objective: impl Fn(&[f64]) -> LossAndGradient) {
    let gradient = objective(point).gradient;
    assert!(gradient.iter().any(|slope| slope.abs() > 1e-4), "{name} is flat");
    for (i, slope) in gradient.into_iter().enumerate() {
        let [above, below] = [1e-5, -1e-5].map(|step| {
            let mut moved = point.to_vec();
            moved[i] += step;
            objective(&moved).loss
        });
        let measured = (above - below) / 2e-5;
        assert!((slope - measured).abs() < 1e-5, "{name}, weight {i}: {slope} against {measured}");
    }
}

#[test]
fn gradients_match_finite_differences() {
    let scorer = scorer("bleu", 5);
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let pool = random_pool(&scorer, &mut random);
    let lists = pool.lists();
    let correct = CorrectEntries::new(&pool, Unreachable::Substitute).by_sentence;
    assert!(correct.iter().any(|entries| entries.len() > 1), "no list has latent derivations");
    let point = random_vector(&mut random, 5 + pool.sparse_names().len());
    for loss in [Loss::Metric, Loss::SentenceError, Loss::RankingError, Loss::Likelihood, Loss::Log] {
        let of_list =
            |i: usize, scores: &mut [f64]| loss.smooth(scores, &correct[i], &lists[i].gains(pool.metric()));
        assert_gradient(&loss.to_string(), &point, |point| total_loss(lists, point, of_list));
    }
    assert_gradient("maxent", &point, |point| {
        total_loss(lists, point, |i, scores| maxent::loss(scores, &correct[i]))
    });
    assert_gradient("logistic", &point, |point| {
        total_loss(lists, point, |i, scores| logistic::loss(scores, &correct[i]))
    });
    assert_gradient("pro", &point, |point| total_loss(lists, point, |_, margins| pro::loss(margins)));
}

#[test]
fn the_risk_has_its_gradient_under_any_metric() {
    for metric in ["bleu", "chrf", "ter", "bleu,ter"] {
        let scorer = scorer(metric, 5);
        let mut random = Pcg64Mcg::seed_from_u64(2);
        let pool = random_pool(&scorer, &mut random);
        let point = random_vector(&mut random, 5 + pool.sparse_names().len());
        assert_gradient(metric, &point, |point| expected_bleu::risk(&pool, point));
        assert_gradient(metric, &point, |point| expected_bleu::free_energy(&pool, point, 0.3));
        assert_gradient(metric, &point, |point| expected_bleu::sharpened_risk(&pool, point, 2.0));
    }
}

/// Calls `check` with a task of one sentence that has these candidates. The first has the best model score.
fn with_list(texts: &[&str], check: impl Fn(&Task)) {
    let candidate = |(rank, text): (usize, &&str)| Candidate {
        text: text.to_string(),
        values: vec![-(rank as f64)],
        sparse: Default::default(),
        score: 0.0,
    };
    let mut pool = Pool::new(&scorer("bleu", 1), 1, 1);
    pool.merge(vec![texts.iter().enumerate().map(candidate).collect()]);
    let mut weights = Weights::default();
    weights.push("F", &[1.0], false);
    check(&Task::new(&pool, &weights, 1, 0, SILENT));
}

#[test]
fn annealing_rewards_the_entropy() {
    with_list(&["a b c d", "a b c d e", "a b"], |task| {
        let reward = expected_bleu::risk(task.pool, &[0.0]).loss
            - expected_bleu::free_energy(task.pool, &[0.0], 2.0).loss;
        assert!((reward - 2.0 * 3f64.ln()).abs() < 1e-12);
    });
}

#[test]
fn published_pro_keeps_the_pairs_that_differ_most_even_with_a_monster() {
    let monster = "x ".repeat(40);
    with_list(&["a b c x e f", "a b c d e x", REFERENCE, &monster], |task| {
        let published = Pro { sampling: Sampling::Uniform, smooth_brevity: false, ..Pro::default() };
        let pairs = published.sample(task, 0);
        assert_eq!(pairs.len(), 50);
        assert!(pairs.iter().all(|pair| pair.better == 2 && pair.worse == 3));
        assert!(Pro { least_difference: 100.0, ..published }.sample(task, 0).is_empty());
        assert!(Pro::default().sample(task, 0).iter().all(|pair| pair.worse != 3));
    });
}

#[test]
fn the_background_of_mira_takes_the_winner_or_the_hope() {
    with_list(&["x", "a b c d e", REFERENCE], |task| {
        // With the model scores 0, -1 and -2, these gains make the second entry the hope.
        let gains = [0.0, 3.0, 3.5];
        for (background, expected) in [(Background::Winner, 0), (Background::Hope, 1)] {
            let mira = Mira { background, ..Mira::default() };
            assert_eq!(mira.update(&mut AveragedWeights::new(task), &task.pool.lists()[0], &gains), expected);
        }
    });
}

#[test]
fn losses_of_a_list_small_enough_to_work_out() {
    // The probabilities are 0.4, 0.3, 0.2 and 0.1, and the second and fourth entries are correct.
    let scores = [4.0, 3.0, 2.0, 1.0].map(f64::ln);
    let correct = [1, 3];
    let expected = [
        (Loss::SentenceError, 1.0),
        (Loss::RankingError, 0.5),
        (Loss::Likelihood, 0.6),
        (Loss::Log, -0.4f64.ln()),
    ];
    for (loss, value) in expected {
        assert!((loss.exact(&scores, &correct) - value).abs() < 1e-12, "{loss}");
    }
}

/// Calls `check` with the tiny model and its word pairs under random weights, and a task that knows those
/// pairs.
fn with_tiny_model(seed: u64, beam: usize, check: impl Fn(&Task, &Decoder, &mut Pcg64Mcg)) {
    let mut description =
        Description::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/tiny")).unwrap();
    description.features.push(FeatureSpec::new("word-pairs", None));
    let mut weights: Weights = crate::features::weights(&description).unwrap();
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    weights.values = random_vector(&mut random, weights.values.len());
    weights.sparse.set("pair:Hund~dog", 0.7);
    let system = System::load(description).unwrap();
    let scorer = scorer("bleu", 1);
    let mut pool = Pool::new(&scorer, 1, weights.values.len());
    pool.merge(vec![Decoder::new(&system, &weights, 1000).unwrap().search(&SENTENCE).k_best(1000)]);
    check(
        &Task::new(&pool, &weights, 1, 0, SILENT),
        &Decoder::new(&system, &weights, beam).unwrap(),
        &mut random,
    );
}

const LINE: &str = "Mann beißt Hund";
static SENTENCE: std::sync::LazyLock<crate::text::Sentence> =
    std::sync::LazyLock::new(|| crate::text::Pipeline::default().read(LINE));

/// The model score of every derivation, or of those of one string.
fn scores(decoded: &Decoded, of: Option<&str>) -> Vec<f64> {
    let paths = decoded.lattice().paths().filter(|path| of.is_none_or(|text| decoded.text(path) == text));
    paths.map(|path| path.score).collect()
}

#[test]
fn the_crf_sums_equal_enumeration() {
    let target = "a man bites a dog";
    let times_lost = Cell::new(0);
    let times_found = Cell::new(0);
    for (seed, beam) in (0..6).flat_map(|seed| [(seed, 1000), (seed, 3)]) {
        with_tiny_model(seed, beam, |task, decoder, _| {
            let searched = decoder.search(&SENTENCE);
            let mut all = scores(&searched, None);
            let mut right = scores(&searched, Some(target));
            let was_lost = right.is_empty();
            if was_lost {
                let Ok(forced) = decoder.force(&SENTENCE, target) else { return };
                right = scores(&forced, None);
                all.extend(&right);
            }
            let counter = if was_lost { &times_lost } else { &times_found };
            counter.update(|count| count + 1);
            let examples = [Example::new(task, decoder, &searched, &SENTENCE, target).unwrap()];
            let objective =
                |point: &[f64]| total_loss(&examples, point, |_, scores| examples[0].loss(scores));
            let expected = log_sum_exp(all.into_iter()) - log_sum_exp(right.into_iter());
            assert!((objective(&task.point).loss - expected).abs() < 1e-4, "seed {seed}, beam {beam}");
            assert_gradient("crf", &task.point, objective);
        });
    }
    assert!(times_lost.get() > 0 && times_found.get() > 0, "both cases must occur");
}

#[test]
fn the_lattice_envelope_equals_that_of_all_paths() {
    for seed in 0..10 {
        with_tiny_model(seed, 1000, |task, decoder, random| {
            let decoded = decoder.search(&SENTENCE);
            let mut rows = Rows::new(task.weights.values.len());
            push_arcs(&mut rows, &decoded, task);
            let heights = rows.scores(&task.point);
            let slopes = rows.scores(&random_vector(random, task.point.len()));
            let at = |arcs: &[u32], x: f64| {
                arcs.iter().map(|&arc| heights[arc as usize] + x * slopes[arc as usize]).sum::<f64>()
            };
            let paths: Vec<_> = decoded.lattice().paths().collect();
            let envelope = lattice_envelope(decoded.lattice(), &heights, &slopes, 10.0);
            assert!(paths.len() > 50 && envelope.len() > 1);
            // Both are convex, and ours is straight between its corners, so they are equal if they meet at
            // those.
            for (i, on_top) in envelope.iter().enumerate() {
                for x in [on_top.from, envelope.get(i + 1).map_or(10.0, |next| next.from)] {
                    let top = paths.iter().map(|path| at(&path.arcs, x)).fold(f64::NEG_INFINITY, f64::max);
                    assert!((at(&on_top.arcs, x) - top).abs() < 1e-3, "seed {seed} at {x}");
                }
            }
        });
    }
}
