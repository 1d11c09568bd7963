//! The corpus as the network sees it, and the negative samples for each target word.

use rand::Rng;

use crate::parts::network::table::{MOVE_KINDS, Move, WordRows};
use crate::storage::{Interner, Ragged};
use crate::text::Vocabulary;
use crate::train::{AlignedCorpus, SentencePair, Sentences, WordClasses};

/// How many negative samples are drawn for each target word.
pub const NEGATIVES: usize = 10;
/// A word that is rarer than this is known only by its class and its ending.
const MIN_COUNT: u32 = 4;
/// The number of characters in a word's ending.
const ENDING_LENGTH: usize = 2;
/// About this many jumps are kept to draw from. A sample that stays in the cache does as well as all jumps.
const JUMP_SAMPLE_SIZE: usize = 4096;

/// The ids of a word's factors: the word itself, its class and its ending.
/// A word's vector is the sum of the vectors of its factors.
pub type Factors = [u32; 3];

/// One language of the corpus.
pub struct Language {
    pub rows: WordRows,
    /// The factors of each row.
    pub factors: Vec<Factors>,
    /// The number of distinct factors.
    pub factor_count: usize,
    /// The sentences, with each word's row in place of the word.
    pub text: Ragged<u32>,
}

/// All that the network learns from.
pub struct Examples<'a> {
    corpus: &'a AlignedCorpus<'a>,
    pub source: Language,
    pub target: Language,
    /// For each source word, the target row of each of its translations in the corpus, with repeats.
    /// One more list at the end has the inserted words.
    translations: Ragged<u32>,
    /// A sample of the corpus' moves: the length of a jump, or `None` for an insertion.
    jumps: Vec<Option<i16>>,
    /// The log probability of each kind of move.
    pub priors: Vec<f32>,
}

/// A move and a word for the network to classify as real or as noise.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub movement: Move,
    /// The row of the target word.
    pub row: u32,
    /// 1 if this is what the corpus has, and 0 otherwise.
    pub positives: f32,
    /// How often it was drawn as a negative sample.
    pub negatives: f32,
}

/// A negative sample whose row has not been read from memory yet.
struct Sample<'a> {
    target_position: usize,
    movement: Move,
    row: &'a u32,
}

impl Language {
    fn new(sentences: &Sentences, classes: &WordClasses) -> Self {
        let mut factor_names = Vocabulary::default();
        let mut distinct_factors = Interner::default();
        let mut row_of = |word: &str, class: u32, ending: &str| {
            let names = [format!("word {word}"), format!("class {class}"), format!("ending {ending}")];
            distinct_factors.intern(&names.map(|name| factor_names.intern(&name)))
        };
        // The first two rows are `WordRows::EDGE` and `WordRows::UNSEEN`.
        row_of(" ", u32::MAX, " ");
        row_of("", classes.class_of(""), "");
        let mut rows = Vec::with_capacity(sentences.words.len());
        for (word, count) in sentences.words.words().zip(sentences.counts()) {
            let ending_start = word.char_indices().nth_back(ENDING_LENGTH - 1).map_or(0, |(index, _)| index);
            let known_word = if count < MIN_COUNT { "" } else { word };
            rows.push(row_of(known_word, classes.class_of(word), &word[ending_start..]));
        }
        Self {
            text: sentences.renumbered(&rows),
            rows: WordRows { words: sentences.words.clone(), rows: rows.into() },
            factors: distinct_factors.rows().items().as_chunks().0.to_vec(),
            factor_count: factor_names.len(),
        }
    }
}

