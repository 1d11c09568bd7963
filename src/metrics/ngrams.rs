//! Counts shared n-grams on numbers, with no allocation per hypothesis.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::text::{Vocabulary, WordId};

/// Stands for every word that no reference has.
const UNSEEN: WordId = WordId::MAX;
const ROOT: u32 = u32::MAX;

/// Numbers the words of a reference.
pub(super) fn intern<'a>(vocabulary: &mut Vocabulary, words: impl Iterator<Item = &'a str>) -> Vec<WordId> {
    words.map(|word| vocabulary.intern(word)).collect()
}

/// The references' numbers for the words of a hypothesis.
pub(super) fn look_up<'a>(
    vocabulary: &Vocabulary,
    words: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = WordId> {
    words.map(|word| vocabulary.find(word).unwrap_or(UNSEEN))
}

/// Shows `read` the symbols as a slice, in a buffer that the thread reuses.
pub(super) fn with_slice<R>(symbols: impl Iterator<Item = u32>, read: impl FnOnce(&mut [u32]) -> R) -> R {
    thread_local!(static BUFFER: RefCell<Vec<u32>> = RefCell::default());
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.extend(symbols);
        read(buffer)
    })
}

/// The n-grams of one or more references, as a trie.
pub(super) struct Ngrams {
    order: usize,
    children: HashMap<u64, u32>,
    /// By node: the n-gram's highest count in any one reference.
    counts: Vec<u32>,
}

impl Ngrams {
    pub fn new(references: &[impl AsRef<[u32]>], order: usize) -> Self {
        let longest = references.iter().map(|symbols| symbols.as_ref().len()).max().unwrap_or(0);
        let mut children = HashMap::with_capacity(longest * order);
        let mut counts = Vec::new();
        for symbols in references.iter().map(AsRef::as_ref) {
            let mut own = vec![0; counts.len() + symbols.len() * order];
            for start in 0..symbols.len() {
                let mut node = ROOT;
                for &symbol in symbols[start..].iter().take(order) {
                    let new = children.len() as u32;
                    node = *children.entry(key(node, symbol)).or_insert(new);
                    own[node as usize] += 1;
                }
            }
            counts.resize(children.len(), 0);
            counts.iter_mut().zip(own).for_each(|(most, own)| *most = own.max(*most));
        }
        Self { order, children, counts }
    }

    /// Sets `matches[n - 1]` to the number of shared n-grams, each counted at most as often as a reference has it.
    pub fn count_matches(&self, symbols: &[u32], matches: &mut [u32]) {
        thread_local!(static UNUSED: RefCell<Vec<u32>> = RefCell::default());
        let matches = &mut matches[..self.order];
        matches.fill(0);
        UNUSED.with_borrow_mut(|unused| {
            unused.clone_from(&self.counts);
            for start in 0..symbols.len() {
                let mut node = ROOT;
                for (&symbol, matches) in symbols[start..].iter().zip(&mut *matches) {
                    let Some(&child) = self.children.get(&key(node, symbol)) else { break };
                    node = child;
                    let is_left = u32::from(unused[node as usize] > 0);
                    unused[node as usize] -= is_left;
                    *matches += is_left;
                }
            }
        })
    }
}

/// The n-grams of many similar sequences as sets of bits, for comparing each with each.
///
/// The second occurrence of an n-gram in a sequence has a bit of its own, and so on. The bits that two
/// sequences share are then their clipped matches.
pub(super) struct NgramSets {
    /// For each order, the words of bits per sequence, and all sequences' bits.
    orders: Vec<(usize, Vec<u64>)>,
}

impl NgramSets {
    pub fn new(sequences: &[Vec<u32>], order: usize) -> Self {
        // The number of the n-gram that starts at each position, for the order in hand.
        let mut ngrams: Vec<Vec<u32>> = sequences.iter().map(|symbols| vec![ROOT; symbols.len()]).collect();
        let of_order = |n: usize| {
            let mut numbers = HashMap::new();
            for (ngrams, symbols) in ngrams.iter_mut().zip(sequences) {
                ngrams.truncate(symbols.len().saturating_sub(n));
                for (ngram, &symbol) in ngrams.iter_mut().zip(symbols.iter().skip(n)) {
                    let new = numbers.len() as u32;
                    *ngram = *numbers.entry(key(*ngram, symbol)).or_insert(new);
                }
            }
            as_bits(&ngrams, numbers.len())
        };
        Self { orders: (0..order).map(of_order).collect() }
    }

    /// The clipped matches between two of the sequences, order by order.
    #[inline]
    pub fn matches(&self, a: usize, b: usize) -> impl Iterator<Item = u32> {
        self.orders.iter().map(move |(width, bits)| {
            let [a, b] = [a, b].map(|sequence| &bits[sequence * width..][..*width]);
            a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
        })
    }
}

fn as_bits(sequences: &[Vec<u32>], distinct: usize) -> (usize, Vec<u64>) {
    let (mut seen, mut most) = (vec![0; distinct], vec![0; distinct]);
    for ngrams in sequences {
        number_occurrences(ngrams, &mut seen, |ngram, earlier| most[ngram] = most[ngram].max(earlier + 1));
    }
    let mut total = 0;
    let first_bits: Vec<usize> = most
        .iter()
        .map(|count| {
            total += count;
            total - count
        })
        .collect();
    let width = total.div_ceil(64);
    let mut bits = vec![0; width * sequences.len()];
    for (sequence, ngrams) in sequences.iter().enumerate() {
        number_occurrences(ngrams, &mut seen, |ngram, earlier| {
            let bit = first_bits[ngram] + earlier;
            bits[sequence * width + bit / 64] |= 1 << (bit % 64);
        });
    }
    (width, bits)
}

/// Tells `visit` each n-gram and how often it came before. `seen` is all zeros, before and after.
fn number_occurrences(ngrams: &[u32], seen: &mut [usize], mut visit: impl FnMut(usize, usize)) {
    for ngram in ngrams.iter().map(|&ngram| ngram as usize) {
        visit(ngram, seen[ngram]);
        seen[ngram] += 1;
    }
    ngrams.iter().for_each(|&ngram| seen[ngram as usize] = 0);
}

#[inline]
fn key(node: u32, symbol: u32) -> u64 {
    u64::from(node) << 32 | u64::from(symbol)
}
