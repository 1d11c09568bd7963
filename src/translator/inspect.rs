//! Shows the search of one line from the inside.

use hashbrown::HashMap;

use super::derivation::describe;
use super::stacks::drawn_stacks;
use super::translate::Translator;
use crate::error::{Error, Result};
use crate::lattice::{Lattice, Path};
use crate::records::{Inspection, ShownArc, ShownLattice};
use crate::storage::catch_damage;
use crate::text::legible;

/// How many translation options of a span are spelled out.
const OPTIONS_SHOWN: usize = 5;

impl Translator {
    /// The most tokens that [`inspect`](Self::inspect) takes. It keeps every hypothesis of the search.
    pub const LONGEST_INSPECTED: usize = 60;

    /// Searches a line, and returns its options, its stacks, its lattice and its `k` best translations.
    pub fn inspect(&self, line: &str, k: usize) -> Result<Inspection> {
        Self::check_k_best(k)?;
        if !self.system.rescorers.is_empty() {
            return Err(Error::Refused("the view of a search cannot take a scorer into account".into()));
        }
        let whole = self.read(line)?;
        catch_damage(|| {
            let running = self.decoder.running_text(&whole);
            let sentence = match running.as_ref().map(|running| running.words()) {
                None => &whole,
                Some([word]) => word,
                Some(_) => {
                    return Err(Error::Refused("this model translates word by word; give one word".into()));
                }
            };
            if !(1..=Self::LONGEST_INSPECTED).contains(&sentence.tokens().len()) {
                let longest = Self::LONGEST_INSPECTED;
                return Err(Error::Refused(format!(
                    "give a sentence of 1 to {longest} tokens to see its search"
                )));
            }
            let (decoded, trace) = self.decoder.trace(sentence);
            let list = decoded.k_best_of(decoded.lattice().distinct_paths(), k);
            Ok(Inspection {
                tokens: sentence.legible_tokens(),
                options: decoded.shown_options(OPTIONS_SHOWN),
                stacks: drawn_stacks(&trace),
                lattice: shown_lattice(decoded.lattice(), list.iter().map(|(path, _)| path)),
                k_best: list
                    .iter()
                    .map(|(path, entry)| describe(&decoded, self.weights(), path, entry))
                    .collect(),
            })
        })
    }
}

/// The arcs that lie on these paths.
fn shown_lattice<'a>(lattice: &Lattice, paths: impl Iterator<Item = &'a Path>) -> ShownLattice {
    let mut ranks = HashMap::new();
    for (rank, path) in paths.enumerate() {
        for &id in &path.arcs {
            ranks.entry(id).or_insert(rank);
        }
    }
    let mut arcs = Vec::new();
    for (id, to) in lattice.arcs_with_ends() {
        let Some(&rank) = ranks.get(&id) else { continue };
        let arc = lattice.arcs()[id as usize];
        let span = [arc.span.start, arc.span.end];
        arcs.push(ShownArc {
            from: arc.from,
            to,
            span,
            words: legible(&lattice.text(&[id])),
            score: arc.score,
            rank,
        });
    }
    ShownLattice { node_count: lattice.goal() as usize + 1, arc_count: lattice.arcs().len(), arcs }
}
