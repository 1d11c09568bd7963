//! How many words each word tends to give rise to (Zhao and Gildea 2010; Östling and Tiedemann 2016).
//!
//! A word that has its usual number of links already is a less likely origin for one more.

use super::Choice;
use crate::text::WordId;

/// Higher fertilities count as this one.
const MOST: usize = 7;
/// A word's own record counts as much as that of all words once it has been seen this often.
const PRIOR: f32 = 3.0;

/// For each word of one language, how often it had each fertility.
pub struct Fertilities {
    counts: Vec<[f32; MOST + 1]>,
    prior: [f32; MOST + 1],
}

impl Fertilities {
    /// Takes each sentence's words, with the choices that the other sentence's words made among them.
    pub fn new<'a>(
        vocabulary_size: usize,
        sentences: impl Iterator<Item = (&'a [WordId], &'a [Choice])>,
    ) -> Self {
        let (mut counts, mut all) = (vec![[0.0; MOST + 1]; vocabulary_size], [1u32; MOST + 1]);
        for (words, choices) in sentences {
            for (&word, fertility) in words.iter().zip(fertilities(words.len(), choices)) {
                counts[word as usize][fertility] += 1.0;
                all[fertility] += 1;
            }
        }
        Self { counts, prior: all.map(|count| PRIOR * count as f32 / all.iter().sum::<u32>() as f32) }
    }

    /// Scales a table that has a row for each choice, with a cell for none and then one for each of `words`.
    #[inline(always)]
    pub fn weigh(&self, words: &[WordId], choices: &[Choice], cells: &mut [f32]) {
        // The odds of one more link, for a word that has not chosen this origin and for one that has.
        let odds = |(&word, now): (&WordId, usize)| {
            let others = |it: usize| self.counts[word as usize][it] - f32::from(it == now) + self.prior[it];
            [now, now.saturating_sub(1)].map(|before| others(MOST.min(before + 1)) / others(before))
        };
        let odds: Vec<[f32; 2]> = words.iter().zip(fertilities(words.len(), choices)).map(odds).collect();
        for (row, &choice) in cells.chunks_mut(words.len() + 1).zip(choices) {
            for ((cell, odds), at) in row[1..].iter_mut().zip(&odds).zip(0..) {
                *cell *= odds[usize::from(choice == Some(at))];
            }
        }
    }
}

fn fertilities(length: usize, choices: &[Choice]) -> Vec<usize> {
    let mut counts = vec![0; length];
    choices.iter().flatten().for_each(|&at| counts[usize::from(at)] = MOST.min(counts[usize::from(at)] + 1));
    counts
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_that_always_has_one_link_repels_a_second() {
        let sentence = (&[0, 1][..], &[Some(0), Some(1), Some(1)][..]);
        let mut cells = [1.0; 9];
        super::Fertilities::new(2, std::iter::repeat_n(sentence, 100))
            .weigh(sentence.0, sentence.1, &mut cells);
        assert!(cells[1] > 10.0 && cells[4] < 0.1 && cells[5] > 10.0 && cells[3] == 1.0, "{cells:?}");
    }
}
