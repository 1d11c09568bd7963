//! A small neural network that sees both languages (Devlin et al. 2014), and also judges where the translation
//! goes next (Wang et al. 2018).
//!
//! Each target word is a [`Move`] to a source position, or an insertion. One hidden layer sees the source words
//! around that position and the last one, the target words before, and the length of the jump. Its product with
//! the word's vector says how much likelier the move and the word are here than they are out of context.

use ndarray::{Array2, ArrayView2};

use crate::storage::{Array, stored_fields};
use crate::text::Vocabulary;

/// The numbers that stand for a word in the input.
pub const EMBEDDING: usize = 64;
/// The target words that are remembered.
pub const HISTORY: usize = 3;
/// The source words that are seen, relative to the new position and to the last one.
pub const WINDOWS: [std::ops::Range<isize>; 2] = [-4..5, -1..3];
/// Longer jumps count as this long.
const REACH: isize = 8;
/// An insertion, and each length of jump.
pub const MOVES: usize = 2 * REACH as usize + 2;

/// How a target word comes about. Source positions count from 1, and 0 is the start of the sentence.
#[derive(Clone, Copy, PartialEq)]
pub struct Move {
    /// Where the word before left off.
    pub from: u32,
    /// The word's first link, or `from` if it has none.
    pub to: u32,
    /// 0 for an insertion, and else the length of the jump.
    pub kind: u32,
}

impl Move {
    /// The move to a word's first link, if it has one.
    #[inline]
    pub fn new(from: u32, link: Option<u32>) -> Self {
        let kind = |to: u32| ((to as isize - from as isize).clamp(-REACH, REACH) + REACH + 1) as u32;
        Self { from, to: link.unwrap_or(from), kind: link.map_or(0, kind) }
    }

    /// The move to a word with links to these source words, counted from 0. `position` goes on to the last.
    #[inline]
    pub fn follow(position: &mut u32, links: impl Iterator<Item = u32>) -> Self {
        let mut links = links.map(|word| word + 1);
        let it = Self::new(*position, links.next());
        *position = links.last().unwrap_or(it.to);
        it
    }
}

/// The rows of one language's words in a network's tables. Rare words that look alike share a row.
#[derive(Clone)]
pub struct WordRows {
    /// The words that were seen.
    pub words: Vocabulary,
    /// The row of each.
    pub rows: Array<u32>,
}

impl WordRows {
    /// The row of what lies outside a sentence.
    pub const EDGE: u32 = 0;
    /// The row of unseen words.
    pub const UNSEEN: u32 = 1;

    /// The row of any word.
    pub fn of(&self, word: &str) -> u32 {
        self.words.find(word).map_or(Self::UNSEEN, |id| self.rows[id as usize])
    }
}

/// A trained network. All its tables are rows of numbers, laid end to end.
pub struct Network {
    /// Of the source words.
    pub source: WordRows,
    /// Of the target words.
    pub target: WordRows,
    /// The embedding of each source row.
    pub embeddings: Array<f32>,
    /// For each of the [`WINDOWS`], the matrix from its embeddings to the hidden layer.
    pub windows: (Array<f32>, Array<f32>),
    /// For each target row: its own vector, and what it adds to the hidden layer at each place in the history.
    pub words: Array<f32>,
    /// What each kind of move adds to the hidden layer.
    pub moves: Array<f32>,
    /// The log probability of each kind of move, out of context.
    pub priors: Array<f32>,
}

impl Network {
    /// The size of the hidden layer.
    pub fn width(&self) -> usize {
        self.moves.len() / MOVES
    }

    /// What each position of a source sentence adds to the hidden layer, as the new position and as the last.
    pub fn read(&self, sentence: &[&str]) -> [Vec<f32>; 2] {
        let rows: Vec<u32> = sentence.iter().map(|word| self.source.of(word)).collect();
        let embedding = |row: u32| &self.embeddings[row as usize * EMBEDDING..][..EMBEDDING];
        [(&WINDOWS[0], &self.windows.0), (&WINDOWS[1], &self.windows.1)].map(|(window, weights)| {
            let seen = windows(&rows, window).flat_map(embedding).copied().collect::<Vec<_>>();
            let inputs = window.len() * EMBEDDING;
            product(matrix(&seen, inputs), matrix(weights, self.width()))
        })
    }
}

/// For the start of a sentence and then each word, the rows at these offsets from it.
pub fn windows(rows: &[u32], offsets: &std::ops::Range<isize>) -> impl Iterator<Item = u32> {
    let positions = (-1..rows.len() as isize).flat_map(|at| offsets.clone().map(move |offset| at + offset));
    positions.map(|at| rows.get(at as usize).copied().unwrap_or(WordRows::EDGE))
}

/// Rows of `width` numbers as a matrix.
pub fn matrix(numbers: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((numbers.len() / width, width), numbers)
        .expect("no more rows than the numbers fill")
}

/// The product of two matrices, row after row.
pub fn product(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Vec<f32> {
    let mut out = Array2::zeros((left.nrows(), right.ncols()));
    ndarray::linalg::general_mat_mul(1.0, &left, &right, 0.0, &mut out);
    out.into_raw_vec_and_offset().0
}

/// Adds up in pairs, which the processor does side by side.
#[inline(always)]
pub fn total(lanes: [f32; 16]) -> f32 {
    let [a, b, c, d] = std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    (a + c) + (b + d)
}

stored_fields!(WordRows: words, rows);
stored_fields!(Network: source, target, embeddings, windows, words, moves, priors);
