//! The trained network, and the inputs that training and scoring must agree on.

use std::ops::Range;

use super::matrices::{matrix, product};
use crate::storage::{Array, stored_fields};
use crate::text::Vocabulary;

/// The length of the vector that stands for a word in the input.
pub const EMBEDDING: usize = 64;
/// How many earlier target words the network sees.
pub const HISTORY: usize = 3;
/// The source words that it sees around the position that a move goes to, as offsets from there.
pub const TO_WINDOW: Range<isize> = -4..5;
/// The source words that it sees around the position that a move comes from.
pub const FROM_WINDOW: Range<isize> = -1..3;
/// Longer jumps count as this long.
const MAX_JUMP: isize = 8;
/// The number of kinds of move: an insertion, and each length of jump.
pub const MOVE_KINDS: usize = 2 * MAX_JUMP as usize + 2;

/// How a target word comes about. Source positions count from 1, and 0 is the start of the sentence.
#[derive(Clone, Copy, PartialEq)]
pub struct Move {
    /// The source position at which the word before left off.
    pub from: u32,
    /// The position of the word's first link, or `from` if it has none.
    pub to: u32,
    /// 0 for an insertion. Any other number stands for the length of the jump.
    pub kind: u32,
}

impl Move {
    /// The move to a word's first link, or an insertion if it has none.
    #[inline]
    pub fn new(from: u32, link: Option<u32>) -> Self {
        let kind = |to: u32| ((to as isize - from as isize).clamp(-MAX_JUMP, MAX_JUMP) + MAX_JUMP + 1) as u32;
        Self { from, to: link.unwrap_or(from), kind: link.map_or(0, kind) }
    }

    /// The move to a word with links to these source words, which count from 0.
    /// `position` advances to the last of the links.
    #[inline]
    pub fn follow(position: &mut u32, links: impl Iterator<Item = u32>) -> Self {
        let mut links = links.map(|word| word + 1);
        let movement = Self::new(*position, links.next());
        *position = links.last().unwrap_or(movement.to);
        movement
    }

    #[inline]
    pub fn is_insertion(self) -> bool {
        self.kind == 0
    }
}

/// The rows of one language's words in a network's tables. Rare words that look alike share a row.
#[derive(Clone)]
pub struct WordRows {
    /// The words that were seen.
    pub words: Vocabulary,
    /// The row of each of those words.
    pub rows: Array<u32>,
}

impl WordRows {
    /// The row of the positions outside a sentence.
    pub const EDGE: u32 = 0;
    /// The row of unseen words.
    pub const UNSEEN: u32 = 1;

    /// The row of any word, seen or not.
    pub fn row_of(&self, word: &str) -> u32 {
        self.words.find(word).map_or(Self::UNSEEN, |id| self.rows[id as usize])
    }
}

/// A trained network. All its tables are rows of numbers, laid end to end.
pub struct Network {
    /// The rows of the source words.
    pub source: WordRows,
    /// The rows of the target words.
    pub target: WordRows,
    /// The embedding of each source row.
    pub embeddings: Array<f32>,
    /// The matrix from the embeddings in [`TO_WINDOW`] to the hidden layer.
    pub to_weights: Array<f32>,
    /// The matrix from the embeddings in [`FROM_WINDOW`] to the hidden layer.
    pub from_weights: Array<f32>,
    /// For each target row: its output vector, and what it adds to the hidden layer at each place in the
    /// history.
    pub words: Array<f32>,
    /// What each kind of move adds to the hidden layer.
    pub moves: Array<f32>,
    /// The log probability of each kind of move, out of context.
    pub priors: Array<f32>,
}

/// What each position of a source sentence adds to the hidden layer, as one row for each position.
pub struct SourceInputs {
    /// For a move that goes to the position.
    pub to: Vec<f32>,
    /// For a move that comes from the position.
    pub from: Vec<f32>,
}

impl Network {
    /// The size of the hidden layer.
    pub fn width(&self) -> usize {
        self.moves.len() / MOVE_KINDS
    }

    /// Works out all that depends on the source sentence alone.
    pub fn source_inputs(&self, sentence: &[&str]) -> SourceInputs {
        let rows: Vec<u32> = sentence.iter().map(|word| self.source.row_of(word)).collect();
        let embedding = |row: u32| &self.embeddings[row as usize * EMBEDDING..(row as usize + 1) * EMBEDDING];
        let inputs = |window: Range<isize>, weights: &[f32]| {
            let embeddings: Vec<f32> = windows(&rows, &window).flat_map(embedding).copied().collect();
            product(matrix(&embeddings, window.len() * EMBEDDING), matrix(weights, self.width()))
        };
        SourceInputs {
            to: inputs(TO_WINDOW, &self.to_weights),
            from: inputs(FROM_WINDOW, &self.from_weights),
        }
    }
}

/// For the start of a sentence and then each word, the rows at these offsets from it.
pub fn windows(rows: &[u32], offsets: &Range<isize>) -> impl Iterator<Item = u32> {
    let positions =
        (-1..rows.len() as isize).flat_map(|centre| offsets.clone().map(move |offset| centre + offset));
    positions.map(|position| rows.get(position as usize).copied().unwrap_or(WordRows::EDGE))
}

stored_fields!(WordRows: words, rows);
stored_fields!(Network: source, target, embeddings, to_weights, from_weights, words, moves, priors);
