//! The outcome of a search: its lattice, and the feature values behind any arc.

use super::Decoder;
use super::beam::Search;
use super::stack::Extension;
use crate::features::{Pending, Phrase, Scores, Step};
use crate::lattice::{Arc, ArcId, Candidate, Lattice, NodeId, Path, Segment};
use crate::model::SparseCounter;
use crate::text::Span;

/// A searched sentence.
pub struct Decoded<'a> {
    pub(super) decoder: &'a Decoder,
    pub(super) sentence: Vec<&'a str>,
    /// Goes back to the decoder when we are dropped.
    pub(super) search: Search,
    lattice: Lattice,
    /// The step of the search behind each arc.
    pub(super) extensions: Vec<Extension>,
}

impl<'a> Decoded<'a> {
    /// Gathers the hypotheses that lead to the goal into a lattice.
    pub(super) fn new(decoder: &'a Decoder, sentence: Vec<&'a str>, search: Search) -> Self {
        let hypotheses = &search.survivors.hypotheses;
        let mut nodes: Vec<Option<NodeId>> = vec![None; hypotheses.len()];
        nodes[hypotheses.len() - 1] = Some(0);
        for id in (1..hypotheses.len()).rev() {
            if nodes[id].is_some() {
                search.stack.extensions(&hypotheses[id]).for_each(|it| nodes[it.from as usize] = Some(0));
            }
        }

        let table = &decoder.system.model.table;
        let (mut lattice, mut extensions) = (Lattice::new(table.target_words()), Vec::new());
        for id in 1..hypotheses.len() {
            if nodes[id].is_none() {
                continue;
            }
            for it in search.stack.extensions(&hypotheses[id]) {
                let arc = Arc { from: nodes[it.from as usize].unwrap_or(0), span: it.span, score: it.score };
                match search.options.choice(it.choice).row {
                    Some(row) => lattice.push_arc(arc, table.entry(row).target()),
                    None => {
                        let copy = lattice.intern(sentence[it.span.start as usize]);
                        lattice.push_arc(arc, &[copy]);
                    }
                }
                extensions.push(it);
            }
            nodes[id] = Some(lattice.close_node());
        }
        Self { decoder, sentence, search, lattice, extensions }
    }

    /// The translations that the search kept.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// The derivation with the highest model score.
    pub fn best(&self) -> Path {
        self.lattice.paths().next().unwrap_or_default()
    }

    /// A derivation's words as the user reads them, in the model's text mode.
    pub fn text(&self, path: &Path) -> String {
        self.decoder.restore(self.lattice.text(&path.arcs))
    }

    /// A function from a path to its text and dense feature values. It works out each arc's values only once.
    pub fn reader(&self) -> impl FnMut(&Path) -> Candidate {
        let width = self.decoder.weights.values.len();
        let (mut starts, mut cache) = (vec![None; self.extensions.len()], Vec::new());
        move |path| {
            let mut values = vec![0.0; width];
            for &arc in &path.arcs {
                let start = *starts[arc as usize].get_or_insert_with(|| {
                    let start = cache.len();
                    cache.resize(start + width, 0.0);
                    self.add_values(arc, &mut cache[start..]);
                    start
                });
                values.iter_mut().zip(&cache[start..]).for_each(|(sum, value)| *sum += value);
            }
            Candidate { text: self.text(path), values, score: path.score, ..Default::default() }
        }
    }

    /// Adds the feature values of an arc to `values`, by taking its step again.
    pub fn add_values(&self, arc: ArcId, values: &mut [f64]) {
        self.add_all_values(arc, values, None);
    }

    /// The same, with the sparse values added to `tally`.
    pub fn add_all_values(&self, arc: ArcId, values: &mut [f64], tally: Option<&mut SparseCounter>) {
        self.retake(self.extensions[arc as usize], values, tally);
    }

    pub(super) fn retake(&self, it: Extension, values: &mut [f64], tally: Option<&mut SparseCounter>) {
        let features = &self.decoder.system.features;
        let step = self.step_of(it);
        let mut row = vec![0; features.state_width() + features.note_width()];
        let (next, notes) = row.split_at_mut(features.state_width());
        let (states, readings) = (self.search.survivors.state(it.from), &self.search.readings);
        let (phrase, mut scores) = (self.phrase_of(it), Scores::new(&self.decoder.weights, values));
        scores.tally = tally;
        features.phrase(&phrase, notes, &mut scores);
        features.jump(states, readings, step, &mut scores);
        features.extend(&mut [Pending::new(step, phrase, states, notes)], readings, next, &mut scores);
    }

    /// What the features have to tell of an arc.
    pub fn remarks(&self, arc: ArcId) -> Vec<String> {
        self.decoder
            .system
            .features
            .remarks(self.step_of(self.extensions[arc as usize]), &self.search.readings)
    }

    fn step_of(&self, it: Extension) -> Step<'_> {
        self.search.survivors.hypotheses[it.from as usize].step(&self.sentence, it.span)
    }

    /// The phrase pair of an arc.
    pub fn phrase(&self, arc: ArcId) -> Phrase<'_> {
        self.phrase_of(self.extensions[arc as usize])
    }

    fn phrase_of(&self, it: Extension) -> Phrase<'_> {
        self.decoder.phrase(&self.sentence[it.span.range()], self.search.options.choice(it.choice).row)
    }

    /// The phrases of a derivation, in target order.
    pub fn segments(&self, path: &Path) -> Vec<Segment> {
        let mut target = Span::default();
        let segment = |&arc: &ArcId| {
            let (phrase, source) = (self.phrase(arc), self.lattice.arcs()[arc as usize].span);
            target = Span { start: target.end, end: target.end + phrase.target_len() as u32 };
            let links = phrase
                .links()
                .iter()
                .map(|&[s, t]| [source.start + u32::from(s), target.start + u32::from(t)]);
            Segment { source, target, links: links.collect() }
        };
        path.arcs.iter().map(segment).collect()
    }
}

impl Drop for Decoded<'_> {
    fn drop(&mut self) {
        self.decoder.recycle(std::mem::take(&mut self.search));
    }
}
