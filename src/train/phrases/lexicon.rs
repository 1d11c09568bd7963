//! Word translation probabilities, and the lexical weight of a phrase pair (Koehn, Och and Marcu 2003).

use hashbrown::HashMap;

use crate::model::Link;
use crate::text::WordId;
use crate::train::AlignedCorpus;

/// What an unaligned word is linked to.
const NULL: WordId = WordId::MAX;

/// The relative frequencies of links.
pub struct Lexicon {
    /// For a source and a target word: the probability of each, given the other.
    probabilities: HashMap<(WordId, WordId), [f64; 2]>,
}

impl Lexicon {
    pub fn new(corpus: &AlignedCorpus) -> Self {
        let mut counts: HashMap<(WordId, WordId), u32> = HashMap::new();
        let mut add = |source, target| *counts.entry((source, target)).or_default() += 1;
        for pair in corpus.pairs() {
            let [source, target] = pair.words;
            for (s, &word) in source.iter().enumerate() {
                match pair.links(0, s) {
                    [] => add(word, NULL),
                    links => links.iter().for_each(|&t| add(word, target[usize::from(t)])),
                }
            }
            (0..target.len()).filter(|&t| pair.links(1, t).is_empty()).for_each(|t| add(NULL, target[t]));
        }

        // The total of `NULL` comes first.
        let slot = |word: WordId| word.wrapping_add(1) as usize;
        let [mut of_source, mut of_target] =
            corpus.sides.each_ref().map(|side| vec![0; side.words.len() + 1]);
        for (&(source, target), count) in &counts {
            of_source[slot(source)] += count;
            of_target[slot(target)] += count;
        }
        let probabilities = counts.iter().map(|(&(source, target), &count)| {
            let totals = [of_target[slot(target)], of_source[slot(source)]];
            ((source, target), totals.map(|total| seven_decimals(f64::from(count) / f64::from(total))))
        });
        Self { probabilities: probabilities.collect() }
    }

    /// How well the words of one side of a pair are explained by those that they are linked to.
    #[inline]
    pub fn weight(&self, side: usize, [source, target]: [&[WordId]; 2], links: &[Link]) -> f64 {
        let probability = |words| self.probabilities.get(&words).map_or(0.0, |both| both[side]);
        let mut weight = 1.0;
        for (&word, at) in [source, target][side].iter().zip(0..) {
            let (mut sum, mut count) = (0.0, 0);
            for &[s, t] in links.iter().filter(|link| link[side] == at) {
                sum += probability((source[usize::from(s)], target[usize::from(t)]));
                count += 1;
            }
            weight *= match count {
                0 => probability([(word, NULL), (NULL, word)][side]),
                1 => sum,
                _ => sum / f64::from(count),
            };
        }
        weight
    }
}

/// Moses keeps its word probabilities as text with seven decimals, which shows in its phrase scores.
fn seven_decimals(probability: f64) -> f64 {
    format!("{probability:.7}").parse().unwrap_or_default()
}
