//! Interpolated modified Kneser-Ney language models (Chen and Goodman 1998), with the conventions of
//! KenLM's estimator (Heafield et al. 2013).

use std::ops::Range;

use rayon::prelude::*;

use super::Sentences;
use crate::io::Escape;
use crate::model::{NGram, NGrams};
use crate::text::WordId;

/// What is taken from counts of 0, 1, 2 and more, where a text is too small or too regular to tell.
const FALLBACK_DISCOUNTS: [f64; 4] = [0.0, 0.5, 1.0, 1.5];

/// The n-grams of a text. Those of one length are together, and within them those of one context.
struct Counts {
    all: Vec<NGram>,
    counts: Vec<u32>,
    /// Where the n-grams of each length lie, from length 1.
    levels: Vec<Range<usize>>,
}

/// An n-gram in the text, and the word after it.
#[derive(Clone, Copy)]
struct Cursor {
    gram: u32,
    next: WordId,
    /// Where that word stands.
    at: u32,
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
        let mut levels = Vec::from_iter(Some(1..all.len()));
        // The n-gram of the latest length that ends at each position.
        let mut ending_at: Vec<u32> = text.iter().map(|word| word + 1).collect();
        ending_at.iter().for_each(|&unigram| counts[unigram as usize] += 1);
        let mut cursors: Vec<_> =
            ending_at.iter().zip(1..).map(|(&gram, at)| Cursor { gram, next: 0, at }).collect();
        cursors.retain(|cursor| cursor.gram != NGrams::END + 1);
        cursors.par_sort_unstable_by_key(|cursor| cursor.gram);

        while levels.len() < order && !cursors.is_empty() {
            cursors.par_chunk_by_mut(|a, b| a.gram == b.gram).for_each(|same| {
                same.iter_mut().for_each(|cursor| cursor.next = text[cursor.at as usize]);
                same.sort_unstable_by_key(|cursor| cursor.next);
            });
            let first = all.len();
            for same in cursors.chunk_by_mut(|a, b| (a.gram, a.next) == (b.gram, b.next)) {
                let (Cursor { gram: context, next: word, at }, id) = (same[0], all.len() as u32);
                all.push(NGram { context, word, suffix: ending_at[at as usize], ..NGram::default() });
                counts.push(same.len() as u32);
                for cursor in same {
                    ending_at[cursor.at as usize] = id;
                    (cursor.gram, cursor.at) = (id, cursor.at + 1);
                }
            }
            levels.push(first..all.len());
            cursors.retain(|cursor| cursor.next != NGrams::END);
        }
        Self { all, counts, levels }
    }

    /// Counts each n-gram by the distinct words before it, if it is the suffix of any longer one.
    /// The others, which are of the top order or start a sentence, keep their counts.
    fn adjust(&mut self) {
        let mut predecessors = vec![0; self.all.len()];
        self.all.iter().for_each(|gram| predecessors[gram.suffix as usize] += 1);
        for (count, distinct) in
            self.counts.iter_mut().zip(predecessors).filter(|&(_, distinct)| distinct > 0)
        {
            *count = distinct;
        }
        self.counts[NGrams::START as usize + 1] = 0;
    }

    fn interpolate(self) -> Vec<NGram> {
        let Self { mut all, counts, levels } = self;
        // Until the end, these are no logarithms. The empty n-gram spreads evenly over all words but `<s>`.
        all.iter_mut().for_each(|gram| gram.backoff = 1.0);
        all[0].probability = 1.0 / (levels[0].len() - 1) as f32;
        for level in levels {
            let discounts = discounts(counts[level.clone()].iter().copied());
            let discount = |&count: &u32| discounts[count.min(3) as usize];
            let (shorter, longer) = all.split_at_mut(level.start);
            let mut rest = &counts[level.clone()];
            for same in longer[..level.len()].chunk_by_mut(|a, b| a.context == b.context) {
                let counts;
                (counts, rest) = rest.split_at(same.len());
                let total: f64 = counts.iter().copied().map(f64::from).sum();
                let backoff = counts.iter().map(discount).sum::<f64>() / total;
                shorter[same[0].context as usize].backoff = backoff as f32;
                for (gram, count) in same.iter_mut().zip(counts) {
                    let lower = f64::from(shorter[gram.suffix as usize].probability);
                    gram.probability =
                        ((f64::from(*count) - discount(count)) / total + backoff * lower) as f32;
                }
            }
        }
        all[NGrams::START as usize + 1].probability = 1.0;
        all.par_iter_mut().for_each(|gram| {
            (gram.probability, gram.backoff) = (gram.probability.min(1.0).log10(), gram.backoff.log10());
        });
        all
    }
}

/// The discounts of one length, from how many of its n-grams have each small count.
pub(super) fn discounts(counts: impl Iterator<Item = u32>) -> [f64; 4] {
    let mut n = [0u32; 6];
    counts.for_each(|count| n[count.min(5) as usize] += 1);
    let n = n.map(f64::from);
    let y = n[1] / (n[1] + 2.0 * n[2]);
    let discount = |k: usize| if k == 0 { 0.0 } else { k as f64 - (k + 1) as f64 * y * n[k + 1] / n[k] };
    let is_sound = (1..=3).all(|k| n[k] > 0.0 && discount(k) > 0.0);
    if is_sound { std::array::from_fn(discount) } else { FALLBACK_DISCOUNTS }
}
