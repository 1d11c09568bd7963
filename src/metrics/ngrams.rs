//! Counts the n-grams that a hypothesis shares with its references. Words and characters are given as
//! integers, and nothing is allocated for a hypothesis.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::text::{Vocabulary, WordId};

/// The id of every hypothesis word that occurs in no reference.
const UNKNOWN_WORD: WordId = WordId::MAX;
/// The node of the empty n-gram.
pub(super) const ROOT: u32 = u32::MAX;

/// Turns the words of a reference into ids, and adds new words to the vocabulary.
pub(super) fn intern<'a>(vocabulary: &mut Vocabulary, words: impl Iterator<Item = &'a str>) -> Vec<WordId> {
    words.map(|word| vocabulary.intern(word)).collect()
}

/// Turns the words of a hypothesis into the ids that they have in the references.
pub(super) fn look_up<'a>(
    vocabulary: &Vocabulary,
    words: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = WordId> {
    words.map(|word| vocabulary.find(word).unwrap_or(UNKNOWN_WORD))
}

/// Collects the symbols in a buffer that the thread reuses, and calls `read` with it.
pub(super) fn with_slice<R>(symbols: impl Iterator<Item = u32>, read: impl FnOnce(&mut [u32]) -> R) -> R {
    thread_local!(static BUFFER: RefCell<Vec<u32>> = RefCell::default());
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.extend(symbols);
        read(buffer)
    })
}

/// The n-grams of one or more references, as a trie.
pub(super) struct NgramTrie {
    order: usize,
    children: HashMap<u64, u32>,
    /// For each node, the highest count of its n-gram in any one reference.
    counts: Vec<u32>,
}

impl NgramTrie {
    pub fn new(references: &[impl AsRef<[u32]>], order: usize) -> Self {
        let longest = references.iter().map(|symbols| symbols.as_ref().len()).max().unwrap_or(0);
        let mut children = HashMap::with_capacity(longest * order);
        let mut counts = Vec::new();
        for symbols in references.iter().map(AsRef::as_ref) {
            let mut in_reference = vec![0; counts.len() + symbols.len() * order];
            for start in 0..symbols.len() {
                let mut node = ROOT;
                for &symbol in symbols[start..].iter().take(order) {
                    let next_id = children.len() as u32;
                    node = *children.entry(child_key(node, symbol)).or_insert(next_id);
                    in_reference[node as usize] += 1;
                }
            }
            counts.resize(children.len(), 0);
            for (highest, count) in counts.iter_mut().zip(in_reference) {
                *highest = count.max(*highest);
            }
        }
        Self { order, children, counts }
    }

    /// Sets `matches[n - 1]` to the number of clipped matches of order `n`. An n-gram matches at most as
    /// often as one reference has it.
    pub fn count_matches(&self, symbols: &[u32], matches: &mut [u32]) {
        thread_local!(static UNMATCHED: RefCell<Vec<u32>> = RefCell::default());
        let matches = &mut matches[..self.order];
        matches.fill(0);
        UNMATCHED.with_borrow_mut(|unmatched| {
            unmatched.clone_from(&self.counts);
            for start in 0..symbols.len() {
                let mut node = ROOT;
                for (&symbol, matches) in symbols[start..].iter().zip(&mut *matches) {
                    let Some(&child) = self.children.get(&child_key(node, symbol)) else { break };
                    node = child;
                    let is_match = u32::from(unmatched[node as usize] > 0);
                    unmatched[node as usize] -= is_match;
                    *matches += is_match;
                }
            }
        })
    }
}

/// Packs a node and the next symbol into the key under which the node's child is found.
#[inline]
pub(super) fn child_key(node: u32, symbol: u32) -> u64 {
    u64::from(node) << 32 | u64::from(symbol)
}
