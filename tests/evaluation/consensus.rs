//! Checks lattice sums, minimum Bayes risk decoding and system combination against enumeration.

use std::collections::BTreeMap;

use beamtune::consensus::{
    ColumnArc, Combiner, Expectations, Mbr, MbrSpace, Network, SystemOutput, SystemWeights,
};
use beamtune::lattice::{Arc, Candidate, Lattice, Path, softmax};
use beamtune::metrics::{NAMES, Options, Statistics, by_name};
use beamtune::text::{Span, Vocabulary};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const SCALE: f64 = 0.7;

fn vocabulary() -> Vocabulary {
    let mut words = Vocabulary::default();
    for word in ["a", "b", "c"] {
        words.intern(word);
    }
    words
}

fn random_lattices(words: &Vocabulary) -> impl Iterator<Item = Lattice> {
    (0..40).map(|seed| {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut lattice = Lattice::new(&words.clone().into());
        for node in 1..=seed as u32 % 7 {
            for _ in 0..random.random_range(1..4) {
                let from = random.random_range(node.saturating_sub(2)..node);
                let score = random.random_range(-2.0..1.0);
                let phrase: Vec<u32> =
                    (0..random.random_range(0..3)).map(|_| random.random_range(0..3)).collect();
                lattice.push_arc(Arc { from, span: Span::default(), score }, &phrase);
            }
            lattice.close_node();
        }
        lattice
    })
}

/// Lists every path of a lattice with its probability.
fn enumerate(lattice: &Lattice) -> Vec<(Path, f64)> {
    let mut probabilities: Vec<f64> = lattice.paths().map(|path| SCALE * path.score).collect();
    softmax(&mut probabilities);
    lattice.paths().zip(probabilities).collect()
}

fn assert_near(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-9, "{a} is not {b}");
}

#[test]
fn posteriors_and_expected_counts_equal_enumeration() {
    for lattice in random_lattices(&vocabulary()) {
        let mut arcs = vec![0.0; lattice.arcs().len()];
        let mut ngrams = BTreeMap::new();
        let mut length = 0.0;
        for (path, probability) in enumerate(&lattice) {
            for &arc in &path.arcs {
                arcs[arc as usize] += probability;
            }
            let words = lattice.words_along(&path.arcs);
            length += probability * words.len() as f64;
            for ngram in (1..=4).flat_map(|n| words.windows(n)) {
                *ngrams.entry(ngram.to_vec()).or_insert(0.0) += probability;
            }
        }
        for (ours, enumerated) in lattice.posteriors(SCALE).arcs.into_iter().zip(arcs) {
            assert_near(ours, enumerated);
        }
        let expected = Expectations::new(&lattice, SCALE, usize::MAX);
        for (ngram, count) in ngrams {
            assert_near(expected.of(&ngram), count);
        }
        assert_near(expected.length(), length);
        assert_near(Expectations::new(&lattice, SCALE, 1).length(), length);
    }
}

