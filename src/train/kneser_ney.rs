//! Interpolated modified Kneser-Ney language models (Chen and Goodman 1998), with the conventions of
//! KenLM's estimator (Heafield et al. 2013).

use std::ops::Range;

use rayon::prelude::*;

use super::corpus::Sentences;
use crate::io::Escape;
use crate::model::{NGram, NGrams};
use crate::text::WordId;

/// The discounts for counts of 0, 1, 2 and more, if a text is too small or too regular to estimate them.
const FALLBACK_DISCOUNTS: [f64; 4] = [0.0, 0.5, 1.0, 1.5];

/// The n-grams of a text. Those of one length are together, and within them those of one context.
struct Counts {
    /// The empty n-gram comes first, so the unigram of a word has the index `word + 1`.
    all: Vec<NGram>,
    /// The count of each of those n-grams.
    counts: Vec<u32>,
    /// Where the n-grams of each length lie, from length 1.
    orders: Vec<Range<usize>>,
}

/// One occurrence of an n-gram in the text, and the word after it.
#[derive(Clone, Copy)]
struct Cursor {
    ngram: u32,
    next: WordId,
    /// Where the next word stands in the text.
    position: u32,
}

/// Estimates a model of n-grams up to `order` words.
pub fn estimate(sentences: &Sentences, order: usize) -> NGrams {
    let mut words = NGrams::vocabulary();
    let ids: Vec<WordId> =
        sentences.words.words().map(|word| words.intern(&Escape::ARPA.apply(word))).collect();
    let mut text = Vec::with_capacity(sentences.rows.items().len() + 2 * sentences.rows.len());
    for row in sentences.rows.iter() {
        text.push(NGrams::START);
        text.extend(row.iter().map(|&word| ids[word as usize]));
        text.push(NGrams::END);
    }
    let mut counts = Counts::new(&text, words.len(), order);
    counts.adjust();
    NGrams { words, all: counts.interpolate() }
}

impl Counts {
    /// Sorts the positions of the text by one more word for each length, so equal n-grams lie together.
    fn new(text: &[WordId], vocabulary_size: usize, order: usize) -> Self {
        let unigrams = (0..vocabulary_size as WordId).map(|word| NGram { word, ..NGram::default() });
        let mut all: Vec<NGram> = std::iter::once(NGram::default()).chain(unigrams).collect();
        let mut counts = vec![0; all.len()];
        let mut orders = Vec::from_iter(std::iter::once(1..all.len()));
        // The n-gram of the latest length that ends at each position.
        let mut ending_at: Vec<u32> = text.iter().map(|word| word + 1).collect();
        for &unigram in &ending_at {
            counts[unigram as usize] += 1;
        }
        let mut cursors: Vec<_> =
            ending_at.iter().zip(1..).map(|(&ngram, position)| Cursor { ngram, next: 0, position }).collect();
        cursors.retain(|cursor| cursor.ngram != NGrams::END + 1);
        cursors.par_sort_unstable_by_key(|cursor| cursor.ngram);

        while orders.len() < order && !cursors.is_empty() {
            cursors.par_chunk_by_mut(|a, b| a.ngram == b.ngram).for_each(|same| {
                for cursor in same.iter_mut() {
                    cursor.next = text[cursor.position as usize];
                }
                same.sort_unstable_by_key(|cursor| cursor.next);
            });
            let first = all.len();
            for same in cursors.chunk_by_mut(|a, b| (a.ngram, a.next) == (b.ngram, b.next)) {
                let Cursor { ngram: context, next: word, position } = same[0];
                let id = all.len() as u32;
                all.push(NGram { context, word, suffix: ending_at[position as usize], ..NGram::default() });
                counts.push(same.len() as u32);
                for cursor in same {
                    ending_at[cursor.position as usize] = id;
                    cursor.ngram = id;
                    cursor.position += 1;
                }
            }
            orders.push(first..all.len());
            cursors.retain(|cursor| cursor.next != NGrams::END);
        }
        Self { all, counts, orders }
    }

    /// Replaces the count of an n-gram by its continuation count, the number of distinct words before it.
    /// The n-grams that are of the top order or start a sentence have none, and keep their counts.
    fn adjust(&mut self) {
        let mut predecessors = vec![0; self.all.len()];
        for ngram in &self.all {
            predecessors[ngram.suffix as usize] += 1;
        }
        for (count, distinct) in self.counts.iter_mut().zip(predecessors) {
            if distinct > 0 {
                *count = distinct;
            }
        }
        self.counts[NGrams::START as usize + 1] = 0;
    }

    /// Works out the probability and the backoff weight of each n-gram, from the shortest to the longest.
    fn interpolate(self) -> Vec<NGram> {
        let Self { mut all, counts, orders } = self;
        // The values are plain probabilities until the last step takes their logarithms.
        // The empty n-gram has the uniform distribution over all words but `<s>`.
        for ngram in &mut all {
            ngram.backoff = 1.0;
        }
        all[0].probability = 1.0 / (orders[0].len() - 1) as f32;
        for range in orders {
            let discounts = discounts(counts[range.clone()].iter().copied());
            let discount = |&count: &u32| discounts[count.min(3) as usize];
            let (shorter, longer) = all.split_at_mut(range.start);
            let mut rest = &counts[range.clone()];
            for same in longer[..range.len()].chunk_by_mut(|a, b| a.context == b.context) {
                let (counts, later) = rest.split_at(same.len());
                rest = later;
                let total: f64 = counts.iter().copied().map(f64::from).sum();
                let backoff = counts.iter().map(discount).sum::<f64>() / total;
                shorter[same[0].context as usize].backoff = backoff as f32;
                for (ngram, count) in same.iter_mut().zip(counts) {
                    let lower = f64::from(shorter[ngram.suffix as usize].probability);
                    ngram.probability =
                        ((f64::from(*count) - discount(count)) / total + backoff * lower) as f32;
                }
            }
        }
        all[NGrams::START as usize + 1].probability = 1.0;
        all.par_iter_mut().for_each(|ngram| {
            ngram.probability = ngram.probability.min(1.0).log10();
            ngram.backoff = ngram.backoff.log10();
        });
        all
    }
}

/// The discounts for counts of 0, 1, 2 and more, from the counts of one order's n-grams.
/// The names are Chen and Goodman's: `n[k]` is the number of n-grams that have the count `k`.
pub(super) fn discounts(counts: impl Iterator<Item = u32>) -> [f64; 4] {
    let mut n = [0u32; 6];
    for count in counts {
        n[count.min(5) as usize] += 1;
    }
    let n = n.map(f64::from);
    let y = n[1] / (n[1] + 2.0 * n[2]);
    let discount = |k: usize| if k == 0 { 0.0 } else { k as f64 - (k + 1) as f64 * y * n[k + 1] / n[k] };
    let is_sound = (1..=3).all(|k| n[k] > 0.0 && discount(k) > 0.0);
    if is_sound { std::array::from_fn(discount) } else { FALLBACK_DISCOUNTS }
}
