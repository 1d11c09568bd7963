//! Turns the counts of phrase pairs into probabilities.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::PairCounts;
use super::extract::AlignedCorpus;
use super::lexicon::Lexicon;
use crate::error::{Error, Result};
use crate::model::{PhraseTable, TableRows};
use crate::storage::{Interner, Ragged};
use crate::text::{Vocabulary, WordId};
use crate::train::{Alignment, Sentences};

/// Added to the count of each orientation.
const SMOOTHING: f64 = 0.5;

/// The phrase pairs of a corpus, with all that their scores are made of.
pub struct ScoredPairs {
    /// The source and target words.
    pub words: [Vocabulary; 2],
    /// The pairs.
    pub counts: PairCounts,
    lexicon: Lexicon,
    /// How often each source phrase was extracted.
    source_totals: Vec<u32>,
    /// How often the target phrase of each pair was extracted.
    target_totals: Vec<u32>,
}

impl ScoredPairs {
    /// Extracts and counts the pairs of up to `longest` words a side.
    pub fn new(sides: &[Sentences; 2], alignment: &Alignment, longest: usize) -> Result<Self> {
        let corpus = AlignedCorpus::new(sides, alignment);
        let (lexicon, counts) = rayon::join(|| Lexicon::new(&corpus), || PairCounts::new(&corpus, longest));
        let counts = counts?;
        if counts.pairs.is_empty() {
            return Err(Error::Refused("the word alignment yields no phrase pair".into()));
        }
        let mut source_totals = vec![0; counts.sources.len()];
        counts.pairs.iter().for_each(|pair| source_totals[pair.source as usize] += pair.count);
        let target_totals = target_totals(&counts, sides[1].words.len());
        let words = sides.each_ref().map(|side| side.words.clone());
        Ok(Self { words, counts, lexicon, source_totals, target_totals })
    }

    /// The source and target phrase of a pair.
    pub fn phrases(&self, row: usize) -> [&[WordId]; 2] {
        [&self.counts.sources[self.counts.pairs[row].source as usize], &self.counts.targets[row]]
    }

    /// How often a pair's target phrase, its source phrase and the pair itself were extracted.
    pub fn frequencies(&self, row: usize) -> [u32; 3] {
        let pair = self.counts.pairs[row];
        [self.target_totals[row], self.source_totals[pair.source as usize], pair.count]
    }

    /// For source f and target e: p(f|e), lex(f|e), p(e|f) and lex(e|f).
    pub fn scores(&self, row: usize) -> [f64; 4] {
        // Single precision, as in Moses, which shows in the last printed digit.
        let [target, source, both] = self.frequencies(row).map(|count| count as f32);
        let links = self.counts.pairs[row].alignments.map(|id| &self.counts.alignments[id]);
        let lexical = |side| self.lexicon.weight(side, self.phrases(row), links[side]);
        [both / target, lexical(0) as f32, both / source, lexical(1) as f32].map(f64::from)
    }

    /// The probabilities for one of the lists of orientation counts.
    pub fn reordering_scores(&self, id: u32) -> [f64; 6] {
        let counts = &self.counts.orientations[id];
        let total = f64::from(counts[..3].iter().sum::<u32>()) + 3.0 * SMOOTHING;
        std::array::from_fn(|i| (f64::from(counts[i]) + SMOOTHING) / total)
    }

    /// The table that the search reads.
    pub fn into_table(self) -> PhraseTable {
        let rows = (0..self.counts.pairs.len()).into_par_iter();
        let scores: Vec<[f32; 4]> = rows.map(|row| self.scores(row).map(TableRows::log)).collect();
        let mut orientations = Interner::default();
        let renumbered: Vec<u32> = (0..self.counts.orientations.len() as u32)
            .map(|id| orientations.intern(&self.reordering_scores(id).map(TableRows::log)))
            .collect();
        drop((self.lexicon, self.source_totals, self.target_totals));

        let PairCounts { sources, targets, pairs, alignments, .. } = self.counts;
        let columns = || -> (Vec<u32>, Vec<[u32; 2]>) {
            let ids = |pair: super::Pair| [pair.alignments[1], renumbered[pair.orientations as usize]];
            pairs.into_iter().map(|pair| (pair.source, ids(pair))).unzip()
        };
        let (sources, (source_of_row, shared)) = rayon::join(|| Interner::of_distinct(sources), columns);
        let (scores, shared) = (scores.into_flattened().into(), shared.into());
        let rows = TableRows { targets, scores, shared, alignments, orientations };
        PhraseTable::new(self.words, sources, &source_of_row, rows)
    }
}

/// Sums the counts of equal target phrases, separately for each first word.
fn target_totals(PairCounts { targets, pairs, .. }: &PairCounts, vocabulary_size: usize) -> Vec<u32> {
    let rows = targets.iter().zip(pairs).zip(0..).map(|((target, pair), row)| (target[0], [row, pair.count]));
    let by_word = Ragged::grouped(vocabulary_size, rows);
    let totals_of = |word: usize| -> Vec<u32> {
        // Copied first: a plain loop waits for many cache misses at once, a hash table for each in turn.
        let phrases: Ragged<WordId> = by_word[word].iter().map(|&[row, _]| &targets[row as usize]).collect();
        let mut ids: HashMap<&[WordId], usize> = HashMap::with_capacity(phrases.len());
        let firsts: Vec<usize> =
            phrases.iter().enumerate().map(|(i, phrase)| *ids.entry(phrase).or_insert(i)).collect();
        let mut sums = vec![0; firsts.len()];
        firsts.iter().zip(&by_word[word]).for_each(|(&first, [_, count])| sums[first] += count);
        firsts.iter().map(|&first| sums[first]).collect()
    };
    let sums: Vec<_> = (0..vocabulary_size).into_par_iter().with_max_len(16).map(totals_of).collect();
    let mut totals = vec![0; pairs.len()];
    by_word
        .items()
        .iter()
        .zip(sums.into_iter().flatten())
        .for_each(|(&[row, _], sum)| totals[row as usize] = sum);
    totals
}
