//! Word translation probabilities, and the lexical weight of a phrase pair (Koehn, Och and Marcu 2003).

use hashbrown::HashMap;

use crate::model::Link;
use crate::text::WordId;
use crate::train::aligned::AlignedCorpus;

/// The null word, to which every unaligned word counts as linked.
const NULL: WordId = WordId::MAX;

/// The relative frequencies of links.
pub struct Lexicon {
    /// For a source and a target word: the probability of the word on each side, given the other.
    probabilities: HashMap<(WordId, WordId), [f64; 2]>,
}

impl Lexicon {
    pub fn new(corpus: &AlignedCorpus) -> Self {
        let mut counts: HashMap<(WordId, WordId), u32> = HashMap::new();
        let mut add = |source, target| *counts.entry((source, target)).or_default() += 1;
        for pair in corpus.pairs() {
            for (s, &word) in pair.source.iter().enumerate() {
                if pair.targets_of(s).is_empty() {
                    add(word, NULL);
                }
                for &t in pair.targets_of(s) {
                    add(word, pair.target[usize::from(t)]);
                }
            }
            for (t, &word) in pair.target.iter().enumerate() {
                if pair.sources_of(t).is_empty() {
                    add(NULL, word);
                }
            }
        }

        // The total of `NULL` comes first.
        let slot = |word: WordId| word.wrapping_add(1) as usize;
        let [mut source_totals, mut target_totals] =
            corpus.sides.each_ref().map(|side| vec![0; side.words.len() + 1]);
        for (&(source, target), count) in &counts {
            source_totals[slot(source)] += count;
            target_totals[slot(target)] += count;
        }
        let probabilities = counts.iter().map(|(&(source, target), &count)| {
            let totals = [target_totals[slot(target)], source_totals[slot(source)]];
            ((source, target), totals.map(|total| seven_decimals(f64::from(count) / f64::from(total))))
        });
        Self { probabilities: probabilities.collect() }
    }

    /// The lexical weight of one side of a pair: the probability of its words, given those they are linked
    /// to.
    #[inline]
    pub fn weight(&self, side: usize, [source, target]: [&[WordId]; 2], links: &[Link]) -> f64 {
        let probability = |words| self.probabilities.get(&words).map_or(0.0, |both| both[side]);
        let mut weight = 1.0;
        for (&word, position) in [source, target][side].iter().zip(0..) {
            let mut sum = 0.0;
            let mut count = 0;
            for &[s, t] in links.iter().filter(|link| link[side] == position) {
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
