//! A back-off n-gram model as an automaton: a state and a word give a score and the next state.
//!
//! A state is the longest context that can still change a score (Li and Khudanpur 2008), so hypotheses
//! that no later word can tell apart have equal states. Each state is followed in memory by a small hash
//! table of the words that continue it, so one cache line usually answers a query.

use bytemuck::{Pod, Zeroable};

use crate::io::Escape;
use crate::storage::{Array, stored_fields};
use crate::text::{Vocabulary, WordId};

/// An n-gram, linked by index to shorter ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct NGram {
    /// The n-gram without its last word.
    pub context: u32,
    /// The last word.
    pub word: WordId,
    /// The longest n-gram in the model that this one ends with.
    pub suffix: u32,
    /// The log10 probability of the word after the context.
    pub probability: f32,
    /// The log10 back-off weight of the whole n-gram as a context.
    pub backoff: f32,
}

/// The n-grams of a model, as read or estimated.
pub struct NGrams {
    /// The words as an ARPA file holds them. The first are [`SPECIAL_WORDS`](Self::SPECIAL_WORDS).
    pub words: Vocabulary,
    /// The empty n-gram, then a unigram for each word in order of id, then the longer ones by length.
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
    /// The highest order.
    pub const MAX_ORDER: usize = 10;

    /// A vocabulary that holds only the special words.
    pub fn vocabulary() -> Vocabulary {
        let mut words = Vocabulary::default();
        Self::SPECIAL_WORDS.iter().for_each(|word| _ = words.intern(word));
        words
    }
}

/// What a language model remembers of the words so far. The default is no context at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct LmState(u32);

/// The head of a state, or one slot of the table behind it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    /// Head: the number of slots. Slot: a word, or `VACANT`.
    key: u32,
    /// Head: the back-off weight. Slot: the word's probability.
    log10: f32,
    /// Head: the state to back off to. Slot: the state after the word.
    next: LmState,
}

const VACANT: u32 = u32::MAX;

/// An n-gram language model, ready for queries.
pub struct LanguageModel {
    words: Vocabulary,
    /// The state with no context comes first, and its slots are indexed by word.
    cells: Array<Cell>,
}

impl LanguageModel {
    /// Lays out the automaton.
    pub fn new(NGrams { words, all }: &NGrams) -> Self {
        let mut continuations = vec![0u32; all.len()];
        all[1..].iter().for_each(|gram| continuations[gram.context as usize] += 1);

        let mut cells = Vec::new();
        let mut state_after: Vec<LmState> = Vec::with_capacity(all.len());
        for (gram, &count) in all.iter().zip(&continuations) {
            let shorter = state_after.get(gram.suffix as usize).copied().unwrap_or_default();
            if count == 0 && gram.backoff == 0.0 {
                state_after.push(shorter);
                continue;
            }
            let slots = if cells.is_empty() || count <= 3 { count } else { count + count / 2 };
            state_after.push(LmState(cells.len() as u32));
            cells.push(Cell { key: slots, log10: gram.backoff, next: shorter });
            cells.resize(cells.len() + slots as usize, Cell { key: VACANT, ..Cell::zeroed() });
        }

        for (gram, &next) in all.iter().zip(&state_after).skip(1) {
            let head = state_after[gram.context as usize].0 as usize;
            let size = cells[head].key as usize;
            let slots = &mut cells[head + 1..][..size];
            let slot = if head == 0 { Some(gram.word as usize) } else { probe(slots, gram.word) };
            if let Some(slot) = slot {
                slots[slot] = Cell { key: gram.word, log10: gram.probability, next };
            }
        }
        Self { words: words.clone(), cells: cells.into() }
    }

    /// The model's id for a word of running text, in which even `</s>` is an ordinary word.
    pub fn word_id(&self, word: &str) -> WordId {
        self.words.find(&Escape::ARPA.apply(word)).unwrap_or(NGrams::UNKNOWN)
    }

    /// The state at the start of a sentence.
    pub fn start(&self) -> LmState {
        self.score(LmState::default(), NGrams::START).1
    }

    /// The log10 probability of `word` in `state`, and the state after it.
    #[inline]
    pub fn score(&self, mut state: LmState, word: WordId) -> (f32, LmState) {
        let cells = &*self.cells;
        let mut backoff = 0.0;
        while state != LmState::default() {
            let head = cells[state.0 as usize];
            let slots = &cells[state.0 as usize + 1..][..head.key as usize];
            if let Some(found) = probe(slots, word).map(|slot| slots[slot]).filter(|cell| cell.key == word) {
                return (backoff + found.log10, found.next);
            }
            backoff += head.log10;
            state = head.next;
        }
        let unigram = cells[1 + word as usize];
        (backoff + unigram.log10, unigram.next)
    }

    /// The log10 probability of a whole sentence, with its end.
    pub fn score_sentence<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> f64 {
        let mut state = self.start();
        let score = |word| {
            let log10;
            (log10, state) = self.score(state, word);
            f64::from(log10)
        };
        words.into_iter().map(|word| self.word_id(word)).chain([NGrams::END]).map(score).sum()
    }
}

/// The slot that holds `word` or else the vacant one where it belongs, by linear probing.
#[inline]
fn probe(slots: &[Cell], word: WordId) -> Option<usize> {
    let mut slot = ((u64::from(word.wrapping_mul(0x9E37_79B1)) * slots.len() as u64) >> 32) as usize;
    for _ in 0..slots.len() {
        if slots[slot].key == word || slots[slot].key == VACANT {
            return Some(slot);
        }
        slot = if slot + 1 == slots.len() { 0 } else { slot + 1 };
    }
    None
}

stored_fields!(LanguageModel: words, cells);
