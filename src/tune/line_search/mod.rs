//! Exact line search (Och 2003).
//!
//! Along a direction in weight space each candidate's model score is a straight line. A sentence's winner
//! changes only at the corners of the lines' upper envelope. The corpus score is therefore a step function,
//! and one sweep over all corners finds its highest step.

mod envelope;
mod lattice_envelope;
mod smoothing;
mod sweep;

pub use envelope::envelope;
pub use lattice_envelope::lattice_envelope;
pub use smoothing::smoothed_scores;
pub use sweep::{Lines, Step, line_search};
