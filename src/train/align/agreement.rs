//! Trains the hidden Markov models of both directions to agree (Liang, Taskar and Klein 2006).
//!
//! A link counts as far as both believe in it. Each sentence is judged by the counts of all the others
//! (Wang et al. 2015), so a rare word cannot talk itself into explaining its neighbours.

use hashbrown::HashMap;
use multiversion::multiversion;
use rayon::prelude::*;

use super::fertility::Fertilities;
use super::hmm::{Jumps, Trellis};
use super::{Choice, Point, SENTENCES_PER_TASK};
use crate::text::WordId;
use crate::train::Sentences;

/// A smaller corpus has too few other sentences to judge one by.
const LEAST_PAIRS: usize = 20;
/// The count that every pair of words starts with.
const ALPHA: f32 = 0.001;
/// The same for words that begin with the same letters, as names and numbers do.
const ALIKE: f32 = 0.1;
/// Smaller shares are dropped, which keeps the table of pairs small.
const LEAST_SHARE: f32 = 0.02;
/// A word stays unlinked only if this share of that posterior beats every link.
const DOUBT: f32 = 0.5;

/// What is believed of one sentence pair.
#[derive(Default)]
struct Belief {
    /// The links, with how much each counts.
    shares: Vec<(Point, f32)>,
    /// The likeliest link of each source and each target word.
    choices: [Vec<Choice>; 2],
}

/// The expected counts of the whole corpus. Arrays of two are by side.
struct Counts<'a> {
    sides: &'a [Sentences; 2],
    pairs: HashMap<[WordId; 2], f32>,
    /// For each word: how often it is linked, and how often not.
    words: [Vec<[f32; 2]>; 2],
    unlinked: [f32; 2],
    jumps: [Jumps; 2],
    fertilities: [Fertilities; 2],
    /// The first four bytes of each word.
    beginnings: &'a [Vec<u32>; 2],
}

/// Improves on each source and target word's choice.
pub fn refine(sides: &[Sentences; 2], choices: [Vec<Choice>; 2], iterations: usize) -> [Vec<Choice>; 2] {
    if sides[0].rows.len() < LEAST_PAIRS {
        return choices;
    }
    let beginning = |word: &str| word.bytes().take(4).fold(0, |code, byte| code << 8 | u32::from(byte));
    let beginnings = sides.each_ref().map(|side| side.words.words().map(beginning).collect());
    let first = |id| Belief::new([0, 1].map(|side| choices[side][sides[side].rows.range(id)].to_vec()));
    let mut beliefs: Vec<Belief> = (0..sides[0].rows.len()).into_par_iter().map(first).collect();
    for _ in 0..iterations {
        let counts = Counts::new(sides, &beliefs, &beginnings);
        beliefs
            .par_iter_mut()
            .enumerate()
            .with_max_len(SENTENCES_PER_TASK)
            .for_each_init(Default::default, |trellises, (id, belief)| {
                reconsider(&counts, id, belief, trellises)
            });
    }
    [0, 1].map(|side| beliefs.iter().flat_map(|belief| &belief.choices[side]).copied().collect())
}

impl Belief {
    fn new(choices: [Vec<Choice>; 2]) -> Self {
        let is_mutual =
            |&[s, t]: &Point| choices[0][usize::from(s)] == Some(t) && choices[1][usize::from(t)] == Some(s);
        let of_sources = (0..).zip(&choices[0]).filter_map(|(s, &t)| Some([s, t?]));
        let of_targets =
            (0..).zip(&choices[1]).filter_map(|(t, &s)| Some([s?, t])).filter(|it| !is_mutual(it));
        let shares =
            of_sources.chain(of_targets).map(|it| (it, if is_mutual(&it) { 1.0 } else { 0.25 })).collect();
        Self { shares, choices }
    }

    /// For each word of a side: how far it is linked, and how far not.
    fn linked(&self, side: usize) -> Vec<[f32; 2]> {
        let mut sums = vec![0.0f32; self.choices[side].len()];
        self.shares.iter().for_each(|(point, share)| sums[usize::from(point[side])] += share);
        sums.into_iter().map(|sum| [sum, (1.0 - sum).max(0.0)]).collect()
    }
}

