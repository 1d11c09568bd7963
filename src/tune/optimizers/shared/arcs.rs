//! The feature values of a lattice's arcs, for the optimizers that work on lattices.

use crate::lattice::{ArcId, Candidate};
use crate::model::{SparseCounter, SparseValues, Term};
use crate::search::Decoded;
use crate::tune::{Rows, Task};

/// Appends a row for each arc of a lattice.
pub fn push_arcs(rows: &mut Rows, decoded: &Decoded, task: &Task) {
    let mut values = vec![0.0; task.dense_count()];
    let mut counter = SparseCounter::default();
    let mut dense = Vec::new();
    for arc in 0..decoded.lattice().arcs().len() as ArcId {
        values.fill(0.0);
        decoded.add_all_values(arc, &mut values, Some(&mut counter));
        dense.clear();
        dense.extend(values.iter().map(|&value| value as f32));
        rows.push(&dense, &task.terms(counter.iter()));
        counter.take();
    }
}

/// The candidate of a path, whose feature values are the sum of its arcs' rows.
pub fn candidate_of_path(rows: &Rows, arcs: &[ArcId], text: String, task: &Task) -> Candidate {
    let mut values = vec![0.0; task.dense_count()];
    let mut terms = Vec::<Term>::new();
    for &arc in arcs {
        for (sum, &value) in values.iter_mut().zip(rows.dense(arc as usize)) {
            *sum += f64::from(value);
        }
        terms.extend(rows.sparse(arc as usize));
    }
    Candidate { text, values, sparse: SparseValues::new(task.sparse_names(), terms), score: 0.0 }
}
