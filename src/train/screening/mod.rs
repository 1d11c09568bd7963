//! Decides which pairs of a corpus can be trained on, and finds sides that have slipped against each other.

mod association;
mod junk;
mod slip;
mod status;

pub(crate) use slip::find_slip;
pub(super) use status::{Lengths, Status, statuses};
