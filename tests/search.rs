//! The search against brute force, on small random models.
//!
//! The truth here shares no code with the library: it works from Moses' definitions on strings.

mod common;

use std::collections::{BTreeMap, HashSet};
use std::f64::consts::LN_10;
use std::fmt::Write;

use beamtune::model::{Description, Weights};
use beamtune::search::{Decoder, Fate, System};
use common::Folder;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const SOURCE_WORDS: [&str; 4] = ["a", "b", "c", "x"];
const TARGET_WORDS: [&str; 4] = ["w", "x", "y", "z"];
const UNPRUNED: usize = 100_000;

struct Pair {
    source: Vec<&'static str>,
    target: Vec<&'static str>,
    scores: Vec<f64>,
    orientations: Option<Vec<f64>>,
}

/// N-grams with their log10 probability and back-off weight. Any of them may lack its suffix or context.
struct Lm(usize, BTreeMap<Vec<&'static str>, [f64; 2]>);

impl Lm {
    fn random(random: &mut Pcg64Mcg) -> Self {
        let order = random.random_range(1..=4);
        let mut grams: Vec<Vec<_>> = ["<unk>", "<s>", "</s>", "w", "x", "y"].map(|word| vec![word]).into();
        for length in (2..=order).flat_map(|length| [length; 12]) {
            let mut gram = words(random, &["w", "x", "y"], length);
            gram[0] = if random.random_bool(0.2) { "<s>" } else { gram[0] };
            gram[length - 1] = if random.random_bool(0.2) { "</s>" } else { gram[length - 1] };
            grams.push(gram);
        }
        let mut scored = |gram: Vec<_>| {
            let backoff = if gram.len() < order && random.random_bool(0.7) {
                random.random_range(-1.0..0.2)
            } else {
                0.0
            };
            (gram, [random.random_range(-3.0..0.0), backoff])
        };
        Self(order, grams.into_iter().map(&mut scored).collect())
    }

    fn arpa(&self) -> String {
        let of_order = |n| self.1.iter().filter(move |(gram, _)| gram.len() == n);
        let mut text = String::from("\\data\\\n");
        (1..=self.0).for_each(|n| writeln!(text, "ngram {n}={}", of_order(n).count()).unwrap());
        for n in 1..=self.0 {
            writeln!(text, "\n\\{n}-grams:").unwrap();
            of_order(n).for_each(|(gram, [p, b])| writeln!(text, "{p}\t{}\t{b}", gram.join(" ")).unwrap());
        }
        text + "\\end\\\n"
    }

    fn log10(&self, gram: &[&'static str]) -> f64 {
        let backoff = || self.1.get(&gram[..gram.len() - 1]).map_or(0.0, |[_, backoff]| *backoff);
        self.1.get(gram).map_or_else(|| backoff() + self.log10(&gram[1..]), |[probability, _]| *probability)
    }

    fn score(&self, words: &[&'static str], with_end: bool) -> f64 {
        let known = words.iter().map(|&word| if self.1.contains_key(&[word][..]) { word } else { "<unk>" });
        let all: Vec<_> = ["<s>"].into_iter().chain(known).chain(with_end.then_some("</s>")).collect();
        (1..all.len()).map(|i| self.log10(&all[(i + 1).saturating_sub(self.0)..=i]) * LN_10).sum()
    }
}

fn words(random: &mut Pcg64Mcg, from: &[&'static str], count: usize) -> Vec<&'static str> {
    (0..count).map(|_| *from.choose(random).unwrap()).collect()
}

struct Case {
    pairs: Vec<Pair>,
    lms: Vec<Lm>,
    limit: i64,
    sentence: Vec<&'static str>,
    system: std::sync::Arc<System>,
    weights: Weights,
}

/// The source span and the pair of each phrase; a copied word has none.
type Derivation<'a> = Vec<(usize, usize, Option<&'a Pair>)>;

impl Case {
    fn random(seed: u64) -> Self {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut pairs: Vec<Pair> = Vec::new();
        for _ in 0..9 {
            let (source, target) =
                (*[1, 1, 2, 3].choose(random).unwrap(), *[0, 1, 1, 2, 3].choose(random).unwrap());
            let (source, target) =
                (words(random, &SOURCE_WORDS[..3], source), words(random, &TARGET_WORDS, target));
            let listed = pairs.is_empty() || random.random_bool(0.8);
            let mut probabilities = |n| (0..n).map(|_| random.random_range(0.01..1.0)).collect();
            if !pairs.iter().any(|pair| pair.source == source && pair.target == target) {
                pairs.push(Pair {
                    source,
                    target,
                    scores: probabilities(2),
                    orientations: listed.then(|| probabilities(6)),
                });
            }
        }
        let lms: Vec<Lm> = (0..random.random_range(0..=2)).map(|_| Lm::random(random)).collect();
        let (limit, length) = (random.random_range(-1..=4), random.random_range(1..=5));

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
            "[distortion-limit]\n{limit}\n[feature]\nLexicalReordering path=order\nDistortion\nWordPenalty\n\
             PhrasePenalty\nUnknownWordPenalty\nPhraseDictionaryMemory num-features=2 path=table\n"
        );
        for (i, lm) in lms.iter().enumerate() {
            folder.write(&format!("lm{i}"), lm.arpa());
            writeln!(ini, "KENLM path=lm{i}").unwrap();
        }
        let description = Description::read(&folder.write("moses.ini", ini)).unwrap();
        let mut weights = beamtune::features::weights(&description).unwrap();
        weights.values.fill_with(|| random.random_range(-1.0..1.0));
        let system = System::load(description).unwrap();
        Self { pairs, lms, limit, sentence: words(random, &SOURCE_WORDS, length), system, weights }
    }

    /// Every derivation's text and model score, best first.
    fn enumerate(&self) -> Vec<(String, f64)> {
        let (mut open, mut all): (Vec<Derivation>, _) = (vec![Vec::new()], Vec::new());
        while let Some(done) = open.pop() {
            let is_free = |at: usize| !done.iter().any(|&(start, end, _)| (start..end).contains(&at));
            let Some(gap) = (0..self.sentence.len()).find(|&at| is_free(at)) else {
                all.push(self.score(&done));
                continue;
            };
            let (last, limit) = (done.last().map_or(0, |phrase| phrase.1), self.limit as usize);
            for start in (0..self.sentence.len()).filter(|start| start.abs_diff(last) <= limit) {
                for end in (start + 1..=self.sentence.len()).take_while(|&end| is_free(end - 1)) {
                    let pairs = self.pairs.iter().filter(|pair| pair.source == self.sentence[start..end]);
                    let mut pairs: Vec<_> = pairs.map(Some).collect();
                    pairs.extend((pairs.is_empty() && end == start + 1).then_some(None));
                    if start == gap || end - gap <= limit {
                        open.extend(
                            pairs.into_iter().map(|pair| [&done[..], &[(start, end, pair)]].concat()),
                        );
                    }
                }
            }
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all
    }

    fn score(&self, derivation: &Derivation) -> (String, f64) {
        let (mut orientations, mut distortion, mut table, mut target) = ([0.0; 6], 0.0, [0.0; 2], Vec::new());
        let log = |pair: Option<&Pair>, i: usize| {
            pair.and_then(|pair| pair.orientations.as_ref()).map_or(0.0, |p| p[i].ln())
        };
        let mut before = (usize::MAX, 0, None);
        for &(start, end, pair) in derivation {
            let orientation =
                [start == before.1, end == before.0, true].iter().position(|&holds| holds).unwrap();
            orientations[orientation] += log(pair, orientation);
            orientations[3 + orientation] += log(before.2, 3 + orientation);
            distortion -= start.abs_diff(before.1) as f64;
            target.extend(pair.map_or(&self.sentence[start..end], |pair| &pair.target));
            (0..2).for_each(|i| table[i] += pair.map_or(0.0, |pair| pair.scores[i].ln()));
            before = (start, end, pair);
        }
        let with_end = before.2.is_none_or(|pair| !pair.target.is_empty());
        let copies = derivation.iter().filter(|phrase| phrase.2.is_none()).count();
        let counts = [-(target.len() as f64), derivation.len() as f64, -100.0 * copies as f64];
        let lms: Vec<f64> = self.lms.iter().map(|lm| lm.score(&target, with_end)).collect();
        let values = [&orientations[..], &[distortion], &lms, &counts, &table].concat();
        (
            target.join(" "),
            values.iter().zip(&self.weights.values).map(|(value, weight)| value * weight).sum(),
        )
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

fn each_case(check: impl Fn(u64, &Case, &Decoder, &str)) {
    for seed in 0..150 {
        let case = Case::random(seed);
        check(
            seed,
            &case,
            &Decoder::new(&case.system, &case.weights, UNPRUNED).unwrap(),
            &case.sentence.join(" "),
        );
    }
}

#[test]
fn an_unpruned_search_finds_every_derivation_in_order() {
    each_case(|seed, case, decoder, line| {
        let found: Vec<f64> = decoder.search(line).lattice().paths().map(|path| path.score).collect();
        assert_close(&found, &case.enumerate().iter().map(|(_, score)| *score).collect::<Vec<_>>(), seed);
    });
}

#[test]
fn a_distinct_list_has_the_best_derivation_of_every_string() {
    each_case(|seed, case, decoder, line| {
        let (mut expected, mut seen) = (case.enumerate(), HashSet::new());
        expected.retain(|(text, _)| seen.insert(text.clone()));
        let mut found = decoder.search(line).k_best(usize::MAX);
        assert_eq!(decoder.translate(line), found[0].text, "seed {seed}");
        assert!(found.is_sorted_by(|a, b| a.score >= b.score), "seed {seed}");

        found.sort_by(|a, b| a.text.cmp(&b.text));
        expected.sort_by(|a, b| a.0.cmp(&b.0));
        for (entry, (text, score)) in found.iter().zip(&expected) {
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
        let target = &all[all.len() / 2].0;
        let expected: Vec<f64> =
            all.iter().filter(|(text, _)| text == target).map(|(_, score)| *score).collect();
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
        let (all, decoder) = (case.enumerate(), Decoder::new(&case.system, &case.weights, 2).unwrap());
        let (decoded, traced) = decoder.trace(line);
        for entry in decoded.k_best(20) {
            assert!(
                all.iter().any(|(text, score)| *text == entry.text && (score - entry.score).abs() < 1e-4),
                "seed {seed}"
            );
        }
        let kept = |stack| traced.iter().filter(move |it| it.stack == stack && it.fate == Fate::Kept);
        assert!((0..case.sentence.len()).all(|stack| (1..=2).contains(&kept(stack).count())), "seed {seed}");
        assert_close(
            &kept(case.sentence.len()).map(|it| it.score).collect::<Vec<_>>(),
            &[decoded.best().score],
            seed,
        );
        assert!(
            traced.iter().flat_map(|it| it.parent).all(|parent| traced[parent].fate == Fate::Kept),
            "seed {seed}"
        );
    });
}

#[test]
fn the_table_limit_keeps_the_best_of_very_many_rows_under_either_sign() {
    let (folder, mut random) = (Folder::new(), Pcg64Mcg::seed_from_u64(1));
    let rows: Vec<[f64; 2]> = (0..500).map(|_| [0; 2].map(|_| random.random_range(0.001..1.0))).collect();
    let lines = |line: fn(usize, [f64; 2]) -> String| String::from_iter((0..500).map(|i| line(i, rows[i])));
    folder.write("table", lines(|i, [p, _]| format!("x ||| w{i} ||| {p}\n")));
    let unigrams = lines(|i, [_, p]| format!("{} w{i}\n", p.log10()));
    folder.write("lm", format!("\\data\\\nngram 1=502\n\\1-grams:\n-99 <s>\n-1 </s>\n{unigrams}\\end\\\n"));
    folder.write(
        "model.yaml",
        "features: [{type: phrase-table, path: table, scores: 1, start: [1]}, {type: language-model, path: lm}]",
    );
    for weight in [1.0, -1.0] {
        folder
            .pipe(&format!("decode --model . --weight LM0={weight} --k-best 100 --k-best-out lists"), "x\n");
        let (lists, score) = (folder.read("lists"), |i: usize| rows[i][0].ln() + weight * rows[i][1].ln());
        let mut expected = Vec::from_iter(0..500);
        expected.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let found = Vec::from_iter(lists.lines().map(|line| line.split(' ').nth(2).unwrap()));
        assert_eq!(found, Vec::from_iter(expected[..20].iter().map(|i| format!("w{i}"))));
    }
}
