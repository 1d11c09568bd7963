//! A back-off n-gram model as an automaton: a state and a word give a score and the next state.
//!
//! A state is the longest context that can still change a score (Li and Khudanpur 2008), so hypotheses
//! that no later word can tell apart have equal states. Each state is followed in memory by a small hash
//! table of the words that continue it, so one cache line usually answers a query.

use std::ops::Index;

use bytemuck::{Pod, Zeroable};

use crate::io::Escape;
use crate::storage::{Array, stored_fields};
use crate::text::{Vocabulary, WordId};

/// An n-gram. It refers to shorter n-grams by their index in [`NGrams::all`].
#[derive(Clone, Copy, Debug, Default)]
pub struct NGram {
    /// The index of the n-gram without its last word.
    pub context: u32,
    /// The last word.
    pub word: WordId,
    /// The index of the longest shorter n-gram in the model that this one ends with.
    pub suffix: u32,
    /// The log10 probability of the word after the context.
    pub probability: f32,
    /// The log10 back-off weight of the whole n-gram as a context.
    pub backoff: f32,
}

/// The n-grams of a model, as read or estimated.
pub struct NGrams {
    /// The words as an ARPA file holds them.
    ///
    /// The first three are the [`SPECIAL_WORDS`](Self::SPECIAL_WORDS).
    pub words: Vocabulary,
    /// Every n-gram: first the empty one, then a unigram for each word in order of id, then the longer ones by length.
    pub all: Vec<NGram>,
}

impl NGrams {
    /// The words with ids 0, 1 and 2.
    pub const SPECIAL_WORDS: [&str; 3] = ["<unk>", "<s>", "</s>"];
    /// The id of every word that the model does not know.
    pub const UNKNOWN: WordId = 0;
    /// The id of the start of a sentence.
    pub const START: WordId = 1;
    /// The id of the end of a sentence.
    pub const END: WordId = 2;
    /// The highest order that a model may have.
    pub const MAX_ORDER: usize = 10;

    /// Makes a vocabulary that holds only the special words.
    pub fn vocabulary() -> Vocabulary {
        let mut words = Vocabulary::default();
        for word in Self::SPECIAL_WORDS {
            words.intern(word);
        }
        words
    }
}

/// What a language model remembers of the words so far. The default is no context at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct LmState(u32);

/// One element of the automaton's array.
///
/// A state is a head cell followed by the slots of its hash table, and an [`LmState`] is the index of a head.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    /// In a head, the number of slots. In a slot, a word or `VACANT`.
    key: u32,
    /// In a head, the back-off weight. In a slot, the word's probability.
    log10: f32,
    /// In a head, the state to back off to. In a slot, the state after the word.
    next: LmState,
}

/// The key of a slot that holds no word.
const VACANT: u32 = u32::MAX;

/// An n-gram language model, ready for queries.
pub struct LanguageModel {
    words: Vocabulary,
    /// The state with no context comes first, and its slots are indexed by word id and not hashed.
    cells: Array<Cell>,
}

