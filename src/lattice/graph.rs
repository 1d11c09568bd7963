//! The lattice's nodes, arcs and words.

use std::ops::Range;
use std::sync;

use crate::storage::Ragged;
use crate::text::{Span, Vocabulary, WordId};

/// A node's index. Every arc leads to a higher one.
pub type NodeId = u32;
/// An arc's index.
pub type ArcId = u32;

/// An edge of the lattice, which stands for the translation of one phrase.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    /// The node that it leaves.
    pub from: NodeId,
    /// The source words that it translates.
    pub span: Span,
    /// What it adds to the model score.
    pub score: f64,
}

/// A derivation, which is a way from the lattice's start to its goal.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The arcs, in the order of the target words.
    pub arcs: Vec<ArcId>,
    /// The sum of their scores.
    pub score: f64,
}

/// A graph of translations. Its start is node 0, and its goal is the last node.
#[derive(Clone)]
pub struct Lattice {
    pub(super) arcs: Vec<Arc>,
    /// The target words of each arc.
    pub(super) words: Ragged<WordId>,
    /// The arcs into node `i` are those from `first_arcs[i]` up to `first_arcs[i + 1]`.
    first_arcs: Vec<ArcId>,
    /// The model's target words.
    vocabulary: sync::Arc<Vocabulary>,
    /// Words that `vocabulary` lacks, such as copied source words. Their ids follow those of `vocabulary`.
    extra_words: Vocabulary,
}

impl Lattice {
    /// A lattice that has only its start, and so holds the empty translation.
    pub fn new(vocabulary: &sync::Arc<Vocabulary>) -> Self {
        Self {
            arcs: Vec::new(),
            words: Ragged::default(),
            first_arcs: vec![0, 0],
            vocabulary: vocabulary.clone(),
            extra_words: Vocabulary::default(),
        }
    }

    /// A lattice that has only its start, but in which words have the same ids as in this one.
    pub fn without_arcs(&self) -> Self {
        Self { extra_words: self.extra_words.clone(), ..Self::new(&self.vocabulary) }
    }

    /// Adds an arc into the node that the next call of [`close_node`](Self::close_node) makes.
    #[inline]
    pub fn push_arc(&mut self, arc: Arc, words: &[WordId]) {
        self.arcs.push(arc);
        self.words.push(words);
    }

    /// Makes a node, into which lead all arcs added since the last node. There must be at least one.
    pub fn close_node(&mut self) -> NodeId {
        self.first_arcs.push(self.arcs.len() as ArcId);
        self.goal()
    }

    /// Gives every arc a new score.
    pub fn rescore(&mut self, score: impl Fn(ArcId) -> f64) {
        for (arc, id) in self.arcs.iter_mut().zip(0..) {
            arc.score = score(id);
        }
    }

    /// The id of a word. A word that is new to the lattice gets a new id.
    pub fn intern(&mut self, word: &str) -> WordId {
        match self.vocabulary.find(word) {
            Some(id) => id,
            None => self.vocabulary.len() as WordId + self.extra_words.intern(word),
        }
    }

    /// The word that has this id.
    pub fn word(&self, id: WordId) -> &str {
        let (vocabulary, id) = self.locate_word(id);
        vocabulary.word(id)
    }

    /// The vocabulary that holds a word, and the word's id in it.
    #[inline]
    fn locate_word(&self, id: WordId) -> (&Vocabulary, WordId) {
        match id.checked_sub(self.vocabulary.len() as WordId) {
            Some(extra_id) => (&self.extra_words, extra_id),
            None => (&self.vocabulary, id),
        }
    }

    /// Appends a lattice, whose spans then start `offset` source words later. Every path goes through both.
    pub fn append(&mut self, other: &Self, offset: u32) {
        let first_node = self.goal();
        for node in 1..=other.goal() {
            for id in other.arcs_into(node) {
                let Arc { from, span, score } = other.arcs[id as usize];
                let span = Span { start: offset + span.start, end: offset + span.end };
                let words = Vec::from_iter(other.words(id).iter().map(|&word| self.intern(other.word(word))));
                self.push_arc(Arc { from: first_node + from, span, score }, &words);
            }
            self.close_node();
        }
    }

    /// The last node, at which every translation ends.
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

    /// Each arc with the node that it leads to, in order of id.
    pub fn arcs_with_ends(&self) -> impl DoubleEndedIterator<Item = (ArcId, NodeId)> {
        (1..=self.goal()).flat_map(|node| self.arcs_into(node).map(move |arc| (arc, node)))
    }

    /// The target words of an arc.
    #[inline]
    pub fn words(&self, arc: ArcId) -> &[WordId] {
        &self.words[arc as usize]
    }

    /// The target words of a sequence of arcs.
    pub fn words_along(&self, arcs: &[ArcId]) -> Vec<WordId> {
        arcs.iter().flat_map(|&arc| self.words(arc)).copied().collect()
    }

    /// The target words of a sequence of arcs, with spaces between them.
    pub fn text(&self, arcs: &[ArcId]) -> String {
        let mut text = Vec::with_capacity(16 * arcs.len());
        for &word in arcs.iter().flat_map(|&arc| self.words(arc)) {
            let (vocabulary, id) = self.locate_word(word);
            text.extend_from_slice(vocabulary.bytes(id));
            text.push(b' ');
        }
        text.pop();
        String::from_utf8(text).unwrap_or_default()
    }
}
