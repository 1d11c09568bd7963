//! What several optimizers have in common.

pub mod exhibits;
pub mod lbfgs;
pub mod online;
pub mod terrain;
