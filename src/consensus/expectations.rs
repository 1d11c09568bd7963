//! Consensus over a whole lattice. Its expected n-gram counts stand in for a reference (DeNero, Chiang and
//! Knight 2009), and a linear form of BLEU finds the paths that match them best (Tromble et al. 2008).

use std::array;
use std::ops::Range;

use hashbrown::HashMap;
use ordered_float::OrderedFloat;

use crate::lattice::{Arc, Lattice, NodeId, Path};
use crate::metrics::bleu_plus_one;
use crate::storage::Ragged;
use crate::text::WordId;

const ORDER: usize = 4;
/// The id of the empty n-gram. It also stands for an n-gram that would start before the sentence does.
const NONE: u32 = 0;

/// The ids of the n-grams that end at some word, from the unigram up.
type Ending = [u32; ORDER];

/// The expected count of each n-gram in a lattice, under the posterior distribution over its paths.
pub struct Expectations {
    /// Maps the id of an n-gram and a word to the id of the n-gram that has the word appended.
    ids: HashMap<(u32, WordId), u32>,
    /// The expected counts, indexed by n-gram id.
    counts: Vec<f64>,
    length: f64,
    /// The lattice with each node split into one copy for each history, so that every arc has definite
    /// n-grams.
    split: Lattice,
    /// For each arc of `split`, the ending at each of its words.
    endings: Ragged<Ending>,
}

/// The copy of a node for one history. Its `share` is the probability of that history among the paths that
/// reach the node.
#[derive(Clone, Copy)]
struct SplitNode {
    node: NodeId,
    history: Ending,
    share: f64,
}

/// An arc of the original lattice, taken from one copy of the node at which it starts.
struct Arrival {
    history: Ending,
    from: NodeId,
    arc: u32,
    probability: f64,
    /// Where the endings of the arc's words lie in a shared buffer.
    endings: Range<usize>,
}

/// The arrivals at a node that have the same history, and their total probability.
struct HistoryGroup<'a> {
    arrivals: &'a [Arrival],
    probability: f64,
}

/// What BLEU needs to know about a path.
struct PathCounts {
    /// The n-gram matches of each order, clipped to the expected counts.
    matches: [f64; ORDER],
    length: usize,
}

impl Expectations {
    /// Counts the n-grams of a lattice whose scores are multiplied by `scale`. The counts are exact unless
    /// the last three words before some node vary in more than `histories` ways. In that case, the likeliest
    /// histories stand in for all of them.
    pub fn new(lattice: &Lattice, scale: f64, histories: usize) -> Self {
        let posteriors = lattice.posteriors(scale);
        let mut expectations = Self {
            ids: HashMap::new(),
            counts: vec![0.0],
            length: 0.0,
            split: lattice.without_arcs(),
            endings: Ragged::default(),
        };
        // The copies of each node of the original lattice.
        let mut copies = vec![vec![SplitNode { node: 0, history: [NONE; ORDER], share: 1.0 }]];
        let mut arrivals = Vec::new();
        let mut endings = Vec::new();
        for node in 1..=lattice.goal() {
            arrivals.clear();
            endings.clear();
            // A history is the last three words. The goal has none, so that it stays a single node.
            let history_length = if node == lattice.goal() { 0 } else { ORDER - 1 };
            for arc in lattice.arcs_into(node) {
                for from in &copies[lattice.arcs()[arc as usize].from as usize] {
                    let start = endings.len();
                    let probability = from.share * posteriors.arcs[arc as usize];
                    let mut history = from.history;
                    for &word in lattice.words(arc) {
                        history = expectations.count(history, word, probability);
                        endings.push(history);
                    }
                    history[history_length..].fill(NONE);
                    arrivals.push(Arrival {
                        history,
                        from: from.node,
                        arc,
                        probability,
                        endings: start..endings.len(),
                    });
                }
            }
            let groups = likeliest_histories(&mut arrivals, histories);
            let total: f64 = groups.iter().map(|group| group.probability).sum();
            let add_copy = |group: &HistoryGroup| {
                for arrival in group.arrivals {
                    let arc = Arc { from: arrival.from, ..lattice.arcs()[arrival.arc as usize] };
                    expectations.split.push_arc(arc, lattice.words(arrival.arc));
                    expectations.endings.push(&endings[arrival.endings.clone()]);
                }
                SplitNode {
                    node: expectations.split.close_node(),
                    history: group.arrivals[0].history,
                    share: group.probability / total,
                }
            };
            copies.push(groups.iter().map(add_copy).collect());
        }
        expectations
    }

