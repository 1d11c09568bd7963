//! The upper envelope of all paths through a lattice (Macherey et al. 2008).

use super::envelope::envelope;
use crate::lattice::{ArcId, Lattice};

/// A path that is on the envelope.
pub struct EnvelopePath {
    /// The distance at which it comes to the top.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test against brute force reads it"))]
    pub from: f64,
    pub arcs: Vec<ArcId>,
}

/// The line of a path from the start of the lattice to some node.
#[derive(Clone, Copy, Default)]
struct Line {
    height: f64,
    slope: f64,
    /// The distance at which it comes to the top of its node's envelope.
    from: f64,
    /// The path's last arc.
    arc: ArcId,
    /// The number of the line of the path without that arc.
    previous: usize,
}

/// The paths on the upper [`envelope`], from left to right, given each arc's height and slope.
///
/// Where a path is on top, its beginning is on top at every node that it passes. So the envelope of a node
/// can be computed from the envelopes of the nodes that have an arc to it.
pub fn lattice_envelope(lattice: &Lattice, heights: &[f64], slopes: &[f64], reach: f64) -> Vec<EnvelopePath> {
    // The envelope of a node is `lines[bounds[node]..bounds[node + 1]]`. Line 0 is the empty path.
    let mut lines = vec![Line { from: -reach, ..Line::default() }];
    let mut bounds = vec![0, 1];
    let mut arriving = Vec::new();
    let mut relative_heights = Vec::new();
    let mut relative_slopes = Vec::new();
    for node in 1..=lattice.goal() {
        arriving.clear();
        for arc in lattice.arcs_into(node) {
            let origin = lattice.arcs()[arc as usize].from as usize;
            let height = heights[arc as usize];
            let slope = slopes[arc as usize];
            arriving.extend((bounds[origin]..bounds[origin + 1]).map(|previous| {
                let line: Line = lines[previous];
                Line { height: line.height + height, slope: line.slope + slope, arc, previous, ..line }
            }));
        }
        if lattice.arcs_into(node).len() == 1 {
            lines.extend(&arriving);
        } else {
            // Subtracting the first line keeps single precision accurate.
            relative_heights.clear();
            relative_heights.extend(arriving.iter().map(|line| (line.height - arriving[0].height) as f32));
            relative_slopes.clear();
            relative_slopes.extend(arriving.iter().map(|line| (line.slope - arriving[0].slope) as f32));
            let top = envelope(&relative_heights, &relative_slopes, reach);
            lines.extend(top.into_iter().map(|(from, line)| Line { from, ..arriving[line] }));
        }
        bounds.push(lines.len());
    }
    (bounds[lattice.goal() as usize]..lines.len()).map(|last| trace_back(&lines, last)).collect()
}

fn trace_back(lines: &[Line], last: usize) -> EnvelopePath {
    let mut arcs = Vec::new();
    let mut line = last;
    while line != 0 {
        arcs.push(lines[line].arc);
        line = lines[line].previous;
    }
    arcs.reverse();
    EnvelopePath { from: lines[last].from, arcs }
}
