//! Code that several optimizers use.

pub mod arcs;
pub mod coordinate_ascent;
pub mod lbfgs;
pub mod online;
pub mod trace;
