//! Learns which short sequences of source classes change their order in translation (Xia and McCord 2004;
//! Rottmann and Vogel 2007).

use std::ops::Range;

use crate::parts::classes::training as classes;
use crate::parts::rules::table::Rules;
use crate::storage::Interner;
use crate::train::aligned::SentencePair;
use crate::train::{AlignedCorpus, Sentences};

/// Rules need many examples each, so there are few classes.
const CLASSES: usize = 50;
const LEAST_SWAPS: u32 = 4;
const LEAST_RATE: f32 = 0.2;

/// Without words and their `tags`, the rules are over classes that are learned here.
pub fn learn(corpus: &AlignedCorpus, tags: Option<[Vec<String>; 2]>) -> Rules {
    let classes = tags.map_or_else(|| classes::cluster(&corpus.sides[0], CLASSES), classes::of_tags);
    let text = classes::replace_words(&corpus.sides[0], &classes);
    let (mut swapped, mut swaps) = (Interner::default(), Vec::new());
    for_each_candidate(corpus, &text, |pair, pattern, bounds| {
        if is_swapped(pair, bounds) {
            let id = swapped.intern(pattern) as usize;
            swaps.resize(swapped.len(), 0);
            swaps[id] += 1;
        }
    });
    let mut matches = vec![0; swaps.len()];
    for_each_candidate(corpus, &text, |_, pattern, _| {
        swapped.find(pattern).into_iter().for_each(|id| matches[id as usize] += 1)
    });

    let (mut patterns, mut rates) = (Interner::default(), Vec::new());
    for ((pattern, swaps), matches) in swapped.rows().iter().zip(swaps).zip(matches) {
        let rate = swaps as f32 / (matches + 1) as f32;
        if swaps >= LEAST_SWAPS && rate >= LEAST_RATE {
            patterns.intern(pattern);
            rates.push(rate);
        }
    }
    Rules { classes, patterns, rates: rates.into() }
}

fn for_each_candidate(
    corpus: &AlignedCorpus,
    classes: &Sentences,
    mut visit: impl FnMut(&SentencePair, &[u32], [usize; 3]),
) {
    for (pair, row) in corpus.pairs().zip(classes.rows.iter()) {
        for start in 0..row.len() {
            Rules::candidates(row, start, |pattern, bounds| visit(&pair, pattern, bounds));
        }
    }
}

/// Whether the second part's translation comes right before the first's, with no other linked word between.
fn is_swapped(pair: &SentencePair, [start, middle, end]: [usize; 3]) -> bool {
    let targets = |part: Range<usize>| part.flat_map(|s| pair.links(0, s)).map(|&t| usize::from(t));
    let (last_of_second, first_of_first) = (targets(middle..end).max(), targets(start..middle).min());
    last_of_second
        .zip(first_of_first)
        .is_some_and(|(last, first)| last < first && (last + 1..first).all(|t| pair.links(1, t).is_empty()))
}