impl<'a> Counts<'a> {
    fn new(sides: &'a [Sentences; 2], beliefs: &[Belief], beginnings: &'a [Vec<u32>; 2]) -> Self {
        let pairs = || {
            let mut pairs = HashMap::new();
            for (id, belief) in beliefs.iter().enumerate() {
                for (point, share) in &belief.shares {
                    let words = [0, 1].map(|side| sides[side].rows[id][usize::from(point[side])]);
                    *pairs.entry(words).or_default() += share;
                }
            }
            pairs
        };
        let words_of = |side: usize| {
            let mut sums = vec![[0.0f32; 2]; sides[side].words.len()];
            let all = beliefs.iter().flat_map(|belief| belief.linked(side));
            for (&word, own) in sides[side].rows.items().iter().zip(all) {
                (0..2).for_each(|kind| sums[word as usize][kind] += own[kind]);
            }
            sums
        };
        let (pairs, words) = rayon::join(pairs, || [0, 1].map(words_of));
        let unlinked = words.each_ref().map(|side| side.iter().map(|it| it[1]).sum());
        let jumps = [0, 1].map(|side| Jumps::new(beliefs.iter().map(|belief| &*belief.choices[side])));
        let fertilities = [0, 1].map(|side| {
            let choices = beliefs.iter().map(|belief| &*belief.choices[1 - side]);
            Fertilities::new(sides[side].words.len(), sides[side].rows.iter().zip(choices))
        });
        Self { sides, pairs, words, unlinked, jumps, fertilities, beginnings }
    }

    /// Fills in each word's probability given each word of the other side, with the sentence's own counts left out.
    #[inline(always)]
    fn emissions(&self, id: usize, belief: &Belief, [of_sources, of_targets]: [&mut Vec<f32>; 2]) {
        let words @ [source, target] = self.sides.each_ref().map(|side| &side.rows[id]);
        let [source_totals, target_totals] = [0, 1].map(|side| {
            let others = |(&word, own): (&WordId, [f32; 2])| {
                let [linked, unlinked] =
                    [0, 1].map(|kind| (self.words[side][word as usize][kind] - own[kind]).max(0.0));
                let prior = |side: usize| ALPHA * self.words[side].len() as f32;
                (1.0 / (linked + prior(1 - side)), (unlinked + ALPHA) / (self.unlinked[side] + prior(side)))
            };
            words[side].iter().zip(belief.linked(side)).map(others).collect::<Vec<_>>()
        });
        let [across, down] = [target.len() + 1, source.len() + 1];
        of_sources.clear();
        of_sources.resize(source.len() * across, 0.0);
        of_targets.resize(target.len() * down, 0.0);
        belief
            .shares
            .iter()
            .for_each(|&([s, t], own)| of_sources[usize::from(s) * across + 1 + usize::from(t)] = own);
        for (s, (&f, row)) in source.iter().zip(of_sources.chunks_mut(across)).enumerate() {
            row[0] = source_totals[s].1;
            for (t, (&e, cell)) in target.iter().zip(&mut row[1..]).enumerate() {
                let is_alike = self.beginnings[0][f as usize] == self.beginnings[1][e as usize];
                let others = self.pairs.get(&[f, e]).map_or(0.0, |count| (count - *cell).max(0.0));
                let count = others + if is_alike { ALIKE } else { ALPHA };
                *cell = count * target_totals[t].0;
                of_targets[t * down + 1 + s] = count * source_totals[s].0;
            }
        }
        of_targets.chunks_mut(down).zip(&target_totals).for_each(|(row, totals)| row[0] = totals.1);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn reconsider(counts: &Counts, id: usize, belief: &mut Belief, trellises: &mut [Trellis; 2]) {
    counts.emissions(id, belief, trellises.each_mut().map(|trellis| &mut trellis.cells));
    let widths = [1, 0].map(|other| belief.choices[other].len() + 1);
    for side in 0..2 {
        let origins = &counts.sides[1 - side].rows[id];
        counts.fertilities[1 - side].weigh(origins, &belief.choices[side], &mut trellises[side].cells);
        trellises[side].infer(&counts.jumps[side], widths[side]);
    }

    belief.shares.clear();
    for (s, row) in trellises[0].cells.chunks(widths[0]).enumerate() {
        for (t, ours) in row[1..].iter().enumerate() {
            let both = ours * trellises[1].cells[t * widths[1] + s + 1];
            if both > LEAST_SHARE * LEAST_SHARE {
                belief.shares.push(([s as u16, t as u16], both.sqrt()));
            }
        }
    }
    for side in 0..2 {
        for (choice, row) in belief.choices[side].iter_mut().zip(trellises[side].cells.chunks(widths[side])) {
            // No posterior is negative, so their bits are in the same order, and integers vectorise.
            let top = row[1..].iter().map(|posterior| posterior.to_bits()).max().unwrap_or(0);
            let first = row[1..].iter().position(|posterior| posterior.to_bits() == top);
            *choice = first.filter(|_| f32::from_bits(top) > DOUBT * row[0]).map(|at| at as u16);
        }
    }
}
