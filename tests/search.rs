//! Checks the search against brute force, on small random models.
//!
//! The brute force shares no code with the library. It applies Moses' definitions directly to strings.

mod common;

use std::collections::{BTreeMap, HashSet};
use std::f64::consts::LN_10;
use std::fmt::Write;
use std::sync::Arc;

use beamtune::model::{Description, Weights};
use beamtune::search::{Decoder, Fate, System};
use beamtune::text::Sentence;
use common::Folder;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const SOURCE_WORDS: [&str; 4] = ["a", "b", "c", "x"];
const TARGET_WORDS: [&str; 4] = ["w", "x", "y", "z"];
/// A beam so wide that nothing is pruned.
const UNPRUNED: usize = 100_000;

// The indices of the reordering feature's values.
const MONOTONE: usize = 0;
const SWAP: usize = 1;
const DISCONTINUOUS: usize = 2;
const FORWARD: usize = 3;

struct Pair {
    source: Vec<&'static str>,
    target: Vec<&'static str>,
    scores: Vec<f64>,
    orientations: Option<Vec<f64>>,
}

/// A back-off language model. Any of its n-grams may lack its suffix or its context.
struct Lm {
    order: usize,
    ngrams: BTreeMap<Vec<&'static str>, NGramScores>,
}

/// Both are logarithms to the base 10.
struct NGramScores {
    probability: f64,
    backoff: f64,
}

impl Lm {
    fn random(random: &mut Pcg64Mcg) -> Self {
        let order = random.random_range(1..=4);
        let mut grams: Vec<Vec<_>> = ["<unk>", "<s>", "</s>", "w", "x", "y"].map(|word| vec![word]).into();
        for length in (2..=order).flat_map(|length| [length; 12]) {
            let mut gram = words(random, &["w", "x", "y"], length);
            if random.random_bool(0.2) {
                gram[0] = "<s>";
            }
            if random.random_bool(0.2) {
                gram[length - 1] = "</s>";
            }
            grams.push(gram);
        }
        let mut ngrams = BTreeMap::new();
        for gram in grams {
            let has_backoff = gram.len() < order && random.random_bool(0.7);
            let backoff = if has_backoff { random.random_range(-1.0..0.2) } else { 0.0 };
            ngrams.insert(gram, NGramScores { probability: random.random_range(-3.0..0.0), backoff });
        }
        Self { order, ngrams }
    }

    fn arpa(&self) -> String {
        let of_order = |n| self.ngrams.iter().filter(move |(gram, _)| gram.len() == n);
        let mut text = String::from("\\data\\\n");
        for n in 1..=self.order {
            writeln!(text, "ngram {n}={}", of_order(n).count()).unwrap();
        }
        for n in 1..=self.order {
            writeln!(text, "\n\\{n}-grams:").unwrap();
            for (gram, NGramScores { probability, backoff }) in of_order(n) {
                writeln!(text, "{probability}\t{}\t{backoff}", gram.join(" ")).unwrap();
            }
        }
        text + "\\end\\\n"
    }

