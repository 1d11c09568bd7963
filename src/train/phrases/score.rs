//! Turns the counts of phrase pairs into probabilities.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::count::{Pair, PairCounts};
use super::extract::Extraction;
use super::lexicon::Lexicon;
use crate::error::{Error, Result};
use crate::model::{PhraseTable, TableRows};
use crate::records::Observer;
use crate::storage::{Interner, Ragged};
use crate::text::{Vocabulary, WordId};
use crate::train::aligned::AlignedCorpus;
use crate::train::kneser_ney;

/// Added to the count of each orientation.
const ORIENTATION_SMOOTHING: f64 = 0.5;
/// This limit leaves some probability to the pairs that were seen once, even if every pair was.
const MAX_DISCOUNT: f32 = 0.95;

/// The phrase pairs of a corpus, with all that their scores are made of.
pub struct ScoredPairs {
    /// The source and target words.
    pub words: [Vocabulary; 2],
    /// The pairs.
    pub counts: PairCounts,
    lexicon: Lexicon,
    /// The total of each source phrase.
    source_totals: Vec<Total>,
    /// The total of the target phrase of each pair.
    target_totals: Vec<Total>,
    /// The amount that smoothing takes from each pair's count.
    discount: f32,
}

/// How often a phrase pair and its two phrases were extracted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frequencies {
    /// The count of the source phrase, with any target phrase.
    pub source: u32,
    /// The count of the target phrase, with any source phrase.
    pub target: u32,
    /// The count of the pair itself.
    pub pair: u32,
}

/// How often a phrase was extracted, and in how many distinct pairs.
#[derive(Clone, Copy, Default)]
struct Total {
    count: u32,
    partners: u32,
}

impl Total {
    fn add(&mut self, count: u32) {
        self.count += count;
        self.partners += 1;
    }
}

impl ScoredPairs {
    /// Extracts and counts the pairs.
    pub fn new(corpus: &AlignedCorpus, extraction: Extraction, observer: &dyn Observer) -> Result<Self> {
        let (lexicon, counts) =
            rayon::join(|| Lexicon::new(corpus), || PairCounts::new(corpus, extraction, observer));
        let counts = counts?;
        if counts.pairs.is_empty() {
            return Err(Error::Refused("the word alignment yields no phrase pair".into()));
        }
        let mut source_totals = vec![Total::default(); counts.sources.len()];
        for pair in &counts.pairs {
            source_totals[pair.source as usize].add(pair.count);
        }
        let target_totals = target_totals(&counts, corpus.target().words.len());
        let words = corpus.sides.each_ref().map(|side| side.words.clone());
        let discount = || kneser_ney::discounts(counts.pairs.iter().map(|pair| pair.count))[1] as f32;
        let discount = if extraction.smoothing { discount().min(MAX_DISCOUNT) } else { 0.0 };
        Ok(Self { words, counts, lexicon, source_totals, target_totals, discount })
    }

    /// The source and target phrase of a pair.
    pub fn phrases(&self, row: usize) -> [&[WordId]; 2] {
        [&self.counts.sources[self.counts.pairs[row].source as usize], &self.counts.targets[row]]
    }

    /// How often a pair's target phrase, its source phrase and the pair itself were extracted.
    pub fn frequencies(&self, row: usize) -> Frequencies {
        let pair = self.counts.pairs[row];
        Frequencies {
            source: self.source_totals[pair.source as usize].count,
            target: self.target_totals[row].count,
            pair: pair.count,
        }
    }

    /// For source f and target e: p(f|e), lex(f|e), p(e|f) and lex(e|f).
    ///
    /// The discount is shared out by each phrase's number of partners (Foster, Kuhn and Johnson 2006).
    pub fn scores(&self, row: usize) -> [f64; 4] {
        // Moses works in single precision, which shows in the last printed digit.
        let pair = self.counts.pairs[row];
        let source = self.source_totals[pair.source as usize];
        let target = self.target_totals[row];
        let backoff = target.partners as f32 * source.partners as f32 / self.counts.pairs.len() as f32;
        let count = pair.count as f32 - self.discount + self.discount * backoff;
        let links = pair.alignments.map(|id| &self.counts.alignments[id]);
        let lexical = |side| self.lexicon.weight(side, self.phrases(row), links[side]) as f32;
        [count / target.count as f32, lexical(0), count / source.count as f32, lexical(1)].map(f64::from)
    }