    /// Adds `probability` to the count of each n-gram that ends in `word` after `history`, and returns the
    /// ids of those n-grams.
    #[inline]
    fn count(&mut self, history: Ending, word: WordId, probability: f64) -> Ending {
        self.length += probability;
        extend(history, |context| {
            let id = *self.ids.entry((context, word)).or_insert_with(|| {
                self.counts.push(0.0);
                self.counts.len() as u32 - 1
            });
            self.counts[id as usize] += probability;
            id
        })
    }

    /// Returns the expected count of an n-gram of one to four words.
    pub fn of(&self, ngram: &[WordId]) -> f64 {
        let id = ngram.iter().try_fold(NONE, |context, &word| self.ids.get(&(context, word)).copied());
        id.map_or(0.0, |id| self.counts[id as usize])
    }

    /// Returns the expected number of words.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Returns the string with the best BLEU against the expected counts, among `size` promising ones.
    pub(super) fn consensus(mut self, size: usize) -> String {
        let mut candidates: Vec<Path> = self.split.distinct_paths().take(1).collect();
        // The linear form of BLEU is the gradient of log BLEU at the model's best path. The cost of a word
        // depends on whether the brevity penalty applies, so the lattice is searched both with and without
        // it.
        let best_path = self.path_counts(&candidates[0]);
        let gradient = best_path.matches.map(|matches| 1.0 / (ORDER as f64 * (matches + 1.0)));
        for word_cost in [0.0, 1.0 / (best_path.length + 1) as f64] {
            let word_gain = |ending: &Ending| {
                let gains =
                    ending.iter().zip(gradient).map(|(&id, slope)| slope * self.counts[id as usize].min(1.0));
                gains.sum::<f64>() - word_cost
            };
            self.split.rescore(|arc| self.endings[arc as usize].iter().map(word_gain).sum());
            candidates.extend(self.split.distinct_paths().take(size / 2));
        }
        // The length to aim for is that of the best path, which tuning got right. The expected length is
        // too high, because longer strings have more derivations.
        let negated_bleu = |path: &&Path| {
            let PathCounts { matches, length } = self.path_counts(path);
            OrderedFloat(-bleu_plus_one(matches, length, best_path.length as f64))
        };
        candidates.iter().min_by_key(negated_bleu).map(|best| self.split.text(&best.arcs)).unwrap_or_default()
    }

    fn path_counts(&self, path: &Path) -> PathCounts {
        let endings: Vec<&Ending> = path.arcs.iter().flat_map(|&arc| &self.endings[arc as usize]).collect();
        let of_order = |n: usize| {
            let mut ids: Vec<u32> = endings.iter().map(|ending| ending[n]).collect();
            ids.sort_unstable();
            ids.chunk_by(|a, b| a == b).map(|same| self.counts[same[0] as usize].min(same.len() as f64)).sum()
        };
        PathCounts { matches: array::from_fn(of_order), length: endings.len() }
    }
}

/// Groups the arrivals at a node by history, and returns at most `limit` groups, the likeliest first.
fn likeliest_histories(arrivals: &mut [Arrival], limit: usize) -> Vec<HistoryGroup<'_>> {
    arrivals.sort_by_key(|arrival| arrival.history);
    let mut groups = Vec::new();
    for arrivals in arrivals.chunk_by(|a, b| a.history == b.history) {
        let probability: f64 = arrivals.iter().map(|arrival| arrival.probability).sum();
        groups.push(HistoryGroup { arrivals, probability: probability.max(f64::MIN_POSITIVE) });
    }
    groups.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    groups.truncate(limit);
    groups
}

/// Returns the ending after one more word. `append_word` maps the id of an n-gram to the id of the n-gram
/// that has this word appended.
#[inline]
fn extend(history: Ending, mut append_word: impl FnMut(u32) -> u32) -> Ending {
    array::from_fn(|n| match n.checked_sub(1).map(|n| history[n]) {
        None => append_word(NONE),
        Some(NONE) => NONE,
        Some(context) => append_word(context),
    })
}