    fn log10(&self, gram: &[&'static str]) -> f64 {
        if let Some(scores) = self.ngrams.get(gram) {
            return scores.probability;
        }
        let backoff = self.ngrams.get(&gram[..gram.len() - 1]).map_or(0.0, |context| context.backoff);
        backoff + self.log10(&gram[1..])
    }

    fn score(&self, words: &[&'static str], with_end: bool) -> f64 {
        let known =
            words.iter().map(|&word| if self.ngrams.contains_key(&[word][..]) { word } else { "<unk>" });
        let all: Vec<_> = ["<s>"].into_iter().chain(known).chain(with_end.then_some("</s>")).collect();
        (1..all.len()).map(|i| self.log10(&all[(i + 1).saturating_sub(self.order)..=i]) * LN_10).sum()
    }
}

fn words(random: &mut Pcg64Mcg, from: &[&'static str], count: usize) -> Vec<&'static str> {
    (0..count).map(|_| *from.choose(random).unwrap()).collect()
}

struct Case {
    pairs: Vec<Pair>,
    lms: Vec<Lm>,
    distortion_limit: i64,
    sentence: Vec<&'static str>,
    system: Arc<System>,
    weights: Weights,
}

/// One phrase of a derivation.
#[derive(Clone, Copy)]
struct Segment<'a> {
    start: usize,
    end: usize,
    /// A copied word has no pair.
    pair: Option<&'a Pair>,
}

/// The text and the model score of a derivation.
struct Scored {
    text: String,
    score: f64,
}

impl Case {
    fn random(seed: u64) -> Self {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut pairs: Vec<Pair> = Vec::new();
        for _ in 0..9 {
            let source_length = *[1, 1, 2, 3].choose(random).unwrap();
            let target_length = *[0, 1, 1, 2, 3].choose(random).unwrap();
            let source = words(random, &SOURCE_WORDS[..3], source_length);
            let target = words(random, &TARGET_WORDS, target_length);
            let has_orientations = pairs.is_empty() || random.random_bool(0.8);
            let mut probabilities = |n| (0..n).map(|_| random.random_range(0.01..1.0)).collect();
            if !pairs.iter().any(|pair| pair.source == source && pair.target == target) {
                pairs.push(Pair {
                    source,
                    target,
                    scores: probabilities(2),
                    orientations: has_orientations.then(|| probabilities(6)),
                });
            }
        }
        let lms: Vec<Lm> = (0..random.random_range(0..=2)).map(|_| Lm::random(random)).collect();
        let distortion_limit = random.random_range(-1..=4);
        let length = random.random_range(1..=5);

        let folder = Folder::new();
        let line = |pair: &Pair, scores: &[f64]| {
            let scores: Vec<_> = scores.iter().map(f64::to_string).collect();
            format!("{} ||| {} ||| {}\n", pair.source.join(" "), pair.target.join(" "), scores.join(" "))
        };
        folder.write("table", pairs.iter().map(|pair| line(pair, &pair.scores)).collect::<String>());
        folder.write(
            "order",
            pairs.iter().flat_map(|pair| Some(line(pair, pair.orientations.as_ref()?))).collect::<String>(),
        );
        let mut ini = format!(
            "[distortion-limit]\n{distortion_limit}\n[feature]\nLexicalReordering path=order\nDistortion\n\
             WordPenalty\nPhrasePenalty\nUnknownWordPenalty\n\
             PhraseDictionaryMemory num-features=2 path=table\n"
        );
        for (i, lm) in lms.iter().enumerate() {
            folder.write(&format!("lm{i}"), lm.arpa());
            writeln!(ini, "KENLM path=lm{i}").unwrap();
        }
        let description = Description::read(&folder.write("moses.ini", ini)).unwrap();
        let mut weights = beamtune::features::weights(&description).unwrap();
        weights.values.fill_with(|| random.random_range(-1.0..1.0));
        let system = System::load(description).unwrap();
        Self { pairs, lms, distortion_limit, sentence: words(random, &SOURCE_WORDS, length), system, weights }
    }

    /// Every derivation's text and model score, best first.
    fn enumerate(&self) -> Vec<Scored> {
        // A negative limit means that there is none, and becomes a huge one here.
        let limit = self.distortion_limit as usize;
        let mut partial: Vec<Vec<Segment>> = vec![Vec::new()];
        let mut complete = Vec::new();
        while let Some(derivation) = partial.pop() {
            let is_open = |position: usize| {
                !derivation.iter().any(|segment| (segment.start..segment.end).contains(&position))
            };
            let Some(gap) = (0..self.sentence.len()).find(|&position| is_open(position)) else {
                complete.push(self.score(&derivation));
                continue;
            };
            let previous_end = derivation.last().map_or(0, |segment| segment.end);
            for start in (0..self.sentence.len()).filter(|start| start.abs_diff(previous_end) <= limit) {
                for end in (start + 1..=self.sentence.len()).take_while(|&end| is_open(end - 1)) {
                    let pairs = self.pairs.iter().filter(|pair| pair.source == self.sentence[start..end]);
                    let mut pairs: Vec<_> = pairs.map(Some).collect();
                    if pairs.is_empty() && end == start + 1 {
                        pairs.push(None);
                    }
                    if start == gap || end - gap <= limit {
                        for pair in pairs {
                            partial.push([&derivation[..], &[Segment { start, end, pair }]].concat());
                        }
                    }
                }
            }
        }
        complete.sort_by(|a, b| b.score.total_cmp(&a.score));
        complete
    }

    fn score(&self, derivation: &[Segment]) -> Scored {
        let mut orientations = [0.0; 6];
        let mut distortion = 0.0;
        let mut table = [0.0; 2];
        let mut target = Vec::new();
        let orientation_log = |pair: Option<&Pair>, index: usize| {
            pair.and_then(|pair| pair.orientations.as_ref())
                .map_or(0.0, |probabilities| probabilities[index].ln())
        };
        let mut previous = Segment { start: usize::MAX, end: 0, pair: None };
        for &segment in derivation {
            let Segment { start, end, pair } = segment;
            let orientation = if start == previous.end {
                MONOTONE
            } else if end == previous.start {
                SWAP
            } else {
                DISCONTINUOUS
            };
            orientations[orientation] += orientation_log(pair, orientation);
            orientations[FORWARD + orientation] += orientation_log(previous.pair, FORWARD + orientation);
            distortion -= start.abs_diff(previous.end) as f64;
            target.extend(pair.map_or(&self.sentence[start..end], |pair| &pair.target));
            if let Some(pair) = pair {
                for (sum, probability) in table.iter_mut().zip(&pair.scores) {
                    *sum += probability.ln();
                }
            }
            previous = segment;
        }
        let with_end = previous.pair.is_none_or(|pair| !pair.target.is_empty());
        let copies = derivation.iter().filter(|segment| segment.pair.is_none()).count();
        let counts = [-(target.len() as f64), derivation.len() as f64, -100.0 * copies as f64];
        let lms: Vec<f64> = self.lms.iter().map(|lm| lm.score(&target, with_end)).collect();
        let values = [&orientations[..], &[distortion], &lms, &counts, &table].concat();
        let score = values.iter().zip(&self.weights.values).map(|(value, weight)| value * weight).sum();
        Scored { text: target.join(" "), score }
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], seed: u64) {
    assert_eq!(found.len(), expected.len(), "seed {seed}");
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "seed {seed}: {found:?} {expected:?}"
    );
}

fn each_case(check: impl Fn(u64, &Case, &Decoder, &Sentence)) {
    for seed in 0..150 {
        let case = Case::random(seed);
        check(
            seed,
            &case,
            &Decoder::new(&case.system, &case.weights, UNPRUNED).unwrap(),
            &case.system.model.text.read(&case.sentence.join(" ")),
        );
    }
}

#[test]
fn an_unpruned_search_finds_every_derivation_in_order() {
    each_case(|seed, case, decoder, line| {
        let found: Vec<f64> = decoder.search(line).lattice().paths().map(|path| path.score).collect();
        assert_close(
            &found,
            &case.enumerate().iter().map(|derivation| derivation.score).collect::<Vec<_>>(),
            seed,
        );
    });
}

#[test]
fn a_distinct_list_has_the_best_derivation_of_every_string() {
    each_case(|seed, case, decoder, line| {
        let mut expected = case.enumerate();
        let mut seen = HashSet::new();
        expected.retain(|derivation| seen.insert(derivation.text.clone()));
        let mut found = decoder.search(line).k_best(usize::MAX);
        assert_eq!(decoder.translate(line), found[0].text, "seed {seed}");
        assert!(found.is_sorted_by(|a, b| a.score >= b.score), "seed {seed}");

        found.sort_by(|a, b| a.text.cmp(&b.text));
        expected.sort_by(|a, b| a.text.cmp(&b.text));
        for (entry, Scored { text, score }) in found.iter().zip(&expected) {
            assert_eq!(&entry.text, text, "seed {seed}");
            assert_close(&[entry.score, case.weights.dot(&entry.values)], &[*score; 2], seed);
        }
        assert_eq!(found.len(), expected.len(), "seed {seed}");
    });
}

#[test]
fn forcing_finds_exactly_the_derivations_of_a_string() {
    each_case(|seed, case, decoder, line| {
        let all = case.enumerate();
        let target = &all[all.len() / 2].text;
        let expected: Vec<f64> = all
            .iter()
            .filter(|derivation| derivation.text == *target)
            .map(|derivation| derivation.score)
            .collect();
        let found: Vec<f64> =
            decoder.force(line, target).unwrap().lattice().paths().map(|path| path.score).collect();
        assert_close(&found, &expected, seed);
        let stuck = decoder.force(line, &format!("{target} never")).err().unwrap();
        assert_eq!(stuck.produced, target.split_whitespace().count(), "seed {seed}");
    });
}

#[test]
fn a_narrow_beam_gives_real_derivations_and_its_trace_agrees() {
    each_case(|seed, case, _, line| {
        let all = case.enumerate();
        let decoder = Decoder::new(&case.system, &case.weights, 2).unwrap();
        let (decoded, traced) = decoder.trace(line);
        for entry in decoded.k_best(20) {
            assert!(
                all.iter()
                    .any(|Scored { text, score }| *text == entry.text && (score - entry.score).abs() < 1e-4),
                "seed {seed}"
            );
        }
        let kept = |stack| {
            traced.iter().filter(move |hypothesis| hypothesis.stack == stack && hypothesis.fate == Fate::Kept)
        };
        assert!((0..case.sentence.len()).all(|stack| (1..=2).contains(&kept(stack).count())), "seed {seed}");
        assert_close(
            &kept(case.sentence.len()).map(|hypothesis| hypothesis.score).collect::<Vec<_>>(),
            &[decoded.best().score],
            seed,
        );
        assert!(
            traced
                .iter()
                .flat_map(|hypothesis| hypothesis.parent)
                .all(|parent| traced[parent].fate == Fate::Kept),
            "seed {seed}"
        );
    });
}

#[test]
fn the_table_limit_keeps_the_best_of_very_many_rows_under_either_sign() {
    /// The two probabilities of a one-word translation.
    struct Row {
        in_table: f64,
        in_lm: f64,
    }

    let folder = Folder::new();
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut probability = || random.random_range(0.001..1.0);
    let rows: Vec<Row> = (0..500).map(|_| Row { in_table: probability(), in_lm: probability() }).collect();
    let lines = |line: fn(usize, &Row) -> String| String::from_iter((0..500).map(|i| line(i, &rows[i])));
    folder.write("table", lines(|i, row| format!("x ||| w{i} ||| {}\n", row.in_table)));
    let unigrams = lines(|i, row| format!("{} w{i}\n", row.in_lm.log10()));
    folder.write("lm", format!("\\data\\\nngram 1=502\n\\1-grams:\n-99 <s>\n-1 </s>\n{unigrams}\\end\\\n"));
    folder.write(
        "model.yaml",
        "features: [{type: phrase-table, path: table, scores: 1, start: [1]}, {type: language-model, path: lm}]",
    );
    for weight in [1.0, -1.0] {
        folder
            .pipe(&format!("decode --model . --weight LM0={weight} --k-best 100 --k-best-out lists"), "x\n");
        let lists = folder.read("lists");
        let score = |i: usize| rows[i].in_table.ln() + weight * rows[i].in_lm.ln();
        let mut expected = Vec::from_iter(0..500);
        expected.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let found = Vec::from_iter(lists.lines().map(|line| line.split(' ').nth(2).unwrap()));
        assert_eq!(found, Vec::from_iter(expected[..20].iter().map(|i| format!("w{i}"))));
    }
}
