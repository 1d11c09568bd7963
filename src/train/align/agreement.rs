//! Trains the hidden Markov models of both directions to agree (Liang, Taskar and Klein 2006).
//!
//! A link is counted only as far as both models give it a high posterior. Each sentence is aligned with the
//! counts of all the other sentences (leave-one-out; Wang et al. 2015), so a rare word cannot reinforce its
//! own links to all its neighbours.

use hashbrown::HashMap;
use multiversion::multiversion;
use rayon::prelude::*;

use super::fertility::{Fertilities, Observation};
use super::hmm::{Jumps, Trellis, best_origin};
use super::links::{Origin, Point, SENTENCES_PER_TASK, SoftLink, link_counts};
use crate::error::Result;
use crate::records::Observer;
use crate::text::WordId;
use crate::train::corpus::Sentences;

/// In a smaller corpus than this, too few sentences remain when one is left out.
const MIN_PAIRS: usize = 20;
/// The count that every pair of words starts with.
const ALPHA: f32 = 0.001;
/// The count that a pair starts with if both words begin with the same letters, as names and numbers do.
const COGNATE_ALPHA: f32 = 0.1;

/// The current alignment of one sentence pair.
struct PairAlignment {
    links: Vec<SoftLink>,
    /// For each side, the likeliest origin of each word.
    origins: [Vec<Origin>; 2],
}

/// The expected number of times that a word is linked, and that it is not.
#[derive(Clone, Copy, Default)]
struct WordCounts {
    linked: f32,
    unlinked: f32,
}

/// What the emission probabilities need to know of one word, with its own sentence left out.
struct WordScales {
    /// Turns the word's count with a word of the other side into the probability of that other word.
    normalizer: f32,
    /// The probability of the word itself, if it comes from no word.
    null_probability: f32,
}

/// The expected counts of the whole corpus. Each array of two is indexed by side.
struct Counts<'a> {
    sides: &'a [Sentences; 2],
    pairs: HashMap<[WordId; 2], f32>,
    words: [Vec<WordCounts>; 2],
    total_unlinked: [f32; 2],
    jumps: [Jumps; 2],
    fertilities: [Fertilities; 2],
    /// The first four bytes of each word.
    prefixes: &'a [Vec<u32>; 2],
}

/// Improves the origin of each source word and each target word by rounds of EM.
pub fn refine(
    sides: &[Sentences; 2],
    origins: [Vec<Origin>; 2],
    iterations: usize,
    observer: &dyn Observer,
) -> Result<[Vec<Origin>; 2]> {
    let pair_count = sides[0].rows.len();
    if pair_count < MIN_PAIRS {
        return Ok(origins);
    }
    let prefix = |word: &str| word.bytes().take(4).fold(0, |code, byte| code << 8 | u32::from(byte));
    let prefixes = sides.each_ref().map(|side| side.words.words().map(prefix).collect());
    let initial =
        |id| PairAlignment::new([0, 1].map(|side| origins[side][sides[side].rows.range(id)].to_vec()));
    let mut alignments: Vec<PairAlignment> = (0..pair_count).into_par_iter().map(initial).collect();
    for _ in 0..iterations {
        let counts = Counts::new(sides, &alignments, &prefixes);
        alignments.par_iter_mut().enumerate().with_max_len(SENTENCES_PER_TASK).try_for_each_init(
            Default::default,
            |trellises, (id, alignment)| {
                realign(&counts, id, alignment, trellises);
                observer.check_cancelled()
            },
        )?;
    }
    Ok([0, 1].map(|side| alignments.iter().flat_map(|alignment| &alignment.origins[side]).copied().collect()))
}

impl PairAlignment {
    /// A link that both directions chose counts as 1, and a link that only one chose counts as a quarter.
    fn new(origins: [Vec<Origin>; 2]) -> Self {
        let [source_origins, target_origins] = &origins;
        let is_mutual = |[s, t]: Point| {
            source_origins[usize::from(s)] == Some(t) && target_origins[usize::from(t)] == Some(s)
        };
        let of_sources = (0..).zip(source_origins).filter_map(|(s, &t)| Some([s, t?]));
        let of_targets = (0..).zip(target_origins).filter_map(|(t, &s)| Some([s?, t]));
        let links = of_sources
            .chain(of_targets.filter(|&point| !is_mutual(point)))
            .map(|point| SoftLink { point, strength: if is_mutual(point) { 1.0 } else { 0.25 } })
            .collect();
        Self { links, origins }
    }

    /// What this pair adds to the counts of each word on one side.
    fn word_counts(&self, side: usize) -> Vec<WordCounts> {
        let sums = link_counts(&self.links, side, self.origins[side].len());
        sums.into_iter().map(|linked| WordCounts { linked, unlinked: (1.0 - linked).max(0.0) }).collect()
    }
}

