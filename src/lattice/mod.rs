//! The graph that a search leaves: every path from its first node to its last is a translation.
//!
//! Nodes and arcs are arrays linked by index, with the nodes in topological order, so each algorithm
//! here is a short pass over them.

mod candidate;
mod export;
mod k_best;
pub mod k_best_file;
mod packed;
mod posterior;

use std::ops::Range;

pub use candidate::{Candidate, Segment};
pub use k_best::Paths;
pub(crate) use packed::KBestLists;
pub(crate) use posterior::log_sum;
pub use posterior::{Posteriors, normalize};

use crate::storage::Ragged;
use crate::text::{Span, Vocabulary, WordId};

/// A node's index. Every arc leads to a higher one.
pub type NodeId = u32;
/// An arc's index.
pub type ArcId = u32;

/// The translation of one phrase.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    /// The node that it leaves.
    pub from: NodeId,
    /// The source words that it translates.
    pub span: Span,
    /// What it adds to the model score.
    pub score: f64,
}

/// A derivation: a way through the lattice.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The arcs, in the order of the target words.
    pub arcs: Vec<ArcId>,
    /// The sum of their scores.
    pub score: f64,
}

/// A graph of translations with one start, node 0, and one goal, the last node.
#[derive(Clone)]
pub struct Lattice {
    arcs: Vec<Arc>,
    /// The target words of each arc.
    words: Ragged<WordId>,
    /// The arcs into node `i` are those from `first_arcs[i]` up to `first_arcs[i + 1]`.
    first_arcs: Vec<ArcId>,
    known: std::sync::Arc<Vocabulary>,
    /// Words that `known` lacks. Their ids follow its own.
    copied: Vocabulary,
}

impl Lattice {
    /// A lattice that has only its start, and so holds the empty translation.
    pub fn new(known: &std::sync::Arc<Vocabulary>) -> Self {
        Self {
            arcs: Vec::new(),
            words: Ragged::default(),
            first_arcs: vec![0, 0],
            known: known.clone(),
            copied: Vocabulary::default(),
        }
    }

    /// Adds an arc into the node that the next [`close_node`](Self::close_node) makes.
    #[inline]
    pub fn push_arc(&mut self, arc: Arc, words: &[WordId]) {
        self.arcs.push(arc);
        self.words.push(words);
    }

    /// Makes the node into which the arcs since the last node lead. There must be at least one.
    pub fn close_node(&mut self) -> NodeId {
        self.first_arcs.push(self.arcs.len() as ArcId);
        self.goal()
    }

    /// The id of any word.
    pub fn intern(&mut self, word: &str) -> WordId {
        self.known.find(word).unwrap_or_else(|| self.known.len() as WordId + self.copied.intern(word))
    }

    /// The word that has this id.
    pub fn word(&self, id: WordId) -> &str {
        let (vocabulary, id) = self.home_of(id);
        vocabulary.word(id)
    }

    #[inline]
    fn home_of(&self, id: WordId) -> (&Vocabulary, WordId) {
        id.checked_sub(self.known.len() as WordId).map_or((&*self.known, id), |id| (&self.copied, id))
    }

    /// The last node.
    pub fn goal(&self) -> NodeId {
        self.first_arcs.len() as NodeId - 2
    }

    /// All arcs, by id.
    #[inline]
    pub fn arcs(&self) -> &[Arc] {
        &self.arcs
    }

    /// The arcs that lead into a node.
    #[inline]
    pub fn arcs_into(&self, node: NodeId) -> Range<ArcId> {
        self.first_arcs[node as usize]..self.first_arcs[node as usize + 1]
    }

    /// The target words of an arc.
    #[inline]
    pub fn words(&self, arc: ArcId) -> &[WordId] {
        &self.words[arc as usize]
    }

    /// The words of some arcs, with spaces between them.
    pub fn text(&self, arcs: &[ArcId]) -> String {
        let mut text = Vec::with_capacity(16 * arcs.len());
        for &word in arcs.iter().flat_map(|&arc| self.words(arc)) {
            let (vocabulary, id) = self.home_of(word);
            text.extend_from_slice(vocabulary.bytes(id));
            text.push(b' ');
        }
        text.pop();
        String::from_utf8(text).unwrap_or_default()
    }

    /// All derivations, best first, each found only when it is asked for.
    pub fn paths(&self) -> Paths<'_> {
        Paths::new(self, false)
    }

    /// The best derivation of each distinct string, best first.
    pub fn distinct_paths(&self) -> Paths<'_> {
        Paths::new(self, true)
    }
}
