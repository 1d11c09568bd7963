//! MERT over whole lattices (Macherey, Och, Thayer and Uszkoreit 2008).
//!
//! Before each line search, every path that wins anywhere on the line is added to a copy of the pool. The
//! ordinary line search is then exact for the lattices, and still sees the candidates of earlier iterations.
//!
//! Unlike in the paper, a line is searched only within `reach` of the current weights, and the number of
//! passes is limited.

use rayon::prelude::*;
use serde::Deserialize;

use super::shared::arcs::{candidate_of_path, push_arcs};
use super::shared::coordinate_ascent::{self, Direction, MIN_GAIN, SearchLine};
use crate::error::Result;
use crate::lattice::{Candidate, Lattice};
use crate::search::{Decoder, PathWriter};
use crate::text::Sentence;
use crate::tune::line_search::lattice_envelope;
use crate::tune::{Capability, Lines, Loss, Optimizer, Rows, Task, line_search};

/// Minimum error rate training over whole lattices (Macherey et al. 2008).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LatticeMert {
    /// The most passes over all directions.
    pub passes: u16,
    /// The number of directions besides the axes. They are drawn anew for each pass.
    pub random_directions: u16,
    /// The longest move of one line search, relative to the size of the weights.
    pub reach: f64,
    /// The radius over which a line's scores are averaged, relative to the size of the weights.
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
        let decoders = task.decoders(task.weights, Self::NAME)?;
        let search = |_, decoder: &Decoder, line: &Sentence| SentenceLattice::new(task, decoder, line);
        let lattices = decoders.map_until_cancelled(0..task.pool.lists().len(), task.observer, search)?;
        let mut pool = task.pool.clone();
        let mut point = task.start();
        let reach = self.reach * task.scale();
        for pass in 0..self.passes {
            let mut gain = 0.0;
            let mut random = task.random(pass.into());
            for vector in coordinate_ascent::search_vectors(task, self.random_directions, &mut random) {
                let origin = task.point_at(&point);
                let along = task.direction(&vector);
                let winners = lattices.par_iter().map(|lattice| {
                    task.observer.check_cancelled()?;
                    Ok(lattice.winners(task, &origin, &along, reach))
                });
                pool.merge(winners.collect::<Result<_>>()?);

                let before = coordinate_ascent::objective(task, &pool, &point);
                let Direction { vector, slopes } = Direction::new(task, &pool, vector);
                let steps = line_search(&pool, &Lines::new(&pool, &origin), &slopes, reach);
                let line = SearchLine { origin: &point, vector: &vector };
                if let Some(best) = coordinate_ascent::best_move(task, &steps, line, self.smoothing)
                    && best.objective > before
                {
                    coordinate_ascent::advance(&mut point, &vector, best.distance);
                    gain += best.objective - before;
                }
            }
            if gain < MIN_GAIN {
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
        coordinate_ascent::validate(self.reach, self.smoothing)
    }
}

/// A sentence's lattice, with a row of feature values for each arc.
struct SentenceLattice {
    lattice: Lattice,
    rows: Rows,
    writer: PathWriter,
}

impl SentenceLattice {
    fn new(task: &Task, decoder: &Decoder, line: &Sentence) -> Self {
        let decoded = decoder.search(line);
        let mut rows = Rows::new(task.dense_count());
        push_arcs(&mut rows, &decoded, task);
        Self { lattice: decoded.lattice().clone(), rows, writer: decoded.path_writer() }
    }

    /// Every path that has the highest model score somewhere within `reach` of `origin` along a direction.
    fn winners(&self, task: &Task, origin: &[f64], along: &[f64], reach: f64) -> Vec<Candidate> {
        let paths =
            lattice_envelope(&self.lattice, &self.rows.scores(origin), &self.rows.scores(along), reach);
        paths
            .iter()
            .map(|path| {
                let text = self.writer.text(&path.arcs);
                candidate_of_path(&self.rows, &path.arcs, text, task)
            })
            .collect()
    }
}
