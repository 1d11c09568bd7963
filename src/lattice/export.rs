//! Writing a lattice in the formats of OpenFst and Graphviz.

use std::io::{self, Write};

use super::graph::Lattice;
use crate::io::Escape;

/// OpenFst's label for an arc without a word.
const EPSILON: &str = "<eps>";

impl Lattice {
    /// Writes an acceptor in OpenFst's text format, with one word to an arc. Costs are negated model scores,
    /// so the shortest path is the best translation.
    pub fn write_fst(&self, out: &mut dyn Write) -> io::Result<()> {
        // OpenFst takes the state on the first line as the start, and the first arc always leaves node 0.
        // An arc with several words becomes a chain, whose inner states are numbered from the goal up.
        let mut last_state = self.goal();
        for (id, to) in self.arcs_with_ends() {
            let arc = &self.arcs[id as usize];
            let words = self.words(id);
            let mut state = arc.from;
            // Subtracting from zero avoids writing `-0`.
            let mut cost = 0.0 - arc.score as f32;
            for i in 0..words.len().max(1) {
                let next = if i + 1 < words.len() {
                    last_state += 1;
                    last_state
                } else {
                    to
                };
                let label = words.get(i).map_or(EPSILON.into(), |&word| Escape::FST.apply(self.word(word)));
                writeln!(out, "{state}\t{next}\t{label}\t{cost}")?;
                state = next;
                cost = 0.0;
            }
        }
        writeln!(out, "{}", self.goal())
    }

    /// Writes the symbol table that `fstcompile` needs beside the acceptor.
    pub fn write_symbols(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut words = self.words.items().to_vec();
        words.sort_unstable();
        words.dedup();
        writeln!(out, "{EPSILON}\t0")?;
        for (index, &word) in words.iter().enumerate() {
            writeln!(out, "{}\t{}", Escape::FST.apply(self.word(word)), index + 1)?;
        }
        Ok(())
    }

    /// Writes a Graphviz drawing. An arc shows its words, score and posterior, and the best path is red.
    pub fn write_dot(&self, out: &mut dyn Write, scale: f64) -> io::Result<()> {
        let best = self.paths().next().unwrap_or_default();
        let posteriors = self.posteriors(scale);
        writeln!(out, "digraph lattice {{\n  rankdir=LR\n  node [shape=circle]")?;
        writeln!(out, "  {} [shape=doublecircle]", self.goal())?;
        for (id, to) in self.arcs_with_ends() {
            let arc = &self.arcs[id as usize];
            let posterior = posteriors.arcs[id as usize];
            // Graphviz expands HTML entities even in plain labels, so `&` must be escaped too.
            let text = self.text(&[id]).replace('\\', r"\\").replace('&', "&amp;").replace('"', "&quot;");
            let label =
                format!(r"{}\n{:.2}  p={posterior:.3}", if text.is_empty() { "ε" } else { &text }, arc.score);
            let color = if best.arcs.binary_search(&id).is_ok() { "red" } else { "gray40" };
            let width = 0.5 + 3.0 * posterior;
            writeln!(out, "  {} -> {to} [label=\"{label}\", color={color}, penwidth={width:.2}]", arc.from)?;
        }
        writeln!(out, "}}")
    }
}
