//! Lines become tokens, and tokens become the same lines again.

use beamtune::io::tokens;
use beamtune::text::{Pipeline, Side, Truecaser};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const TEXT: [&str; 5] = [
    "The dog saw the cat in Berlin.",
    "Berlin has pears, apples etc. and a dog. It is big.",
    "A dog likes it, and I like the iPod.",
    "I think so.",
    "iPod sales rose.",
];

fn pipeline(modes: &str, text: &[&str]) -> Pipeline {
    let modes: beamtune::text::Modes = modes.parse().unwrap();
    let split = Side::BOTH.map(|side| Vec::from_iter(text.iter().map(|line| modes.split(side, line))));
    let [source, target] = split.each_ref().map(|lines| Vec::from_iter(lines.iter().map(String::as_str)));
    Pipeline::new(modes, Truecaser::learn(modes, [&source, &target]))
}

fn round_trip(pipeline: &Pipeline, side: Side, line: &str) -> String {
    pipeline.restore(pipeline.prepare(side, line).into())
}

#[test]
fn only_capitals_that_come_from_the_position_are_taken() {
    let raw = pipeline("raw", &TEXT);
    for (line, prepared) in [
        ("The Dog. It is!", "the Dog ￭. it is ￭!"),
        ("\"The dog?\" he asked.", "\"￭ the dog ￭? ￭\" he asked ￭."),
        ("Berlin etc. and so", "Berlin etc ￭. and so"),
        ("I think e.g. the 3. dog", "I think e ￭.￭ g ￭. the 3 ￭. dog"),
        ("Zebras", "Zebras"),
        ("iPod", "iPod"),
    ] {
        assert_eq!(raw.prepare(Side::Source, line), prepared);
        assert_eq!(raw.restore(prepared.into()), line);
    }
}

#[test]
fn a_model_of_lower_case_text_writes_no_capitals() {
    assert_eq!(pipeline("raw", &["the dog .", "a cat ."]).restore("the cat .".into()), "the cat .");
}

#[test]
fn any_line_comes_back_in_every_mode() {
    let pieces = [
        "a", "Ü", "7", "語", " ", ".", ",", "'", "-", "|||", "&#124;", "[X]", "<s>", "</w>", "▁", "😀", "%7C",
    ];
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    for modes in ["raw", "tokenized", "characters", "raw,characters", "tokenized,raw"] {
        let pipeline = pipeline(modes, &[]);
        for _ in 0..2000 {
            let line: String =
                (0..rng.random_range(0..10)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let clean = tokens(&line).collect::<Vec<_>>().join(" ");
            let line = if modes == "tokenized" { clean.clone() } else { line };
            assert_eq!(round_trip(&pipeline, Side::Target, &line), clean, "{modes}");
        }
    }
}

#[test]
fn tokenized_text_is_not_touched() {
    let line = "The a\u{308} x\u{a0}y ￭. ▁ <w>";
    assert_eq!(round_trip(&pipeline("tokenized", &TEXT), Side::Source, line), line);
}

#[test]
fn copied_source_tokens_lose_their_marks() {
    assert_eq!(round_trip(&pipeline("characters,raw", &[]), Side::Source, "794 年"), "794 年");
    assert_eq!(round_trip(&pipeline("raw,characters", &[]), Side::Source, "(Kyoto)"), "(Kyoto)");
}