#[test]
fn pruning_keeps_the_best_path_and_the_likely_ones() {
    for lattice in random_lattices(&vocabulary()) {
        let posteriors = lattice.posteriors(SCALE);
        let best = lattice.paths().next().unwrap();
        let is_kept = |arc: &u32| posteriors.arcs[*arc as usize] >= 0.3 || best.arcs.contains(arc);
        let wanted: Vec<_> =
            lattice.paths().filter(|path| path.arcs.iter().all(is_kept)).map(|path| path.score).collect();
        assert_eq!(lattice.pruned(SCALE, 0.3).paths().map(|path| path.score).collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn mbr_has_the_best_expected_score_under_every_metric() {
    for lattice in random_lattices(&vocabulary()).step_by(2) {
        let mut strings = BTreeMap::new();
        let mut list = Vec::new();
        for (path, probability) in enumerate(&lattice) {
            *strings.entry(lattice.text(&path.arcs)).or_insert(0.0) += probability;
            list.push(Candidate {
                text: lattice.text(&path.arcs),
                values: Vec::new(),
                score: path.score,
                ..Default::default()
            });
        }
        for name in NAMES {
            let metric = by_name(name, &Options::default()).unwrap();
            let gain = |text: &str| -> f64 {
                let against =
                    |other: &String| Statistics::measure(&*metric, &[text.into()], &[vec![other.clone()]]);
                strings
                    .iter()
                    .map(|(other, p)| p * metric.sign() * metric.sentence_score(&against(other).sum()))
                    .sum()
            };
            let mbr = Mbr::new(MbrSpace::KBest, name, 10_000).unwrap();
            let decoded = &mbr.decode(&lattice, &[SCALE])[0];
            let reranked = mbr.rerank(&list, |candidate| candidate.score, SCALE);
            assert_near(gain(decoded), gain(reranked));
            if name == "exact-match" {
                assert_near(strings[decoded], strings.values().copied().fold(0.0, f64::max));
            } else if strings.len() < 40 {
                assert_near(gain(decoded), strings.keys().map(|text| gain(text)).fold(f64::MIN, f64::max));
            }
        }
        assert!(
            strings.contains_key(
                &Mbr::new(MbrSpace::Lattice, "bleu", 10).unwrap().decode(&lattice, &[SCALE])[0]
            )
        );
    }
}

/// A lattice of whole sentences with their probabilities.
fn sentences(words: &Vocabulary, sentences: &[(&str, f64)]) -> Lattice {
    let mut lattice = Lattice::new(&words.clone().into());
    for (text, probability) in sentences {
        let words: Vec<_> = text.split_whitespace().map(|word| lattice.intern(word)).collect();
        lattice.push_arc(Arc { from: 0, span: Span::default(), score: probability.ln() }, &words);
    }
    lattice.close_node();
    lattice
}

#[test]
fn agreement_outweighs_the_best_path_unless_the_scale_is_steep() {
    let words = vocabulary();
    let lattice = sentences(&words, &[("v w x y z", 0.4), ("a b c d e", 0.35), ("a b c d f", 0.25)]);
    for space in [MbrSpace::KBest, MbrSpace::Lattice] {
        let mbr = Mbr::new(space, "bleu", 10).unwrap();
        assert_eq!(mbr.decode(&lattice, &[1.0, 1000.0]), ["a b c d e", "v w x y z"]);
    }
}

#[test]
fn exports_keep_awkward_words_as_text() {
    let words = vocabulary();
    let lattice = sentences(&words, &[("a <eps>", 1.0), ("", 1.0), (r#""\N&lt;"#, 1.0)]);
    let [mut fst, mut symbols, mut dot] = [const { Vec::new() }; 3];
    lattice.write_fst(&mut fst).unwrap();
    lattice.write_symbols(&mut symbols).unwrap();
    lattice.write_dot(&mut dot, 1.0).unwrap();
    let [fst, symbols, dot] = [fst, symbols, dot].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(fst, "0\t2\ta\t0\n2\t1\t%3Ceps%3E\t0\n0\t1\t<eps>\t0\n0\t1\t\"\\N&lt;\t0\n1\n");
    assert_eq!(symbols, "<eps>\t0\na\t1\n%3Ceps%3E\t2\n\"\\N&lt;\t3\n");
    assert!(dot.contains(r#"label="&quot;\\N&amp;lt;\n0.00  p=0.333""#), "{dot}");
}

fn network(systems: &SystemWeights, texts: &[&str]) -> Network {
    let output = |(system, text): (usize, &&str)| SystemOutput { system, share: 1.0, text: text.to_string() };
    systems.network(&texts.iter().enumerate().map(output).collect::<Vec<_>>())
}

fn vote(trust: &[f64], backbone: Option<usize>, texts: &[&str]) -> String {
    let systems = SystemWeights::new(trust, backbone);
    let combiner = Combiner { system_weights: &systems, language_model: None };
    combiner.k_best(&network(&systems, texts), &combiner.weights(), 1).remove(0).text
}

#[test]
fn a_vote_finds_a_sentence_that_no_system_gave() {
    let mut texts = ["it does not go home", "he goes not to the home", "he does not go house"];
    for turn in 0..6 {
        texts.swap(turn % 2, 2);
        assert_eq!(vote(&[1.0; 3], None, &texts), "he does not go home", "{texts:?}");
    }
    assert_eq!(vote(&[3.0, 1.0, 1.0], None, &["a b c", "a x c", "a x c"]), "a b c");
    assert_eq!(vote(&[1.0; 3], None, &["", "a b", ""]), "");
    assert_eq!(vote(&[1.0; 3], None, &["", "a b", "a b"]), "a b");
    assert_eq!(vote(&[1.0; 2], Some(1), &["a b c", "a x c"]), "a x c");
}

#[test]
fn moved_and_related_words_share_a_column() {
    let network =
        network(&SystemWeights::new(&[1.0; 2], Some(0)), &["Today the dog barks", "the dogs bark today"]);
    let words = |column: &Vec<ColumnArc>| {
        column.iter().map(|arc| network.words.word(arc.word.unwrap())).collect::<Vec<_>>().join("/")
    };
    assert_eq!(
        network.columns.iter().map(words).collect::<Vec<_>>(),
        ["Today/today", "the", "dog/dogs", "barks/bark"]
    );
}

#[test]
fn every_combination_scores_its_weights_times_its_features() {
    let systems = SystemWeights::new(&[1.0; 3], None);
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let combiner = Combiner { system_weights: &systems, language_model: None };
    for longest in [1, 3, 8, 8, 8, 20, 400] {
        let texts = [(); 3].map(|()| {
            (0..random.random_range(0..longest))
                .map(|_| ["a ", "b ", "ab ", ". "][random.random_range(0..4)])
                .collect::<String>()
        });
        let network = network(&systems, &texts.each_ref().map(String::as_str));
        let mut weights = combiner.weights();
        weights.values.fill_with(|| random.random_range(-1.0..1.0));
        for entry in combiner.k_best(&network, &weights, 20) {
            assert_near(weights.dot(&entry.values), entry.score);
        }
        for column in &network.columns {
            assert_near(column.iter().map(|arc| systems.share(arc)).sum(), 1.0);
        }
    }
}
