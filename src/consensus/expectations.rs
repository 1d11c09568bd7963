//! Consensus over a whole lattice. Its expected n-gram counts stand in for a reference (DeNero, Chiang and
//! Knight 2009), and a linear form of BLEU finds the paths that match them best (Tromble et al. 2008).

use hashbrown::HashMap;
use ordered_float::OrderedFloat;

use crate::lattice::{Arc, Lattice, NodeId, Path};
use crate::metrics::bleu_plus_one;
use crate::storage::Ragged;
use crate::text::WordId;

const ORDER: usize = 4;
/// The id of the empty n-gram, and of one that would reach back before the sentence.
const NONE: u32 = 0;

/// The ids of the n-grams that end at some word, from the unigram up.
type Ending = [u32; ORDER];

/// How often a random path of a lattice has each n-gram.
pub struct Expectations {
    ids: HashMap<(u32, WordId), u32>,
    /// By id.
    counts: Vec<f64>,
    length: f64,
    /// The lattice with a copy of each node for each history, so that every arc knows its n-grams.
    split: Lattice,
    /// For each arc of `split`, an ending for each word.
    endings: Ragged<Ending>,
}

/// A copy of a node, and the share of the node's paths that have its history.
#[derive(Clone, Copy)]
struct Variant {
    node: NodeId,
    history: Ending,
    share: f64,
}

/// An arc taken from a copy of its first node.
struct Arrival {
    history: Ending,
    from: NodeId,
    arc: u32,
    probability: f64,
    endings: std::ops::Range<usize>,
}

impl Expectations {
    /// The counts are exact unless the last three words before a node vary in more than `histories` ways.
    /// Then the likeliest stand for all.
    pub fn new(lattice: &Lattice, scale: f64, histories: usize) -> Self {
        let posteriors = lattice.posteriors(scale);
        let (split, endings) = (lattice.without_arcs(), Ragged::default());
        let mut all = Self { ids: HashMap::new(), counts: vec![0.0], length: 0.0, split, endings };
        let mut variants = vec![vec![Variant { node: 0, history: [NONE; ORDER], share: 1.0 }]];
        let (mut arrivals, mut endings) = (Vec::new(), Vec::new());
        for node in 1..=lattice.goal() {
            arrivals.clear();
            endings.clear();
            for arc in lattice.arcs_into(node) {
                for from in &variants[lattice.arcs()[arc as usize].from as usize] {
                    let (start, probability) = (endings.len(), from.share * posteriors.arcs[arc as usize]);
                    let mut history = from.history;
                    for &word in lattice.words(arc) {
                        history = all.count(history, word, probability);
                        endings.push(history);
                    }
                    history[if node == lattice.goal() { 0 } else { ORDER - 1 }..].fill(NONE);
                    arrivals.push(Arrival {
                        history,
                        from: from.node,
                        arc,
                        probability,
                        endings: start..endings.len(),
                    });
                }
            }
            arrivals.sort_by_key(|arrival| arrival.history);
            let weigh =
                |same: &[Arrival]| same.iter().map(|it| it.probability).sum::<f64>().max(f64::MIN_POSITIVE);
            let mut groups: Vec<_> =
                arrivals.chunk_by(|a, b| a.history == b.history).map(|it| (weigh(it), it)).collect();
            groups.sort_by(|a, b| b.0.total_cmp(&a.0));
            groups.truncate(histories);
            let total: f64 = groups.iter().map(|group| group.0).sum();
            let copy = |&(probability, same): &(f64, &[Arrival])| {
                for it in same {
                    all.split.push_arc(
                        Arc { from: it.from, ..lattice.arcs()[it.arc as usize] },
                        lattice.words(it.arc),
                    );
                    all.endings.push(&endings[it.endings.clone()]);
                }
                Variant { node: all.split.close_node(), history: same[0].history, share: probability / total }
            };
            variants.push(groups.iter().map(copy).collect());
        }
        all
    }

    /// Counts the n-grams that `word` ends after `history`, and returns them.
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

    /// The expected count of an n-gram of one to four words.
    pub fn of(&self, ngram: &[WordId]) -> f64 {
        let id = ngram.iter().try_fold(NONE, |context, &word| self.ids.get(&(context, word)).copied());
        id.map_or(0.0, |id| self.counts[id as usize])
    }

    /// The expected number of words.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The string with the best BLEU against the expected counts, among `size` likely ones.
    pub(super) fn consensus(mut self, size: usize) -> String {
        let mut candidates: Vec<Path> = self.split.distinct_paths().take(1).collect();
        // The gradient of log BLEU at the model's best path. What a word costs depends on whether the
        // brevity penalty applies, so we search once with it and once without.
        let (matches, wanted) = self.matches(&candidates[0]);
        let worth = matches.map(|matches| 1.0 / (ORDER as f64 * (matches + 1.0)));
        for cost in [0.0, 1.0 / (wanted + 1) as f64] {
            let of_word = |ending: &Ending| {
                ending
                    .iter()
                    .zip(worth)
                    .map(|(&id, worth)| worth * self.counts[id as usize].min(1.0))
                    .sum::<f64>()
                    - cost
            };
            self.split.rescore(|arc| self.endings[arc as usize].iter().map(of_word).sum());
            candidates.extend(self.split.distinct_paths().take(size / 2));
        }
        // The length to aim for is that of the best path, which tuning got right. The expected length is
        // too high, because longer strings have more derivations.
        let bleu = |path: &&Path| {
            let (matches, length) = self.matches(path);
            OrderedFloat(-bleu_plus_one(matches, length, wanted as f64))
        };
        candidates.iter().min_by_key(bleu).map(|best| self.split.text(&best.arcs)).unwrap_or_default()
    }

    /// A path's n-gram matches by order, clipped to the expected counts, and its length.
    fn matches(&self, path: &Path) -> ([f64; ORDER], usize) {
        let endings: Vec<&Ending> = path.arcs.iter().flat_map(|&arc| &self.endings[arc as usize]).collect();
        let of_order = |n: usize| {
            let mut ids: Vec<u32> = endings.iter().map(|ending| ending[n]).collect();
            ids.sort_unstable();
            ids.chunk_by(|a, b| a == b).map(|same| self.counts[same[0] as usize].min(same.len() as f64)).sum()
        };
        (std::array::from_fn(of_order), endings.len())
    }
}

/// The ending after one more word. `longer` gives the id of an n-gram with that word appended.
#[inline]
fn extend(history: Ending, mut longer: impl FnMut(u32) -> u32) -> Ending {
    std::array::from_fn(|n| match n.checked_sub(1).map(|n| history[n]) {
        None => longer(NONE),
        Some(NONE) => NONE,
        Some(context) => longer(context),
    })
}
