//! How likely each word is as the translation of another, estimated from expected links.
//!
//! The estimate for two words is smoothed towards that for their first four letters, that one towards the
//! estimate for their first two, and that one towards a prior which favours words that are spelled alike. Each step
//! is the predictive distribution of a Dirichlet prior (MacKay and Peto 1995). All probabilities are divided by
//! the word's base probability, which changes no posterior and lets the levels be mixed.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::forms::{Forms, LEVELS, WHOLE, Word};
use super::pair::Pair;

/// The estimate of the level below weighs as much as this many links.
const PRIOR_STRENGTH: f32 = 3.0;
/// The same for the words that come from no word.
const NULL_PRIOR_STRENGTH: f32 = 100.0;
/// How much the prior favours two words with the same spelling. Counts soon outweigh it.
const COGNATE_PRIOR: f32 = 100.0;
/// How much such words are favoured whatever the counts say.
const COGNATE_BONUS: f32 = 30.0;

/// The links between forms with ids below this are kept in a matrix, and not by hash. Forms are numbered as they
/// appear, so these are mostly the frequent ones.
const FREQUENT: u32 = 512;

/// The expected counts of links. Each array of two is indexed by side.
pub struct Translations {
    levels: Vec<LevelCounts>,
    /// How often each whole word has no link.
    unlinked: [Vec<f32>; 2],
    total_unlinked: [f32; 2],
}

/// The counts of the forms of one level.
struct LevelCounts {
    /// The links between two frequent forms.
    matrix: Vec<f32>,
    /// The links between any other two forms, by their [`key`].
    pairs: HashMap<u64, f32>,
    /// All links of each form.
    linked: [Vec<f32>; 2],
}

impl Translations {
    pub fn new(forms: &[Forms; 2], pairs: &[Pair]) -> Self {
        let count_unlinked = |side: usize| {
            let mut unlinked = vec![0.0; forms[side].len(WHOLE)];
            // A pair without any link has not been aligned yet, or says nothing.
            for pair in pairs.iter().filter(|pair| !pair.links.is_empty()) {
                for (word, linked) in pair.words[side].iter().zip(pair.link_counts(side)) {
                    unlinked[word.forms[WHOLE] as usize] += pair.weight * (1.0 - linked).max(0.0);
                }
            }
            unlinked
        };
        let (levels, unlinked) = rayon::join(
            || (0..LEVELS).into_par_iter().map(|level| LevelCounts::new(forms, pairs, level)).collect(),
            || [0, 1].map(count_unlinked),
        );
        let total_unlinked = unlinked.each_ref().map(|counts| counts.iter().sum());
        Self { levels, unlinked, total_unlinked }
    }