impl<'a> Counts<'a> {
    fn new(sides: &'a [Sentences; 2], alignments: &[PairAlignment], prefixes: &'a [Vec<u32>; 2]) -> Self {
        let count_pairs = || {
            let mut pairs = HashMap::new();
            for (id, alignment) in alignments.iter().enumerate() {
                for link in &alignment.links {
                    let words = [0, 1].map(|side| sides[side].rows[id][usize::from(link.point[side])]);
                    *pairs.entry(words).or_default() += link.strength;
                }
            }
            pairs
        };
        let count_words = |side: usize| {
            let mut sums = vec![WordCounts::default(); sides[side].words.len()];
            let by_occurrence = alignments.iter().flat_map(|alignment| alignment.word_counts(side));
            for (&word, counts) in sides[side].rows.items().iter().zip(by_occurrence) {
                sums[word as usize].linked += counts.linked;
                sums[word as usize].unlinked += counts.unlinked;
            }
            sums
        };
        let (pairs, words) = rayon::join(count_pairs, || [0, 1].map(count_words));
        let total_unlinked = words.each_ref().map(|side| side.iter().map(|word| word.unlinked).sum());
        let origins = |side: usize| alignments.iter().map(move |alignment| &*alignment.origins[side]);
        let jumps = [0, 1].map(|side| Jumps::new(origins(side)));
        let fertilities = [0, 1].map(|side| {
            let sentences = sides[side].rows.iter().zip(origins(1 - side));
            let observations = sentences.map(|(words, origins)| Observation { words, origins, weight: 1.0 });
            Fertilities::new(sides[side].words.len(), observations)
        });
        Self { sides, pairs, words, total_unlinked, jumps, fertilities, prefixes }
    }

    /// The scales of each word on one side of the pair `id`.
    #[inline(always)]
    fn word_scales(&self, id: usize, alignment: &PairAlignment, side: usize) -> Vec<WordScales> {
        let prior = |side: usize| ALPHA * self.words[side].len() as f32;
        let scales = |(&word, own): (&WordId, WordCounts)| {
            let all = self.words[side][word as usize];
            let linked = (all.linked - own.linked).max(0.0);
            let unlinked = (all.unlinked - own.unlinked).max(0.0);
            WordScales {
                normalizer: 1.0 / (linked + prior(1 - side)),
                null_probability: (unlinked + ALPHA) / (self.total_unlinked[side] + prior(side)),
            }
        };
        self.sides[side].rows[id].iter().zip(alignment.word_counts(side)).map(scales).collect()
    }

    /// Fills in each word's probability given each word of the other side, with the pair's own counts left
    /// out. The tables are laid out as [`Trellis::cells`].
    #[inline(always)]
    fn emissions(
        &self,
        id: usize,
        alignment: &PairAlignment,
        [source_cells, target_cells]: [&mut Vec<f32>; 2],
    ) {
        let [source, target] = self.sides.each_ref().map(|side| &side.rows[id]);
        let source_scales = self.word_scales(id, alignment, 0);
        let target_scales = self.word_scales(id, alignment, 1);
        let source_width = target.len() + 1;
        let target_width = source.len() + 1;
        source_cells.clear();
        source_cells.resize(source.len() * source_width, 0.0);
        target_cells.resize(target.len() * target_width, 0.0);
        // Until it is overwritten below, a cell holds the pair's own count for that link.
        for &SoftLink { point: [s, t], strength } in &alignment.links {
            source_cells[usize::from(s) * source_width + 1 + usize::from(t)] = strength;
        }
        for (s, (&source_word, row)) in source.iter().zip(source_cells.chunks_mut(source_width)).enumerate() {
            row[0] = source_scales[s].null_probability;
            for (t, (&target_word, cell)) in target.iter().zip(&mut row[1..]).enumerate() {
                let is_cognate =
                    self.prefixes[0][source_word as usize] == self.prefixes[1][target_word as usize];
                let elsewhere =
                    self.pairs.get(&[source_word, target_word]).map_or(0.0, |count| (count - *cell).max(0.0));
                let count = elsewhere + if is_cognate { COGNATE_ALPHA } else { ALPHA };
                *cell = count * target_scales[t].normalizer;
                target_cells[t * target_width + 1 + s] = count * source_scales[s].normalizer;
            }
        }
        for (row, scales) in target_cells.chunks_mut(target_width).zip(&target_scales) {
            row[0] = scales.null_probability;
        }
    }
}

/// The E step for one sentence pair.
#[multiversion(targets("x86_64+avx2"))]
fn realign(counts: &Counts, id: usize, alignment: &mut PairAlignment, trellises: &mut [Trellis; 2]) {
    counts.emissions(id, alignment, trellises.each_mut().map(|trellis| &mut trellis.cells));
    let widths = [1, 0].map(|other_side| alignment.origins[other_side].len() + 1);
    for side in 0..2 {
        let other_side = Observation {
            words: &counts.sides[1 - side].rows[id],
            origins: &alignment.origins[side],
            weight: 1.0,
        };
        counts.fertilities[1 - side].weigh(other_side, &mut trellises[side].cells);
        trellises[side].forward_backward(|_| &counts.jumps[side], widths[side]);
    }

    alignment.links.clear();
    for (s, row) in trellises[0].cells.chunks(widths[0]).enumerate() {
        for (t, posterior) in row[1..].iter().enumerate() {
            let other_posterior = trellises[1].cells[t * widths[1] + s + 1];
            if let Some(link) = SoftLink::agreed([s as u16, t as u16], *posterior, other_posterior) {
                alignment.links.push(link);
            }
        }
    }
    for side in 0..2 {
        for (origin, row) in
            alignment.origins[side].iter_mut().zip(trellises[side].cells.chunks(widths[side]))
        {
            *origin = best_origin(row);
        }
    }
}
