//! The total probability of given strings, summed over all their derivations in a lattice.

use super::graph::Lattice;
use super::log_space::log_sum_exp;
use crate::storage::Ragged;
use crate::text::WordId;

impl Lattice {
    /// For each string, the logarithm of the sum of `exp(scale × score)` over all its derivations.
    ///
    /// This is the forward algorithm on pairs of a node and a prefix of one of the strings.
    pub fn sum_derivations(&self, strings: &[Vec<WordId>], scale: f64) -> Vec<f64> {
        let mut trie = Trie { children: vec![Vec::new()] };
        let whole_strings: Vec<PrefixId> = strings.iter().map(|words| trie.insert(words)).collect();

        // Each node has a sorted row of the prefixes that some way to it produces. `sums` has the forward score
        // of each item of those rows.
        let mut prefixes = Ragged::from_iter([[EMPTY_PREFIX]]);
        let mut sums = vec![0.0];
        let mut arrivals = Vec::new();
        for node in 1..=self.goal() {
            arrivals.clear();
            for id in self.arcs_into(node) {
                let arc = &self.arcs[id as usize];
                let words = self.words(id);
                for item in prefixes.range(arc.from as usize) {
                    if let Some(prefix) = trie.follow(prefixes.items()[item], words) {
                        arrivals.push(Arrival { prefix, score: sums[item] + scale * arc.score });
                    }
                }
            }
            arrivals.sort_by_key(|arrival| arrival.prefix);
            let groups = arrivals.chunk_by(|a, b| a.prefix == b.prefix);
            sums.extend(groups.clone().map(|group| log_sum_exp(group.iter().map(|arrival| arrival.score))));
            prefixes.push_with(|row| row.extend(groups.map(|group| group[0].prefix)));
        }

        let goal = self.goal() as usize;
        let sums_at_goal = &sums[prefixes.range(goal)];
        let sum_of = |string| match prefixes[goal].binary_search(string) {
            Ok(index) => sums_at_goal[index],
            Err(_) => f64::NEG_INFINITY,
        };
        whole_strings.iter().map(sum_of).collect()
    }
}

/// A node of a [`Trie`].
type PrefixId = u32;

const EMPTY_PREFIX: PrefixId = 0;

/// A prefix that reaches a node over one arc, with the forward score of the ways in which it does.
struct Arrival {
    prefix: PrefixId,
    score: f64,
}

/// All prefixes of some strings.
struct Trie {
    /// The continuations of each prefix. Few prefixes have more than one, so a scan is quicker than hashing.
    children: Vec<Vec<Child>>,
}

struct Child {
    word: WordId,
    prefix: PrefixId,
}

impl Trie {
    /// Adds a string, and returns the id of the whole of it.
    fn insert(&mut self, words: &[WordId]) -> PrefixId {
        let mut prefix = EMPTY_PREFIX;
        for &word in words {
            prefix = self.child(prefix, word).unwrap_or_else(|| {
                let new = self.children.len() as PrefixId;
                self.children[prefix as usize].push(Child { word, prefix: new });
                self.children.push(Vec::new());
                new
            });
        }
        prefix
    }

    /// The prefix that `words` make when they follow `prefix`, if any string begins that way.
    #[inline]
    fn follow(&self, prefix: PrefixId, words: &[WordId]) -> Option<PrefixId> {
        words.iter().try_fold(prefix, |prefix, &word| self.child(prefix, word))
    }

    #[inline]
    fn child(&self, prefix: PrefixId, word: WordId) -> Option<PrefixId> {
        self.children[prefix as usize].iter().find(|child| child.word == word).map(|child| child.prefix)
    }
}
