//! Each stage of training against independent truth: brute force, a known cipher, and the peers' files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use beamtune::io::{fields, read_lines, tokens};
use beamtune::model::{LanguageModel, NGrams};
use beamtune::records::SILENT;
use beamtune::train::{
    AlignedCorpus, Aligner, Alignment, Extraction, Frequencies, Point, ScoredPairs, Sentences, kneser_ney,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn sentences(lines: &[impl AsRef<str> + Sync]) -> Sentences {
    Sentences::new(lines)
}

fn pairs(sides: &[Sentences; 2], alignment: &Alignment, max_length: usize, smoothing: bool) -> ScoredPairs {
    ScoredPairs::new(
        &AlignedCorpus::new(sides, alignment),
        Extraction { max_length, smoothing, every_word: smoothing },
        SILENT,
    )
    .unwrap()
}

fn random_line(rng: &mut Pcg64, vocabulary: usize, max_length: usize) -> String {
    (0..rng.random_range(1..=max_length)).map(|_| format!("w{} ", rng.random_range(0..vocabulary))).collect()
}

/// Monotone, swap and discontinuous counts, backward and forward, by trying every pair of spans.
fn enumerate_pairs(
    sides: &[Sentences; 2],
    alignment: &Alignment,
    max_length: i32,
) -> BTreeMap<[Vec<u32>; 2], Vec<u32>> {
    let mut counts = BTreeMap::new();
    for (id, points) in alignment.iter().enumerate() {
        let [source, target] = sides.each_ref().map(|side| &side.rows[id]);
        let n = source.len() as i32;
        let m = target.len() as i32;
        let links: Vec<[i32; 2]> = points.iter().map(|point| point.map(i32::from)).collect();
        let linked = |s, t| links.contains(&[s, t]) || [s, t] == [-1, -1] || [s, t] == [n, m];
        let class = |monotone, swap| if monotone == swap { 2 } else { usize::from(swap) };
        let spans =
            |length: i32| (0..length).flat_map(move |a| (a..length.min(a + max_length)).map(move |b| (a, b)));
        for ((s, e), (u, v)) in spans(n).flat_map(|span| spans(m).map(move |other| (span, other))) {
            let inside = links.iter().map(|[i, j]| ((s..=e).contains(i), (u..=v).contains(j)));
            if inside.clone().all(|(a, b)| a == b) && inside.clone().any(|(a, _)| a) {
                let key =
                    [source[s as usize..=e as usize].to_vec(), target[u as usize..=v as usize].to_vec()];
                let count = counts.entry(key).or_insert(vec![0; 6]);
                count[class(linked(s - 1, u - 1), linked(e + 1, u - 1))] += 1;
                count[3 + class(linked(e + 1, v + 1), linked(s - 1, v + 1))] += 1;
            }
        }
    }
    counts
}

#[test]
fn extraction_agrees_with_trying_every_pair_of_spans() {
    let mut rng = Pcg64::seed_from_u64(1);
    let sides = [(); 2].map(|()| sentences(&Vec::from_iter((0..1500).map(|_| random_line(&mut rng, 5, 7)))));
    let random_links = |id: usize| {
        let mut point = || sides.each_ref().map(|side| rng.random_range(0..side.rows[id].len()) as u16);
        Vec::from_iter((0..id % 6).map(|_| point()).collect::<std::collections::BTreeSet<Point>>())
    };
    let alignment: Alignment = (0..1500).map(random_links).collect();
    let expected = enumerate_pairs(&sides, &alignment, 4);
    let mut totals = [BTreeMap::new(), BTreeMap::new()];
    for (phrases, counts) in &expected {
        for side in 0..2 {
            *totals[side].entry(&phrases[side]).or_insert(0) += counts[..3].iter().sum::<u32>();
        }
    }

    let scored = pairs(&sides, &alignment, 4, false);
    assert_eq!(scored.counts.pairs.len(), expected.len());
    for (row, pair) in scored.counts.pairs.iter().enumerate() {
        let phrases = scored.phrases(row).map(<[_]>::to_vec);
        assert_eq!(scored.counts.orientations[pair.orientations], expected[&phrases]);
        let count = expected[&phrases][..3].iter().sum();
        assert_eq!(
            scored.frequencies(row),
            Frequencies { source: totals[0][&phrases[0]], target: totals[1][&phrases[1]], pair: count }
        );
    }
}

#[test]
fn lexical_weights_average_links_and_charge_unaligned_words() {
    let sides = [sentences(&["a b", "a", "b c"]), sentences(&["x y", "z", "x v"])];
    let alignment: Alignment = [&[[0, 0], [1, 0]][..], &[[0, 0]], &[[0, 0]]].into_iter().collect();
    let scored = pairs(&sides, &alignment, 7, false);
    let row = (0..scored.counts.pairs.len()).find(|&row| scored.phrases(row) == [[0, 1]; 2]).unwrap();
    // For `a b ||| x y`: w(a|x) w(b|x), and the mean of w(x|a) and w(x|b) times w(y|NULL).
    let expected = [1.0, 1.0 / 3.0 * 2.0 / 3.0, 0.5, (0.5 + 1.0) / 2.0 * 0.5];
    assert!(
        scored.scores(row).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{:?}",
        scored.scores(row)
    );
}

#[test]
fn smoothing_shares_a_discount_by_partners_and_leaves_no_word_without_a_pair() {
    let sides = [sentences(&["a", "a", "a", "b", "c d"]), sentences(&["x", "x", "y", "y", "z"])];
    let alignment: Alignment = [&[[0, 0]][..]; 4].into_iter().chain([&[[0, 0], [1, 0]][..]]).collect();
    let scored = pairs(&sides, &alignment, 7, true);
    assert_eq!((pairs(&sides, &alignment, 7, false).counts.pairs.len(), scored.counts.pairs.len()), (4, 6));
    // So few pairs take the fallback discount of a half. `a` has 2 partners and `y` has 2, of 6 pairs.
    let row = (0..6).find(|&row| scored.phrases(row) == [[0], [1]]).unwrap();
    let count = 1.0 - 0.5 + 0.5 * 2.0 * 2.0 / 6.0;
    assert!((scored.scores(row)[0] - count / 2.0).abs() + (scored.scores(row)[2] - count / 3.0).abs() < 1e-6);
}

#[test]
fn the_aligner_recovers_a_cipher_with_swapped_words() {
    let mut rng = Pcg64::seed_from_u64(2);
    let mut sources = Vec::new();
    let mut targets = Vec::new();
    let mut truth = Vec::new();
    for _ in 0..600 {
        let words = rand::seq::index::sample(&mut rng, 60, 8).into_vec();
        let mut order: Vec<u16> = (0..8).collect();
        let at = rng.random_range(0..7);
        order.swap(at, at + 1);
        sources.push(words.iter().map(|word| format!("s{word} ")).collect::<String>());
        targets.push(order.iter().map(|&i| format!("t{} ", words[usize::from(i)])).collect::<String>());
        truth.push(Vec::from_iter((0..).zip(order).map(|(s, t)| [s, t])));
    }
    for hmm in [false, true] {
        let alignment = Aligner { iterations: 4, hmm }
            .align(&[sentences(&sources), sentences(&targets)], SILENT)
            .unwrap();
        assert_eq!(Vec::from_iter(alignment.iter()), truth);
    }
}

#[test]
fn every_context_sums_to_one_on_any_text() {
    let mut rng = Pcg64::seed_from_u64(3);
    let letters = Vec::from_iter((0..300).map(|_| random_line(&mut rng, 4, 14)));
    let varied = Vec::from_iter((0..300).map(|i| random_line(&mut rng, 1 + i, 6)));
    let [one, special] = ["a b a", "<s> </s> <unk> a"].map(String::from);
    for lines in [vec![one.clone()], vec![one; 50], vec![special], vec!["a".into()], letters, varied] {
        for order in [1, 2, 3, 10] {
            let grams = kneser_ney::estimate(&sentences(&lines), order);
            let lm = LanguageModel::new(&grams);
            for line in &lines[..lines.len().min(40)] {
                let mut state = lm.start();
                for word in tokens(line).chain(["unseen", "a"]) {
                    let next = (0..grams.words.len() as u32).filter(|&word| word != NGrams::START);
                    let sum: f32 = next.map(|word| 10f32.powf(lm.score(state, word).0)).sum();
                    assert!((sum - 1.0).abs() < 1e-4, "order {order}, `{line}` before {word}: {sum}");
                    state = lm.score(state, lm.word_id(word)).1;
                }
            }
        }
    }
}

#[test]
fn a_bigram_model_has_the_probabilities_worked_out_on_paper() {
    // With the fallback discounts, p(a) = 0.5/5 + 0.5/4, and p(b) = p(</s>) = 1/5 + 0.5/4.
    let lm = LanguageModel::new(&kneser_ney::estimate(&sentences(&["a b", "a", "b"]), 2));
    let expected: f64 = (1.0 / 3.0 + 0.5 * 0.225) * (0.25 + 0.5 * 0.325) * (0.5 + 0.5 * 0.325);
    assert!((lm.score_sentence(["a", "b"]) - expected.log10()).abs() < 1e-6);
}

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("BEAMTUNE_DATA").expect("BEAMTUNE_DATA names the data folder")).join(path)
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn perplexity_is_that_of_kenlm() {
    for (corpus, kenlm) in [("multi30k", 35.7995), ("bible", 50.9355)] {
        let [train, test] =
            ["train", "test"].map(|set| read_lines(&data(&format!("data/{corpus}/{set}.en"))).unwrap());
        let lm = LanguageModel::new(&kneser_ney::estimate(&sentences(&train), 5));
        let log10: f64 = test.iter().map(|line| lm.score_sentence(tokens(line))).sum();
        let words: usize = test.iter().map(|line| tokens(line).count() + 1).sum();
        let perplexity = 10f64.powf(-log10 / words as f64);
        println!("{corpus}: {perplexity:.4}");
        assert!((perplexity / kenlm - 1.0).abs() < 0.001, "{corpus}: {perplexity}");
    }
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn tables_are_those_of_moses() {
    let read = |path: &str| read_lines(&data(path)).unwrap();
    let sides = ["de", "en"].map(|language| sentences(&read(&format!("data/multi30k/train.{language}"))));
    let point = |link: &str| <[_; 2]>::from(link.split_once('-').unwrap()).map(|at| at.parse().unwrap());
    let points = |line: &String| tokens(line).map(point).collect::<Vec<Point>>();
    let alignment: Alignment = read("moses/multi30k-de-en/train.alignment.gz").iter().map(points).collect();
    let scored = pairs(&sides, &alignment, 7, false);
    let rows: BTreeMap<_, _> = (0..scored.counts.pairs.len()).map(|row| (scored.phrases(row), row)).collect();

    for table in ["phrase", "reordering"] {
        let lines = read(&format!("moses/multi30k-de-en/{table}-table.gz"));
        assert_eq!(lines.len(), rows.len());
        for line in &lines {
            let fields: Vec<&str> = fields(line).collect();
            let ids = [0, 1]
                .map(|i| Vec::from_iter(tokens(fields[i]).map(|word| sides[i].words.find(word).unwrap())));
            let row = rows[&[&ids[0][..], &ids[1][..]]];
            let ours = match table {
                "phrase" => scored.scores(row).to_vec(),
                _ => scored.reordering_scores(scored.counts.pairs[row].orientations).to_vec(),
            };
            let theirs = tokens(fields[2]).map(|score| score.parse::<f64>().unwrap());
            assert!(
                theirs.eq(ours.iter().map(|score| format!("{score:.5e}").parse().unwrap_or(0.0))),
                "{line}"
            );
        }
    }
}
