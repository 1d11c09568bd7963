//! Counts the n-grams that each pair among many sequences has in common.

use hashbrown::HashMap;
use multiversion::multiversion;

use super::ngrams::{ROOT, child_key};

/// Sets of more blocks than this are mostly empty, since the sequences have little in common. Only their used
/// blocks are compared, so that the time for a pair does not grow with the number of sequences.
const MAX_FULL_WIDTH: usize = 16;

/// The n-grams of many sequences, as one set of bits for each sequence and order.
///
/// The second occurrence of an n-gram in a sequence has a bit of its own, and so do later ones. The number
/// of bits that two sequences share is therefore their number of clipped matches.
pub(super) struct NgramSets {
    orders: Vec<BitSets>,
}

/// The sets of all sequences for one n-gram order.
struct BitSets {
    /// The number of 64-bit blocks in each sequence's set.
    width: usize,
    /// The sets, end to end.
    blocks: Vec<u64>,
    /// For wide sets, the blocks of each set that are not 0.
    used_blocks: Vec<Vec<UsedBlock>>,
}

struct UsedBlock {
    position: usize,
    bits: u64,
}

impl NgramSets {
    pub fn new(sequences: &[Vec<u32>], max_order: usize) -> Self {
        // The id of the n-gram that starts at each position. Each pass makes the n-grams one symbol longer.
        let mut ngrams: Vec<Vec<u32>> = sequences.iter().map(|symbols| vec![ROOT; symbols.len()]).collect();
        let mut orders = Vec::with_capacity(max_order);
        for prefix_length in 0..max_order {
            let mut ids = HashMap::new();
            for (ngrams, symbols) in ngrams.iter_mut().zip(sequences) {
                ngrams.truncate(symbols.len().saturating_sub(prefix_length));
                for (ngram, &symbol) in ngrams.iter_mut().zip(symbols.iter().skip(prefix_length)) {
                    let next_id = ids.len() as u32;
                    *ngram = *ids.entry(child_key(*ngram, symbol)).or_insert(next_id);
                }
            }
            orders.push(BitSets::new(&ngrams, ids.len()));
        }
        Self { orders }
    }

    /// Counts the clipped matches between the sequences with these indices, for each order in turn.
    #[inline]
    pub fn matches(&self, first: usize, second: usize) -> impl Iterator<Item = u32> {
        self.orders.iter().map(move |sets| {
            if let Some(used_blocks) = sets.used_blocks.get(second) {
                return count_shared(sets.of_sequence(first), used_blocks);
            }
            sets.of_sequence(first)
                .iter()
                .zip(sets.of_sequence(second))
                .map(|(a, b)| (a & b).count_ones())
                .sum()
        })
    }
}

impl BitSets {
    /// Takes each sequence as the ids of its n-grams, all of which are below `distinct`.
    fn new(sequences: &[Vec<u32>], distinct: usize) -> Self {
        let mut scratch = vec![0; distinct];
        let mut max_counts = vec![0; distinct];
        for ngrams in sequences {
            for_each_occurrence(ngrams, &mut scratch, |ngram, earlier| {
                max_counts[ngram] = max_counts[ngram].max(earlier + 1);
            });
        }
        // Each n-gram gets as many neighbouring bits as it has occurrences in any one sequence.
        let mut first_bits = Vec::with_capacity(distinct);
        let mut total_bits = 0;
        for count in max_counts {
            first_bits.push(total_bits);
            total_bits += count;
        }
        let width = total_bits.div_ceil(64);
        let mut blocks = vec![0; width * sequences.len()];
        for (sequence, ngrams) in sequences.iter().enumerate() {
            for_each_occurrence(ngrams, &mut scratch, |ngram, earlier| {
                let bit = first_bits[ngram] + earlier;
                blocks[sequence * width + bit / 64] |= 1 << (bit % 64);
            });
        }
        let mut used_blocks = Vec::new();
        if width > MAX_FULL_WIDTH {
            for set in blocks.chunks(width) {
                let used = set.iter().enumerate().filter(|(_, bits)| **bits != 0);
                used_blocks.push(used.map(|(position, &bits)| UsedBlock { position, bits }).collect());
            }
        }
        Self { width, blocks, used_blocks }
    }

    #[inline]
    fn of_sequence(&self, sequence: usize) -> &[u64] {
        &self.blocks[sequence * self.width..][..self.width]
    }
}

/// The number of bits that a whole set shares with the used blocks of another.
#[multiversion(targets("x86_64+popcnt"))]
fn count_shared(set: &[u64], used_blocks: &[UsedBlock]) -> u32 {
    used_blocks.iter().map(|block| (set[block.position] & block.bits).count_ones()).sum()
}

/// Calls `visit` with each n-gram and the number of its earlier occurrences. `counts` is scratch space, which
/// holds only zeros before and after the call.
fn for_each_occurrence(ngrams: &[u32], counts: &mut [usize], mut visit: impl FnMut(usize, usize)) {
    for ngram in ngrams.iter().map(|&ngram| ngram as usize) {
        visit(ngram, counts[ngram]);
        counts[ngram] += 1;
    }
    for &ngram in ngrams {
        counts[ngram as usize] = 0;
    }
}
