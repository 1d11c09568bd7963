//! What happened in the search of one sentence, cut down to a size that can be drawn.

use serde::Serialize;

use super::explanation::Derivation;
use super::recording::Stack;

/// One search, from its translation options to its k-best list.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The tokens of the sentence, as they were written.
    pub tokens: Vec<String>,
    /// The translation options of each span that has any.
    pub options: Vec<SpanOptions>,
    /// One stack for each number of covered tokens.
    pub stacks: Vec<Stack>,
    /// The part of the lattice that the k-best list runs through.
    pub lattice: ShownLattice,
    /// The best distinct translations, best first.
    pub k_best: Vec<Derivation>,
}

/// The translation options of one source span.
#[derive(Clone, Debug, Serialize)]
pub struct SpanOptions {
    /// The span's first token, and the one after its last.
    pub span: [u32; 2],
    /// How many options the search had.
    pub count: usize,
    /// The best few of them, best first.
    pub best: Vec<ShownOption>,
}

/// One translation of a source span.
#[derive(Clone, Debug, Serialize)]
pub struct ShownOption {
    /// The target words.
    pub words: String,
    /// Its weighted score out of context.
    pub score: f64,
}

/// The size of a lattice, and some of its arcs.
#[derive(Clone, Debug, Serialize)]
pub struct ShownLattice {
    /// The number of nodes. The first is the start, and the last is the goal.
    pub node_count: usize,
    /// The number of arcs in the whole lattice.
    pub arc_count: usize,
    /// The arcs that are shown.
    pub arcs: Vec<ShownArc>,
}

/// An arc of a lattice.
#[derive(Clone, Debug, Serialize)]
pub struct ShownArc {
    /// The node that it leaves.
    pub from: u32,
    /// The node that it leads to.
    pub to: u32,
    /// The source tokens that it translates.
    pub span: [u32; 2],
    /// The target words.
    pub words: String,
    /// What it adds to the model score.
    pub score: f64,
    /// The first entry of the k-best list that uses it, counted from 0.
    pub rank: usize,
}