impl LanguageModel {
    /// Builds the automaton from a model's n-grams.
    pub fn new(NGrams { words, all: ngrams }: &NGrams) -> Self {
        let mut continuation_counts = vec![0u32; ngrams.len()];
        for ngram in &ngrams[1..] {
            continuation_counts[ngram.context as usize] += 1;
        }

        // The first pass makes the states, with empty tables. An n-gram that no word continues and that has no
        // back-off weight cannot change a later score, so it shares the state of its suffix.
        let mut cells = Vec::new();
        let mut state_after: Vec<LmState> = Vec::with_capacity(ngrams.len());
        for (ngram, &count) in ngrams.iter().zip(&continuation_counts) {
            let suffix_state = state_after.get(ngram.suffix as usize).copied().unwrap_or_default();
            if count == 0 && ngram.backoff == 0.0 {
                state_after.push(suffix_state);
                continue;
            }
            // The table of unigrams and very small tables are full. Others have spare slots to shorten probing.
            let slot_count = if cells.is_empty() || count <= 3 { count } else { count + count / 2 };
            state_after.push(LmState(cells.len() as u32));
            cells.push(Cell { key: slot_count, log10: ngram.backoff, next: suffix_state });
            cells.resize(cells.len() + slot_count as usize, Cell { key: VACANT, ..Cell::zeroed() });
        }

        // The second pass enters each n-gram in the table of its context.
        for (ngram, &next) in ngrams.iter().zip(&state_after).skip(1) {
            let head = state_after[ngram.context as usize].0 as usize;
            let slot_count = cells[head].key as usize;
            let slots = &mut cells[head + 1..][..slot_count];
            let slot = if head == 0 {
                Some(ngram.word as usize)
            } else {
                probe(slot_count, |slot| slots[slot], ngram.word).map(|(slot, _)| slot)
            };
            if let Some(slot) = slot {
                slots[slot] = Cell { key: ngram.word, log10: ngram.probability, next };
            }
        }
        Self { words: words.clone(), cells: cells.into() }
    }

    /// Returns the model's id for a word of running text, in which even `</s>` is an ordinary word.
    pub fn word_id(&self, word: &str) -> WordId {
        self.words.find(&Escape::ARPA.apply(word)).unwrap_or(NGrams::UNKNOWN)
    }

    /// Returns the state at the start of a sentence.
    pub fn start(&self) -> LmState {
        let (_, state) = self.score(LmState::default(), NGrams::START);
        state
    }

    /// Returns the log10 probability of `word` in `state`, and the state after it.
    #[inline]
    pub fn score(&self, state: LmState, word: WordId) -> (f32, LmState) {
        match self.cells.if_checked() {
            Some(cells) => score_in(cells, state, word),
            None => self.check_and_score(state, word),
        }
    }

    /// Does the same while each cell that is read must be checked for damage.
    #[inline(never)]
    fn check_and_score(&self, state: LmState, word: WordId) -> (f32, LmState) {
        score_in(&self.cells, state, word)
    }

    /// Returns the log10 probability of a whole sentence, including its end-of-sentence token.
    pub fn score_sentence<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> f64 {
        let mut state = self.start();
        let mut total = 0.0;
        for word in words.into_iter().map(|word| self.word_id(word)).chain([NGrams::END]) {
            let (log10, next) = self.score(state, word);
            total += f64::from(log10);
            state = next;
        }
        total
    }
}

/// Backs off from `state` until a state's table holds `word`.
#[inline]
fn score_in(
    cells: &(impl Index<usize, Output = Cell> + ?Sized),
    mut state: LmState,
    word: WordId,
) -> (f32, LmState) {
    let mut backoff = 0.0;
    while state != LmState::default() {
        let head = cells[state.0 as usize];
        let cell_in = |slot: usize| cells[state.0 as usize + 1 + slot];
        if let Some((_, found)) = probe(head.key as usize, cell_in, word)
            && found.key == word
        {
            return (backoff + found.log10, found.next);
        }
        backoff += head.log10;
        state = head.next;
    }
    let unigram = cells[1 + word as usize];
    (backoff + unigram.log10, unigram.next)
}

/// Finds the slot that holds `word`, or else the vacant one where it belongs, by linear probing.
///
/// Returns the slot and its cell, or `None` if the table is full and does not hold the word.
#[inline]
fn probe(slot_count: usize, cell_in: impl Fn(usize) -> Cell, word: WordId) -> Option<(usize, Cell)> {
    // The word is hashed by multiplication, and the hash is scaled to the size of the table without a division.
    let mut slot = ((u64::from(word.wrapping_mul(0x9E37_79B1)) * slot_count as u64) >> 32) as usize;
    for _ in 0..slot_count {
        let cell = cell_in(slot);
        if cell.key == word || cell.key == VACANT {
            return Some((slot, cell));
        }
        slot = if slot + 1 == slot_count { 0 } else { slot + 1 };
    }
    None
}

stored_fields!(LanguageModel: words, cells);