    /// Fills in each word's probability given each word of the other side, with the pair's own counts left out.
    /// The tables are laid out as [`Trellis::cells`](crate::train::align::hmm::Trellis::cells).
    #[inline(always)]
    pub fn emissions(&self, pair: &Pair, [source_cells, target_cells]: [&mut Vec<f32>; 2]) {
        let [source, target] = &pair.words;
        let width = target.len();
        let cell = |[s, t]: [u16; 2]| usize::from(s) * width + usize::from(t);
        let own_links = [0, 1].map(|side| pair.link_counts(side));

        // Both of these have a row for each source word.
        let mut of_source = vec![1.0; source.len() * width];
        for cognate in &pair.cognates {
            of_source[cell(cognate.point)] += COGNATE_PRIOR * cognate.strength;
        }
        let mut of_target = of_source.clone();
        let mut counts = Vec::with_capacity(of_source.len());
        for (level, level_counts) in self.levels.iter().enumerate() {
            level_counts.look_up(pair, level, &mut counts);
            for link in &pair.links {
                let count = &mut counts[cell(link.point)];
                *count = (*count - pair.weight * link.strength).max(0.0);
            }
            let normalizer = |side: usize, position: usize| {
                let all = level_counts.linked[side][pair.words[side][position].forms[level] as usize];
                1.0 / ((all - pair.weight * own_links[side][position]).max(0.0) + PRIOR_STRENGTH)
            };
            let target_normalizers = Vec::from_iter((0..width).map(|t| normalizer(1, t)));
            let target_rarities = Vec::from_iter(target.iter().map(|word| word.rarities[level]));
            for (s, word) in source.iter().enumerate() {
                let counts = &counts[s * width..][..width];
                let of_source = &mut of_source[s * width..][..width];
                let of_target = &mut of_target[s * width..][..width];
                let source_normalizer = normalizer(0, s);
                let source_rarity = word.rarities[level];
                for t in 0..width {
                    of_source[t] =
                        (counts[t] * source_rarity + PRIOR_STRENGTH * of_source[t]) * target_normalizers[t];
                    of_target[t] =
                        (counts[t] * target_rarities[t] + PRIOR_STRENGTH * of_target[t]) * source_normalizer;
                }
            }
        }
        for cognate in &pair.cognates {
            of_source[cell(cognate.point)] *= 1.0 + COGNATE_BONUS * cognate.strength;
            of_target[cell(cognate.point)] *= 1.0 + COGNATE_BONUS * cognate.strength;
        }

        let given_null = |side: usize, position: usize| {
            let own = pair.weight * (1.0 - own_links[side][position]).max(0.0);
            self.given_null(side, pair.words[side][position], own)
        };
        source_cells.clear();
        for s in 0..source.len() {
            source_cells.push(given_null(0, s));
            source_cells.extend(&of_source[s * width..][..width]);
        }
        target_cells.clear();
        for t in 0..width {
            target_cells.push(given_null(1, t));
            target_cells.extend((0..source.len()).map(|s| of_target[s * width + t]));
        }
    }

    /// The probability of a word that comes from no word, with `own` taken off its count.
    #[inline(always)]
    fn given_null(&self, side: usize, word: &Word, own: f32) -> f32 {
        let count = (self.unlinked[side][word.forms[WHOLE] as usize] - own).max(0.0);
        (count * word.rarities[WHOLE] + NULL_PRIOR_STRENGTH)
            / (self.total_unlinked[side] + NULL_PRIOR_STRENGTH)
    }
}

impl LevelCounts {
    fn new(forms: &[Forms; 2], pairs: &[Pair], level: usize) -> Self {
        let linked = forms.each_ref().map(|side| vec![0.0; side.len(level)]);
        let mut counts =
            Self { matrix: vec![0.0; (FREQUENT * FREQUENT) as usize], pairs: HashMap::new(), linked };
        for pair in pairs {
            for link in &pair.links {
                let count = pair.weight * link.strength;
                let [source, target] =
                    [0, 1].map(|side| pair.words[side][usize::from(link.point[side])].forms[level]);
                match matrix_cell(source, target) {
                    Some(cell) => counts.matrix[cell] += count,
                    None => *counts.pairs.entry(key(source, target)).or_default() += count,
                }
                counts.linked[0][source as usize] += count;
                counts.linked[1][target as usize] += count;
            }
        }
        counts
    }

    /// Replaces `counts` by those of each source word with each target word.
    #[inline(always)]
    fn look_up(&self, pair: &Pair, level: usize, counts: &mut Vec<f32>) {
        counts.clear();
        let targets = Vec::from_iter(pair.words[1].iter().map(|word| word.forms[level]));
        for source in pair.words[0].iter().map(|word| word.forms[level]) {
            counts.extend(targets.iter().map(|&target| match matrix_cell(source, target) {
                Some(cell) => self.matrix[cell],
                None => self.pairs.get(&key(source, target)).copied().unwrap_or(0.0),
            }));
        }
    }
}

#[inline(always)]
fn matrix_cell(source: u32, target: u32) -> Option<usize> {
    (source.max(target) < FREQUENT).then(|| (source * FREQUENT + target) as usize)
}

/// The ids of a source form and a target form as one number, which is quicker to hash.
#[inline(always)]
fn key(source: u32, target: u32) -> u64 {
    u64::from(source) << 32 | u64::from(target)
}
