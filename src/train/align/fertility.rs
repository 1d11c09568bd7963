//! Fertility: how many words of the other side each word tends to be the origin of
//! (Zhao and Gildea 2010; Östling and Tiedemann 2016).
//!
//! A word that has its usual number of links already is a less likely origin for one more.

use super::links::Origin;
use crate::text::WordId;

/// Higher fertilities count as this one.
const MAX_FERTILITY: usize = 7;
/// A word's own counts weigh as much as the distribution of all words once it has been seen this often.
const PRIOR_STRENGTH: f32 = 3.0;

/// For each word of one language, how often it had each fertility.
pub struct Fertilities {
    counts: Vec<[f32; MAX_FERTILITY + 1]>,
    prior: [f32; MAX_FERTILITY + 1],
}

/// A sentence, with the origins that the other sentence's words have among its words.
pub struct Observation<'a> {
    pub words: &'a [WordId],
    pub origins: &'a [Origin],
    /// How many times the sentence is part of the counts.
    pub weight: f32,
}

impl Fertilities {
    /// Counts the fertilities in some sentences.
    pub fn new<'a>(vocabulary_size: usize, sentences: impl Iterator<Item = Observation<'a>>) -> Self {
        let mut counts = vec![[0.0; MAX_FERTILITY + 1]; vocabulary_size];
        let mut totals = [1.0f64; MAX_FERTILITY + 1];
        for Observation { words, origins, weight } in sentences {
            for (&word, fertility) in words.iter().zip(fertilities(words.len(), origins)) {
                counts[word as usize][fertility] += weight;
                totals[fertility] += f64::from(weight);
            }
        }
        let total = totals.iter().sum::<f64>() as f32;
        Self { counts, prior: totals.map(|count| PRIOR_STRENGTH * count as f32 / total) }
    }

    /// Multiplies each emission probability by the odds that its origin gets one more link. `cells` has a row
    /// for each entry of `origins`, with a cell for the null word and then one for each of `words`.
    #[inline(always)]
    pub fn weigh(&self, Observation { words, origins, weight }: Observation, cells: &mut [f32]) {
        // The odds of one more link, for a word that has not chosen this origin and for one that has.
        let odds = |(&word, current): (&WordId, usize)| {
            let others = |fertility: usize| {
                self.counts[word as usize][fertility] - weight * f32::from(fertility == current)
                    + self.prior[fertility]
            };
            [current, current.saturating_sub(1)]
                .map(|before| others(MAX_FERTILITY.min(before + 1)) / others(before))
        };
        let odds: Vec<[f32; 2]> = words.iter().zip(fertilities(words.len(), origins)).map(odds).collect();
        for (row, &origin) in cells.chunks_mut(words.len() + 1).zip(origins) {
            for ((cell, odds), position) in row[1..].iter_mut().zip(&odds).zip(0..) {
                *cell *= odds[usize::from(origin == Some(position))];
            }
        }
    }
}

/// How many words have their origin at each position of a sentence.
fn fertilities(length: usize, origins: &[Origin]) -> Vec<usize> {
    let mut counts = vec![0; length];
    for &position in origins.iter().flatten() {
        let count = &mut counts[usize::from(position)];
        *count = MAX_FERTILITY.min(*count + 1);
    }
    counts
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_that_always_has_one_link_repels_a_second() {
        let seen =
            |weight| super::Observation { words: &[0, 1], origins: &[Some(0), Some(1), Some(1)], weight };
        let mut cells = [1.0; 9];
        super::Fertilities::new(2, [seen(100.0)].into_iter()).weigh(seen(1.0), &mut cells);
        assert!(cells[1] > 10.0 && cells[4] < 0.1 && cells[5] > 10.0 && cells[3] == 1.0, "{cells:?}");
    }
}
