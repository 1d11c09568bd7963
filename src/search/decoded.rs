//! The outcome of a search: its lattice, and the feature values behind any arc.

use std::mem;

use super::beam::{Search, SearchPool};
use super::hypothesis::Extension;
use super::options::OptionTarget;
use super::weighted_system::WeightedSystem;
use crate::features::{PendingExtension, Phrase, Scores, Step, Target};
use crate::lattice::{Arc, ArcId, Candidate, Lattice, NodeId, Path, Segment};
use crate::model::SparseCounter;
use crate::text::{Sentence, Span};

/// A sentence that has been searched.
pub struct Decoded<'a> {
    pub(super) weighted: &'a WeightedSystem,
    pub(super) source: &'a Sentence,
    /// The forms of `source`.
    pub(super) sentence: Vec<&'a str>,
    pub(super) search: Search,
    /// Takes `search` back when this value is dropped.
    pool: &'a SearchPool,
    lattice: Lattice,
    /// The extension behind each arc of the lattice.
    pub(super) extensions: Vec<Extension>,
}

impl<'a> Decoded<'a> {
    /// Gathers the hypotheses that lead to the goal into a lattice.
    pub(super) fn new(
        weighted: &'a WeightedSystem,
        pool: &'a SearchPool,
        source: &'a Sentence,
        sentence: Vec<&'a str>,
        search: Search,
    ) -> Self {
        let table = &weighted.system.model.table;
        let hypotheses = &search.survivors.hypotheses;
        let leads_to_goal = leads_to_goal(&search);
        let mut node_of: Vec<NodeId> = vec![0; hypotheses.len()];
        let mut lattice = Lattice::new(table.target_words());
        let mut extensions = Vec::new();
        for id in (1..hypotheses.len()).filter(|&id| leads_to_goal[id]) {
            for extension in search.stack.extensions(&hypotheses[id]) {
                let Extension { from, option, span, score } = extension;
                let arc = Arc { from: node_of[from as usize], span, score };
                match search.phrase(weighted, &[], option).target {
                    Target::Entry(entry) => lattice.push_arc(arc, entry.target()),
                    Target::Given(given) => {
                        let words = Vec::from_iter(given.words.iter().map(|word| lattice.intern(word)));
                        lattice.push_arc(arc, &words);
                    }
                }
                extensions.push(extension);
            }
            node_of[id] = lattice.close_node();
        }
        Self { weighted, source, sentence, search, pool, lattice, extensions }
    }

    /// The translations that the search kept.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// The derivation with the highest model score.
    pub fn best(&self) -> Path {
        self.lattice.paths().next().unwrap_or_default()
    }

    /// The sentence that was searched.
    pub fn source(&self) -> &'a Sentence {
        self.source
    }

    /// Returns a function that gives a path's text and dense feature values.
    ///
    /// The function works out each arc's values only once, however many paths share the arc.
    pub fn candidate_builder(&self) -> impl FnMut(&Path) -> Candidate {
        let width = self.weighted.weights.values.len();
        let mut arc_values = Vec::new();
        // Where each arc's values start in `arc_values`, once they are known.
        let mut starts = vec![None; self.extensions.len()];
        move |path| {
            let mut values = vec![0.0; width];
            for &arc in &path.arcs {
                let start = *starts[arc as usize].get_or_insert_with(|| {
                    let start = arc_values.len();
                    arc_values.resize(start + width, 0.0);
                    self.add_values(arc, &mut arc_values[start..]);
                    start
                });
                for (sum, value) in values.iter_mut().zip(&arc_values[start..]) {
                    *sum += value;
                }
            }
            Candidate { text: self.text(path), values, score: path.score, ..Default::default() }
        }
    }

    /// Adds the dense feature values of an arc to `values`.
    pub fn add_values(&self, arc: ArcId, values: &mut [f64]) {
        self.add_all_values(arc, values, None);
    }

    /// Adds the dense feature values of an arc to `values`, and its sparse values to `sparse`.
    pub fn add_all_values(&self, arc: ArcId, values: &mut [f64], sparse: Option<&mut SparseCounter>) {
        self.add_extension_values(self.extensions[arc as usize], values, sparse);
    }

    /// The search keeps only weighted sums, so the single values come from scoring the extension again.
    pub(super) fn add_extension_values(
        &self,
        extension: Extension,
        values: &mut [f64],
        sparse: Option<&mut SparseCounter>,
    ) {
        let features = &self.weighted.system.features;
        let step = self.step_of(extension);
        let phrase = self.phrase_of(extension);
        let state = self.search.survivors.state(extension.from);
        let sentence_data = &self.search.sentence_data;
        let mut scratch = vec![0; features.state_width() + features.phrase_data_width()];
        let (next_state, phrase_data) = scratch.split_at_mut(features.state_width());
        let mut scores = Scores::new(&self.weighted.weights, values);
        scores.sparse_counter = sparse;
        features.phrase(&phrase, phrase_data, &mut scores);
        features.jump(state, sentence_data, step, &mut scores);
        let pending = PendingExtension::new(step, phrase, state, phrase_data);
        features.extend(&mut [pending], sentence_data, next_state, &mut scores);
    }

    /// The features' remarks on an arc, which `explain` shows to the user.
    pub fn remarks(&self, arc: ArcId) -> Vec<String> {
        let step = self.step_of(self.extensions[arc as usize]);
        self.weighted.system.features.remarks(step, &self.search.sentence_data)
    }

    /// The phrase pair of an arc.
    pub fn phrase(&self, arc: ArcId) -> Phrase<'_> {
        self.phrase_of(self.extensions[arc as usize])
    }

    /// The phrases of a derivation, in target order.
    pub fn segments(&self, path: &Path) -> Vec<Segment> {
        let mut segments = Vec::with_capacity(path.arcs.len());
        let mut target = Span::default();
        for &arc in &path.arcs {
            let phrase = self.phrase(arc);
            let source = self.lattice.arcs()[arc as usize].span;
            target = Span { start: target.end, end: target.end + phrase.target_len() as u32 };
            let links = phrase.links().iter().map(|&[in_source, in_target]| {
                [source.start + u32::from(in_source), target.start + u32::from(in_target)]
            });
            segments.push(Segment { source, target, links: links.collect() });
        }
        segments
    }

    fn step_of(&self, extension: Extension) -> Step<'_> {
        self.search.survivors.get(extension.from).step(&self.sentence, extension.span)
    }

    fn phrase_of(&self, extension: Extension) -> Phrase<'_> {
        self.search.phrase(self.weighted, &self.sentence[extension.span.range()], extension.option)
    }

    pub(super) fn target_of(&self, extension: Extension) -> OptionTarget {
        self.search.options.get(extension.option).target
    }
}

impl Drop for Decoded<'_> {
    fn drop(&mut self) {
        self.pool.put_back(mem::take(&mut self.search));
    }
}

/// For each survivor, whether some complete translation passes through it.
fn leads_to_goal(search: &Search) -> Vec<bool> {
    let hypotheses = &search.survivors.hypotheses;
    let mut leads_to_goal = vec![false; hypotheses.len()];
    leads_to_goal[hypotheses.len() - 1] = true;
    for id in (1..hypotheses.len()).rev() {
        if leads_to_goal[id] {
            for extension in search.stack.extensions(&hypotheses[id]) {
                leads_to_goal[extension.from as usize] = true;
            }
        }
    }
    leads_to_goal
}
