//! A lattice in the formats of other tools.

use std::io::{self, Write};

use super::Lattice;
use crate::io::Escape;

const EPSILON: &str = "<eps>";

impl Lattice {
    /// Writes an acceptor in OpenFst's text format, with one word to an arc. Costs are negated model scores,
    /// so the shortest path is the best translation.
    pub fn write_fst(&self, out: &mut dyn Write) -> io::Result<()> {
        // OpenFst starts where the first line does, and the first arc always leaves node 0.
        let mut last_state = self.goal();
        for (id, to) in self.arcs_with_ends() {
            let (arc, words) = (&self.arcs[id as usize], self.words(id));
            let (mut state, mut cost) = (arc.from, 0.0 - arc.score as f32);
            for i in 0..words.len().max(1) {
                let is_last = i + 1 >= words.len();
                last_state += u32::from(!is_last);
                let next = if is_last { to } else { last_state };
                let label = words.get(i).map_or(EPSILON.into(), |&word| Escape::FST.apply(self.word(word)));
                writeln!(out, "{state}\t{next}\t{label}\t{cost}")?;
                (state, cost) = (next, 0.0);
            }
        }
        writeln!(out, "{}", self.goal())
    }

    /// Writes the symbol table that `fstcompile` needs beside the acceptor.
    pub fn write_symbols(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut words = self.words.items().to_vec();
        words.sort_unstable();
        words.dedup();
        let labels = words.iter().map(|&word| Escape::FST.apply(self.word(word)));
        let mut numbered = [EPSILON.into()].into_iter().chain(labels).enumerate();
        numbered.try_for_each(|(number, label)| writeln!(out, "{label}\t{number}"))
    }

    /// Writes a Graphviz drawing. An arc shows its words, score and posterior, and the best path is red.
    pub fn write_dot(&self, out: &mut dyn Write, scale: f64) -> io::Result<()> {
        let (best, posteriors) = (self.paths().next().unwrap_or_default(), self.posteriors(scale));
        writeln!(out, "digraph lattice {{\n  rankdir=LR\n  node [shape=circle]")?;
        writeln!(out, "  {} [shape=doublecircle]", self.goal())?;
        for (id, to) in self.arcs_with_ends() {
            let (arc, posterior) = (&self.arcs[id as usize], posteriors.arcs[id as usize]);
            // Graphviz reads entities even in plain labels.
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
