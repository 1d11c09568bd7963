//! MERT over whole lattices (Macherey, Och, Thayer and Uszkoreit 2008).
//!
//! Before each line search, every path that wins anywhere on the line joins a copy of the pool. The ordinary
//! line search is then exact for the lattices, and still knows what earlier iterations found.

use rayon::prelude::*;
use serde::Deserialize;

use super::terrain::{self, Direction, LEAST_GAIN};
use super::{Capability, Optimizer, Task};
use crate::error::Result;
use crate::lattice::Lattice;
use crate::search::Decoder;
use crate::tune::graph::{lattice_envelope, push_arcs, read_path};
use crate::tune::{Lines, Loss, Rows, line_search};

/// Minimum error rate training over whole lattices (Macherey et al. 2008).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LatticeMert {
    /// The most passes over all directions.
    pub passes: u16,
    /// Directions beside the axes, drawn anew for each pass.
    pub random_directions: u16,
    /// The longest move of one line search, relative to the size of the weights.
    pub reach: f64,
    /// The distance over which a line's scores are averaged, in the same unit.
    pub smoothing: f64,
}

impl LatticeMert {
    pub(super) const NAME: &str = "lattice-mert";
}

impl Default for LatticeMert {
    fn default() -> Self {
        Self { passes: 2, random_directions: 4, reach: 0.2, smoothing: 0.0 }
    }
}

impl Optimizer for LatticeMert {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn optimize(&self, task: &Task) -> Result<Vec<f64>> {
        let decoders = task.decoders(task.weights, "lattice-mert")?;
        let graphs = decoders.each(0..task.pool.lists().len(), |_, decoder, line| graph(task, decoder, line));
        let (mut pool, mut point, reach) = (task.pool.clone(), task.start(), self.reach * task.scale());
        for pass in 0..self.passes {
            let mut gain = 0.0;
            for vector in terrain::vectors(task, self.random_directions, &mut task.random(pass.into())) {
                let (here, along) = (task.point_at(&point), task.direction(&vector));
                let winners = |(sentence, (lattice, rows)): (usize, &(Lattice, Rows))| {
                    let paths = lattice_envelope(lattice, &rows.scores(&here), &rows.scores(&along), reach);
                    let text = |arcs: &[_]| decoders.of(sentence).0.restore(lattice.text(arcs));
                    paths.iter().map(|(_, arcs)| read_path(rows, arcs, text(arcs), task)).collect()
                };
                pool.merge(graphs.par_iter().enumerate().map(winners).collect());

                let (before, direction) =
                    (terrain::height(task, &pool, &point), Direction::new(task, &pool, vector));
                let steps = line_search(&pool, &Lines::new(&pool, &here), &direction.slopes, reach);
                let found = terrain::best_move(task, &steps, [&point, &direction.vector], self.smoothing);
                if let Some((distance, height)) = found.filter(|&(_, height)| height > before) {
                    terrain::advance(&mut point, &direction.vector, distance);
                    gain += height - before;
                }
            }
            if gain < LEAST_GAIN {
                break;
            }
        }
        Ok(point)
    }

    fn losses(&self) -> &'static [Loss] {
        &[Loss::Metric]
    }

    fn capabilities(&self) -> &'static [Capability] {
        &[Capability::NeedsSearch]
    }

    fn validate(&self) -> std::result::Result<(), String> {
        terrain::objection(self.reach, self.smoothing).map_or(Ok(()), Err)
    }
}

fn graph(task: &Task, decoder: &Decoder, line: &str) -> (Lattice, Rows) {
    let (decoded, mut rows) = (decoder.search(line), Rows::new(task.weights.values.len()));
    push_arcs(&mut rows, &decoded, task);
    (decoded.lattice().clone(), rows)
}
