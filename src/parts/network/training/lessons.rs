//! The corpus as a network sees it, and the rivals of each word.

use rand::Rng;

use crate::parts::classes::table::WordClasses;
use crate::parts::network::table::{MOVES, Move, WordRows};
use crate::storage::{Interner, Ragged};
use crate::text::Vocabulary;
use crate::train::aligned::SentencePair;
use crate::train::{AlignedCorpus, Sentences};

/// The rivals that are drawn for each word.
pub const RIVALS: usize = 10;
/// A rarer word is known only by its class and its ending.
const LEAST_COUNT: u32 = 4;
const ENDING: usize = 2;

/// What a word's vectors are the sum of: those of the word itself, its class and its ending.
pub type Facets = [u32; 3];

/// One language of the corpus.
pub struct Language {
    pub rows: WordRows,
    /// Of each row.
    pub facets: Vec<Facets>,
    pub facet_count: usize,
    /// The sentences, as rows.
    pub text: Ragged<u32>,
}

/// All that networks learn from.
pub struct Lessons<'a> {
    corpus: &'a AlignedCorpus<'a>,
    pub(super) languages: [Language; 2],
    /// The rows that each source word was translated by, as often as it was. Inserted words come last.
    translations: Ragged<u32>,
    /// The length of every jump, or none for an insertion.
    jumps: Vec<Option<i16>>,
    pub(super) priors: Vec<f32>,
}

/// A move and a word, with how often they were real and how often drawn as a rival.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub step: Move,
    pub row: u32,
    pub real: f32,
    pub drawn: f32,
}

impl Language {
    fn new(sentences: &Sentences, classes: &WordClasses) -> Self {
        let (mut names, mut distinct) = (Vocabulary::default(), Interner::default());
        let mut row = |own: &str, class: u32, ending: &str| {
            distinct.intern(
                &[format!("word {own}"), format!("class {class}"), format!("ending {ending}")]
                    .map(|it| names.intern(&it)),
            )
        };
        // The edge of a sentence, and an unseen word.
        _ = [row(" ", u32::MAX, " "), row("", classes.of(""), "")];
        let of_word = |(word, count): (&str, u32)| {
            let ending = &word[word.char_indices().nth_back(ENDING - 1).map_or(0, |(at, _)| at)..];
            row(if count < LEAST_COUNT { "" } else { word }, classes.of(word), ending)
        };
        let rows: Vec<u32> = sentences.words.words().zip(sentences.counts()).map(of_word).collect();
        let mut text = sentences.rows.clone();
        text.items_mut().iter_mut().for_each(|word| *word = rows[*word as usize]);
        Self {
            rows: WordRows { words: sentences.words.clone(), rows: rows.into() },
            facets: distinct.rows().items().as_chunks().0.to_vec(),
            facet_count: names.len(),
            text,
        }
    }
}

impl<'a> Lessons<'a> {
    pub fn new(corpus: &'a AlignedCorpus<'a>, classes: [&WordClasses; 2]) -> Self {
        let languages = [0, 1].map(|side| Language::new(&corpus.sides[side], classes[side]));
        let inserted = corpus.sides[0].words.len();
        let (mut links, mut jumps, mut counts) = (Vec::new(), Vec::new(), [1u32; MOVES]);
        for (pair, rows) in corpus.pairs().zip(languages[1].text.iter()) {
            for (it, &row) in moves(&pair).zip(rows) {
                links.push((
                    if it.kind == 0 { inserted as u32 } else { pair.words[0][it.to as usize - 1] },
                    row,
                ));
                jumps.push((it.kind > 0).then(|| it.to as i16 - it.from as i16));
                counts[it.kind as usize] += 1;
            }
        }
        let priors = counts.iter().map(|&count| (count as f32 / (jumps.len() + MOVES) as f32).ln()).collect();
        let translations = Ragged::grouped(inserted + 1, links.into_iter());
        // A sample that stays in the cache does as well.
        let jumps = jumps.iter().step_by(jumps.len() / 4096 + 1).copied().collect();
        Self { corpus, languages, translations, jumps, priors }
    }

    /// Appends the distinct candidates for each target word of a sentence, the real one first.
    pub(super) fn quiz(&self, id: usize, random: &mut impl Rng, all: &mut Vec<Candidate>) {
        let (pair, mut draws) = (self.corpus.pair(id), Vec::new());
        for (t, step) in moves(&pair).enumerate() {
            let tries = (0..4 * RIVALS).filter_map(|_| self.draw(&pair, t, step.from, random.next_u64()));
            draws.extend(tries.take(RIVALS).map(|(step, row)| (t, step, row)));
        }
        // Read in a loop of their own, the rows' cache misses overlap.
        let rows: Vec<u32> = draws.iter().map(|&(.., &row)| row).collect();
        let mut rivals = draws.into_iter().zip(rows).peekable();
        for (t, (step, &row)) in moves(&pair).zip(&self.languages[1].text[id]).enumerate() {
            let first = all.len();
            all.push(Candidate { step, row, real: 1.0, drawn: 0.0 });
            while let Some(((_, step, _), row)) = rivals.next_if(|((word, ..), _)| *word == t) {
                match all[first..].iter_mut().find(|it| it.row == row && it.step == step) {
                    Some(same) => same.drawn += 1.0,
                    None => all.push(Candidate { step, row, real: 0.0, drawn: 1.0 }),
                }
            }
        }
    }

    /// A rival for target word `t`, unless the jump leads out of the sentence or back to a word that is done.
    #[inline]
    fn draw(&self, pair: &SentencePair, t: usize, from: u32, bits: u64) -> Option<(Move, &u32)> {
        let pick = |bits: u64, among: usize| (((bits & 0xffff_ffff) * among as u64) >> 32) as usize;
        let link = self.jumps[pick(bits, self.jumps.len())].map(|it| from.wrapping_add_signed(it.into()));
        let rows = match link {
            None => &self.translations[self.translations.len() - 1],
            Some(to) => {
                let at = (to as usize).wrapping_sub(1);
                let word = *pair.words[0].get(at)?;
                let is_open =
                    to == from || pair.links(0, at).last().is_none_or(|&last| usize::from(last) >= t);
                is_open.then(|| &self.translations[word as usize])?
            }
        };
        rows.get(pick(bits >> 32, rows.len())).map(|row| (Move::new(from, link), row))
    }
}

fn moves(pair: &SentencePair) -> impl Iterator<Item = Move> {
    (0..pair.words[1].len())
        .scan(0, |position, t| Some(Move::follow(position, pair.links(1, t).iter().map(|&s| s.into()))))
}
