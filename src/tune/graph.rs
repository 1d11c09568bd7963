//! Lattices whose arcs carry their feature values, for the learners that look beyond the lists.

use super::{Decoders, Rows, Task, envelope};
use crate::error::{Error, Result};
use crate::lattice::{ArcId, Candidate, Lattice};
use crate::model::{SparseCounter, SparseValues, Term, Weights};
use crate::search::Decoded;

impl Task<'_> {
    /// The decoders behind the pool, with other weights. `learner` names who asks, in case it cannot be served.
    pub(super) fn decoders(&self, weights: &Weights, learner: &str) -> Result<Decoders<'_>> {
        if self.searches.iter().any(|search| search.system.reranks()) {
            let cause = "works inside the search, so it cannot learn features that are scored in reranking";
            return Err(Error::Refused(format!("{learner} {cause}")));
        }
        Decoders::new(self.searches.iter().copied(), weights)
    }
}

/// Appends a row for each arc of a lattice.
pub(super) fn push_arcs(rows: &mut Rows, decoded: &Decoded, task: &Task) {
    let (mut values, mut tally) = (vec![0.0; task.weights.values.len()], SparseCounter::default());
    let mut narrow = Vec::new();
    for arc in 0..decoded.lattice().arcs().len() as ArcId {
        values.fill(0.0);
        decoded.add_all_values(arc, &mut values, Some(&mut tally));
        narrow.splice(.., values.iter().map(|&value| value as f32));
        rows.push(&narrow, &task.terms(tally.iter()));
        tally.take();
    }
}

/// The values of a path, from a row for each arc.
pub(super) fn read_path(rows: &Rows, arcs: &[ArcId], text: String, task: &Task) -> Candidate {
    let (mut values, mut terms) = (vec![0.0; task.weights.values.len()], Vec::<Term>::new());
    for &arc in arcs {
        values.iter_mut().zip(rows.dense(arc as usize)).for_each(|(sum, &value)| *sum += f64::from(value));
        terms.extend(rows.sparse(arc as usize));
    }
    Candidate { text, values, sparse: SparseValues::new(task.sparse_names(), terms), score: 0.0 }
}

/// The upper [`envelope`] of all of a lattice's paths, given each arc's height and slope (Macherey et al. 2008).
///
/// A path that is on top somewhere is on top there, too, at every node on its way. So a node needs only
/// the envelope of the lines that come to it from the envelopes of the nodes before.
pub fn lattice_envelope(
    lattice: &Lattice,
    heights: &[f64],
    slopes: &[f64],
    reach: f64,
) -> Vec<(f64, Vec<ArcId>)> {
    #[derive(Clone, Copy, Default)]
    struct Line {
        height: f64,
        slope: f64,
        from: f64,
        arc: ArcId,
        before: usize,
    }
    let (mut lines, mut bounds) = (vec![Line { from: -reach, ..Line::default() }], vec![0, 1]);
    let (mut arriving, mut narrow) = (Vec::new(), [Vec::new(), Vec::new()]);
    for node in 1..=lattice.goal() {
        arriving.clear();
        for arc in lattice.arcs_into(node) {
            let (from, height, slope) =
                (lattice.arcs()[arc as usize].from as usize, heights[arc as usize], slopes[arc as usize]);
            arriving.extend((bounds[from]..bounds[from + 1]).map(|before| {
                let line: Line = lines[before];
                Line { height: line.height + height, slope: line.slope + slope, arc, before, ..line }
            }));
        }
        if lattice.arcs_into(node).len() == 1 {
            lines.extend(&arriving);
        } else {
            narrow[0].splice(.., arriving.iter().map(|line| (line.height - arriving[0].height) as f32));
            narrow[1].splice(.., arriving.iter().map(|line| (line.slope - arriving[0].slope) as f32));
            let top = envelope(&narrow[0], &narrow[1], reach);
            lines.extend(top.into_iter().map(|(from, line)| Line { from, ..arriving[line] }));
        }
        bounds.push(lines.len());
    }
    let trace = |last: usize| {
        let chain = std::iter::successors(Some(last), |&at| Some(lines[at].before)).take_while(|&at| at != 0);
        let mut arcs: Vec<ArcId> = chain.map(|at| lines[at].arc).collect();
        arcs.reverse();
        (lines[last].from, arcs)
    };
    (bounds[lattice.goal() as usize]..lines.len()).map(trace).collect()
}
