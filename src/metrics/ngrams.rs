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

#[inline]
fn key(node: u32, symbol: u32) -> u64 {
    u64::from(node) << 32 | u64::from(symbol)
}