    /// The probabilities for one of the lists of orientation counts.
    pub fn reordering_scores(&self, id: u32) -> [f64; 6] {
        let counts = &self.counts.orientations[id];
        let total = f64::from(counts[..3].iter().sum::<u32>()) + 3.0 * ORIENTATION_SMOOTHING;
        std::array::from_fn(|i| (f64::from(counts[i]) + ORIENTATION_SMOOTHING) / total)
    }

    /// The logarithms of those probabilities, followed in a smoothed table by the pair's count.
    fn orientation_row(&self, id: u32) -> Vec<f32> {
        let count =
            (self.discount > 0.0).then(|| self.counts.orientations[id][..3].iter().sum::<u32>() as f32);
        self.reordering_scores(id).map(TableRows::log_score).into_iter().chain(count).collect()
    }

    /// The table that the search reads.
    pub fn into_table(self) -> PhraseTable {
        let rows = (0..self.counts.pairs.len()).into_par_iter();
        let scores: Vec<[f32; 4]> = rows.map(|row| self.scores(row).map(TableRows::log_score)).collect();
        let mut orientations = Interner::default();
        let renumbered: Vec<u32> = (0..self.counts.orientations.len() as u32)
            .map(|id| orientations.intern(&self.orientation_row(id)))
            .collect();
        drop((self.lexicon, self.source_totals, self.target_totals));

        let PairCounts { sources, targets, pairs, alignments, .. } = self.counts;
        let columns = || -> (Vec<u32>, Vec<[u32; 2]>) {
            let ids = |pair: Pair| [pair.alignments[1], renumbered[pair.orientations as usize]];
            pairs.into_iter().map(|pair| (pair.source, ids(pair))).unzip()
        };
        let (sources, (source_of_row, shared)) =
            rayon::join(|| Interner::from_distinct_rows(sources), columns);
        let scores = scores.into_flattened().into();
        let shared = shared.into();
        let rows =
            TableRows { targets, scores, alignment_and_orientation_ids: shared, alignments, orientations };
        PhraseTable::new(self.words, sources, &source_of_row, rows)
    }
}

/// Sums the counts of equal target phrases, separately for each first word.
fn target_totals(PairCounts { targets, pairs, .. }: &PairCounts, vocabulary_size: usize) -> Vec<Total> {
    let rows = targets.iter().zip(pairs).zip(0..).map(|((target, pair), row)| (target[0], [row, pair.count]));
    let by_word = Ragged::group_by_row(vocabulary_size, rows);
    let totals_of = |word: usize| -> Vec<Total> {
        // The phrases are copied first, because a plain loop overlaps its cache misses and a hash table does
        // not.
        let phrases: Ragged<WordId> = by_word[word].iter().map(|&[row, _]| &targets[row as usize]).collect();
        let mut ids: HashMap<&[WordId], usize> = HashMap::with_capacity(phrases.len());
        let firsts: Vec<usize> =
            phrases.iter().enumerate().map(|(i, phrase)| *ids.entry(phrase).or_insert(i)).collect();
        let mut sums = vec![Total::default(); firsts.len()];
        for (&first, &[_, count]) in firsts.iter().zip(&by_word[word]) {
            sums[first].add(count);
        }
        firsts.iter().map(|&first| sums[first]).collect()
    };
    let sums: Vec<_> = (0..vocabulary_size).into_par_iter().with_max_len(16).map(totals_of).collect();
    let mut totals = vec![Total::default(); pairs.len()];
    for (&[row, _], sum) in by_word.items().iter().zip(sums.into_iter().flatten()) {
        totals[row as usize] = sum;
    }
    totals
}
