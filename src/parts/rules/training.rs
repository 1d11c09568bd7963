//! Learns which short sequences of source classes change their order in translation (Xia and McCord 2004;
//! Rottmann and Vogel 2007).

use std::ops::Range;

use super::table::{Halves, Rules, for_each_pattern};
use crate::error::Result;
use crate::records::Observer;
use crate::storage::Interner;
use crate::train::{AlignedText, SentencePair, WordClasses, cluster};

/// Each rule needs many examples, so there are few classes.
const MAX_CLASSES: usize = 50;
/// A pattern becomes a rule if its halves were swapped at least this often.
const MIN_SWAPS: u32 = 4;
/// They must also have been swapped in at least this share of its matches.
const MIN_RATE: f32 = 0.2;

/// Learns rules over the user's tags. If there are none, it first learns word classes for the purpose.
pub fn learn(text: &AlignedText, observer: &dyn Observer) -> Result<Rules> {
    let corpus = &text.corpus;
    let classes = match &text.tags {
        Some(tagged) => WordClasses::from_tags(&tagged.words, &tagged.tags),
        None => cluster(corpus.source(), MAX_CLASSES, observer)?,
    };
    let class_text = classes.replace_words(corpus.source());

    // The first pass finds the patterns that are ever swapped, and the second counts all their matches.
    let mut swapped_patterns = Interner::default();
    let mut swap_counts = Vec::new();
    for (pair, row) in corpus.pairs().zip(class_text.rows.iter()) {
        observer.check_cancelled()?;
        for start in 0..row.len() {
            for_each_pattern(row, start, |pattern, halves| {
                if is_swapped(&pair, halves) {
                    let id = swapped_patterns.intern(pattern) as usize;
                    swap_counts.resize(swapped_patterns.len(), 0);
                    swap_counts[id] += 1;
                }
            });
        }
    }
    let mut match_counts = vec![0; swap_counts.len()];
    for row in class_text.rows.iter() {
        observer.check_cancelled()?;
        for start in 0..row.len() {
            for_each_pattern(row, start, |pattern, _| {
                if let Some(id) = swapped_patterns.find(pattern) {
                    match_counts[id as usize] += 1;
                }
            });
        }
    }

    let mut patterns = Interner::default();
    let mut rates = Vec::new();
    for ((pattern, swaps), matches) in swapped_patterns.rows().iter().zip(swap_counts).zip(match_counts) {
        let rate = swaps as f32 / (matches + 1) as f32;
        if swaps >= MIN_SWAPS && rate >= MIN_RATE {
            patterns.intern(pattern);
            rates.push(rate);
        }
    }
    Ok(Rules { classes, patterns, rates: rates.into() })
}

/// Whether the second half's translation comes right before the first's, with no other linked word between.
fn is_swapped(pair: &SentencePair, Halves { start, middle, end }: Halves) -> bool {
    let targets = |half: Range<u32>| {
        half.flat_map(|source| pair.targets_of(source as usize)).map(|&target| usize::from(target))
    };
    let Some(last_of_second) = targets(middle..end).max() else { return false };
    let Some(first_of_first) = targets(start..middle).min() else { return false };
    last_of_second < first_of_first
        && (last_of_second + 1..first_of_first).all(|target| pair.sources_of(target).is_empty())
}
