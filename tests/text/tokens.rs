//! Lines become tokens, and tokens become the same lines again.

use beamtune::io::tokens;
use beamtune::text::{Modes, Pipeline, Tokenizer};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const TEXT: [&str; 5] = [
    "The dog saw the cat in Berlin.",
    "Berlin has pears, apples etc. and a dog. It is big.",
    "A dog likes it, and I like the iPod.",
    "I think so.",
    "iPod sales rose.",
];

#[test]
fn only_capitals_that_come_from_the_position_are_taken() {
    let lines = TEXT.map(String::from);
    let tokenizer = Tokenizer::for_corpus("raw".parse().unwrap(), &lines, &lines, &[]).unwrap();
    let raw = Pipeline::learn(tokenizer, &TEXT.map(|line| (line, line)));
    for (line, forms) in [
        ("The Dog ran. It is!", "the Dog ran ￭. it is ￭!"),
        ("\"The dog?\" he asked.", "⟦“⟧￭ the dog ￭? ￭⟦”⟧ he asked ￭."),
        ("Berlin etc. and so", "Berlin etc ￭. and so"),
        ("I think e.g. the 3. dog", "I think e ￭.￭ g ￭. the ⟦number⟧ ￭. dog"),
        ("Zebras", "Zebras"),
        ("THE DOG IN BERLIN", "the dog in Berlin"),
        ("The Big Dog", "the big dog"),
        ("a dog in berlin", "a dog in Berlin"),
    ] {
        assert_eq!(raw.read(line).forms().join(" "), forms);
    }
}

#[test]
fn any_line_comes_back_in_every_mode() {
    let pieces = [
        "a", "Ü", "7", "語", " ", ".", ",", "'", "-", "|||", "&#124;", "[X]", "<s>", "</w>", "▁", "😀", "%7C",
    ];
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    for modes in ["raw", "tokenized", "characters", "raw,characters", "tokenized,raw"] {
        let pipeline = Pipeline::plain(modes.parse().unwrap());
        for _ in 0..2000 {
            let line: String =
                (0..rng.random_range(0..10)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let clean = tokens(&line).collect::<Vec<_>>().join(" ");
            assert_eq!(pipeline.detokenize(&pipeline.read_unpaired(&line)), clean, "{modes}");
        }
    }
}

#[test]
fn tokenized_text_is_not_touched() {
    let line = "The a\u{308} x\u{a0}y ￭. ▁ <w> %s";
    let pipeline = Pipeline::plain(Modes::default());
    assert_eq!(pipeline.detokenize(&pipeline.read(line).forms().join(" ")), line);
}

#[test]
fn a_grapheme_is_one_token() {
    let family = "👨\u{200d}👩\u{200d}👧";
    for modes in ["raw", "characters,raw"] {
        assert_eq!(
            Pipeline::plain(modes.parse().unwrap()).read(&format!("{family} 🇩🇪")).forms().first(),
            Some(&family)
        );
    }
}