impl<'a> Examples<'a> {
    pub fn new(corpus: &'a AlignedCorpus<'a>, [source_classes, target_classes]: &[WordClasses; 2]) -> Self {
        let source = Language::new(corpus.source(), source_classes);
        let target = Language::new(corpus.target(), target_classes);
        let null_word = corpus.source().words.len();
        let mut links = Vec::new();
        let mut jumps = Vec::new();
        let mut move_counts = [1u32; MOVE_KINDS];
        for (pair, rows) in corpus.pairs().zip(target.text.iter()) {
            for (movement, &row) in moves(&pair).zip(rows) {
                if movement.is_insertion() {
                    links.push((null_word as u32, row));
                    jumps.push(None);
                } else {
                    links.push((pair.source[movement.to as usize - 1], row));
                    jumps.push(Some(movement.to as i16 - movement.from as i16));
                }
                move_counts[movement.kind as usize] += 1;
            }
        }
        let total = (jumps.len() + MOVE_KINDS) as f32;
        let priors = move_counts.iter().map(|&count| (count as f32 / total).ln()).collect();
        let translations = Ragged::group_by_row(null_word + 1, links.into_iter());
        let jumps = jumps.iter().step_by(jumps.len() / JUMP_SAMPLE_SIZE + 1).copied().collect();
        Self { corpus, source, target, translations, jumps, priors }
    }

    /// Appends the distinct candidates for each target word of a sentence: the real one, then the negatives.
    pub fn sample_negatives(&self, sentence: usize, random: &mut impl Rng, candidates: &mut Vec<Candidate>) {
        let pair = self.corpus.pair(sentence);
        let mut samples = Vec::new();
        for (position, real) in moves(&pair).enumerate() {
            let tries =
                (0..4 * NEGATIVES).filter_map(|_| self.draw(&pair, position, real.from, random.next_u64()));
            samples.extend(tries.take(NEGATIVES));
        }
        // The rows are read in a loop of their own, so that their cache misses overlap.
        let rows: Vec<u32> = samples.iter().map(|sample| *sample.row).collect();
        let mut samples = samples.into_iter().zip(rows).peekable();
        for (position, (movement, &row)) in moves(&pair).zip(&self.target.text[sentence]).enumerate() {
            let first = candidates.len();
            candidates.push(Candidate { movement, row, positives: 1.0, negatives: 0.0 });
            while let Some((Sample { movement, .. }, row)) =
                samples.next_if(|(sample, _)| sample.target_position == position)
            {
                match candidates[first..]
                    .iter_mut()
                    .find(|known| known.row == row && known.movement == movement)
                {
                    Some(known) => known.negatives += 1.0,
                    None => candidates.push(Candidate { movement, row, positives: 0.0, negatives: 1.0 }),
                }
            }
        }
    }

    /// Makes a negative sample of 64 random bits: the low half picks a move, and the high half a word.
    /// There is none if the move leads out of the sentence, or back to a word that is already translated.
    #[inline]
    fn draw(&self, pair: &SentencePair, target_position: usize, from: u32, bits: u64) -> Option<Sample<'_>> {
        let pick = |bits: u64, among: usize| (((bits & 0xffff_ffff) * among as u64) >> 32) as usize;
        let link = self.jumps[pick(bits, self.jumps.len())].map(|jump| from.wrapping_add_signed(jump.into()));
        let rows = match link {
            None => &self.translations[self.translations.len() - 1],
            Some(to) => {
                let source_position = (to as usize).wrapping_sub(1);
                let word = *pair.source.get(source_position)?;
                let is_open = to == from
                    || pair
                        .targets_of(source_position)
                        .last()
                        .is_none_or(|&last| usize::from(last) >= target_position);
                if !is_open {
                    return None;
                }
                &self.translations[word as usize]
            }
        };
        let row = rows.get(pick(bits >> 32, rows.len()))?;
        Some(Sample { target_position, movement: Move::new(from, link), row })
    }
}

/// The move to each target word of a sentence pair.
fn moves(pair: &SentencePair) -> impl Iterator<Item = Move> {
    (0..pair.target.len()).scan(0, |position, target| {
        Some(Move::follow(position, pair.sources_of(target).iter().map(|&source| source.into())))
    })
}
